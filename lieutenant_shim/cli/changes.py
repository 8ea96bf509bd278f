"""This module words the changes of many objects for a terminal, with equal ones on one line."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import orjson

from lieutenant_shim.cli import printing
from lieutenant_shim.fleet.edits.tenants import COPY_FIRST
from lieutenant_shim.fleet.status import Data
from lieutenant_shim.model import words

_VARIANTS_SHOWN = 4
_IDS_SHOWN = 3


def value(shown: Any) -> str:
    """Return a value bare if that cannot be misread, and else as JSON."""
    if shown is None:
        return "nothing"
    if isinstance(shown, str) and re.fullmatch(r"[\w./:@+-]+", shown) and shown not in ("nothing", "true", "false"):
        return shown
    return orjson.dumps(shown).decode()


def changed(change: Data) -> list[str]:
    field, old, new = change["field"], change.get("old"), change.get("new")
    if old == new:
        return [f"{field} changes in a masked value"]
    if isinstance(old, str) and isinstance(new, str) and "\n" in old.rstrip() + new.rstrip():
        lines = list(difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm=""))[3:]
        return [f"{field} changes", *(f"{line[0]} {line[1:]}" if line[0] != "@" else "  ..." for line in lines)]
    if old is None or new is None:
        return [f"{field} set to {value(new)}" if old is None else f"{field} removed (was {value(old)})"]
    return [f"{field} {value(old)} to {value(new)}"]


def listed(changes: Iterable[Data]) -> Iterator[str]:
    for change in changes:
        first, *rest = changed(change)
        yield from (first, *(f"    {line}" for line in rest))


def kept(change: Data) -> list[str]:
    old = "empty" if "old" not in change else value(change["old"])
    return [f"{change['field']} stays {old}, though the templates give {value(change.get('new'))}"]


def grouped(entries: Iterable[tuple[Data, str, list[str]]]) -> Iterator[str]:
    """Yield one line for the objects that are alike. An entry is an object, a topic such as a field, and its lines."""
    topics: defaultdict[tuple[str, str], defaultdict[tuple[str, ...], list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for described, topic, lines in entries:
        topics[described["kind"].lower(), topic][tuple(lines)].append(described["id"])
    for kind, topic in sorted(topics, key=lambda key: (key[0] != "tenant", key[1])):
        variants = sorted(topics[kind, topic].items(), key=lambda item: (-len(item[1]), item[0]))
        for (first, *rest), ids in variants[:_VARIANTS_SHOWN]:
            yield f"{words.counted(len(ids), kind)}: {first}  ({some(ids)})"
            yield from (f"    {line}" for line in rest)
        if others := [name for _, ids in variants[_VARIANTS_SHOWN:] for name in ids]:
            yield f"{words.counted(len(others), kind)} more: {topic}, in other ways  ({some(others)})"


def by_field(objects: Iterable[Data], key: str, wording: Callable[[Data], list[str]]) -> Iterator[str]:
    return grouped((described, change["field"], wording(change)) for described in objects for change in described[key])


def section(title: str, lines: Iterable[str], colour: str | None = None) -> None:
    """Print the lines under a title, or nothing if there are none."""
    for number, line in enumerate(lines):
        if number == 0:
            printing.say(title, colour, bold=True)
        printing.say(f"  {line}", {"    -": "red", "    +": "green"}.get(line[:5]))


def of_one(described: Data) -> Iterator[str]:
    """Yield all that there is to say of one object."""
    yield from described["reasons"]
    if described.get("moves"):
        yield move(described["templates"], described["movesTo"])
    yield from listed(described["changes"])
    yield from described.get("notes", ())
    yield from (f"an operator adds {field} by itself" for field in described.get("spreads", ()))
    yield from (adopted(field) for field in described.get("adopted", ()))
    yield from (f"held: {kept(change)[0]}" for change in described["held"])
    yield from (f"override: {kept(change)[0]}" for change in described["overrides"])
    yield from (f"broken input: {problem(each)}" for each in described["brokenInputs"])
    yield from (f"deprecated template: {name}" for name in described["deprecated"])
    yield from (f"copy first: {what}" for what in to_copy(described))
    yield from (f"warning: {problem(each)}" for each in warnings(described))


def warnings(described: Data) -> list[Data]:
    return [] if described["reasons"] else [each for each in described["problems"] if each["code"] != COPY_FIRST]


def to_copy(described: Data) -> list[str]:
    return [each["reason"] for each in described["problems"] if each["code"] == COPY_FIRST]


def problem(found: Data) -> str:
    return ": ".join(filter(None, (found["field"], found["reason"])))


def move(old: list[str], new: list[str]) -> str:
    return f"templates {', '.join(old) or 'none'} to {', '.join(new) or 'none'}"


def adopted(field: str) -> str:
    return f"{field} follows its template from now on"


def say_what_stays(objects: list[Data]) -> None:
    """Print the sections that `status` and `rollout` have in common."""
    held, overrides = (sum(len(each[key]) for each in objects) for key in ("held", "overrides"))
    if held or overrides:
        counts = f"{words.counted(held, 'held field')} and {words.counted(overrides, 'override')}"
        printing.say(f"Left as they are: {counts}, which --each lists.")
    broken = ((each, found["field"], [problem(found)]) for each in objects for found in each["brokenInputs"])
    section("Broken inputs:", grouped(broken), "red")
    deprecated = ((each, name, [name]) for each in objects for name in each["deprecated"])
    section("Deprecated templates:", grouped(deprecated), "yellow")
    warned = ((each, found["code"], [problem(found)]) for each in objects for found in warnings(each))
    section("Warnings:", grouped(warned), "yellow")


def some(ids: list[str]) -> str:
    return ", ".join(sorted(ids)[:_IDS_SHOWN]) + (", ..." if len(ids) > _IDS_SHOWN else "")
