"""This is the command `lieutenant-shim status`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from lieutenant_shim.cli import changes, options, printing, selecting, stores
from lieutenant_shim.fleet.inspect import STATES
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.fleet.status import Data, run
from lieutenant_shim.model import words
from lieutenant_shim.model.problems import Problem

_COLUMNS = ("tenants", "clusters", *STATES)
_COLOURS = {"current": "green", "behind": "yellow", "waiting": "yellow", "invalid": "red"}
_VALUE_WIDTH = 48


@click.command(cls=options.Command)
@selecting.flags
@click.option("--check", is_flag=True, help="Exit with 1 unless the selected objects are current, and the facts exist.")
@click.option("--each", is_flag=True, help="Show every object, with the source of each field.")
@options.output
@options.store
def status(chosen: Selection, check: bool, each: bool, output: str, **flags: Any) -> None:
    """Show who uses each template, and which tenants and clusters need attention.

    If one object is selected, it shows where each of its fields came from. On Kubernetes, --templates compares the
    fleet with a local folder.
    """
    store, settings, local = stores.with_templates(flags)
    warnings: list[Problem] = []
    report = run(store, settings, chosen, all_fields=each, templates=local, track=printing.track, warn=warnings.extend)
    objects = report["objects"]
    states = Counter(described["state"] for described in objects)
    if output == "json":
        printing.say_json(report)
    else:
        if len(objects) != 1:
            _say_templates(report["templates"])
        _say_each(objects) if each or len(objects) == 1 else _say_attention(objects)
        printing.say(", ".join(f"{states[state]} {state}" for state in STATES) + ".", bold=True)
    for warning in warnings:
        options.tell(f"Warning: {warning}")
    sys.exit(1 if check and (warnings or states["current"] < len(objects)) else 0)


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
    changes.section("Git Secrets in use:", _secrets(objects))


def _secrets(objects: list[Data]) -> Iterator[str]:
    """Yield a line for each Secret. It names some of its users only where they differ from another's."""
    in_use = sorted({name for each in objects for name in each["secrets"]})
    for name in in_use:
        users = [each for each in objects if name in each["secrets"]]
        counts = Counter(each["kind"].lower() for each in users)
        who = f"  ({changes.some([each['id'] for each in users])})" if len(in_use) > 1 else ""
        yield f"{name}: {', '.join(words.counted(count, kind) for kind, count in counts.items())}{who}"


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
