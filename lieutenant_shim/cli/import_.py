"""`lieutenant-shim import`."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from lieutenant_shim import errors, yamlfiles
from lieutenant_shim.cli import batch, options, stores
from lieutenant_shim.fleet import backup, restore
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import connect
from lieutenant_shim.store.embedded import folder
from lieutenant_shim.yamlfiles import schema

_LINES = {
    "copy": ("+ {}", "green"),
    "finish": ("+ {}: its status", "green"),
    "differs": ("! {} exists with other content, and is left alone", "yellow"),
}


@click.command("import", cls=options.Command)
@click.option("-f", "--filename", "files", multiple=True, required=True, metavar="FILE", help="A file, folder or -.")
@click.option("--apply", is_flag=True, help="Write the objects.")
@options.store
def import_(files: tuple[str, ...], apply: bool, **flags: Any) -> None:
    """Show what would be added to the store from a file that `export` printed.

    Nothing is overwritten, so after an interruption you can run it again.
    """
    settings, documents = options.settings(**flags), yamlfiles.load(files)
    ours = [document for document in documents if document.kind in backup.KINDS]
    schema.check(ours)
    if not ours:
        raise errors.BadRequest(f"there is no TenantTemplate, Tenant or Cluster in {', '.join(files)}")
    for document in documents:
        if document.kind not in backup.KINDS:
            options.tell(f"Warning: {names.describe(document.manifest)} is of another kind, and is left out.")
    with _created_if_absent(settings, for_good=apply) as target:
        run([document.manifest for document in ours], target, apply=apply)


@contextmanager
def _created_if_absent(settings: Settings, *, for_good: bool) -> Iterator[Settings]:
    """A restore may be the first thing that happens to an embedded store. Its preview leaves no store behind."""
    if settings.store == "kubernetes" or (settings.data_dir / folder.DATABASE).exists():
        yield settings
        return
    with tempfile.TemporaryDirectory() as scratch:
        target = settings if for_good else replace(settings, data_dir=Path(scratch))
        options.tell(f"There is no embedded store in {settings.data_dir} yet: --apply creates it.")
        with folder.claimed(target.data_dir):
            connect(target, serving=True)
        yield target


def run(manifests: Sequence[Manifest], settings: Settings, *, apply: bool) -> None:
    """Ends the process, with 1 if an object failed."""
    counts: Counter[str] = Counter()
    lines = []
    with stores.opened(settings) as store:
        work = restore.Restore(store, manifests, apply=apply)
        for manifest in batch.track(work.manifests, "Copying" if apply else "Comparing"):
            try:
                outcome = work.run(manifest)
            except errors.ShimError as error:
                counts["failed"] += 1
                lines.append((f"{names.describe(manifest)} failed: {error}", "red"))
                continue
            counts[outcome] += 1
            counts["repositories"] += outcome == "copy" and restore.has_managed_repository(manifest)
            if outcome in _LINES:
                line, colour = _LINES[outcome]
                lines.append((line.format(names.describe(manifest)), colour))

    for warning in dict.fromkeys(map(str, work.problems)):
        stores.warn(warning)
    for line, colour in lines:
        batch.say(line, colour)
    copies, on_kubernetes = counts["copy"] + counts["finish"], settings.store == "kubernetes"
    where = f"the namespace {settings.namespace}" if on_kubernetes else "the embedded store"
    batch.say(
        f"{copies} {'copied' if apply else 'to copy'} into {where}, "
        f"{counts['present'] + counts['differs']} there already, {counts['failed']} failed.",
        bold=True,
    )
    if on_kubernetes and counts["repositories"]:
        batch.say(f"A Lieutenant Operator in that namespace would create {counts['repositories']} Git repositories.")
    if copies and not apply:
        batch.say("Nothing was written: add --apply.")
    sys.exit(1 if counts["failed"] else 0)
