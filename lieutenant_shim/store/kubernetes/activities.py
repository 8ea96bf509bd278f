"""On Kubernetes an Activity is a custom resource, which is deleted with its owner and written in the background."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.informer import Informer, Key
from lieutenant_shim.model import Manifest, activity, names, paths
from lieutenant_shim.model.activity import Content

log = logging.getLogger(__name__)

_THREADS, _MOST_WAITING = 4, 64
_HEAD_START_SECONDS = 0.05  # For the answer to the request, with which the write would compete for a core.
_TRIES = 20
_WATCH_SECONDS = 30


class Background:
    """This writes Activities off the path of a request. A process finishes what is waiting before it exits."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "activities")
        self._room = threading.Semaphore(_MOST_WAITING)
        self._told: set[type] = set()

    def run(self, write: Callable[[], None]) -> None:
        """Start a write. When too many are waiting, the caller makes it, which slows a flood and loses nothing."""
        if self._room.acquire(blocking=False):
            self._threads.submit(self._try, write, time.monotonic() + _HEAD_START_SECONDS).add_done_callback(
                lambda _: self._room.release()
            )
        else:
            self._try(write)

    def finish(self) -> None:
        """Wait until all that was started is written."""
        self._threads.shutdown()

    def _try(self, write: Callable[[], None], start: float = 0) -> None:
        time.sleep(max(0, start - time.monotonic()))
        try:
            write()
            self._told.clear()
        except Exception as error:  # An Activity is a convenience, so nothing that goes wrong with it may spread.
            if type(error) not in self._told:
                log.warning(f"cannot write an Activity: {error}", exc_info=not isinstance(error, errors.ShimError))
            self._told.add(type(error))


class KubernetesActivities:
    def __init__(self, client: Client, namespace: str, background: Background) -> None:
        self._client, self._namespace, self._background = client, namespace, background

    def read(self, owner: Manifest) -> Content:
        return _content(self._get(owner), owner)

    def change(self, owner: Manifest, edit: Callable[[Content], Content]) -> None:
        def write() -> None:
            for _ in range(_TRIES - 1):
                with suppress(errors.Conflict):
                    return self._write(owner, edit)
            return self._write(owner, edit)

        self._background.run(write)

    def last_seen(self) -> Mapping[str, str]:
        listed = self._client.items(url(activity.KIND, self._namespace), metadata_only=True)
        return dict(filter(None, map(_report, listed)))

    def _get(self, owner: Manifest) -> Manifest | None:
        try:
            return self._client.call("GET", url(activity.KIND, self._namespace, activity.name_for(owner)))
        except errors.NotFound as error:
            if error.details.get("name"):
                return None
            raise errors.NotFound("the CRD of Activities is not installed: it is in deploy/controller") from error

    def _write(self, owner: Manifest, edit: Callable[[Content], Content]) -> None:
        stored = self._get(owner)
        old = _content(stored, owner)
        if (new := edit(old)) == old:
            return
        name = activity.name_for(owner)
        reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": names.name_of(owner)}
        metadata = {
            "name": name,
            "ownerReferences": [reference | {"uid": owner["metadata"]["uid"]}],
            "annotations": {activity.LAST_SEEN: new.last_seen or None},
        }
        blank = {"apiVersion": activity.KIND.api_version, "kind": activity.KIND.kind}
        manifest = paths.patched(stored or blank, {"metadata": metadata, "history": new.history})
        if not stored:
            self._client.call("POST", url(activity.KIND, self._namespace), manifest)
            return
        try:
            self._client.call("PUT", url(activity.KIND, self._namespace, name), manifest)
        except errors.NotFound as error:  # It was an earlier owner's, and has been collected since.
            raise errors.Conflict(str(error)) from error


def watch_last_seen(client: Client, namespace: str) -> Callable[[], Mapping[str, str] | None]:
    """Watch the times of the last reports. The result gives them by the cluster's UID, or None while it cannot."""
    seen: dict[str, str] = {}

    def note(key: Key, old: tuple[str, str] | None, new: tuple[str, str] | None) -> None:
        if new:
            seen[new[0]] = new[1]
        if old and not (new and new[0] == old[0]):
            seen.pop(old[0], None)

    path = url(activity.KIND, namespace)
    informer = Informer(client, path, _report, metadata_only=True, on_change=note, seconds=_WATCH_SECONDS).start()
    return lambda: seen if informer.healthy else None


def _content(stored: Manifest | None, owner: Manifest) -> Content:
    """Return what an Activity holds. One that an earlier object of the same name left behind counts as empty."""
    if not stored or _owner_uid(stored) != owner["metadata"]["uid"]:
        return Content("", [])
    return Content(names.annotation(stored, activity.LAST_SEEN), stored.get("history") or [])


def _report(stored: Manifest) -> tuple[str, str] | None:
    seen = names.annotation(stored, activity.LAST_SEEN)
    return (_owner_uid(stored), seen) if seen else None


def _owner_uid(stored: Manifest) -> str:
    return next((owner["uid"] for owner in stored["metadata"].get("ownerReferences") or ()), "")
