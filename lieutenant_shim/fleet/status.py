"""The plan as data: the state of each object, and how many objects of each state use each template."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.fleet.plan import STATES, Request, RolloutPlan, RolloutStep
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import leaves, provenance
from lieutenant_shim.templating.complete import Change
from lieutenant_shim.templating.library import Library

Data = dict[str, Any]


class Status:
    """Read `objects` to its end, and then `templates`."""

    def __init__(self, store: Store, library: Library, settings: Settings, chosen: Selection) -> None:
        self._library, self._chosen = library, chosen
        # An object's state must not depend on what else is selected.
        self._plan = RolloutPlan(store, library, settings, Request(chosen, other_tenants="assume"))
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def objects(self, *, all_fields: bool = False) -> Iterator[Data]:
        """In no promised order. An object that is the only one has its `fields`."""
        first: tuple[RolloutStep, Manifest] | None = None
        alone = True
        for step, stored in self._plan.steps():
            for name in step.uses:
                self._counts[name].update((step.kind.plural, step.state))
            if first is None:
                first = (step, stored)
            else:
                alone = False
                yield self._describe(step, stored, all_fields)
        if first:
            yield self._describe(*first, all_fields or alone)

    def templates(self) -> list[Data]:
        """Without a selection, the unused ones are there too."""
        rows = []
        for name in sorted({*self._counts, *(self._chosen.templates if self._chosen else self._library)}):
            counts = {key: self._counts[name][key] for key in ("tenants", "clusters", *STATES)}
            marks = {"missing": name not in self._library, "deprecated": _advice(self._library, name)}
            rows.append({"name": name, **counts, **marks})
        return rows

    def _describe(self, step: RolloutStep, stored: Manifest, with_fields: bool) -> Data:
        described = describe(step, self._library)
        if with_fields:
            described["fields"] = []
            with suppress(errors.ShimError):  # Then the object is invalid, and its reasons say why.
                described["fields"] = _fields(step, stored, self._plan.tenants.get(step.tenant, {}))
        return described


def order(described: Data) -> tuple[bool, str]:
    """Tenants first, and by id."""
    return described["kind"] == names.CLUSTER.kind, described["id"]


def describe(step: RolloutStep, library: Library) -> Data:
    return {
        "id": step.id,
        "kind": step.kind.kind,
        "tenant": step.tenant,
        "templates": step.templates,
        "state": step.state,
        "reasons": step.reasons,
        "changes": _changes(step.changes),
        "overrides": _changes(step.overrides),
        "held": _changes(step.held),
        "brokenInputs": [problem.as_json() for problem in step.broken],
        "deprecated": [name for name in sorted(step.uses) if _advice(library, name)],
        "problems": [
            problem.as_json() | {"severity": problem.severity}
            for problem in step.problems
            if problem.code != "deprecated"
        ],
    }


def _changes(changes: Iterable[Change]) -> list[Data]:
    return [_present(field=paths.dotted(change.path), old=change.old, new=change.new) for change in changes]


def _present(**members: Any) -> Data:
    """The API's answers hold no null."""
    return {key: value for key, value in members.items() if value is not None}


def _advice(library: Library, name: str) -> str:
    return names.annotation(library.get(name, {}), names.DEPRECATED).strip()


def _fields(step: RolloutStep, stored: Manifest, tenant: Manifest) -> list[Data]:
    """Each stored field with where its value came from, and each that somebody removed."""
    shape = leaves.CLUSTER_SPEC if step.kind == names.CLUSTER else leaves.TENANT_SPEC
    found = leaves.split(stored.get("spec"), shape, ("spec",), step.id)
    values = {leaf.path: leaf.value for leaf in found if leaf.value}
    filled = provenance.intact(stored, provenance.read(stored).sources)
    of_tenant = provenance.read(tenant).sources
    overridden = {change.path for change in step.overrides}
    rows = []
    for path in sorted({*values, *overridden}):
        row = _present(field=paths.dotted(path), value=values.get(path))
        if path in filled:
            row |= {"owner": "filled", "source": filled[path].layer}
            inherited = of_tenant.get(("spec", "clusterTemplate", *path[1:]))
            behind_it = inherited if filled[path].layer == provenance.TENANT else filled[path]
            row |= {"template": behind_it.template} if behind_it and behind_it.template else {}
        else:
            row["owner"] = "removed" if path not in values else "override" if path in overridden else "own"
        rows.append(row)
    return rows
