"""The layers that fill a tenant or a cluster, in their order. Only `complete` applies them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.shapes import Shape
from lieutenant_shim.templating import leaves, provenance, rendering, repositories, scope
from lieutenant_shim.templating.leaves import CLUSTER_SPEC, TENANT_SPEC, Leaf
from lieutenant_shim.templating.merge import Filling, Rendered, Wanted
from lieutenant_shim.templating.site import Site

CLUSTER_TEMPLATE = ("spec", "clusterTemplate")
_STORED_UNRENDERED = (
    CLUSTER_TEMPLATE,
    ("spec", "gitRepoTemplate", "templateFiles"),
    ("spec", "gitRepoTemplate", "ciVariables"),
    ("spec", "compilePipeline", "pipelineFiles"),
)


@dataclass(frozen=True)
class Layers:
    kind: str
    site: Site
    now: datetime
    named: list[Manifest]
    """The templates that the object names, and their parents."""
    defaults: list[Manifest]
    has_default: bool
    """Whether `default` is among them, or has reached the tenant."""
    tenant: Manifest | None = None
    """A cluster's tenant, once that is complete."""
    secret: str = ""
    fallback: bool = False

    def specs(self) -> list[Any]:
        """What each layer holds for this kind of object, unrendered and strongest first."""
        if self.kind == "Tenant":
            return [template.get("spec") for template in self.named + self.defaults]
        return [paths.get(holder, *CLUSTER_TEMPLATE) for holder in (*self.named, self.tenant)]

    def fill(self, manifest: Manifest, sources: provenance.Sources, wanted: Wanted) -> Filling:
        filling, budget = Filling(manifest, sources, wanted), gotemplate.Budget()
        (self._fill_tenant if self.kind == "Tenant" else self._fill_cluster)(filling, budget)
        # `gitRepoTemplate: {}` only said that there is a repository, and a later layer may have said more.
        for path, offer in filling.offers.items():
            if offer.value == {} and paths.get(filling.manifest, *path):
                filling.sources.pop(path, None)
        return filling

    def _fill_tenant(self, filling: Filling, budget: gotemplate.Budget) -> None:
        data = self._data(filling.without(lambda layer: True))

        def apply(template: Manifest) -> None:
            found = _leaves(template, TENANT_SPEC, ("spec",))
            rendered = (_render(leaf, data, budget) if is_rendered(leaf.path) else Rendered(leaf) for leaf in found)
            filling.merge(provenance.layer_of(template), _blamed(rendered, lambda problem: blame(problem, template)))

        for template in self.named:
            apply(template)
        so_far = (item.get("spec") for item in (filling.manifest, *self.defaults))
        if self.secret and repositories.repo_type(so_far) == "auto":
            filling.merge(provenance.SECRET, _literal({"gitRepoTemplate": {"apiSecretRef": {"name": self.secret}}}))
        for template in self.defaults:
            apply(template)
        filling.faults += _syntax_errors(filling)
        if self.secret and self.fallback:
            _fall_back(filling, self.secret)

    def _fill_cluster(self, filling: Filling, budget: gotemplate.Budget) -> None:
        if self.named:
            data = self._data(filling.without(lambda layer: True))
            for template in self.named:
                rendered = [_render(leaf, data, budget) for leaf in _leaves(template, CLUSTER_SPEC, CLUSTER_TEMPLATE)]
                blamed = [Rendered(leaf, problem and blame(problem, template)) for leaf, problem in rendered]
                filling.merge(provenance.layer_of(template), _for_cluster(blamed))
        if (tenant := self.tenant) is None:
            return
        cluster = filling.without(lambda layer: layer == provenance.TENANT)
        found = _leaves(tenant, CLUSTER_SPEC, CLUSTER_TEMPLATE)
        if any("ClusterTemplate" in str(leaf.value) for leaf in found):
            rendered = self._in_place(found, cluster, paths.copy(tenant), budget)
        else:
            data = self._data(cluster)
            rendered = [_render(leaf, data, budget) for leaf in found]
        blamed = list(_blamed(rendered, lambda problem: _blame_copy(problem, tenant, provenance.read(tenant).sources)))
        refused = [problem for _, problem in blamed if problem and problem.code == "unsupported"]
        if refused and self.site.operator_may_follow and names.name_of(cluster):
            filling.deferred = refused[0]
        else:
            filling.merge(provenance.TENANT, _for_cluster(blamed))

    def _in_place(
        self, found: Sequence[Leaf], cluster: Manifest, tenant: Manifest, budget: gotemplate.Budget
    ) -> list[Rendered]:
        """As the operator renders strings that read each other: field after field, and a map in no known order."""
        results = []
        for _, together in groupby(sorted(found, key=_go_order), _go_order):
            group, data = list(together), self._data(cluster, tenant)
            first = [_render(leaf, data, budget) for leaf in group]
            for leaf, _problem in first:
                paths.put(tenant, leaf.path, leaf.value)
            for leaf, result in zip(group, first, strict=True):
                if not result.problem and _render(leaf, self._data(cluster, tenant), budget) != result:
                    reason = "it reads a string beside it, and the operator renders those in no fixed order"
                    result = Rendered(leaf, Problem(leaf.path, reason, "unsupported"))
                results.append(result)
        return results

    def _data(self, manifest: Manifest, tenant: Manifest | None = None) -> scope.Data:
        seen = self._placed(manifest)
        if self.kind == "Tenant":
            data = scope.of(seen, filling=True)
        elif self.tenant is None:
            data = scope.before_tenant(seen)
        else:
            data = scope.of(seen, self._placed(tenant or self.tenant), filling=True)
        return scope.before_name(data) if seen["metadata"].get("generateName") and not names.name_of(seen) else data

    def _placed(self, manifest: Manifest) -> Manifest:
        """With what the store would add to an object that is not in it yet."""
        metadata = dict(manifest.get("metadata") or {})
        metadata["namespace"] = metadata.get("namespace") or self.site.namespace
        if not metadata.get("uid") and not metadata.get("creationTimestamp"):
            metadata["creationTimestamp"] = times.stamp(self.now)
        return manifest | {"metadata": metadata}


def unrendered(templates: list[Manifest]) -> Manifest:
    """The spec that these templates come to, with their strings as they are written."""
    filling = Filling({"spec": {}}, {}, lambda path, layer: True)
    for template in templates:
        filling.merge(provenance.layer_of(template), map(Rendered, _leaves(template, TENANT_SPEC, ("spec",))))
    spec: Manifest = filling.manifest["spec"]
    return spec


def is_rendered(path: FieldPath) -> bool:
    """Whether a TenantTemplate's string at this path is rendered against the tenant."""
    return not any(path[: len(prefix)] == prefix for prefix in _STORED_UNRENDERED)


def blame(problem: Problem, template: Manifest) -> Problem:
    name = names.name_of(template)
    return problem._replace(template=name, holder=f"TenantTemplate {name}")


def _blame_copy(problem: Problem, tenant: Manifest, sources: provenance.Sources) -> Problem:
    """For a string in a tenant: the tenant, and the template that it came from."""
    holder = names.describe(tenant)
    for length in range(len(problem.path), 1, -1):
        source = sources.get(tuple(map(str, problem.path[:length])))
        if source and source.template:
            holder = f"{holder} (from TenantTemplate {source.template})"
            return problem._replace(template=source.template, holder=holder)
    return problem._replace(holder=holder)


def _blamed(rendered: Iterable[Rendered], blaming: Callable[[Problem], Problem]) -> Iterator[Rendered]:
    return (Rendered(leaf, problem and blaming(problem)) for leaf, problem in rendered)


def _render(leaf: Leaf, data: Any, budget: gotemplate.Budget) -> Rendered:
    if isinstance(leaf.value, bool) or (isinstance(leaf.value, str) and "{{" not in leaf.value):
        return Rendered(leaf)
    value, problem = rendering.render(leaf.value, leaf.shape, data, budget, leaf.path)
    return Rendered(leaf if value is leaf.value else leaf._replace(value=value), problem)


def _for_cluster(rendered: Iterable[Rendered]) -> Iterator[Rendered]:
    """From `spec.clusterTemplate` to `spec`."""
    return (Rendered(Leaf(("spec", *leaf.path[2:]), *leaf[1:]), problem) for leaf, problem in rendered)


def _go_order(leaf: Leaf) -> list[int]:
    """The place of a clusterTemplate's leaf among Go's fields. The entries of a map share one."""
    order, shape = [], CLUSTER_SPEC
    for key in leaf.path[2:]:
        order.append(list(shape.fields).index(key) if key in shape.fields else len(shape.fields))
        shape = shape.child(key)
    return order


def _syntax_errors(filling: Filling) -> Iterator[Problem]:
    """A tenant whose clusterTemplate does not parse could never have a cluster."""
    stored = paths.get(filling.manifest, *CLUSTER_TEMPLATE)
    for path, text in rendering.strings(stored, CLUSTER_SPEC, CLUSTER_TEMPLATE):
        try:
            gotemplate.parse(text)
        except gotemplate.Unsupported:
            continue
        except gotemplate.Error as error:
            yield _blame_copy(rendering.problem(error, path), filling.manifest, filling.sources)


def _fall_back(filling: Filling, secret: str) -> None:
    so_far = paths.get(filling.manifest, *CLUSTER_TEMPLATE)
    type_so_far = repositories.repo_type([so_far])
    if type_so_far == "unmanaged" or (not type_so_far and paths.get(so_far, "gitRepoURL")):
        return
    repository = {"apiSecretRef": {"name": secret}, "repoName": "{{ .Name }}"}
    if filling.merge(provenance.FALLBACK, _literal({"clusterTemplate": {"gitRepoTemplate": repository}})):
        # Empty, so no part of the merge, but they show whoever reads the tenant what is left to set.
        stored = paths.get(filling.manifest, *CLUSTER_TEMPLATE)
        stored["gitRepoTemplate"].setdefault("path", "")
        stored.setdefault("tenantRef", {})


def _literal(spec: Manifest) -> Iterator[Rendered]:
    return map(Rendered, _leaves({"spec": spec}, TENANT_SPEC, ("spec",)))


def _leaves(holder: Manifest, shape: Shape, path: paths.Path) -> Sequence[Leaf]:
    return leaves.of_layer(paths.get(holder, *path), shape, path, names.describe(holder))
