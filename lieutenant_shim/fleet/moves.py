"""This module checks a tenant's move against its clusters, which the new templates' rules bind too."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from lieutenant_shim.fleet import deletable, inspect
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.context import Context

_MOST_PROBLEMS = 10


def problems(
    stored: Manifest,
    moved: Manifest,
    clusters: Iterable[Manifest],
    context: Context,
    along: Callable[[Manifest], Manifest] = lambda cluster: cluster,
) -> list[Problem]:
    """Return each fault that the clusters would gain by following their tenant's move, with the clusters' ids.

    `along` gives a cluster the templates that it names afterwards, where the same rollout moves it too.
    """
    found: dict[Problem, list[Manifest]] = {}
    for cluster in clusters:
        if faults := _faults(along(cluster), replace(context, tenant=moved)):
            known = {(fault.path, fault.code) for fault in _faults(cluster, replace(context, tenant=stored))}
            for fault in faults:
                if (fault.path, fault.code) not in known:
                    found.setdefault(fault, []).append(cluster)
    return [
        fault._replace(reason=f"{fault.reason}; the move would make these clusters invalid: {deletable.listed(hit)}")
        for fault, hit in list(found.items())[:_MOST_PROBLEMS]
    ]


def _faults(cluster: Manifest, context: Context) -> list[Problem]:
    done = inspect.after_rollout(cluster, context)
    return [*done.errors, *done.broken]
