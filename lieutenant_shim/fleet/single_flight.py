"""This module lets requests that wait together share one read of the store."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from typing import Generic, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

T = TypeVar("T")
Key = TypeVarTuple("Key")


class SingleFlight(Generic[T]):
    """A SingleFlight is no cache: each caller gets the outcome of a read that began after it asked."""

    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._joining, self._reading = threading.Lock(), threading.Lock()
        self._next: Future[T] | None = None
        """This is the outcome of the read that has not begun yet."""

    def __call__(self) -> T:
        with self._joining:
            is_first = self._next is None
            outcome = self._next = self._next or Future()
        if is_first:
            self._run(outcome)
        return outcome.result()

    def _run(self, outcome: Future[T]) -> None:
        with self._reading:
            with self._joining:
                self._next = None
            try:
                # As no request's own work, so that it never waits for memory that its waiters hold.
                outcome.set_result(Context().run(self._read))
            except BaseException as error:  # Shared too, or each waiter would sit through its own timeout.
                outcome.set_exception(error)


class SingleFlights(Generic[*Key, T]):
    """SingleFlights keeps a SingleFlight for each set of arguments, for as long as somebody waits for it."""

    def __init__(self, read: Callable[[*Key], T]) -> None:
        self._read = read
        self._reads: WeakValueDictionary[tuple[*Key], SingleFlight[T]] = WeakValueDictionary()
        self._lock = threading.Lock()

    def __call__(self, *key: *Key) -> T:
        with self._lock:
            read = self._reads.setdefault(key, SingleFlight(lambda: self._read(*key)))
        return read()
