"""A Filling is an object while all its layers are merged into it afresh."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import provenance, repositories
from lieutenant_shim.templating.leaves import Leaf


class Rendered(NamedTuple):
    leaf: Leaf
    problem: Problem | None = None


class Offer(NamedTuple):
    layer: str
    value: Any


def can_take_back(path: paths.Path, offer: Offer) -> bool:
    """Return whether an offer could take an own value's place. The Secret that a tenant began with may be long gone."""
    is_first_secret = path in repositories.SECRETS and offer.layer in (provenance.SECRET, provenance.FALLBACK)
    return bool(offer.value) and not is_first_secret


class Filling:
    """A Filling starts from an object's own fields, and notes what each layer offers and fills."""

    def __init__(self, manifest: Manifest, is_open: Callable[[paths.Path], bool] = lambda path: True) -> None:
        self.manifest = manifest
        self.sources: provenance.Sources = {}
        self.offers: dict[paths.Path, Offer] = {}
        """Each field has the strongest layer's value here, whether or not it was taken."""
        self.givers: set[str] = set()
        """These layers offer something, though a stronger one may win it."""
        self.unfilled: dict[paths.Path, Problem] = {}
        """These fields are empty, and their string cannot be rendered."""
        self.faults: list[Problem] = []
        """These strings fail in a field that does not need them. The operator stops at those too."""
        self.obstacles: list[Problem] = []
        """A layer is missing or cannot be read for these reasons."""
        self.deferred: Problem | None = None
        """The tenant's layer is left to the operator for this reason."""
        self._is_open = is_open

    def merge(self, layer: str, rendered: Iterable[Rendered]) -> None:
        """Fill what is empty from one layer."""
        for leaf, problem in rendered:
            path = leaf.path
            self.givers.add(layer)
            if leaf.value == "" and not leaf.in_map:
                continue
            if path not in self.offers or not self.offers[path].value:
                self.offers[path] = Offer(layer, leaf.value)
            takes = leaf.fills(paths.get(self.manifest, *path)) and path not in self.unfilled and self._is_open(path)
            if problem and takes:
                self.unfilled[path] = problem
            elif problem and problem.code != "no-value":
                self.faults.append(problem)
            elif takes:
                value = paths.copy(leaf.value) if isinstance(leaf.value, dict | list) else leaf.value
                paths.put(self.manifest, path, value)  # A copy, as later layers add to it and others share the leaf.
                self.sources[path] = provenance.Source(layer, provenance.digest(leaf.value))

    def offered(self, path: paths.Path) -> Any:
        """Return the value that the layers have for a field, or None."""
        return self.offers[path].value if path in self.offers and path not in self.unfilled else None
