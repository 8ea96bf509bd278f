"""This module completes the clusters that came before their tenant."""

from collections.abc import Iterator
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest, names, times
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import conflicts
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.complete import complete


def complete_clusters(caller: Caller, tenant: Manifest) -> Iterator[Problem]:
    """Complete a new tenant's clusters. The tenant exists by now, so whatever goes wrong is yielded as a warning."""
    name, inherited = names.name_of(tenant), []
    if caller.listing.cached(names.CLUSTER, name) == []:
        return
    try:
        for cluster in caller.store.scan(names.CLUSTER, tenant=name):
            try:
                if provenance.read(cluster).state not in ("new", "waiting"):
                    inherited.append(names.name_of(cluster))
                else:
                    _complete(caller, tenant, names.name_of(cluster))
            except errors.ShimError as error:
                yield Problem.warning("waiting", f"cannot fill the waiting cluster {names.name_of(cluster)}: {error}")
    except errors.Forbidden:
        pass
    except errors.ShimError as error:
        yield Problem.warning("waiting", f"cannot check for waiting clusters: {error}")
    if inherited:
        reason = f"it takes over the clusters of an earlier tenant {name}: {', '.join(sorted(inherited))}"
        yield Problem.warning("take-over", reason)


def _complete(caller: Caller, tenant: Manifest, name: str) -> None:
    site = replace(caller.site, instance=caller.settings.instance or None, needs_repository=False)

    def attempt() -> None:
        stored = caller.store.get(names.CLUSTER, name)
        library = caller.library(used_by(stored, tenant))
        if library is not None or not used_by(stored):  # As at creation, the tenant alone will do.
            done = complete(stored, None, tenant, library, site, times.now())
            done.accepted()
            commit.save(caller, stored, done)

    conflicts.retry_on_conflict(caller.store, attempt)
