"""This module previews or writes a plan. Each write carries its own record, so a run can be taken up again."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit, progress, selection, status
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.plan import RolloutPlan, RolloutStep, after
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.fleet.selection import Traits
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import retry_on_conflict
from lieutenant_shim.templating.library import Library

Result = Literal["changed", "unchanged", "remaining", "skipped", "failed"]
OUTCOMES: tuple[Result, ...] = ("changed", "unchanged", "remaining", "skipped", "failed")


class RolloutResult(NamedTuple):
    step: RolloutStep
    outcome: Result
    """In a preview, this is what would become of the step."""


def run(
    store: Store,
    settings: Settings,
    request: Request,
    *,
    apply: bool = False,
    limit: int | None = None,
    templates: Iterable[Manifest] | None = None,
    track: progress.Track = progress.silently,
) -> status.Data:
    """Return the report of a rollout, which is a preview without `apply`. `templates` stand in for the store's."""
    library = read_library(store) if templates is None else Library.of(templates)
    plan = RolloutPlan(store, library, settings, request)
    results = _stage((step for step, _ in track(plan.steps(), "Reading")), limit)
    if not results:
        selection.check_not_empty(store, settings.namespace)
    unmatched = plan.unmatched()
    if apply:
        results = list(map(_Writer(store, plan).write, track(results, "Writing")))
    counts = Counter(result.outcome for result in results)
    totals: status.Data = {outcome: counts[outcome] for outcome in OUTCOMES}
    objects = [_describe(result, library) for result in results]
    return {"applied": apply, "selected": len(objects), **totals, "unmatched": unmatched, "objects": objects}


def _describe(result: RolloutResult, library: Library) -> status.Data:
    step = result.step
    return status.describe(step, library) | {
        "outcome": result.outcome,
        "moves": step.moves_to is not None,
        "movesTo": step.moves_to or [],
        "adopted": [paths.dotted(path) for path in step.adopted],
        "notes": list(step.notes),
        "spreads": [paths.dotted(path) for path in step.spreads],
        "needsTenant": step.needs_tenant,
    }


def _stage(steps: Iterable[RolloutStep], limit: int | None) -> list[RolloutResult]:
    """Order the steps, each tenant just before its clusters, and leave those past the limit for later."""
    results, changed = [], 0
    for step in sorted(steps, key=lambda step: (step.filled_from, step.kind == names.CLUSTER, step.id)):
        outcome = _outcome(step)
        changed += outcome == "changed"
        if limit is not None and outcome == "unchanged":
            step.writes = False  # Giving it a record can wait, and would be one write more than the limit allows.
        past_limit = limit is not None and outcome == "changed" and changed > limit
        results.append(RolloutResult(step, "remaining" if past_limit else outcome))
    return results


class _Writer:
    def __init__(self, store: Store, plan: RolloutPlan) -> None:
        self._store, self._plan = store, plan
        self._author = commit.Author(store, "rollout")
        self._failed: set[str] = set()

    def write(self, planned: RolloutResult) -> RolloutResult:
        """Read, plan and write one object afresh, so that an edit made since it was listed wins."""
        step = planned.step
        if planned.outcome == "remaining" or not step.writes:
            return planned
        if step.filled_from in self._failed and step.kind == names.CLUSTER:
            return _stopped(step, "skipped", f"its tenant {step.filled_from} could not be changed")
        try:
            return retry_on_conflict(self._store, lambda: self._write_afresh(step))
        except errors.ShimError as error:
            if step.kind == names.TENANT and step.pending:
                self._failed.add(step.id)
            gone = isinstance(error, errors.NotFound)
            return _stopped(step, "skipped" if gone else "failed", "it is gone" if gone else str(error))

    def _write_afresh(self, old: RolloutStep) -> RolloutResult:
        stored = self._store.get(old.kind, old.id)
        step, done = self._plan.step(stored, Traits.of(stored))
        step.needs_tenant = old.needs_tenant
        if step.writes:
            outcome = commit.save(self._author, stored, done)
            step.problems += [problem for problem in outcome.problems if problem not in done.problems]
        if step.kind == names.TENANT:
            self._plan.tenants[step.id] = after(step, stored, done)
        return RolloutResult(step, _outcome(step))


def _outcome(step: RolloutStep) -> Result:
    """Return what becomes of a step. A tenant may come later than its cluster, but a missing template is a fault."""
    if step.state == "waiting" and all(problem.code != "unknown-template" for problem in step.problems):
        return "skipped"
    return "failed" if step.blocked else "changed" if step.pending else "unchanged"


def _stopped(step: RolloutStep, outcome: Result, reason: str) -> RolloutResult:
    step.problems = [*step.problems, Problem((), reason, "not-written")]
    return RolloutResult(step, outcome)
