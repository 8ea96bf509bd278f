"""Work on a whole fleet takes a while, so it lets its caller show the progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, items: Iterable[T], description: str) -> Iterable[T]:
        """Pass the items on, while saying what is being done with them."""


def silently(items: Iterable[T], description: str) -> Iterable[T]:
    return items
