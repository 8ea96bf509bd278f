"""One object while its layers are merged into it: what each field was offered, and which layer filled it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.leaves import Leaf

Wanted = Callable[[paths.Path, str], bool]
"""Whether this empty field may be filled by this layer."""


class Rendered(NamedTuple):
    leaf: Leaf
    problem: Problem | None = None


class Offer(NamedTuple):
    layer: str
    value: Any


class Filling:
    """Works on copies of the manifest and its sources."""

    def __init__(self, manifest: Manifest, sources: provenance.Sources, wanted: Wanted) -> None:
        self.manifest, self.sources = paths.editable(manifest), dict(sources)
        self.offers: dict[paths.Path, Offer] = {}
        """For each field the strongest layer's value, whether or not it was taken."""
        self.unfilled: dict[paths.Path, Problem] = {}
        """Fields that were wanted, and whose string cannot be rendered."""
        self.faults: list[Problem] = []
        """Strings that fail in a field which did not need them. The operator stops at those too."""
        self.deferred: Problem | None = None
        """Why the tenant's layer is left to the operator."""
        self._wanted = wanted

    def without(self, dropped: Callable[[str], bool]) -> Manifest:
        """The object as it would be had those layers not filled it, so that a second fill renders the same."""
        before = paths.editable(self.manifest)
        paths.remove(before, provenance.ANNOTATION)
        for path, source in self.sources.items():
            if dropped(source.layer) and source.wrote(paths.get(before, *path)):
                paths.remove(before, path)
        return before

    def merge(self, layer: str, rendered: Iterable[Rendered]) -> bool:
        """Fill what is empty, and say whether anything was."""
        filled = False
        for leaf, problem in rendered:
            path = leaf.path
            if leaf.value == "" and not leaf.in_map:
                continue
            if path not in self.offers or not self.offers[path].value:
                self.offers[path] = Offer(layer, leaf.value)
            takes = leaf.fills(paths.get(self.manifest, *path)) and self._is_open(path, layer)
            if problem and takes:
                self.unfilled[path] = problem
            elif problem and problem.code != "no-value":
                self.faults.append(problem)
            elif takes:
                value = paths.copy(leaf.value) if isinstance(leaf.value, dict | list) else leaf.value
                paths.put(self.manifest, path, value)  # A copy, as later layers add to it and others share the leaf.
                self.sources[path] = provenance.Source(layer, provenance.digest(leaf.value))
                filled = True
        return filled

    def _is_open(self, path: paths.Path, layer: str) -> bool:
        return self.sources.get(path) != provenance.REMOVED and path not in self.unfilled and self._wanted(path, layer)
