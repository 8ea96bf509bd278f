"""`lieutenant-shim rollout`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from lieutenant_shim.cli import batch, changes, options
from lieutenant_shim.fleet import status
from lieutenant_shim.fleet.plan import Request, RolloutPlan
from lieutenant_shim.fleet.rollout import OUTCOMES, RolloutResult, Writer, stage
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.fleet.status import Data
from lieutenant_shim.model import paths
from lieutenant_shim.templating.library import Library


@click.command(cls=options.Command)
@batch.selecting
@click.option("--apply", is_flag=True, help="Write the changes.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Change at most N objects. Run again for the next.")
@click.option("--with-tenants", is_flag=True, help="Also change the tenants of the selected clusters.")
@click.option("--to", multiple=True, metavar="NAME", help="Move the objects that name --template to this one.")
@click.option("--reset", multiple=True, metavar="FIELD", help="Hand a field such as spec.facts.sla back to templates.")
@click.option("--adopt", is_flag=True, help="Take over unrecorded fields that equal what the templates give.")
@click.option("--each", is_flag=True, help="Show the changes of every object, and do not group them.")
@batch.output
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
    request = Request(chosen, adopt, reset, batch.names_in(to), "follow" if with_tenants else "stay")
    with batch.fleet(flags, apply=apply) as (store, library, settings):
        plan = RolloutPlan(store, library, settings, request)
        results = stage((step for step, _ in batch.track(plan.steps(), "Reading")), limit)
        if not results:
            batch.check_not_empty(store, settings)
        if apply:
            results = list(map(Writer(store, plan).write, batch.track(results, "Writing")))

    objects = [_describe(result, library) for result in results]
    counts = Counter(result.outcome for result in results)
    if output == "json":
        totals = {outcome: counts[outcome] for outcome in OUTCOMES}
        batch.say_json({"applied": apply, "selected": len(objects), **totals, "objects": objects})
    else:
        _say_each(objects) if each else _say_grouped(objects, apply)
        done = f"{counts['changed']} {'changed' if apply else 'to change'}, {counts['unchanged']} unchanged"
        skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
        batch.say(f"{done}{skipped}, {counts['failed']} failed.", bold=True)
        local = settings.store == "kubernetes" and bool(flags["templates"])
        for note in _notes(objects, apply, local):
            batch.say(note)
    sys.exit(1 if counts["failed"] else 0)


def _describe(result: RolloutResult, library: Library) -> Data:
    step = result.step
    return status.describe(step, library) | {
        "outcome": result.outcome,
        "movesTo": step.moves_to or [],
        "adopted": [paths.dotted(path) for path in step.adopted],
        "needsTenant": step.needs_tenant,
    }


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
            batch.say(line, "red" if each["outcome"] == "failed" else None)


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
            f"For {batch.counted(waiting, 'cluster')}, more changes come through a tenant that is not selected: "
            "add --with-tenants."
        )
    if outcomes["changed"] and not apply:
        yield f"Nothing was written: {'apply the templates, and then use' if local else 'add'} --apply."
