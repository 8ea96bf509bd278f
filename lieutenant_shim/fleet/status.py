"""This module reports the state of each object, and how many objects of each state use each template."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.fleet import inspect, orders, progress, selection, views
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.plan import RolloutPlan, RolloutStep
from lieutenant_shim.fleet.registry import Registry
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model import Manifest, masking, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import origins
from lieutenant_shim.templating.completion import Change
from lieutenant_shim.templating.library import Library

Data = dict[str, Any]

_QUEUE_SECONDS = 30
_turn = threading.Lock()  # A report takes a core, and holds all tenants in memory.


class Status:
    """A Status is one pass over the fleet. Read `objects` to its end, and then `templates` and `warnings`."""

    def __init__(
        self, store: Store, library: Library, settings: Settings, chosen: Selection, registry: Registry | None = None
    ) -> None:
        self._library, self._chosen = library, chosen
        self._faults_of = (registry or Registry()).inspector([store])
        # An object's state must not depend on what else is selected.
        self._plan = RolloutPlan(store, library, settings, Request(chosen, other_tenants="assume"))
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def objects(self, *, all_fields: bool = False) -> Iterator[Data]:
        """Yield the selected objects in no promised order. An object that is the only one has its `fields`."""
        first: tuple[RolloutStep, Manifest] | None = None
        alone = True
        for step, stored in self._plan.steps():
            if faults := self._faults_of(stored):
                step.state, step.problems = "invalid", [*step.problems, *faults]
            if step.kind == names.TENANT and not step.blocked:
                step.problems += orders.refusals(stored, self._plan.context)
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
        """Return a row for each template in use, and without a selection for the unused ones too."""
        rows = []
        for name in sorted({*self._counts, *(self._chosen.templates if self._chosen else self._library)}):
            counts = {key: self._counts[name][key] for key in ("tenants", "clusters", *inspect.STATES)}
            marks = {"missing": name not in self._library, "deprecated": _advice(self._library, name)}
            rows.append({"name": name, **counts, **marks})
        return rows

    def warnings(self) -> list[Problem]:
        return self._plan.unknown_facts()

    def _describe(self, step: RolloutStep, stored: Manifest, with_fields: bool) -> Data:
        described = describe(step, self._library)
        if with_fields:
            found = inspect.fields(stored, self._plan.tenants.get(step.tenant), step.overrides)
            described["fields"] = [_field(field, step.changes) for field in found]
        return described


def run(
    store: Store,
    settings: Settings,
    chosen: Selection,
    *,
    all_fields: bool = False,
    templates: Iterable[Manifest] | None = None,
    track: progress.Track = progress.silently,
    warn: Callable[[list[Problem]], object] = lambda problems: None,
) -> Data:
    """Return the selected objects and their templates for a command. `templates` stand in for the store's."""
    found = Status(store, read_library(store) if templates is None else Library.of(templates), settings, chosen)
    objects = sorted(track(found.objects(all_fields=all_fields), "Reading"), key=_order)
    if not objects:
        selection.check_not_empty(store, settings.namespace)
    warn(found.warnings())
    return {"templates": found.templates(), "objects": objects}


def report(caller: Caller, chosen: Selection, warn: Callable[[list[Problem]], object]) -> bytes:
    """Return the selected objects and their templates as JSON. It takes the right to list all three kinds."""
    for kind in (names.TENANT, names.CLUSTER, names.TENANT_TEMPLATE):
        caller.store.authorize("list", kind)
    if not _turn.acquire(timeout=_QUEUE_SECONDS):
        raise errors.Unavailable("too many status reports are under way")
    try:
        found = Status(caller.store, read_library(caller.store), caller.settings, chosen, caller.registry)
        # Each is copied, because orjson's buffer has room to spare.
        objects = sorted((_order(each), bytes(memoryview(views.encode(each)))) for each in found.objects())
    finally:
        _turn.release()
    warn(found.warnings())
    listed = b",".join(encoded for _, encoded in objects)
    return b'{"templates":%b,"objects":[%b]}' % (views.encode(found.templates()), listed)


def _order(described: Data) -> tuple[bool, str]:
    """Return the key that sorts tenants first, and then by id."""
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
        "secrets": step.secrets,
        "brokenInputs": [problem.as_json() for problem in step.broken],
        "deprecated": [name for name in sorted(step.uses) if _advice(library, name)],
        "problems": [
            problem.as_json() | {"severity": problem.severity}
            for problem in step.problems
            if problem.code != "deprecated"
        ],
    }


def _changes(changes: Iterable[Change]) -> list[Data]:
    shown = ((change.path, *masking.hide(change.path, change.old, change.new)) for change in changes)
    return [_present(field=paths.dotted(path), old=old, new=new) for path, old, new in shown]


def _present(**members: Any) -> Data:
    """Return the members that have a value, since the API's answers hold no null."""
    return {key: value for key, value in members.items() if value is not None}


def _advice(library: Library, name: str) -> str:
    return names.annotation(library.get(name, {}), names.DEPRECATED).strip()


def _field(field: origins.Field, changes: Iterable[Change]) -> Data:
    coming = [change.new for change in changes if change.path == field.path]
    value, *_ = masking.hide(field.path, field.value, field.offered, *coming)
    described = _present(field=paths.dotted(field.path), value=value, owner=field.owner)
    told = {"source": field.layer, "template": field.template, "origin": field.origin()}
    return described | {key: value for key, value in told.items() if value}
