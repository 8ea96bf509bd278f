"""This module has the columns of the table. The named ones cost next to nothing, apart from `state`."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.fleet import comparing, inspect, last_seen, phases
from lieutenant_shim.fleet.caller import UNREADABLE, Caller
from lieutenant_shim.fleet.listing import Entry
from lieutenant_shim.model import names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import repositories
from lieutenant_shim.templating.context import Context, Site

_COMMON = ("id", "tenant", "displayName", "templates", "state", "created")
NAMED = {
    names.TENANT: _COMMON,
    names.CLUSTER: (*_COMMON, "phase", "next", "lastSeen", "lastCompile", "kubernetesVersion"),
}
MAPS = {names.TENANT: ("labels",), names.CLUSTER: ("facts", "labels", "dynamicFacts")}
"""Each key of these is a column too, such as `facts.cloud`."""
DEFAULT = {
    names.TENANT: ("id", "displayName", "templates", "created"),
    names.CLUSTER: ("id", "tenant", "displayName", "templates", "phase", "kubernetesVersion", "lastSeen"),
}

_QUEUE_SECONDS = 30
_inspecting = threading.Lock()  # It takes a core, and holds all tenants in memory.


class Column(NamedTuple):
    name: str
    read: Callable[[Entry], Any]
    """This reads an entry's value, and gives '' for a value that is unknown."""
    scale: comparing.Scale | None = comparing.as_text
    """The scale is None if only the values can tell."""
    choices: Collection[str] = ()
    id_of: Kind | None = None
    """The column holds ids of this kind, which a condition may give without their prefix."""


def text(value: Any) -> str:
    """Return a value as a cell shows it."""
    if isinstance(value, str):
        return value
    return ", ".join(value) if isinstance(value, tuple) else orjson.dumps(value).decode()


class Columns:
    """These are the columns of one request, which reads only what they need. Check the caller's right to list first."""

    def __init__(self, caller: Caller, kind: Kind, entries: Sequence[Entry]) -> None:
        self._caller, self._kind, self._entries = caller, kind, entries
        self._decoded: tuple[Entry | None, dict[str, Any]] = (None, {})
        self.problems: list[Problem] = []

    def find(self, given: str) -> Column:
        """Return a column by its name, which counts in any case as far as it is ours."""
        head, _, key = given.strip().partition(".")
        known = MAPS[self._kind] if key else NAMED[self._kind]
        name = next((each for each in known if each.lower() == head.lower()), None)
        if name is None:
            raise errors.BadRequest(f"{self._kind.plural} have no column {given[:100]!r}{self._hint(given.strip())}")
        if not key:
            return self._named(name)
        column = Column(f"{name}.{key}", partial(self._value, name, key), None)
        if self._entries and all(column.read(entry) == "" for entry in self._entries):
            hint = names.nearest(key, self._keys(name)).replace("mean ", f"mean {name}.", 1)
            reason = f"none of these {self._kind.plural} has {column.name[:100]}{hint}"
            self.problems.append(Problem.warning("unknown-fact", reason))
        return column

    @cached_property
    def phases(self) -> phases.Phases:
        seen, problems = last_seen.of_all(self._caller)
        self.problems += problems
        return phases.Phases(seen, has_accounts=self._caller.store.has_accounts)

    def _named(self, name: str) -> Column:
        def step(entry: Entry) -> phases.Step:
            return self.phases.step(entry.summary)

        found = (
            Column("id", attrgetter("id"), id_of=self._kind),
            Column("tenant", attrgetter("traits.tenant"), id_of=names.TENANT),
            Column("displayName", attrgetter("name")),
            Column("templates", lambda entry: entry.traits.templates or ""),
            Column("state", lambda entry: self._states.get(entry.id, ""), choices=inspect.STATES),
            Column("phase", lambda entry: step(entry).phase, choices=phases.PHASES),
            Column("next", lambda entry: step(entry).next.format(id=entry.id)),
            Column("created", attrgetter("summary.created"), comparing.as_time),
            Column("lastSeen", lambda entry: self.phases.seen.get(entry.summary.uid, ""), comparing.as_time),
            Column("lastCompile", attrgetter("summary.last_compile"), comparing.as_time),
            Column("kubernetesVersion", attrgetter("summary.kubernetes_version"), comparing.as_version),
        )
        return next(column for column in found if column.name == name)

    def _value(self, section: str, key: str, entry: Entry) -> Any:
        found = _at(self._map(section, entry), key)
        return "" if found is None else found

    def _map(self, section: str, entry: Entry) -> Any:
        if section == "labels":
            return orjson.loads(entry.traits.labels)
        if self._decoded[0] is not entry:  # The columns of one row share it.
            self._decoded = (entry, orjson.loads(entry.encoded))
        return self._decoded[1].get(section, {})

    def _keys(self, section: str) -> set[str]:
        return {key for entry in self._entries for key in _dotted_keys(self._map(section, entry))}

    def _hint(self, given: str) -> str:
        key = given.partition(".")[2]
        spellings = [f"{section}.{key}" for section in MAPS[self._kind]] if key else NAMED[self._kind]
        if hint := names.nearest(given, spellings):
            return hint
        for section in MAPS[self._kind]:
            if hint := names.nearest(given, self._keys(section)):
                return hint.replace("mean ", f"mean {section}.", 1)
        return f"; they have {', '.join([*NAMED[self._kind], *(f'{each}.KEY' for each in MAPS[self._kind])])}"

    @cached_property
    def _states(self) -> dict[str, inspect.State]:
        """Inspect the objects. Only a manifest shows its state, so this reads them all from the store."""
        caller, wanted = self._caller, {entry.id for entry in self._entries}
        if (library := caller.library()) is None:
            raise errors.Forbidden(f"cannot tell the state: {UNREADABLE}")
        if not _inspecting.acquire(timeout=_QUEUE_SECONDS):
            raise errors.Unavailable("too many tables with the column state are under way")
        try:
            of_clusters, site, states = self._kind == names.CLUSTER, Site(caller.settings.namespace), {}
            tenants = {names.name_of(each): each for each in caller.store.scan(names.TENANT)}
            faults_of = caller.registry.inspector(caller.readers)
            owners = {entry.tenant for entry in self._entries}
            only = next(iter(owners)) if len(owners) == 1 else ""
            for stored in caller.store.scan(self._kind, tenant=only) if of_clusters else tenants.values():
                if (name := names.name_of(stored)) in wanted:
                    context = Context(library, tenants.get(paths.get(stored, *repositories.TENANT_REF)), site)
                    state = inspect.state_of(inspect.after_rollout(stored, context))
                    states[name] = "invalid" if faults_of(stored) else state
            return states
        finally:
            _inspecting.release()


def _at(value: Any, path: str) -> Any:
    """Return the value at a dotted path, or None. A key may itself hold dots."""
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    found = (_at(item, path[len(key) + 1 :]) for key, item in value.items() if path.startswith(f"{key}."))
    return next((each for each in found if each is not None), None)


def _dotted_keys(value: Any) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else ():
        yield key
        yield from (f"{key}.{inner}" for inner in (item if isinstance(item, dict) else ()))
