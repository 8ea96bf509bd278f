"""What today's templates would change in the stored fleet. `status` reports this plan, and `rollout` writes it.

It takes one pass over the lists of tenants and clusters. What becomes of each object is decided by `complete`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.fleet import inspect, moves, selection
from lieutenant_shim.fleet.selection import Matcher, Selection, Traits
from lieutenant_shim.model import Manifest, limits, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import omit, provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Change, Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library, naming

_KINDS = (names.TENANT, names.CLUSTER)


@dataclass(frozen=True)
class Request:
    selection: Selection = field(default_factory=Selection)
    adopt: bool = False
    reset: Sequence[str] = ()
    move_to: Sequence[str] = ()
    """These take the place of the selection's templates, in the objects that name those."""
    other_tenants: Literal["stay", "follow", "assume"] = "stay"
    """A selected cluster's tenant that is not selected stays as stored, follows too, or is assumed to have."""


@dataclass(slots=True)
class RolloutStep:
    """The plan for one object. It holds no manifest, so that the steps for a whole fleet fit in memory."""

    kind: Kind
    id: str
    tenant: str
    templates: list[str]
    uses: frozenset[str]
    state: inspect.State
    problems: list[Problem]
    broken: list[Problem]
    blocked: bool = True
    """It cannot be completed, and stays as it is."""
    first: bool = False
    """It has never been complete."""
    moves_to: list[str] | None = None
    changes: Sequence[Change] = ()
    adopted: Sequence[paths.Path] = ()
    """Fields that keep their value, and follow the templates from now on."""
    held: Sequence[Change] = ()
    overrides: Sequence[Change] = ()
    needs_tenant: bool = False
    """More would change if its tenant, which is not selected, were rolled out."""
    writes: bool = False
    """There is something to write, if only the record."""

    @property
    def pending(self) -> bool:
        return bool(self.changes or self.adopted or self.moves_to)

    @property
    def reasons(self) -> list[str]:
        """Why it stays as it is."""
        refusals = [problem for problem in self.problems if problem.severity == "error"]
        awaited = [problem for problem in self.problems if self.blocked and problem.code in AWAITED_CODES]
        return [str(problem) for problem in refusals or awaited]


class RolloutPlan:
    def __init__(self, store: Store, library: Library, settings: Settings, request: Request) -> None:
        for name in request.move_to:
            if name not in library:
                raise selection.not_found("template", name, library)
        self._store, self._library = store, library
        self._request = replace(request, selection=selection.resolve(store, request.selection))
        # The variables of the shell that runs a rollout say nothing of the fleet.
        self._site, self._now, self._resets = Site(settings.namespace), times.now(), _resets(request)
        self._matcher = Matcher(self._request.selection, library, request.move_to)
        self.tenants: dict[str, Manifest] = {}
        """Each as its clusters are to see it."""
        self._unselected: set[str] = set()
        self._ahead: dict[str, Manifest | None] = {}
        """What unselected tenants that stay behind would be if they did not."""
        self._nearest_tenant = cache(lambda name: names.nearest(name, self.tenants))

    def steps(self) -> Iterator[tuple[RolloutStep, Manifest]]:
        """With each, the object as stored. A tenant comes before its clusters. Unknown names are raised at the end."""
        found = selection.scan(self._store, self._request.selection, self._matcher)
        for stored, traits, selected in found:
            if not traits.is_cluster:
                self.tenants[traits.id] = stored
                if not selected:
                    self._unselected.add(traits.id)
            if not selected:
                continue
            if traits.tenant in self._unselected and traits.tenant not in self._ahead:
                yield from self._plan_unselected(traits.tenant)
            step, done = self.step(stored, traits)
            if not traits.is_cluster:
                self.tenants[traits.id] = after(step, stored, done)
            elif ahead := self._ahead.get(traits.tenant):
                step.needs_tenant = self._step(stored, traits, ahead)[0].changes != step.changes
            yield step, stored

    def step(self, stored: Manifest, traits: Traits) -> tuple[RolloutStep, Completion]:
        return self._step(stored, traits, self.tenants.get(traits.tenant) if traits.is_cluster else None)

    def _plan_unselected(self, tenant: str) -> Iterator[tuple[RolloutStep, Manifest]]:
        """When the first of its selected clusters comes."""
        stored, wish = self.tenants[tenant], self._request.other_tenants
        step, done = self.step(stored, Traits.of(stored))
        self._ahead[tenant] = done.manifest if step.pending and wish == "stay" else None
        if step.pending and wish != "stay":
            self.tenants[tenant] = done.manifest
        if step.pending and wish == "follow":
            yield step, stored

    def _step(self, stored: Manifest, traits: Traits, tenant: Manifest | None) -> tuple[RolloutStep, Completion]:
        kind, named = names.CLUSTER if traits.is_cluster else names.TENANT, list(traits.templates)
        selected = traits.is_cluster or traits.id not in self._unselected
        moved, edit = self._moved(named) if selected else named, Edit.empty(stored)
        if selected:
            draft = stored if moved == named else _naming(stored, moved)
            edit = Edit(draft, stored, adopt=self._request.adopt, reset=self._resets[kind])
        context = Context(self._library, tenant, self._site, self._now)
        done = complete(edit, context, roads.ROLLOUT)
        if not traits.is_cluster and moved != named and not done.errors:
            clusters = self._store.scan(names.CLUSTER, tenant=traits.id)
            if faults := moves.problems(stored, done.manifest, clusters, context, self._moved_along):
                done = Completion(stored, "refused", faults)
        too_costly = limits.too_costly_to_write(stored)
        if (done.applied or done.occasion) and too_costly:
            done = Completion(stored, "refused", limits.problems(stored))

        problems = [self._with_hint(problem, traits.tenant) for problem in done.problems]
        uses = self._matcher.uses(traits)
        step = RolloutStep(
            kind, traits.id, traits.tenant, named, uses, inspect.state_of(done), problems, list(done.broken)
        )
        if done.state == "complete":
            step.blocked, step.first = False, done.occasion == "first"
            step.changes, step.held, step.overrides = done.applied, done.held, done.overrides
            step.adopted = _handed_over(stored, done) if edit.adopt or edit.reset else []
            step.moves_to = None if moved == named else moved
            has_record = bool(names.annotation(stored, names.SOURCES))
            step.writes = (
                bool(step.pending or done.occasion or has_record) and done.manifest != stored and not too_costly
            )
        return step, done

    def _moved_along(self, cluster: Manifest) -> Manifest:
        traits = Traits.of(cluster)
        moved = self._moved(list(traits.templates))
        return _naming(cluster, moved) if moved != list(traits.templates) and self._matcher.selects(traits) else cluster

    def _moved(self, templates: list[str]) -> list[str]:
        old, new = self._request.selection.templates, self._request.move_to
        if not new or old.isdisjoint(templates):
            return templates
        return list(dict.fromkeys(name for each in templates for name in (new if each in old else [each])))

    def _with_hint(self, problem: Problem, tenant: str) -> Problem:
        if problem.code == "missing-tenant" and tenant and tenant not in self.tenants:
            return problem._replace(reason=problem.reason + self._nearest_tenant(tenant))
        return problem


def after(step: RolloutStep, stored: Manifest, done: Completion) -> Manifest:
    """The object once the step is taken."""
    return done.manifest if step.writes else stored


def _naming(stored: Manifest, templates: list[str]) -> Manifest:
    patch: Manifest = {}
    for path, value in naming(templates).items():
        if value or paths.get(stored, *path) is not None:
            paths.put(patch, path, value)
    draft: Manifest = paths.patched(stored, patch)
    return draft


def _handed_over(stored: Manifest, done: Completion) -> list[paths.Path]:
    """Return the fields that keep their value and follow the templates from now on, which only the record shows."""
    old, new = (provenance.intact(each, provenance.read(each).sources) for each in (stored, done.manifest))
    return sorted(new.keys() - old.keys() - {change.path for change in done.applied})


def _resets(request: Request) -> dict[Kind, list[paths.Path]]:
    """Return the fields to reset for each kind that has them."""
    reset: dict[Kind, list[paths.Path]] = {kind: [] for kind in _KINDS}
    for text in request.reset:
        found = {kind: path for kind in _KINDS if (path := omit.parse_field(text, kind.kind))}
        if not found:
            raise errors.BadRequest(f"{text[:100]!r} is no field of a tenant or cluster: write it as spec.facts.sla")
        for kind, path in found.items():
            reset[kind].append(path)
    return reset
