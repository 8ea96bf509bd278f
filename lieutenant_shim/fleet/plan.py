"""A plan says what today's templates and a request's edits would change. `status` reports it, and `rollout` writes it.

It takes one pass over the lists of tenants and clusters. What becomes of each object is decided by `complete`.
"""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from lieutenant_shim import errors
from lieutenant_shim.fleet import edits, inspect, moves, selection
from lieutenant_shim.fleet.edits import fields
from lieutenant_shim.fleet.edits.subject import Subject
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.fleet.selection import Matcher, Traits
from lieutenant_shim.model import Manifest, limits, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import provenance, repositories, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Change, Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE
from lieutenant_shim.templating.library import Library, named_by

Tenants = Mapping[str, Manifest]


@dataclass(slots=True)
class RolloutStep:
    """A RolloutStep is the plan for one object. It holds no manifest, so that a whole fleet's steps fit in memory."""

    kind: Kind
    id: str
    tenant: str
    filled_from: str
    """This is its tenant, or the one that it moves to."""
    templates: list[str]
    uses: frozenset[str]
    secrets: list[str]
    """The object names these Secrets for Git servers."""
    state: inspect.State
    problems: list[Problem]
    broken: list[Problem]
    blocked: bool = True
    """The object cannot be completed, and stays as it is."""
    moves_to: list[str] | None = None
    changes: Sequence[Change] = ()
    adopted: Sequence[paths.Path] = ()
    """These fields keep their value, and follow the templates from now on."""
    notes: Sequence[str] = ()
    """These tell of edits that only the record shows."""
    spreads: Sequence[paths.Path] = ()
    """A Lieutenant Operator would add these fields without waiting for their turn."""
    held: Sequence[Change] = ()
    overrides: Sequence[Change] = ()
    needs_tenant: bool = False
    """More would change if its tenant, which is not selected, were rolled out."""
    writes: bool = False
    """There is something to write, if only the record."""

    @property
    def pending(self) -> bool:
        return bool(self.changes or self.adopted or self.notes) or self.moves_to is not None

    @property
    def reasons(self) -> list[str]:
        """Return why the object stays as it is."""
        refusals = [problem for problem in self.problems if problem.severity == "error"]
        awaited = [problem for problem in self.problems if self.blocked and problem.code in AWAITED_CODES]
        return [str(problem) for problem in refusals or awaited]


class RolloutPlan:
    def __init__(self, store: Store, library: Library, settings: Settings, request: Request) -> None:
        self._store, self._request = store, replace(request, selection=selection.resolve(store, request.selection))
        # The variables of the shell that runs a rollout say nothing of the fleet.
        self.context = Context(library, None, Site(settings.namespace))
        self._default = library.get(names.DEFAULT_TEMPLATE)
        destination = edits.destination(request, store)
        self._destination = names.name_of(destination or {})
        self._edits = edits.of(request, store, library, self._destination)
        self._matched: set[int] = set()
        self._resets = list(map(fields.parse, request.reset))
        self._matcher = Matcher(self._request.selection, library, request.move_to)
        self.tenants: dict[str, Manifest] = {self._destination: destination} if destination else {}
        """Each tenant is here as its clusters are to see it."""
        self._selected_tenants: set[str] = set()
        self._ahead: dict[str, Manifest | None] = {}
        """This is what unselected tenants that stay behind would be if they did not."""
        self._nearest_tenant = cache(lambda name: names.nearest(name, self.tenants))

    def steps(self) -> Iterator[tuple[RolloutStep, Manifest]]:
        """Yield each step with the object as stored, a tenant before its clusters. Unknown names raise at the end."""
        for stored, traits, selected in selection.scan(self._store, self._request.selection, self._matcher):
            if not traits.is_cluster:
                self.tenants[traits.id] = stored
                self._selected_tenants.update([traits.id] if selected else [])
            if not selected:
                continue
            tenant = self._filled_from(traits)
            if tenant in self.tenants and tenant not in self._selected_tenants and tenant not in self._ahead:
                yield from self._plan_unselected(tenant)
            step, done = self.step(stored, traits)
            if not traits.is_cluster:
                self.tenants[traits.id] = after(step, stored, done)
            elif ahead := self._ahead.get(tenant):
                later, _ = self._step(stored, traits, ChainMap({tenant: ahead}, self.tenants))
                step.needs_tenant = later.changes != step.changes
            yield step, stored

    def step(self, stored: Manifest, traits: Traits) -> tuple[RolloutStep, Completion]:
        return self._step(stored, traits, self.tenants)

    def unmatched(self) -> list[str]:
        """Return a sentence for each selected fact that nobody has, and each edit that has concerned no step so far."""
        sentences = (edit.unmatched() for index, edit in enumerate(self._edits) if index not in self._matched)
        return [*map(str, self.unknown_facts()), *filter(None, sentences)]

    def unknown_facts(self) -> list[Problem]:
        return self._matcher.unknown_facts()

    def _filled_from(self, traits: Traits) -> str:
        return self._destination if self._destination and traits.is_cluster else traits.tenant

    def _plan_unselected(self, tenant: str) -> Iterator[tuple[RolloutStep, Manifest]]:
        """Plan a tenant that is not selected, when the first of its selected clusters comes."""
        stored, wish = self.tenants[tenant], self._request.other_tenants
        step, done = self.step(stored, Traits.of(stored))
        self._ahead[tenant] = done.manifest if step.pending and wish == "stay" else None
        if step.pending and wish != "stay":
            self.tenants[tenant] = done.manifest
        if step.pending and wish == "follow":
            yield step, stored

    def _step(self, stored: Manifest, traits: Traits, tenants: Tenants) -> tuple[RolloutStep, Completion]:
        selected, named = traits.is_cluster or traits.id in self._selected_tenants, list(traits.templates)
        notes: list[str] = []
        if selected:
            done, notes = self._edited(stored, tenants)
        else:
            done = complete(Edit.empty(stored), self.context, roads.ROLLOUT)
        is_move = named_by(done.manifest) != named
        if is_move and not traits.is_cluster and not done.errors and (faults := self._of_clusters(stored, done)):
            done = Completion(stored, "refused", faults)
        too_costly = limits.too_costly_to_write(stored)
        if (done.applied or done.occasion) and too_costly:
            done = Completion(stored, "refused", limits.problems(stored))

        step = RolloutStep(
            kind=names.CLUSTER if traits.is_cluster else names.TENANT,
            id=traits.id,
            tenant=traits.tenant,
            filled_from=self._filled_from(traits),
            templates=named,
            uses=self._matcher.uses(traits),
            secrets=_secrets(stored),
            state=inspect.state_of(done),
            problems=[self._with_hint(problem, traits.tenant) for problem in done.problems],
            broken=list(done.broken),
        )
        if done.state == "complete":
            step.blocked, step.notes = False, notes
            step.changes, step.held, step.overrides = done.applied, done.held, done.overrides
            step.adopted = _handed_over(stored, done) if selected and (self._request.adopt or self._resets) else []
            step.moves_to = named_by(done.manifest) if is_move else None
            step.spreads = self._spreading(step, tenants)
            is_due = step.pending or done.occasion or names.annotation(stored, names.SOURCES)
            step.writes = bool(is_due) and done.manifest != stored and not too_costly
        return step, done

    def _edited(self, stored: Manifest, tenants: Tenants) -> tuple[Completion, list[str]]:
        """Return a selected object after the request's edits and `complete`, with the notes of those edits."""

        def context_of(manifest: Manifest) -> Context:
            return replace(self.context, tenant=tenants.get(paths.get(manifest, *repositories.TENANT_REF)))

        adopt, reset = self._request.adopt, [path for each in self._resets if (path := each.get(stored["kind"]))]
        if not self._edits:
            return complete(Edit(stored, stored, reset=reset), context_of(stored), roads.ROLLOUT), []
        try:
            subject = Subject(stored, context_of, adopt, reset)
        except errors.TemplateError as error:  # Its record cannot be read.
            return Completion(stored, "refused", error.problems), []
        for index, edit in enumerate(self._edits):
            if edit.apply(subject):
                self._matched.add(index)
        return subject.completion(), subject.notes

    def _of_clusters(self, tenant: Manifest, moved: Completion) -> list[Problem]:
        """Return the faults that a tenant's move would give the clusters which it keeps."""
        name = names.name_of(tenant)
        tenants = ChainMap({name: moved.manifest}, self.tenants)

        def is_selected(cluster: Manifest) -> bool:
            return self._matcher.selects(Traits.of(cluster))

        def along(cluster: Manifest) -> Manifest:
            return self._edited(cluster, tenants)[0].manifest if is_selected(cluster) else cluster

        clusters = self._store.scan(names.CLUSTER, tenant=name)
        kept = (each for each in clusters if self._destination in ("", name) or not is_selected(each))
        return moves.problems(tenant, moved.manifest, kept, self.context, along)

    def _spreading(self, step: RolloutStep, tenants: Tenants) -> list[paths.Path]:
        """Return the additions that the operator makes too, from `default` or from a cluster's tenant."""
        if not self._store.operator_may_follow:
            return []
        spec = paths.get(self._default, "spec")
        if step.kind == names.CLUSTER:
            spec = paths.get(tenants.get(step.filled_from), *CLUSTER_TEMPLATE)
        return [change.path for change in step.changes if not change.old and paths.get({"spec": spec}, *change.path)]

    def _with_hint(self, problem: Problem, tenant: str) -> Problem:
        if problem.code == "missing-tenant" and tenant and tenant not in self.tenants:
            return problem._replace(reason=problem.reason + self._nearest_tenant(tenant))
        return problem


def after(step: RolloutStep, stored: Manifest, done: Completion) -> Manifest:
    """Return the object as it is once the step is taken."""
    return done.manifest if step.writes else stored


def _secrets(stored: Manifest) -> list[str]:
    """Return the Secrets that an object names. A string that is rendered for each cluster is no name."""
    named = {paths.get(stored, *path) for path in repositories.SECRETS}
    return sorted(name for name in named if name and "{{" not in name)


def _handed_over(stored: Manifest, done: Completion) -> list[paths.Path]:
    """Return the fields that keep their value and follow the templates from now on, which only the record shows."""
    old, new = (provenance.intact(each, provenance.read(each).sources) for each in (stored, done.manifest))
    return sorted(new.keys() - old.keys() - {change.path for change in done.applied})
