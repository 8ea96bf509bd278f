"""These are the doctor's results. `doctor -o json` prints the fields of a Finding, so their names never change."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

Severity = Literal["ok", "note", "warning", "error"]
"""Only an error means that something is broken. A note is about a part that is absent or cannot be seen."""


class Result(NamedTuple):
    severity: Severity
    message: str
    advice: str = ""
    subjects: Sequence[str] = ()
    """These are the objects, fields or rights that the message counts."""


class Finding(NamedTuple):
    """A Finding is a Result with the name of its check."""

    check: str
    severity: Severity
    message: str
    advice: str
    subjects: Sequence[str]


def or_ok(results: Iterable[Result], message: str) -> Iterator[Result]:
    """Yield the results, or if there are none, one that says what is in order."""
    found = False
    for result in results:
        found = True
        yield result
    if not found:
        yield Result("ok", message)
