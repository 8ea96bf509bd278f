"""The watches wake an instance when an object that its last pass read has changed.

Passes read live, so a watch only says when to look again. It carries metadata alone, runs as the template's
account, and covers a whole kind if that account may watch it, or else one namespace.
"""

import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import WATCH_SECONDS
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.informer import Changes
from lieutenant_shim.model import Manifest, selectors
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.resources import InstanceKey, Selector
from lieutenant_shim.provisioning.world import Identity

MAX_WATCHES = 40  # Each takes a thread and a connection.
REFUSAL_SECONDS = 10


class Scope(NamedTuple):
    user: str
    kind: Kind
    namespace: str

    @property
    def widened(self) -> "Scope":
        return self._replace(namespace="")


class Version(NamedTuple):
    """A version is all that matters of a changed object."""

    version: str
    labels: dict[str, str]

    @classmethod
    def of(cls, manifest: Manifest) -> "Version":
        return cls(manifest["metadata"].get("resourceVersion", ""), selectors.labels_of(manifest))


class ReadSet:
    """A read set holds what an instance's last pass has read, to tell news from the echo of its own writes."""

    __slots__ = ("heard", "key", "scopes", "selectors", "unwatchable", "versions")

    def __init__(self, key: InstanceKey) -> None:
        self.key = key
        self.versions: dict[Identity, str | None] = {}
        """The version is None for an object that is absent, and empty for one that could not be read."""
        self.selectors: dict[Identity, list[Selector]] = {}
        self.scopes: tuple[Scope, ...] = ()
        self.unwatchable = False
        """The pass waits for something that no watch would show."""
        self.heard: list[tuple[Identity, Version | None]] | None = []
        """These changes are judged once the pass is over. From then on this is None."""

    def saw(self, identity: Identity, live: Manifest | None) -> None:
        self.versions[identity] = Version.of(live).version if live else None

    def is_news(self, identity: Identity, change: Version | None) -> bool:
        if identity not in self.versions:
            asked = self.selectors.get(_collection(identity), ())
            return change is not None and any(selectors.matches(selector, change.labels) for selector in asked)
        seen = self.versions[identity]
        if change is None or seen is None:
            return (change is None) != (seen is None)
        return (len(change.version), change.version) > (len(seen), seen)  # Versions are numbers in text.


class Watches:
    """The watches call `wake` for a change that was seen, and `recheck` for one that may have been missed."""

    def __init__(
        self, client: Client, wake: Callable[[InstanceKey], None], recheck: Callable[[InstanceKey], None]
    ) -> None:
        self._client, self._wake, self._recheck = client, wake, recheck
        self._last: dict[InstanceKey, ReadSet] = {}
        self._followers: dict[Identity, list[ReadSet]] = {}
        self._lock = threading.RLock()
        self._open: dict[Scope, Changes] = {}
        self._refused: dict[Scope, float] = {}
        self._opening = threading.Lock()

    def begin(self, key: InstanceKey) -> ReadSet:
        with self._lock:
            self.drop(key)
            self._last[key] = ReadSet(key)
            return self._last[key]

    def follow(self, reads: ReadSet, identity: Identity, selector: Selector | None = None) -> None:
        """Follow an object or a selection. Call this before reading, so that no change falls between the two."""
        group, kind, namespace, name = identity
        identity = sys.intern(group), sys.intern(kind), sys.intern(namespace), name
        with self._lock:
            if identity not in reads.versions:
                reads.versions[identity] = ""
                self._followers.setdefault(identity, []).append(reads)
            if selector:
                reads.selectors.setdefault(identity, []).append(selector)

    def cover(self, reads: ReadSet, scope: Scope) -> None:
        """Have a watch on this scope once the pass is over."""
        scope = _shared(scope.widened if scope.widened in self._open else scope)
        if scope not in reads.scopes:
            reads.scopes += (scope,)

    def end(self, reads: ReadSet) -> bool:
        """End a pass, and return whether watches cover all that it depended on."""
        with self._lock:
            heard, reads.heard = reads.heard or [], None
        if any(reads.is_news(*change) for change in heard):
            self._wake(reads.key)
        covered = [self._watch(scope.widened) or self._watch(scope) for scope in reads.scopes]
        return all(covered) and not reads.unwatchable

    def drop(self, key: InstanceKey) -> None:
        with self._lock:
            reads = self._last.pop(key, None)
            for identity in reads.versions if reads else ():
                if reads and reads in (followers := self._followers.get(identity, [])):
                    followers.remove(reads)
                    if not followers:
                        del self._followers[identity]

    def hear(self, identity: Identity, change: Version | None) -> bool:
        """Pass on a change, or with None a deletion, and say whether any instance follows the object."""
        with self._lock:
            followers = {*self._followers.get(identity, ()), *self._followers.get(_collection(identity), ())}
            for reads in followers:
                if reads.heard is not None:
                    reads.heard.append((identity, change))
                elif reads.is_news(identity, change):
                    self._wake(reads.key)
        return bool(followers)

    def tidy(self) -> None:
        """Close the watches that no instance needs any more."""
        with self._lock:
            used = {scope for reads in self._last.values() for scope in reads.scopes}
        with self._opening:
            self._refused.clear()
            for scope in self._open.keys() - used - {scope.widened for scope in used}:
                self._open.pop(scope).stop()

    def _watch(self, scope: Scope) -> bool:
        with self._opening:
            if scope not in self._open and len(self._open) < MAX_WATCHES and self._may_watch(scope):
                group, kind = scope.kind.group, scope.kind.kind
                self._open[scope] = Changes(
                    self._client.impersonating(scope.user),
                    url(scope.kind, scope.namespace),
                    lambda key, live: self.hear((group, kind, *key), Version.of(live) if live else None),
                    lambda: self._recheck_readers(scope),
                    WATCH_SECONDS,
                )
                self._open[scope].start()
            return scope in self._open and self._open[scope].error is None

    def _may_watch(self, scope: Scope) -> bool:
        if time.monotonic() < self._refused.get(scope, 0):
            return False
        client, nothing = self._client.impersonating(scope.user), {"fieldSelector": "metadata.name=-"}
        try:
            with client.watch(url(scope.kind, scope.namespace), nothing, 1):
                return True
        except errors.ShimError:
            self._refused[scope] = time.monotonic() + REFUSAL_SECONDS
            return False

    def _recheck_readers(self, scope: Scope) -> None:
        """Queue the readers of a scope, since a watch that starts afresh cannot report what happened before."""
        with self._lock:
            for (group, kind, namespace, _), followers in self._followers.items():
                if (group, kind) == (scope.kind.group, scope.kind.kind) and scope.namespace in ("", namespace):
                    for reads in followers:
                        self._recheck(reads.key)


@lru_cache(maxsize=256)
def _shared(scope: Scope) -> Scope:
    """Return one copy of a scope for the thousands of instances that have the same."""
    return scope


def _collection(identity: Identity) -> Identity:
    return *identity[:3], ""
