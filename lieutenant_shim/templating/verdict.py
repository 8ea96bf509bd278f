"""This module decides which of an object's problems refuse a write. Only a problem that is new can do so."""

from collections.abc import Collection

from lieutenant_shim.model import limits
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import checks, renames
from lieutenant_shim.templating.compare import Rendering
from lieutenant_shim.templating.completion import Change
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.roads import Road


def of(
    now: Rendering, before: Rendering, result: Draft, changes: Collection[Change], road: Road
) -> tuple[list[Problem], list[Problem]]:
    """Return the problems as the road weighs them, and apart from those the faults that the object had before."""
    draft, edit = now.draft, now.draft.edit
    of_templates = checks.of_templates(now.filling, now.layers)
    found = [
        *draft.problems,
        *of_templates,
        *checks.of_object(result.manifest, *now),
        *checks.of_changes(draft, result, changes),
        *renames.check(draft, now.filling, result),
        *limits.problems(result.manifest, None if edit.is_create else edit.previous or edit.manifest),
    ]
    known = _known(now, before, road) if found else []
    mended = {change.path for change in changes if change.kind not in ("held", "override") and not draft.occasion}
    problems, broken = [], []
    for problem in found:
        action = road.action(problem.code) if problem.severity == "error" else "warn"
        if action == "ignore" or problem.severity == "note":
            continue
        if problem not in known:
            problems.append(problem if action == "refuse" else checks.as_warning(problem))
        elif action == "refuse" and (draft.occasion or problem not in of_templates):
            if problem.path not in mended:  # Otherwise the object is only behind its templates.
                broken.append(problem)
        elif draft.occasion or not edit.is_update or problem in of_templates:
            problems.append(checks.as_warning(problem))
    return checks.without_consequences(problems), broken


def _known(now: Rendering, before: Rendering, road: Road) -> list[Problem]:
    """Return the problems that are not this write's doing.

    To a create or a move all are new, and so is a failing template to a road that takes something from it. A cluster
    that was in use before its first completion keeps the faults that it had.
    """
    draft, edit = now.draft, now.draft.edit
    is_due = draft.occasion and edit.is_update and (draft.is_first or not edit.renames_templates)
    if draft.occasion and not is_due:
        return list(checks.of_object(draft.manifest, *now)) if draft.is_first and draft.was_in_use else []
    known = list(checks.of_object(before.filling.manifest if is_due else before.draft.manifest, *before))
    return known if "add" in road.take else [*known, *checks.of_templates(before.filling, before.layers)]
