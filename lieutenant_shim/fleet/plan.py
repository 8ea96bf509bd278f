"""What today's templates would change in the stored fleet. `status` reports this plan, and `rollout` writes it.

It takes one pass over the lists of tenants and clusters. What becomes of each object is decided by `complete`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.fleet import selection
from lieutenant_shim.fleet.selection import Matcher, Selection, Traits
from lieutenant_shim.model import Manifest, limits, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import if_unchanged
from lieutenant_shim.templating import leaves, provenance
from lieutenant_shim.templating.complete import Change, Completion, Intent, Site, complete
from lieutenant_shim.templating.library import Library, naming

State = Literal["current", "behind", "waiting", "invalid"]
STATES: tuple[State, ...] = ("current", "behind", "waiting", "invalid")

_SPECS = {names.TENANT: leaves.TENANT_SPEC, names.CLUSTER: leaves.CLUSTER_SPEC}
_FOLLOW = Intent(follow="all")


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
    state: State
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
    patch: Manifest | None = None
    """What to write, on condition that the object is as it was read."""

    @property
    def pending(self) -> bool:
        return bool(self.changes or self.adopted or self.moves_to)

    @property
    def reasons(self) -> list[str]:
        """Why it stays as it is."""
        refusals = [problem for problem in self.problems if problem.severity == "error"]
        awaited = [problem for problem in self.problems if self.blocked and problem.code in AWAITED_CODES]
        return [str(problem) for problem in refusals or awaited]


def state_of(done: Completion) -> State:
    """For the completion of a stored object that follows the templates."""
    if done.state != "complete":
        return "waiting" if all(problem.code in AWAITED_CODES for problem in done.errors) else "invalid"
    return "invalid" if done.broken else "behind" if done.changes or done.adopted else "current"


class RolloutPlan:
    def __init__(self, store: Store, library: Library, settings: Settings, request: Request) -> None:
        for name in request.move_to:
            if name not in library:
                raise selection.not_found("template", name, library)
        self._store, self._library = store, library
        self._request = replace(request, selection=selection.resolve(store, request.selection))
        self._site, self._now, self._intents = Site.rollout(settings), times.now(), _intents(request)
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
        moved, intent = (self._moved(named), self._intents[kind]) if selected else (named, _FOLLOW)
        draft = stored if moved == named else _naming(stored, moved)
        done = complete(draft, stored, tenant, self._library, self._site, self._now, intent)
        if (done.changes or done.occasion) and limits.too_costly_to_write(stored):
            done = Completion(stored, "refused", limits.problems(stored))

        problems = [self._with_hint(problem, traits.tenant) for problem in done.problems]
        uses = self._matcher.uses(traits)
        step = RolloutStep(kind, traits.id, traits.tenant, named, uses, state_of(done), problems, done.broken)
        if done.state == "complete":
            step.blocked, step.first = False, done.occasion == "first"
            step.changes, step.held, step.overrides = done.changes, done.held, done.overrides
            step.adopted = _handed_over(stored, done) if intent.reset else done.adopted
            step.moves_to = None if moved == named else moved
            if (step.pending or done.occasion) and (patch := paths.diff(stored, done.manifest)):
                step.patch = if_unchanged(stored, patch)
        return step, done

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
    return done.manifest if step.patch else stored


def _naming(stored: Manifest, templates: list[str]) -> Manifest:
    patch: Manifest = {}
    for path, value in naming(templates).items():
        if value or paths.get(stored, *path) is not None:
            paths.put(patch, path, value)
    draft: Manifest = paths.patched(stored, patch)
    return draft


def _handed_over(stored: Manifest, done: Completion) -> list[paths.Path]:
    """A field that is reset may hold the templates' value already, so that only the record shows the change."""
    old, new = (provenance.intact(each, provenance.read(each).sources) for each in (stored, done.manifest))
    return sorted(new.keys() - old.keys() - {change.path for change in done.changes})


def _intents(request: Request) -> dict[Kind, Intent]:
    """A field to reset counts for the kinds that have it."""
    reset: dict[Kind, list[paths.Path]] = {kind: [] for kind in _SPECS}
    for text in request.reset:
        found = {kind: path for kind, spec in _SPECS.items() if (path := leaves.parse_field(text.strip(), spec))}
        if not found:
            raise errors.BadRequest(f"{text[:100]!r} is no field of a tenant or cluster: write it as spec.facts.sla")
        for kind, path in found.items():
            reset[kind].append(path)
    return {kind: Intent(follow="all", adopt=request.adopt, reset=fields) for kind, fields in reset.items()}
