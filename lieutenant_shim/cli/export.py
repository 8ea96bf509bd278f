"""This is the command `lieutenant-shim export`."""

from typing import Any

import click

from lieutenant_shim.cli import options, printing, selecting, stores
from lieutenant_shim.fleet import backup
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model import words


@click.command(cls=options.Command)
@selecting.flags
@options.store
def export(chosen: Selection, **flags: Any) -> None:
    """Print templates, tenants and clusters as YAML, with their status, for `import`.

    Bootstrap tokens are left out. With a selection, only the templates that the selected objects use are printed.
    """
    saved = backup.export(stores.opened(options.settings(**flags)), chosen, options.warner())
    for piece in backup.dump(saved, printing.track):
        click.echo(piece.encode(), nl=False)
    options.tell(f"Exported {', '.join(words.counted(count, kind) for kind, count in saved.counts().items())}.")
