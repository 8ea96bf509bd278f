"""This module lists tenants and clusters as encoded views, from the service's watch or else from the store."""

import gzip
import io
import sys
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from weakref import WeakValueDictionary

from lieutenant_shim import errors
from lieutenant_shim.fleet import tokens, views
from lieutenant_shim.fleet.selection import Traits
from lieutenant_shim.fleet.summary import Summary
from lieutenant_shim.model import Manifest, limits, names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store import Store
from lieutenant_shim.templating import claims

SORT_KEYS = {"id": attrgetter("id"), "tenant": attrgetter("tenant", "id"), "displayName": attrgetter("name", "id")}

_CONCURRENT_SCANS = 2  # Each holds a decoded page, which is what takes the memory.
_QUEUE_SECONDS = 30
_SORTED_LENGTH = 4096
_GZIP = 31  # zlib's name for that format.
# So many entries of up to this size are kept ready to send. Others are compressed, to about a fifth.
_PLAIN_ENTRIES, _PLAIN_BYTES = 1500, 16 * 1024


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Entry:
    id: str
    version: str
    tenant: str
    name: str
    token: tokens.Token | None
    traits: Traits
    summary: Summary
    claims: tuple[claims.Claim, ...]
    problem: str
    size: int
    """This is the length of `encoded`."""
    kept: bytes
    """This is `encoded` itself or, if it is shorter than that, its compressed form."""

    @property
    def encoded(self) -> bytes:
        """Return the view without `installURL`, which depends on the request and the clock."""
        return self.kept if len(self.kept) == self.size else zlib.decompress(self.kept, _GZIP, self.size)

    def unclosed(self, most: int) -> Iterator[bytes]:
        """Yield `encoded` without its closing brace in pieces of at most this size, so that a slow reader holds one."""
        if self.size <= most:
            yield self.encoded[:-1]
            return
        kept, end = io.BytesIO(self.kept), self.size - 1
        with kept if len(self.kept) == self.size else gzip.GzipFile(fileobj=kept) as text:
            for start in range(0, end, most):
                yield text.read(min(most, end - start))


class Listing:
    def __init__(self) -> None:
        self.watched: dict[Kind, Callable[[str], list[Entry] | None]] = {}
        """Each gives a kind's entries, all or one tenant's, or None while the watch cannot vouch for them."""
        self.last_seen: Callable[[], Mapping[str, str] | None] = lambda: None
        """This function gives the time of each cluster's last report by its UID, on the same terms."""
        self._scans = threading.BoundedSemaphore(_CONCURRENT_SCANS)
        self._shared: WeakValueDictionary[tuple[str, str], Entry] = WeakValueDictionary()

    def entries(self, store: Store, kind: Kind, tenant: str = "", sort_by: str = "id") -> list[Entry]:
        """Return the entries in order. Kubernetes authorises each call as the caller, watched or not."""
        return sorted(self._find(store, kind, tenant), key=SORT_KEYS[sort_by])

    def _find(self, store: Store, kind: Kind, tenant: str) -> list[Entry]:
        if (found := self.cached(kind, tenant)) is not None:
            with suppress(errors.Forbidden):  # Then the list itself says why not, in Kubernetes' own words.
                store.authorize("list", kind)
                return found
        if not self._scans.acquire(timeout=_QUEUE_SECONDS):
            raise errors.Unavailable("too many lists are under way")
        try:
            return [self.entry(kind, manifest) for manifest in store.scan(kind, tenant=tenant)]
        finally:
            self._scans.release()

    def cached(self, kind: Kind, tenant: str = "") -> list[Entry] | None:
        """Return the watched entries, if there are any. The service has read them, so they are not for a caller."""
        return self.watched[kind](tenant) if kind in self.watched else None

    def entry(self, kind: Kind, manifest: Manifest) -> Entry:
        """Return an object's entry. Lists share their entries, so many slow readers cost one fleet."""
        version = (manifest["metadata"]["uid"], manifest["metadata"]["resourceVersion"])
        if (entry := self._shared.get(version)) is None:
            view = views.of(kind, manifest)
            encoded = views.encode(view)
            plain = len(self._shared) < _PLAIN_ENTRIES and len(encoded) <= _PLAIN_BYTES
            kept = encoded if plain else min(encoded, zlib.compress(encoded, 1, _GZIP), key=len)
            entry = self._shared[version] = Entry(
                id=view["id"],
                version=version[1],
                tenant=sys.intern(view.get("tenant", "")),
                name=view["displayName"][:_SORTED_LENGTH],
                token=tokens.unused(manifest) if kind == names.CLUSTER else None,
                traits=Traits.of(manifest),
                summary=Summary.of(manifest),
                claims=claims.of(manifest),
                problem="; ".join(map(str, limits.problems(manifest))),
                size=len(encoded),
                kept=bytes(memoryview(kept)),  # A copy, because those buffers have room to spare.
            )
        return entry
