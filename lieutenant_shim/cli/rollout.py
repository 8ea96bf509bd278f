"""This is the command `lieutenant-shim rollout`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from lieutenant_shim.cli import changes, options, printing, selecting, stores
from lieutenant_shim.fleet.plan import Request
from lieutenant_shim.fleet.rollout import run
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.fleet.status import Data
from lieutenant_shim.model import words


@click.command(cls=options.Command)
@selecting.flags
@click.option("--apply", is_flag=True, help="Write the changes.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Change at most N objects. Run again for the next.")
@click.option("--with-tenants", is_flag=True, help="Also change the tenants of the selected clusters.")
@click.option("--to", multiple=True, metavar="NAME", help="Move the objects that name --template to this one.")
@click.option("--reset", multiple=True, metavar="FIELD", help="Hand a field such as spec.facts.sla back to templates.")
@click.option("--adopt", is_flag=True, help="Take over unrecorded fields that equal what the templates give.")
@click.option("--each", is_flag=True, help="Show the changes of every object, and do not group them.")
@options.output
@options.store
def rollout(
    chosen: Selection,
    apply: bool,
    limit: int | None,
    with_tenants: bool,
    to: tuple[str, ...],
    reset: tuple[str, ...],
    adopt: bool,
    each: bool,
    output: str,
    **flags: Any,
) -> None:
    """Show what today's templates would change in existing tenants and clusters.

    A field follows its template unless somebody changed it. On Kubernetes, --templates previews an edit in a local
    folder before you apply it. The embedded store uses the folder that it was last served with.
    """
    if to and not chosen.templates:
        raise click.UsageError("--to needs --template, which names the template to leave")
    request = Request(chosen, adopt, reset, selecting.names_in(to), "follow" if with_tenants else "stay")
    store, settings, local = stores.with_templates(flags, apply=apply)
    report = run(store, settings, request, apply=apply, limit=limit, templates=local, track=printing.track)
    if output == "json":
        printing.say_json(report)
    else:
        _say_each(report["objects"]) if each else _say_grouped(report["objects"], apply)
        done = f"{report['changed']} {'changed' if apply else 'to change'}, {report['unchanged']} unchanged"
        skipped = f", {report['skipped']} skipped" if report["skipped"] else ""
        printing.say(f"{done}{skipped}, {report['failed']} failed.", bold=True)
        for note in _notes(report["objects"], apply, local is not None):
            printing.say(note)
    sys.exit(1 if report["failed"] else 0)


def _say_grouped(objects: list[Data], apply: bool) -> None:
    changed = [each for each in objects if each["outcome"] == "changed"]
    moves = ((each, "", [changes.move(each["templates"], each["movesTo"])]) for each in changed if each["movesTo"])
    adoptions = ((each, field, [changes.adopted(field)]) for each in changed for field in each["adopted"])
    lines = [*changes.grouped(moves), *changes.by_field(changed, "changes", changes.changed)]
    changes.section("Changed:" if apply else "To change:", [*lines, *changes.grouped(adoptions)], "green")
    changes.say_what_stays([each for each in objects if each["outcome"] in ("changed", "unchanged")])
    for each in objects:
        if each["outcome"] in ("skipped", "failed"):
            line = f"{each['kind']} {each['id']} {each['outcome']}: {'; '.join(each['reasons'])}"
            printing.say(line, "red" if each["outcome"] == "failed" else None)


def _say_each(objects: list[Data]) -> None:
    for each in objects:
        if each["outcome"] != "remaining":
            stopped = f" {each['outcome']}" if each["outcome"] in ("skipped", "failed") else ""
            changes.section(f"{each['kind']} {each['id']}{stopped}", changes.of_one(each))


def _notes(objects: list[Data], apply: bool, local: bool) -> Iterator[str]:
    outcomes = Counter(each["outcome"] for each in objects)
    if not objects:
        yield "No tenant or cluster is selected."
    if outcomes["remaining"]:
        yield f"{outcomes['remaining']} more {'remain' if outcomes['remaining'] > 1 else 'remains'} for a later run."
    if waiting := sum(each["needsTenant"] for each in objects):
        yield (
            f"For {words.counted(waiting, 'cluster')}, more changes come through a tenant that is not selected: "
            "add --with-tenants."
        )
    if outcomes["changed"] and not apply:
        yield f"Nothing was written: {'apply the templates, and then use' if local else 'add'} --apply."
