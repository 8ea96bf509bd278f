"""This module makes one graph of `dependsOn` and `sortOrder`, and finds its cycles and its waves."""

import graphlib
from collections.abc import Iterator
from itertools import pairwise

from lieutenant_shim.model.resources import ResourceTemplateSpec

DEFAULT_ORDER = [
    ["CustomResourceDefinition", "Namespace"],
    ["*"],
    ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
]

Graph = dict[str, dict[str, str]]
"""A graph gives for each entry those that it follows and why."""


def graph(spec: ResourceTemplateSpec) -> Graph:
    groups = DEFAULT_ORDER if spec.sortOrder is None else [group.kinds for group in spec.sortOrder]
    places = {kind: place for place, kinds in enumerate(groups) for kind in kinds}
    kinds = {entry.name: str(entry.object.get("kind")) for entry in spec.resources if entry.object}
    ranks = {name: places.get(kind, places.get("*", len(groups))) for name, kind in kinds.items()}
    origin = "the default sortOrder" if spec.sortOrder is None else "sortOrder"
    return {
        entry.name: {
            other: f"{origin} puts {kinds[other]} before {kinds[entry.name]}"
            for other in sorted(ranks)
            if ranks[other] < ranks.get(entry.name, 0)
        }
        | dict.fromkeys(entry.dependsOn, "dependsOn")
        for entry in spec.resources
    }


def waves(edges: Graph) -> list[list[str]]:
    """Return the waves, with each entry as early as it can run and in order of name. The graph must have no cycle."""
    sorter, result = graphlib.TopologicalSorter(edges), []
    sorter.prepare()
    while wave := sorted(sorter.get_ready()):
        result.append(wave)
        sorter.done(*wave)
    return result


def cycles(edges: Graph) -> Iterator[tuple[str, str]]:
    """Yield the first entry and the description of each cycle that shares no entry with an earlier one."""
    remaining = dict(sorted(edges.items()))
    while True:
        try:
            graphlib.TopologicalSorter(remaining).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        steps = (f"{one} follows {other} ({edges[one][other]})" for one, other in pairwise(cycle))
        yield cycle[0], ", ".join(steps)
        remaining = {name: before for name, before in remaining.items() if name not in cycle}
