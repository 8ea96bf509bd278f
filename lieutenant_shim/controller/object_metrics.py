"""This metric counts tenants and clusters by template and state, as `lieutenant-shim status` does."""

import threading
from functools import lru_cache

from prometheus_client import Gauge

from lieutenant_shim.fleet import inspect
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.templating.library import Library

OBJECTS = Gauge("lieutenant_shim_objects", "Tenants and clusters that use a template.", ["template", "state"])

_Counted = tuple[frozenset[str], inspect.State]


class ObjectMetrics:
    """Each reconcile moves one object from its old counts to its new ones, so a scrape costs nothing."""

    def __init__(self) -> None:
        self._counted: dict[tuple[str, str], _Counted] = {}
        self._lock = threading.Lock()

    def count(self, stored: Manifest, tenant: Manifest | None, library: Library, state: inspect.State) -> None:
        """Count an object under each template that it uses, or under the empty name if it uses none."""
        uses = library.in_use(used_by(stored, tenant)) or frozenset({""})
        self._replace((stored["kind"], names.name_of(stored)), _shared((uses, state)))

    def forget(self, kind: str, name: str) -> None:
        self._replace((kind, name), None)

    def _replace(self, key: tuple[str, str], new: _Counted | None) -> None:
        with self._lock:
            old = self._counted.pop(key, None)
            if new:
                self._counted[key] = new
            if old and old != new:
                _add(*old, -1)
            if new and old != new:
                _add(*new, 1)


def _add(templates: frozenset[str], state: inspect.State, step: int) -> None:
    for template in templates:
        for each in inspect.STATES:  # All four, so that an alert sees the first object that leaves zero.
            OBJECTS.labels(template, each).inc(step if each == state else 0)


@lru_cache(maxsize=1024)
def _shared(counted: _Counted) -> _Counted:
    """Return one copy for all the objects that are counted alike."""
    return counted
