"""This is the one list-and-watch loop, which keeps a projection of each object in a collection up to date."""

import logging
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

import prometheus_client

from lieutenant_shim import errors
from lieutenant_shim.kube import failures
from lieutenant_shim.kube.client import MAX_RETRY_SECONDS, Client, Query
from lieutenant_shim.model import Manifest

log = logging.getLogger(__name__)
T = TypeVar("T")

CATCH_UP_SECONDS = 1
MAX_BACKOFF_SECONDS = 5
FORBIDDEN_BACKOFF_SECONDS = 30  # The stock role never gets the right, and each try is a line in the audit log.

# Anybody may read the metrics, so only the log names these objects.
_BAD = prometheus_client.Gauge("lieutenant_shim_bad_object", "Objects past a limit or unreadable.", ["resource"])


class Key(NamedTuple):
    namespace: str
    name: str


class _Held(NamedTuple, Generic[T]):
    uid: str
    version: str
    item: T | None
    """The item is None if no version of the object could be projected."""
    problem: str


class Informer(Generic[T]):
    """An Informer holds `project(object)` and never the object, so memory goes only to what is used.

    `on_change(key, old, new)` runs in the informer's thread after each change, a first list included. A
    connection that dies silently is noticed within `seconds` plus two.

    A bad object is one that `validate` finds fault with, or for which `project` raises. It
    is named in the log, a metric and `problems`. Of the last kind, the informer goes on holding what it held before.
    """

    def __init__(
        self,
        client: Client,
        path: str,
        project: Callable[[Manifest], T],
        *,
        query: Query | None = None,
        metadata_only: bool = False,
        on_change: Callable[[Key, T | None, T | None], object] = lambda key, old, new: None,
        validate: Callable[[Manifest], Iterable[object]] = lambda manifest: (),
        group_of: Callable[[T], str] = lambda item: "",
        seconds: int = 5,
    ) -> None:
        self._client, self._path, self._query = client, path, dict(query or {})
        self._project, self._on_change, self._validate = project, on_change, validate
        self._metadata_only, self._seconds = metadata_only, seconds
        self._held: dict[Key, _Held[T]] = {}
        self._group_of, self._groups = group_of, dict[str, dict[Key, T]]()
        self._version = ""
        self._written = 0
        self._deleted: deque[tuple[Key, str]] = deque(maxlen=1000)
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self.problems: dict[Key, str] = {}
        """This says what is wrong with each bad object. It is replaced, never changed."""
        self.healthy = False
        """The list is complete and the watch is open."""
        self.error: Exception | None = None
        """This says why the informer is not healthy, once it has tried."""

    def start(self) -> "Informer[T]":
        threading.Thread(target=self._run, name=f"watch {self._path}", daemon=True).start()
        return self

    def stop(self) -> None:
        """Stop watching. The thread ends with its next event, or with the watch."""
        self._stopped.set()

    def get(self, key: Key) -> T | None:
        held = self._held.get(key)
        return held.item if held else None

    def at(self, key: Key, version: str) -> T | None:
        """Return an object's item, if it is that of exactly this resourceVersion."""
        held = self._held.get(key)
        return held.item if held and held.version == version else None

    def items(self, group: str = "") -> list[T]:
        """Return what was last seen, healthy or not: all of it, or what `group_of` puts in this group."""
        with self._changed:
            if group:
                return list(self._groups.get(group, {}).values())
            return [held.item for held in self._held.values() if held.item is not None]

    def current(self, group: str = "") -> list[T] | None:
        """Return the items with every write that was `expect`ed, or None if the informer cannot vouch for them."""
        with self._changed:
            written, deleted = self._written, tuple(self._deleted)

            def caught_up() -> bool:
                return int(self._version or 0) >= written and not any(
                    key in self._held and self._held[key].uid == uid for key, uid in deleted
                )

            settled = self._changed.wait_for(lambda: not self.healthy or caught_up(), CATCH_UP_SECONDS)
            return self.items(group) if settled and self.healthy else None

    def expect(self, manifest: Manifest, *, deleted: bool = False) -> None:
        """Note a write by this process, for `current` to wait for."""
        metadata = manifest["metadata"]
        with self._changed:
            self._written = max(self._written, int(metadata["resourceVersion"]))
            if deleted:
                self._deleted.append((_key(manifest), metadata["uid"]))

    def _run(self) -> None:
        delay = 0.1
        while not self._stopped.is_set():
            started = time.monotonic()
            try:
                if not self._version:
                    self._list()
                self._watch()
            except Exception as error:  # The loop must outlive whatever one pass meets.
                self._fail(error)
            if time.monotonic() - started > 1 and self.healthy:
                delay = 0.1
            else:  # Also after a watch that ended at once, as a stopping API server's do.
                self._set_health(False)
                asked = self.error.retry_after if isinstance(self.error, errors.Throttled) else 0
                self._stopped.wait(max(min(asked, MAX_RETRY_SECONDS), delay * random.uniform(0.5, 1)))
                forbidden = isinstance(self.error, errors.Forbidden)
                delay = min(2 * delay, FORBIDDEN_BACKOFF_SECONDS if forbidden else MAX_BACKOFF_SECONDS)

    def _fail(self, error: Exception) -> None:
        if type(error) is not type(self.error) and not isinstance(error, errors.Expired | errors.Throttled):
            unexpected = not isinstance(error, errors.ShimError)
            log.warning("cannot watch", extra={"path": self._path, "reason": str(error)}, exc_info=unexpected)
        self.error = error
        self._set_health(False)
        if not isinstance(error, errors.Unavailable):
            self._version = ""

    def _list(self) -> None:
        # A role may allow the costly list but not the watch, so try a watch that matches nothing first.
        with self._client.watch(self._path, {"fieldSelector": "metadata.name=-"}, 1):
            pass
        self._written = 0  # The list covers earlier writes, even if a restore took the versions back.
        listed: dict[Key, _Held[T]] = {}
        for page in self._client.pages(self._path, self._query, metadata_only=self._metadata_only):
            listed.update((_key(item), self._hold(item)) for item in page.items)
        with self._changed:
            before, self._held, self._groups = self._held, listed, {}
            for key, held in listed.items():
                self._regroup(key, None, held)
            self._version = page.metadata["resourceVersion"]
        for key in before | listed:
            self._announce(key, before.get(key), listed.get(key))

    def _watch(self) -> None:
        query = self._query | {"resourceVersion": self._version}
        with self._client.watch(self._path, query, self._seconds, metadata_only=self._metadata_only) as events:
            self._set_health(True)
            for event in events:
                if self._stopped.is_set():
                    return
                if event["type"] == "ERROR":
                    self._version = ""
                    raise failures.from_status(event["object"])
                self._apply(event["type"], event["object"])
                self.error = None
        self.error = None

    def _apply(self, change: str, manifest: Manifest) -> None:
        key = _key(manifest)  # A bookmark has no name, and so matches nothing.
        old = self._held.get(key)
        new = self._hold(manifest) if change in ("ADDED", "MODIFIED") else None
        with self._changed:
            if new:
                self._held[key] = new
            else:
                self._held.pop(key, None)
            self._regroup(key, old, new)
            self._version = manifest["metadata"]["resourceVersion"]
            self._changed.notify_all()
        self._announce(key, old, new)

    def _regroup(self, key: Key, old: _Held[T] | None, new: _Held[T] | None) -> None:
        if old and old.item is not None and (group := self._group_of(old.item)):
            del self._groups[group][key]
            if not self._groups[group]:
                del self._groups[group]
        if new and new.item is not None and (group := self._group_of(new.item)):
            self._groups.setdefault(group, {})[key] = new.item

    def _hold(self, manifest: Manifest) -> _Held[T]:
        uid, version = manifest["metadata"].get("uid", ""), manifest["metadata"]["resourceVersion"]
        held = self._held.get(_key(manifest))
        if held and (held.uid, held.version) == (uid, version):
            return held
        try:
            problem = "; ".join(map(str, self._validate(manifest)))
            return _Held(uid, version, self._project(manifest), problem)
        except Exception as error:  # Its message might quote a Secret.
            before = held.item if held and held.uid == uid else None
            return _Held(uid, "", before, f"it cannot be read ({type(error).__name__})")

    def _announce(self, key: Key, old: _Held[T] | None, new: _Held[T] | None) -> None:
        if old is new:
            return
        if (problem := new.problem if new else "") != self.problems.get(key, ""):
            self._name(key, problem)
        before, after = (held.item if held else None for held in (old, new))
        if before is not None or after is not None:
            self._on_change(key, before, after)

    def _name(self, key: Key, problem: str) -> None:
        resource = self._path.rpartition("/")[2]
        if problem:
            if key not in self.problems:
                log.warning("bad object", extra={"resource": resource, "object": key.name, "reason": problem})
                _BAD.labels(resource).inc()
            self.problems = self.problems | {key: problem}
        else:
            _BAD.labels(resource).dec()
            self.problems = {other: reason for other, reason in self.problems.items() if other != key}

    def _set_health(self, healthy: bool) -> None:
        with self._changed:
            self.healthy = healthy
            self._changed.notify_all()


def _key(manifest: Manifest) -> Key:
    return Key(manifest["metadata"].get("namespace", ""), manifest["metadata"].get("name", ""))


class Changes(Informer[None]):
    """This informer passes on the metadata of each changed object, or None for a deleted one, and holds nothing.

    So it cannot tell what happened while it was not watching, and calls `on_gap` whenever it starts afresh.
    """

    def __init__(
        self,
        client: Client,
        path: str,
        on_change: Callable[[Key, Manifest | None], object],
        on_gap: Callable[[], None],
        seconds: int,
    ) -> None:
        super().__init__(client, path, lambda manifest: None, metadata_only=True, seconds=seconds)
        self._pass_on, self._on_gap = on_change, on_gap

    def _list(self) -> None:
        first = self._client.call("GET", self._path, query={"limit": 1})
        self._version = first["metadata"]["resourceVersion"]
        self._on_gap()

    def _apply(self, change: str, manifest: Manifest) -> None:
        self._version = manifest["metadata"]["resourceVersion"]
        if change != "BOOKMARK":
            self._pass_on(_key(manifest), None if change == "DELETED" else manifest)
