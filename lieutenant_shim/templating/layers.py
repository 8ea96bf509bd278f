"""The second step of `complete` works out all that an object's layers give, in their order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from lieutenant_shim import errors, gotemplate
from lieutenant_shim.model import Manifest, names, paths, shapes, times
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.shapes import Shape
from lieutenant_shim.templating import inputs, leaves, provenance, rendering, repositories, scope
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.leaves import CLUSTER_SPEC, TENANT_SPEC, Leaf
from lieutenant_shim.templating.library import Library, named_by
from lieutenant_shim.templating.merge import Filling, Rendered

CLUSTER_TEMPLATE = ("spec", "clusterTemplate")
UNREAD = Problem((), "the templates were not read", "no-templates", "note")
_STORED_UNRENDERED = (
    CLUSTER_TEMPLATE,
    ("spec", "gitRepoTemplate", "templateFiles"),
    ("spec", "gitRepoTemplate", "ciVariables"),
    ("spec", "compilePipeline", "pipelineFiles"),
)


@dataclass
class Layers:
    """These are the layers of one object, and the rules that bind it."""

    kind: str
    context: Context
    rules: list[inputs.Input]
    malformed: list[Problem]
    """This is what is wrong with the declarations that the rules come from."""
    named: list[Manifest] = field(default_factory=list)
    """These are the templates that the object names, and their parents."""
    defaults: list[Manifest] = field(default_factory=list)
    tenant: Manifest | None = None
    """This is a cluster's tenant, once that is complete."""
    has_default: bool = False
    """The template `default` is among the layers, or has reached the tenant."""
    secret: str = ""
    obstacles: list[Problem] = field(default_factory=list)

    @classmethod
    def of(cls, draft: Draft, context: Context, tenant: Manifest | Problem | None) -> "Layers":
        """Return a draft's layers. In the place of a cluster's tenant there may be the reason why it has none."""
        library, kind, named = context.library or Library(), draft.edit.kind, named_by(draft.manifest)
        layers = cls(kind, context, *inputs.binding(draft.manifest, kind, context.tenant, library))
        if context.library is None and draft.edit.previous:
            layers.obstacles.append(UNREAD)
            return layers
        try:
            layers.named = library.chain(named if context.library is not None else [], layers.obstacles)
            layers.defaults = library.defaults(layers.obstacles) if kind == "Tenant" else []
        except errors.TemplateError as error:
            layers.obstacles += error.problems
        if isinstance(tenant, Problem):
            layers.obstacles.append(tenant)
        elif tenant is not None:
            layers.tenant, layers.has_default = tenant, provenance.read(tenant).default
        else:
            layers.has_default = bool(layers.defaults)
            layers.secret = draft.record.secret or (context.site.secret if draft.is_first else "")
        by_default = any(source.layer == provenance.DEFAULT for source in draft.record.sources.values())
        if by_default and names.DEFAULT_TEMPLATE not in library and not draft.is_first:
            reason = "the template 'default' filled it and is missing; an empty one would clear it"
            layers.obstacles.append(Problem((), reason, "unknown-template", template=names.DEFAULT_TEMPLATE))
        return layers

    def specs(self) -> dict[str, Any]:
        """Return what each layer holds for this kind of object, unrendered and strongest first."""
        at = ("spec",) if self.kind == "Tenant" else CLUSTER_TEMPLATE
        found = {provenance.layer_of(template): paths.get(template, *at) for template in self.named + self.defaults}
        return found | ({provenance.TENANT: paths.get(self.tenant, *at)} if self.tenant else {})

    def fill(self, draft: Draft) -> Filling:
        """Return the draft as it would be if its filled fields were stripped, and all its layers filled it afresh."""
        own, record = paths.editable(draft.manifest), draft.record
        for path in (provenance.ANNOTATION, *record.filled()):
            paths.remove(own, path)

        def is_open(path: paths.Path) -> bool:
            is_taken = record.sources.get(path) == provenance.REMOVED or record.own.get(path) == provenance.EMPTY
            return not is_taken and not draft.omitted(path)

        filling, budget = Filling(own, is_open), gotemplate.Budget()
        filling.obstacles += self.obstacles
        try:
            self._settle_inputs(filling)
            (self._fill_tenant if self.kind == "Tenant" else self._fill_cluster)(filling, budget)
        except errors.TemplateError as error:
            filling.obstacles += error.problems
        for rule in self.rules:  # A layer that computes an input may have left it empty.
            _fill_default(filling, rule)
        # `gitRepoTemplate: {}` only said that there is a repository, and a later layer may have said more.
        for path, offer in filling.offers.items():
            if offer.value == {} and paths.get(filling.manifest, *path):
                filling.sources.pop(path, None)
        return filling

    def _settle_inputs(self, filling: Filling) -> None:
        """Give each declared input its value before any string is rendered, unless a layer computes it."""
        specs = self.specs() if self.rules else {}
        for rule in self.rules:
            given = ((layer, paths.get({"spec": spec}, *rule.path)) for layer, spec in specs.items())
            layer, value = next((found for found in given if found[1]), ("", None))
            if value is None:
                _fill_default(filling, rule)
            elif isinstance(value, str) and "{{" not in value:
                filling.merge(layer, [Rendered(Leaf(rule.path, value, shapes.ANY))])

    def _fill_tenant(self, filling: Filling, budget: gotemplate.Budget) -> None:
        data = self._data(paths.editable(filling.manifest))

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
        # A fallback would shadow a `default` that we cannot see, and that the operator is about to apply.
        if self.secret and self.context.library is not None:
            _fall_back(filling, self.secret)

    def _fill_cluster(self, filling: Filling, budget: gotemplate.Budget) -> None:
        data = self._data(paths.editable(filling.manifest)) if self.named else None
        for template in self.named:
            rendered = [_render(leaf, data, budget) for leaf in _leaves(template, CLUSTER_SPEC, CLUSTER_TEMPLATE)]
            blamed = [Rendered(leaf, problem and blame(problem, template)) for leaf, problem in rendered]
            filling.merge(provenance.layer_of(template), _for_cluster(blamed))
        if (tenant := self.tenant) is None:
            return
        cluster, found = filling.manifest, _leaves(tenant, CLUSTER_SPEC, CLUSTER_TEMPLATE)
        if any("ClusterTemplate" in str(leaf.value) for leaf in found):
            rendered = self._in_place(found, cluster, paths.copy(tenant), budget)
        else:
            data = self._data(cluster)
            rendered = [_render(leaf, data, budget) for leaf in found]
        blamed = list(_blamed(rendered, lambda problem: _blame_copy(problem, tenant, provenance.read(tenant).sources)))
        refused = [problem for _, problem in blamed if problem and problem.code == "unsupported"]
        if refused and self.context.site.operator_may_follow and names.name_of(cluster):
            filling.deferred = refused[0]
        else:
            filling.merge(provenance.TENANT, _for_cluster(blamed))

    def _in_place(
        self, found: Sequence[Leaf], cluster: Manifest, tenant: Manifest, budget: gotemplate.Budget
    ) -> list[Rendered]:
        """Render strings that read each other as the operator does: field after field, and a map in no known order."""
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
        """Return the object with what the store would add, if it is not stored yet."""
        metadata = dict(manifest.get("metadata") or {})
        metadata["namespace"] = metadata.get("namespace") or self.context.site.namespace
        if not metadata.get("uid") and not metadata.get("creationTimestamp"):
            metadata["creationTimestamp"] = times.stamp(self.context.now)
        return manifest | {"metadata": metadata}


def unrendered(templates: list[Manifest]) -> Manifest:
    """Return the spec that these templates come to, with their strings as they are written."""
    filling = Filling({"spec": {}})
    for template in templates:
        filling.merge(provenance.layer_of(template), map(Rendered, _leaves(template, TENANT_SPEC, ("spec",))))
    spec: Manifest = filling.manifest["spec"]
    return spec


def is_rendered(path: FieldPath) -> bool:
    """Return whether a TenantTemplate's string at this path is rendered against the tenant."""
    return not any(path[: len(prefix)] == prefix for prefix in _STORED_UNRENDERED)


def blame(problem: Problem, template: Manifest) -> Problem:
    name = names.name_of(template)
    return problem._replace(template=name, holder=f"TenantTemplate {name}")


def _blame_copy(problem: Problem, tenant: Manifest, sources: provenance.Sources) -> Problem:
    """Blame a string in a tenant on that tenant, and on the template that it came from."""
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
    """Move leaves from `spec.clusterTemplate` to `spec`."""
    return (Rendered(Leaf(("spec", *leaf.path[2:]), *leaf[1:]), problem) for leaf, problem in rendered)


def _go_order(leaf: Leaf) -> list[int]:
    """Return the place of a clusterTemplate's leaf among Go's fields. The entries of a map share one."""
    order, shape = [], CLUSTER_SPEC
    for key in leaf.path[2:]:
        order.append(list(shape.fields).index(key) if key in shape.fields else len(shape.fields))
        shape = shape.child(key)
    return order


def _syntax_errors(filling: Filling) -> Iterator[Problem]:
    """Yield what does not parse in a tenant's clusterTemplate, with which it could never have a cluster."""
    stored = paths.get(filling.manifest, *CLUSTER_TEMPLATE)
    for path, text in rendering.strings(stored, CLUSTER_SPEC, CLUSTER_TEMPLATE):
        try:
            gotemplate.parse(text)
        except gotemplate.Unsupported:
            continue
        except gotemplate.Error as error:
            problem = rendering.discreet(rendering.problem(error, path), filling.manifest)
            yield _blame_copy(problem, filling.manifest, filling.sources)


def _fall_back(filling: Filling, secret: str) -> None:
    so_far = paths.get(filling.manifest, *CLUSTER_TEMPLATE)
    type_so_far = repositories.repo_type([so_far])
    if type_so_far == "unmanaged" or (not type_so_far and paths.get(so_far, "gitRepoURL")):
        return
    repository = {"apiSecretRef": {"name": secret}, "repoName": "{{ .Name }}"}
    filling.merge(provenance.FALLBACK, _literal({"clusterTemplate": {"gitRepoTemplate": repository}}))


def _fill_default(filling: Filling, rule: inputs.Input) -> None:
    if rule.default:
        filling.merge(f"input/{rule.default_from}", [Rendered(Leaf(rule.path, rule.default, shapes.ANY))])


def _literal(spec: Manifest) -> Iterator[Rendered]:
    return map(Rendered, _leaves({"spec": spec}, TENANT_SPEC, ("spec",)))


def _leaves(holder: Manifest, shape: Shape, path: paths.Path) -> Sequence[Leaf]:
    return leaves.of_layer(paths.get(holder, *path), shape, path, names.describe(holder))
