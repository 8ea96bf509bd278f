"""This module reads TenantTemplates, always afresh, so that one counts as soon as `kubectl apply` has returned."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from lieutenant_shim import errors
from lieutenant_shim.fleet.single_flight import SingleFlight, SingleFlights
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.store import Backend, Store
from lieutenant_shim.templating.library import Library, named_by

_MOST_READS = 20
_REMEMBERED = 256


def read_library(store: Store) -> Library:
    try:
        return Library.of(store.scan(names.TENANT_TEMPLATE))
    except errors.NotFound:  # No CRD, so no templates.
        return Library()


def used_by(*manifests: Manifest | None) -> list[str]:
    """Return the templates that an object and its tenant name."""
    return [name for manifest in manifests for name in named_by(manifest or {})]


class Libraries:
    """Libraries reads the TenantTemplates with the service's own identity.

    Requests that wait together for the same templates share one read.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.whole = SingleFlight(lambda: read_library(backend.as_service()))
        self._is_local = backend.as_service().is_local
        self._by_name = SingleFlights(self._read)
        self._expected = lru_cache(_REMEMBERED)(lambda named: set(named))
        """This remembers which templates, parents included, each set of names came to the last time."""

    def with_all_of(self, named: Sequence[str]) -> Library:
        """Return these templates and `default` with their parents, or the whole library if one is missing."""
        wanted = frozenset([*named, names.DEFAULT_TEMPLATE])
        return self._by_name(wanted) if not self._is_local and _are_few(wanted) else self.whole()

    def _read(self, named: frozenset[str]) -> Library:
        """Read templates by name, since the API server holds a list for up to 100 ms until its cache has caught up.

        The parents of last time are asked for along with their children, so that one round is enough.
        """
        store, library, asked = self._backend.as_service(), Library(), set[str]()
        expected = self._expected(named)
        wanted = set(expected)
        while _are_few(wanted):
            found = store.get_each(names.TENANT_TEMPLATE, sorted(wanted - asked))
            library.update(Library.of(found))
            asked, wanted = asked | wanted, library.ancestry(list(named))
            if wanted <= asked:
                expected.clear()
                expected.update(wanted)
                return library if wanted - library.keys() <= {names.DEFAULT_TEMPLATE} else self.whole()
        return self.whole()


def _are_few(wanted: Collection[str]) -> bool:
    """Tell whether these can be read by name. For an impossible name, the error must list the whole library."""
    return len(wanted) <= _MOST_READS and all(map(names.DNS_NAME.fullmatch, wanted))
