"""`lieutenant-shim export`."""

from collections import Counter
from typing import Any

import click

from lieutenant_shim import errors
from lieutenant_shim.cli import batch, options, stores
from lieutenant_shim.fleet import backup
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.yamlfiles import writing


@click.command(cls=options.Command)
@batch.selecting
@options.store
def export(chosen: Selection, **flags: Any) -> None:
    """Print templates, tenants and clusters as YAML, with their status, for `import`.

    Bootstrap tokens are left out. With a selection, only the templates that the selected objects use are printed.
    """
    with stores.opened(options.settings(**flags)) as store:
        manifests = backup.export(store, chosen, stores.warn)
    if not manifests:
        raise errors.NotFound("there is nothing to export")
    # Printed in one piece, so that an interruption leaves no file that looks whole.
    documents = (writing.dump(manifest, {}, quick=True) for manifest in batch.track(manifests, "Writing"))
    text = "".join(f"---\n{document}" for document in documents)
    click.echo(text.encode(), nl=False)
    counts = Counter(manifest["kind"] for manifest in manifests)
    options.tell(f"Exported {', '.join(batch.counted(counts[kind], kind) for kind in backup.KINDS)}.")
