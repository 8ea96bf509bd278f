"""The metric that counts tenants and clusters by template and state, as `lieutenant-shim status` does."""

import threading
from functools import lru_cache

from prometheus_client import Gauge

from lieutenant_shim.fleet import plan
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest, names, times
from lieutenant_shim.settings import Settings
from lieutenant_shim.templating.complete import Completion, Intent, Site, complete
from lieutenant_shim.templating.library import Library

OBJECTS = Gauge("lieutenant_shim_objects", "Tenants and clusters that use a template.", ["template", "state"])

_Counted = tuple[frozenset[str], plan.State]


class ObjectMetrics:
    """Each reconcile moves one object from its old counts to its new ones, so a scrape costs nothing."""

    def __init__(self, settings: Settings) -> None:
        self._site = Site.rollout(settings)
        self._counted: dict[tuple[str, str], _Counted] = {}
        self._lock = threading.Lock()

    def count(self, stored: Manifest, tenant: Manifest | None, library: Library) -> None:
        """A cluster is behind if a rollout of the whole fleet would change it, so its tenant follows first."""
        ahead = tenant and self._follow(tenant, None, library).manifest
        state = plan.state_of(self._follow(stored, ahead, library))
        uses = library.in_use(used_by(stored, tenant))
        self._replace((stored["kind"], names.name_of(stored)), _shared((uses, state)))

    def forget(self, kind: str, name: str) -> None:
        self._replace((kind, name), None)

    def _follow(self, stored: Manifest, tenant: Manifest | None, library: Library) -> Completion:
        return complete(stored, stored, tenant, library, self._site, times.now(), Intent("all"))

    def _replace(self, key: tuple[str, str], new: _Counted | None) -> None:
        with self._lock:
            old = self._counted.pop(key, None)
            if new:
                self._counted[key] = new
            if old and old != new:
                _add(*old, -1)
            if new and old != new:
                _add(*new, 1)


def _add(templates: frozenset[str], state: plan.State, step: int) -> None:
    for template in templates:
        for each in plan.STATES:  # All four, so that an alert sees the first object that leaves zero.
            OBJECTS.labels(template, each).inc(step if each == state else 0)


@lru_cache(maxsize=1024)
def _shared(counted: _Counted) -> _Counted:
    """Most objects are counted alike, and then hold one copy."""
    return counted
