"""This is the command `lieutenant-shim get`."""

from typing import Any

import click

from lieutenant_shim import logs
from lieutenant_shim.cli import options, printing, selecting, stores
from lieutenant_shim.fleet import columns as cells
from lieutenant_shim.fleet import spreadsheet, table
from lieutenant_shim.fleet.selection import Selection, check_not_empty
from lieutenant_shim.model import names

_KINDS = {word: kind for kind in (names.CLUSTER, names.TENANT) for word in (kind.plural, kind.kind.lower())}


@click.command(cls=options.Command)
@click.argument("kind", type=click.Choice(list(_KINDS), case_sensitive=False), metavar="clusters|tenants")
@selecting.flags
@click.option("--columns", multiple=True, metavar="NAMES", help="Such as id,phase,next,lastSeen,facts.cloud.")
@click.option("--where", multiple=True, metavar="CONDITION", help="Such as 'kubernetesVersion<1.30' or phase=silent.")
@click.option("--sort-by", default="", metavar="COLUMN", help="With - before it, the order descends. Default: id.")
@click.option(
    "-o",
    "--output",
    type=click.Choice(["text", "json", "csv"], case_sensitive=False),
    default="text",
    help="Default: text.",
)
@options.store
def get(
    kind: str, chosen: Selection, columns: list[str], where: list[str], sort_by: str, output: str, **flags: Any
) -> None:
    """List clusters or tenants, with one row for each.

    The columns are id, tenant, displayName, templates, state, created and labels.KEY. Clusters also have phase, next,
    lastSeen, lastCompile, kubernetesVersion, facts.KEY and dynamicFacts.KEY.PATH.
    """
    caller = stores.as_caller(options.settings(**flags))
    found = table.read(caller, _KINDS[kind], table.Query(chosen, columns, where, sort_by))
    if not found.rows:
        check_not_empty(caller.store, caller.settings.namespace)
    if output == "json":
        printing.say_json(found.rows)
    elif output == "csv":
        click.echo(spreadsheet.encode(found), nl=False)
    else:
        rows = [[logs.printable(cells.text(row.get(name, "-"))) for name in found.columns] for row in found.rows]
        for number, line in enumerate(printing.aligned([[name.upper() for name in found.columns], *rows])):
            printing.say(line, bold=number == 0)
    for problem in found.problems:
        options.tell(f"Warning: {problem}")
