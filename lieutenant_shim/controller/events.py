"""Events tell `kubectl describe` what an object waits for or why it failed, for as long as it does."""

import logging
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.logs import printable
from lieutenant_shim.model import Manifest, names, times

log = logging.getLogger(__name__)

RENEW_SECONDS = 45 * 60  # Kubernetes drops an Event after an hour, unless it is set up otherwise.
CHECK_SECONDS = 5 * 60

_EVENT = names.Kind("v1", "Event", "events")
_SOURCE = "lieutenant-shim"
_MAX_MESSAGE = 1024


@dataclass(slots=True)
class _Event:
    about: dict[str, str]
    reason: str
    message: str
    name: str = ""
    told_at: float = 0

    @classmethod
    def of(cls, about: Manifest, reason: str, message: str) -> "_Event":
        reference = {key: about[key] for key in ("apiVersion", "kind")}
        reference |= {key: about["metadata"][key] for key in ("namespace", "name", "uid")}
        return cls(reference, reason, printable(message[:_MAX_MESSAGE])[:_MAX_MESSAGE])


class Events:
    def __init__(self, client: Client, namespace: str) -> None:
        self._client, self._url = client, url(_EVENT, namespace)
        self._standing: dict[Hashable, _Event] = {}

    def record(self, job: Hashable, about: Manifest, reason: str, message: str) -> None:
        """Record an Event that stands until the job records another or is cleared."""
        event, last = _Event.of(about, reason, message), self._standing.get(job)
        if last and last.name and (last.about, last.message) == (event.about, event.message):
            return
        self._write(event)
        self._standing[job] = event

    def record_once(self, about: Manifest, reason: str, message: str) -> None:
        self._write(_Event.of(about, reason, message))

    def clear(self, job: Hashable) -> None:
        self._standing.pop(job, None)

    def renew(self) -> None:
        """Record each standing Event again if it is missing or will soon expire."""
        standing = self._standing.copy()
        missing = {event.name for event in standing.values()}
        with suppress(errors.Forbidden):
            query = {"fieldSelector": f"source={_SOURCE}"}
            stored = self._client.items(self._url, query, metadata_only=True) if standing else ()
            missing -= set(map(names.name_of, stored))
            for event in standing.values():
                if event.name in missing:
                    event.name = ""
        for job, event in standing.items():
            if self._standing.get(job) is event and (
                not event.name or time.monotonic() > event.told_at + RENEW_SECONDS
            ):
                self._write(event)

    def _write(self, event: _Event) -> None:
        now = times.stamp(times.now())
        body = {
            "metadata": {"generateName": event.about["name"] + "-"},
            "involvedObject": event.about,
            "type": "Normal" if event.reason in ("Waiting", "Updated") else "Warning",
            "reason": event.reason,
            "message": event.message,
            "source": {"component": _SOURCE},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        try:
            event.name, event.told_at = names.name_of(self._client.call("POST", self._url, body)), time.monotonic()
        except errors.ShimError as error:
            about = f"{event.about['kind']} {event.about['name']}"
            log.warning("cannot write an Event", extra={"object": about, "reason": str(error)})
