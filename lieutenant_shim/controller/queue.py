"""The queue hands each job to one worker at a time, and once however often it was queued."""

import heapq
import itertools
import math
import threading
import time
from collections.abc import Hashable
from typing import Generic, TypeVar

Job = TypeVar("Job", bound=Hashable)


class _Lane(Generic[Job]):
    """A lane orders jobs by the time that they are due."""

    def __init__(self) -> None:
        self.due: dict[Job, float] = {}
        self.heap: list[tuple[float, int, Job]] = []
        """The heap may hold entries that `due` has since replaced or dropped."""


class WorkQueue(Generic[Job]):
    def __init__(self) -> None:
        self._lanes = self._pressing, self._routine = _Lane[Job](), _Lane[Job]()
        self._arrivals = itertools.count()
        self._running: set[Job] = set()
        self._latest: dict[Job, float] = {}
        """This says until when each job may still be postponed."""
        self._changed = threading.Condition()

    def backlog(self) -> int:
        """Return how many jobs are running or due."""
        with self._changed:
            now = time.monotonic()
            return len(self._running | {job for lane in self._lanes for job, due in lane.due.items() if due <= now})

    def add(self, job: Job, delay: float = 0, *, routine: bool = False) -> None:
        """Queue a job for the earliest time that was asked for. A `routine` job waits while any other is due."""
        lane, due = self._routine if routine else self._pressing, time.monotonic() + delay
        with self._changed:
            if job not in lane.due or due < lane.due[job]:
                lane.due[job] = due
                if not routine:
                    self._latest.pop(job, None)
                self._schedule(lane, job)

    def postpone(self, job: Job, delay: float, most: float) -> None:
        """Queue a job for when nobody has asked for `delay` seconds, or for `most` after the first did."""
        lane, now = self._pressing, time.monotonic()
        with self._changed:
            latest = self._latest.setdefault(job, min(now + most, lane.due.get(job, math.inf)))
            if (due := min(now + delay, latest)) != lane.due.get(job):
                lane.due[job] = due
                self._schedule(lane, job)

    def take(self, seconds: float) -> Job | None:
        """Return the next job that is due, if there is one in that time. Call `done` with it."""
        deadline = time.monotonic() + seconds
        with self._changed:
            while (now := time.monotonic()) < deadline:
                lane = next((lane for lane in self._lanes if lane.heap and lane.heap[0][0] <= now), None)
                if lane is None:
                    self._changed.wait(min([deadline, *(each.heap[0][0] for each in self._lanes if each.heap)]) - now)
                    continue
                due, _, job = heapq.heappop(lane.heap)
                if lane.due.get(job) == due and job not in self._running:
                    for each in self._lanes:
                        each.due.pop(job, None)
                    self._latest.pop(job, None)
                    self._running.add(job)
                    return job
        return None

    def done(self, job: Job) -> None:
        with self._changed:
            self._running.remove(job)
            for lane in self._lanes:
                if job in lane.due:
                    self._schedule(lane, job)

    def _schedule(self, lane: _Lane[Job], job: Job) -> None:
        if job not in self._running:
            heapq.heappush(lane.heap, (lane.due[job], next(self._arrivals), job))
            self._changed.notify()
