"""A fact that the templates drop while they add another may have been renamed, and a choice would be lost."""

from collections.abc import Iterable, Iterator

from lieutenant_shim.model import paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.merge import Filling

CODE = "renamed-fact"

_FACTS = (("spec", "facts"), ("spec", "clusterTemplate", "facts"))


def orphans(draft: Draft, filling: Filling) -> list[paths.Path]:
    """Return the facts that override or decline a value which no layer gives any more."""
    if draft.is_first or filling.obstacles or filling.deferred:
        return []
    marks = ((path, mark) for path, mark in draft.record.own.items() if path[:-1] in _FACTS)
    overrides = {
        path
        for path, mark in marks
        if (value := paths.get(draft.manifest, *path))
        if mark != provenance.digest(value)  # Otherwise the operator filled it before there was a record.
    }
    noted = [*draft.record.declined, *(path for path, mark in draft.record.own.items() if not mark)]
    return sorted(path for path in overrides | declined(draft, noted) if path not in filling.offers)


def declined(draft: Draft, among: Iterable[paths.Path]) -> frozenset[paths.Path]:
    """Return those of the fields that are facts which the object has removed, omitted or emptied."""
    sources, own = draft.record.sources, draft.record.own
    return frozenset(
        path
        for path in among
        if path[:-1] in _FACTS and not paths.get(draft.manifest, *path)
        if sources.get(path) == provenance.REMOVED or own.get(path) == provenance.EMPTY or draft.omitted(path)
    )


def check(draft: Draft, filling: Filling, result: Draft) -> Iterator[Problem]:
    """Yield an error for each such fact if the write adds a fact, and else a warning once it is let go."""
    for path in orphans(draft, filling):
        added = [each for each in result.record.filled() if each[:-1] == path[:-1] and each not in draft.stored.sources]
        verb = "overrides" if paths.get(draft.manifest, *path) else "leaves out"
        reason, old = f"{verb} a value that the templates no longer give", _spelt(path)
        if added:
            new = _spelt(added[0]) if len(added) == 1 else "NEW"
            listed = ", ".join(sorted(each[-1] for each in added))
            advice = f"say which is meant with `rollout --rename {old}={new}` or `rollout --keep {old}`"
            yield Problem(path, f"{reason}, and they add {listed}: {advice}", CODE)
        elif path not in {*result.record.own, *result.record.declined}:
            yield Problem.warning(CODE, f"{reason}, and stays as it is", path)


def _spelt(fact: paths.Path) -> str:
    """Return a fact as `rollout` takes it, for a cluster and a tenant alike."""
    return f"spec.facts.{fact[-1]}"
