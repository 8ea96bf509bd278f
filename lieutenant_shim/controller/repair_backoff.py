"""This module counts the repairs of each object, so that a fight with another writer does not run at full speed."""

import threading
import time
from collections.abc import Callable, Hashable

from cachetools import TTLCache

FREE_ROUNDS = 5
FIRST_PAUSE_SECONDS = 15
LAST_PAUSE_SECONDS = 600
PEACE_SECONDS = 60  # Longer than a failed instance waits for its next try.


class RepairBackoff:
    """This pauses the repairs of an object. `about` names what is wanted of it too, so a new template starts afresh."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._repairs = TTLCache[Hashable, tuple[int, float]](10_000, LAST_PAUSE_SECONDS + PEACE_SECONDS, clock)
        """This says how many repairs came in a row, and when the next one may."""

    def is_paused(self, about: Hashable) -> bool:
        with self._lock:
            return self._clock() < self._repairs.get(about, (0, 0))[1]

    def repaired(self, about: Hashable) -> None:
        with self._lock:
            now = self._clock()
            rounds, allowed = self._repairs.get(about, (0, now))
            rounds = rounds + 1 if now - allowed < PEACE_SECONDS else 1
            pause = FIRST_PAUSE_SECONDS * 2 ** (rounds - FREE_ROUNDS) if rounds >= FREE_ROUNDS else 0
            self._repairs[about] = rounds, now + min(pause, LAST_PAUSE_SECONDS)
