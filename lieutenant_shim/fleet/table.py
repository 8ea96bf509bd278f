"""The table has one row for each cluster or tenant. It works on a list's entries, and builds only one page's rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.fleet import columns, comparing, ids, search
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.columns import Column, Columns
from lieutenant_shim.fleet.comparing import Condition
from lieutenant_shim.fleet.listing import Entry
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model import names, words
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem

MOST_COLUMNS = 50
"""This also limits the conditions."""


@dataclass(frozen=True)
class Query:
    selection: Selection = field(default_factory=Selection)
    columns: Sequence[str] = ()
    """Each of these texts may name several columns, with commas between them."""
    where: Sequence[str] = ()
    """All of these conditions must hold."""
    sort_by: str = ""
    """This is a column, with `-` before it to descend. Unknown values come last, and equal ones by id."""
    search: str = ""
    """Each of its words must be part of the id, the tenant or the display name, in any case."""
    offset: int = 0
    limit: int | None = None


@dataclass
class Table:
    columns: list[str]
    rows: list[dict[str, Any]]
    """A row lacks the columns whose values are unknown."""
    problems: list[Problem]
    _matching: list[Entry]
    _source: Columns

    @property
    def total(self) -> int:
        """Return the number of rows that match, on all pages."""
        return len(self._matching)

    @cached_property
    def phases(self) -> dict[str, int]:
        """Count the matching clusters by phase."""
        return self._source.phases.count(map(attrgetter("summary"), self._matching))

    @cached_property
    def versions(self) -> dict[str, int]:
        """Count the matching clusters by their minor version of Kubernetes, newest first. The unknown is ''."""
        counts = Counter[tuple[int, ...]]()
        for version, number in Counter(map(attrgetter("summary.kubernetes_version"), self._matching)).items():
            counts[(comparing.as_version(version) or ())[:2]] += number
        return {".".join(map(str, minor)): counts[minor] for minor in sorted(counts, reverse=True)}


def read(caller: Caller, kind: Kind, query: Query) -> Table:
    """Return the rows that a query asks for. The caller needs the right to list that kind."""
    wanted = [name for given in query.columns for name in given.split(",") if name.strip()] or columns.DEFAULT[kind]
    conditions = [Condition.parse(text) for text in query.where if text.strip()]
    if max(len(wanted), len(conditions)) > MOST_COLUMNS:
        raise errors.BadRequest(f"a table takes at most {MOST_COLUMNS} columns, and as many conditions")
    entries, problems = search.entries(caller, kind, query.selection)
    source = Columns(caller, kind, entries)
    shown = {column.name: column.read for column in map(source.find, wanted)}

    for word in query.search.casefold().split()[:MOST_COLUMNS]:
        entries = [entry for entry in entries if word in f"{entry.id} {entry.tenant} {entry.name}".casefold()]
    tests = [(column := source.find(each.column), _test(column, each, entries, problems)) for each in conditions]
    entries = _filtered(entries, tests, problems)
    if order := query.sort_by.strip():
        entries = _sorted(entries, source.find(order.removeprefix("-")), descending=order.startswith("-"))

    page = entries[query.offset :][: query.limit]
    rows = [{name: value for name, cell in shown.items() if (value := cell(entry)) != ""} for entry in page]
    return Table(list(shown), rows, list(dict.fromkeys([*source.problems, *problems])), entries, source)


Test = Callable[[str | tuple[str, ...]], bool | None]


def _test(column: Column, condition: Condition, entries: list[Entry], problems: list[Problem]) -> Test:
    """Return the test of a column's values. Most values repeat, so each is judged once."""
    if column.choices and condition.value not in column.choices:
        hint = names.nearest(condition.value, column.choices) or f"; it is one of {', '.join(column.choices)}"
        raise errors.BadRequest(f"there is no {column.name} {condition.value[:80]!r}{hint}")
    is_ordering = condition.sign not in ("=", "!=")
    if column.id_of and condition.value and not is_ordering and condition.value not in map(column.read, entries):
        condition = condition._replace(value=ids.prefixed(column.id_of, condition.value))
    if column.scale is comparing.as_time or (is_ordering and not column.scale):
        condition = condition.resolved()
    scale = column.scale or comparing.scale_of(column.name, [condition.value])
    if not column.scale and scale is comparing.as_text and is_ordering:  # Among numbers or times, it is a mistake.
        scale = comparing.scale_of(column.name, {columns.text(column.read(entry)) for entry in entries})
    elif not column.scale and scale is comparing.as_number:  # It may still be a version.
        values = {columns.text(column.read(entry)) for entry in entries}
        scale = comparing.scale_of(column.name, {condition.value, *filter(comparing.as_version, values)})
        problems += _ambiguity(column, condition, scale, values)
    holds = condition.test(scale)

    def test(value: str | tuple[str, ...]) -> bool | None:
        if isinstance(value, str):
            return holds(value)
        return all(map(holds, value)) if condition.sign == "!=" else any(map(holds, value))

    return cache(test)


def _ambiguity(column: Column, condition: Condition, scale: comparing.Scale, values: set[str]) -> list[Problem]:
    """Say how values were read, if they could be numbers or versions and it makes a difference."""
    if scale is not comparing.as_number or not comparing.as_version(condition.value):
        return []
    number, version = condition.test(scale), condition.test(comparing.as_version)
    if all(number(value) == version(value) for value in filter(comparing.as_version, values)):
        return []
    reason = f"{column.name} was compared as a decimal number; to compare versions, write v{condition.value}"
    return [Problem.warning("compared-as-number", reason)]


def _filtered(entries: list[Entry], tests: list[tuple[Column, Test]], problems: list[Problem]) -> list[Entry]:
    """Return the entries that pass every test, and warn of those that fail only for an unknown value."""
    undecided: dict[str, str] = {}
    for column, test in tests:
        kept = []
        for entry in entries:
            value = column.read(entry)
            verdict = test(value if isinstance(value, str | tuple) else columns.text(value))
            if verdict is None:
                undecided[entry.id] = column.name
            if verdict is not False:
                kept.append(entry)
        entries = kept
    if not undecided:
        return entries
    for name, count in Counter(undecided[entry.id] for entry in entries if entry.id in undecided).items():
        problems.append(Problem.warning("left-out", f"left out {words.counted(count, 'row')} whose {name} is unknown"))
    return [entry for entry in entries if entry.id not in undecided]


def _sorted(entries: list[Entry], column: Column, *, descending: bool) -> list[Entry]:
    cells = [columns.text(column.read(entry)) for entry in entries]
    values = set(cells) - {""}
    scale = column.scale or comparing.scale_of(column.name, values)
    if column.scale is comparing.as_time:  # Our own times are in order as text, which is much quicker.
        scale = comparing.as_text
    keys = {value: (list(column.choices).index(value),) if column.choices else scale(value) for value in values}
    on_scale = sorted(
        (value for value in values if keys[value]), key=lambda each: (keys[each], each), reverse=descending
    )
    places = {value: place for place, value in enumerate([*on_scale, *sorted(values.difference(on_scale)), ""])}
    return [entry for _, entry in sorted(zip(cells, entries, strict=True), key=lambda pair: places[pair[0]])]
