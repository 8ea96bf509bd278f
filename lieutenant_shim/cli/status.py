"""This is the command `lieutenant-shim status`."""

import sys
from collections import Counter
from typing import Any

import click

from lieutenant_shim.cli import changes, options, printing, selecting, stores
from lieutenant_shim.fleet.inspect import STATES
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.selection import Selection, check_not_empty
from lieutenant_shim.fleet.status import Data, Status, order
from lieutenant_shim.templating.library import Library

_COLUMNS = ("tenants", "clusters", *STATES)
_COLOURS = {"current": "green", "behind": "yellow", "waiting": "yellow", "invalid": "red"}
_VALUE_WIDTH = 48


@click.command(cls=options.Command)
@selecting.flags
@click.option("--check", is_flag=True, help="Exit with 1 unless all the selected objects are current.")
@click.option("--each", is_flag=True, help="Show every object, with the source of each field.")
@options.output
@options.store
def status(chosen: Selection, check: bool, each: bool, output: str, **flags: Any) -> None:
    """Show who uses each template, and which tenants and clusters need attention.

    If one object is selected, it shows where each of its fields came from. On Kubernetes, --templates compares the
    fleet with a local folder.
    """
    store, settings, local = stores.with_templates(flags)
    found = Status(store, read_library(store) if local is None else Library.of(local), settings, chosen)
    objects = sorted(printing.track(found.objects(all_fields=each), "Reading"), key=order)
    if not objects:
        check_not_empty(store, settings.namespace)
    states = Counter(described["state"] for described in objects)
    if output == "json":
        printing.say_json({"templates": found.templates(), "objects": objects})
    else:
        if len(objects) != 1:
            _say_templates(found.templates())
        _say_each(objects) if each or len(objects) == 1 else _say_attention(objects)
        printing.say(", ".join(f"{states[state]} {state}" for state in STATES) + ".", bold=True)
    sys.exit(1 if check and states["current"] < len(objects) else 0)


def _say_templates(templates: list[Data]) -> None:
    rows = [["TEMPLATE", *map(str.upper, _COLUMNS), ""]]
    for row in templates:
        note = "missing" if row["missing"] else row["deprecated"] and f"deprecated: {row['deprecated']}"
        rows.append([row["name"], *(str(row[column]) for column in _COLUMNS), note])
    for number, line in enumerate(printing.aligned(rows)):
        printing.say(line, bold=number == 0)
    printing.say()


def _say_attention(objects: list[Data]) -> None:
    for state in ("invalid", "waiting"):
        stuck = [described for described in objects if described["state"] == state]
        lines = (f"{each['kind']} {each['id']}: {reason}" for each in stuck for reason in each["reasons"])
        changes.section(f"{state.capitalize()}:", lines, _COLOURS[state])
    pending = changes.by_field(objects, "changes", changes.changed)
    changes.section("Behind, until `rollout --apply`:", pending, _COLOURS["behind"])
    changes.say_what_stays(objects)


def _say_each(objects: list[Data]) -> None:
    for described in objects:
        named = f" (templates: {', '.join(described['templates'])})" if described["templates"] else ""
        title = f"{described['kind']} {described['id']} is {described['state']}{named}"
        printing.say(title, _COLOURS[described["state"]], bold=True)
        for line in changes.of_one(described):
            printing.say(f"  {line}")
        printing.say()
        rows = [
            [field["field"], _short(field.get("value")), field.get("origin", field["owner"])]
            for field in described["fields"]
        ]
        for line in printing.aligned([["FIELD", "VALUE", "SOURCE"], *rows]):
            printing.say(f"  {line}")
        printing.say()


def _short(value: Any) -> str:
    text = changes.value(value)
    return text if len(text) <= _VALUE_WIDTH else f"{text[: _VALUE_WIDTH - 3]}..."
