"""This is the command `lieutenant-shim import`."""

import sys
from collections import Counter
from typing import Any

import click

from lieutenant_shim.cli import changes, options, printing, selecting, stores
from lieutenant_shim.fleet import backup, restore
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.settings import Settings

_LINES = {
    "copy": ("+ {name}", "green"),
    "finish": ("+ {name}: its status", "green"),
    "overwrite": ("~ {name}", "green"),
    "differs": ("! {name} exists with other content, and is left alone. Putting it back would change:", "yellow"),
    "failed": ("{name} failed: {reason}", "red"),
}


@click.command("import", cls=options.Command)
@click.option("-f", "--filename", "files", multiple=True, required=True, metavar="FILE", help="A file, folder or -.")
@selecting.flags
@click.option("--apply", is_flag=True, help="Write the objects.")
@click.option("--overwrite", is_flag=True, help="Put back the spec, labels and annotations of objects that exist.")
@options.store
def import_(files: tuple[str, ...], chosen: Selection, apply: bool, overwrite: bool, **flags: Any) -> None:
    """Show what would be restored from a file that `export` printed.

    A selection is taken from the file, with the templates that it uses. After an interruption, run it again.
    """
    settings, warn = options.settings(**flags), options.warner()
    saved = backup.load(files, warn)
    with stores.created_if_absent(settings, for_good=apply) as store:
        restored = restore.run(store, saved, restore.Request(chosen, apply, overwrite), warn, printing.track)
    report(restored, settings, apply=apply)


def report(restored: list[restore.Restored], settings: Settings, *, apply: bool) -> None:
    """Print what became of each object, and end the process with 1 if one failed."""
    for each in restored:
        if each.result in _LINES:
            line, colour = _LINES[each.result]
            printing.say(line.format(name=each.name, reason=each.reason), colour)
            for line in changes.listed(each.changes):
                printing.say(f"    {line}")

    counts = Counter(each.result for each in restored)
    copies, overwrites = counts["copy"] + counts["finish"], counts["overwrite"]
    where = f"the namespace {settings.namespace}" if settings.store == "kubernetes" else "the embedded store"
    parts = [
        f"{copies} {'copied' if apply else 'to copy'} into {where}",
        *([f"{overwrites} {'overwritten' if apply else 'to overwrite'}"] if overwrites else []),
        f"{counts['present'] + counts['differs']} there already",
        f"{counts['failed']} failed.",
    ]
    printing.say(", ".join(parts), bold=True)
    if repositories := sum(each.gets_repository for each in restored):
        printing.say(f"A Lieutenant Operator in that namespace would create {repositories} Git repositories.")
    if (copies or overwrites) and not apply:
        printing.say("Nothing was written: add --apply.")
    sys.exit(1 if counts["failed"] else 0)
