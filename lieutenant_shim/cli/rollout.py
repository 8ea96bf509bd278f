"""This is the command `lieutenant-shim rollout`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from lieutenant_shim.cli import changes, options, printing, selecting, stores
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.fleet.rollout import run
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.fleet.status import Data
from lieutenant_shim.model import names, words

_KINDS = {"cluster": names.CLUSTER, "tenant": names.TENANT}


@click.command(cls=options.Command)
@selecting.flags
@click.option("--apply", is_flag=True, help="Write the changes.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Change at most N objects. Run again for the next.")
@click.option("--with-tenants", is_flag=True, help="Also change the tenants of the selected clusters.")
@click.option("--to", multiple=True, metavar="NAME", help="Move the objects that name --template to this one.")
@click.option("--reset", multiple=True, metavar="FIELD", help="Hand a field such as spec.facts.sla back to templates.")
@click.option("--adopt", is_flag=True, help="Take over unrecorded fields that equal what the templates give.")
@click.option("--set", "values", multiple=True, metavar="FIELD=VALUE", help="Give the objects their own value.")
@click.option("--rename", multiple=True, metavar="OLD=NEW", help="Carry own values and removals to another field.")
@click.option("--keep", multiple=True, metavar="FIELD", help="Say that a fact which templates dropped is not renamed.")
@click.option("--add-template", multiple=True, metavar="NAME", help="Have the clusters name this template too, last.")
@click.option("--remove-template", multiple=True, metavar="NAME", help="Have the clusters stop naming this template.")
@click.option(
    "--kind",
    type=click.Choice(list(_KINDS), case_sensitive=False),
    help="What --add-template, --remove-template and --set act on.",
)
@click.option("--rotate-secret", multiple=True, metavar="OLD=NEW", help="Change every apiSecretRef that names OLD.")
@click.option("--to-tenant", metavar="ID", help="Move the clusters to this tenant. Their repositories stay.")
@click.option("--each", is_flag=True, help="Show every object's changes, held fields and overrides.")
@options.output
@options.store
def rollout(chosen: Selection, apply: bool, limit: int | None, each: bool, output: str, **flags: Any) -> None:
    """Show what today's templates would change in existing tenants and clusters.

    A field follows its template unless somebody changed it. Flags such as --set first make the same edit to each
    selected object. On Kubernetes, --templates previews an edit in a local folder before you apply it.
    The embedded store uses the folder that it was last served with.
    """
    request = _request(chosen, flags)
    store, settings, local = stores.with_templates(flags, apply=apply)
    report = run(store, settings, request, apply=apply, limit=limit, templates=local, track=printing.track)
    if output == "json":
        printing.say_json(report)
    else:
        _say_each(report["objects"]) if each else _say_grouped(report["objects"], apply)
        done = f"{report['changed']} {'changed' if apply else 'to change'}, {report['unchanged']} unchanged"
        skipped = f", {report['skipped']} skipped" if report["skipped"] else ""
        printing.say(f"{done}{skipped}, {report['failed']} failed.", bold=True)
        for note in (*report["unmatched"], *_notes(report["objects"], apply, local is not None)):
            printing.say(note)
    sys.exit(1 if report["failed"] else 0)


def _request(chosen: Selection, flags: dict[str, Any]) -> Request:
    """Take the flags that say what to do out of those that choose the store."""
    if flags["to"] and not chosen.templates:
        raise click.UsageError("--to needs --template, which names the template to leave")
    return Request(
        chosen,
        other_tenants="follow" if flags.pop("with_tenants") else "stay",
        adopt=flags.pop("adopt"),
        reset=flags.pop("reset"),
        move_to=selecting.names_in(flags.pop("to")),
        add_templates=selecting.names_in(flags.pop("add_template")),
        remove_templates=selecting.names_in(flags.pop("remove_template")),
        values=flags.pop("values"),
        kind=_KINDS.get(flags.pop("kind")),
        renames=flags.pop("rename"),
        keep=flags.pop("keep"),
        secrets=flags.pop("rotate_secret"),
        to_tenant=flags.pop("to_tenant"),
    )


def _say_grouped(objects: list[Data], apply: bool) -> None:
    changed = [each for each in objects if each["outcome"] == "changed"]
    moves = ((each, "", [changes.move(each["templates"], each["movesTo"])]) for each in changed if each["moves"])
    adoptions = ((each, field, [changes.adopted(field)]) for each in changed for field in each["adopted"])
    lines = [*changes.grouped(moves), *changes.by_field(changed, "changes", changes.changed)]
    notes = ((each, note, [note]) for each in changed for note in each["notes"])
    lines += [*changes.grouped(notes), *changes.grouped(adoptions)]
    changes.section("Changed:" if apply else "To change:", lines, "green")
    if not apply:
        spreading = changes.grouped((each, field, [field]) for each in objects for field in each["spreads"])
        changes.section("A Lieutenant Operator adds these by itself, without stages:", spreading, "yellow")
    copies = (f"{each['id']}: {what}" for each in changed for what in changes.to_copy(each))
    title = "Make sure that these were copied" if apply else "Copy these first"
    changes.section(f"{title}, since the operator deletes the file and moves no secret:", copies, "yellow")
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
