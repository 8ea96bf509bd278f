"""A cluster may come before its tenant. This module decides what a new tenant does with the clusters that name it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit, deletable
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store, conflicts
from lieutenant_shim.templating import provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit


def clusters_of(caller: Caller, tenant: str) -> list[Manifest]:
    """Return the clusters that name a tenant, as the service sees them, or else as the caller does."""
    if caller.listing.cached(names.CLUSTER, tenant) != []:
        for store in (caller.service, caller.store):
            with suppress(errors.Forbidden):
                return list(store.scan(names.CLUSTER, tenant=tenant))
    return []


def check_inherits_nothing(store: Store, tenant: Manifest, clusters: Sequence[Manifest]) -> None:
    """Raise `InUse` if a new tenant would get the clusters that an earlier tenant of its id left behind."""
    name, left = names.name_of(tenant), [cluster for cluster in clusters if not _is_unfilled(cluster)]
    if not left or names.annotation(tenant, names.TAKE_OVER) == "true":
        return
    with suppress(errors.NotFound, errors.Forbidden):
        store.get(names.TENANT, name)
        return  # They are that tenant's, and the store will say that the id is taken.
    reason = (
        f"an earlier tenant {name} left these clusters behind: {deletable.listed(left)}; choose another id, "
        f"delete them, or take them over with the annotation {names.TAKE_OVER} set to 'true'"
    )
    raise errors.InUse(reason, problems=[Problem((), reason, deletable.HAS_CLUSTERS)])


def complete_clusters(caller: Caller, tenant: Manifest, clusters: Sequence[Manifest]) -> Iterator[Problem]:
    """Complete a new tenant's clusters. The tenant exists by now, so whatever goes wrong is yielded as a warning."""
    for name in map(names.name_of, filter(_is_unfilled, clusters)):
        try:
            with suppress(errors.Forbidden, errors.NotFound):  # A cluster is not every caller's business.
                _complete(caller, tenant, name)
        except errors.ShimError as error:
            yield Problem.warning("waiting", f"cannot fill the waiting cluster {name}: {error}")


def _is_unfilled(cluster: Manifest) -> bool:
    try:
        return provenance.read(cluster).state in ("new", "waiting")
    except errors.TemplateError:  # A newer release has filled it.
        return False


def _complete(caller: Caller, tenant: Manifest, name: str) -> None:
    site = replace(caller.site, instance=caller.settings.instance or None)

    def attempt() -> None:
        stored = caller.store.get(names.CLUSTER, name)
        library = caller.library(used_by(stored, tenant))
        if library is not None or not used_by(stored):  # As at creation, the tenant alone will do.
            done = complete(Edit(stored), Context(library, tenant, site), roads.CONTROLLER["manual"])
            done.accepted()
            commit.save(caller, stored, done)

    conflicts.retry_on_conflict(caller.store, attempt)
