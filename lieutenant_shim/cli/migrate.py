"""This is the command `lieutenant-shim migrate`."""

from dataclasses import replace
from typing import Any

import click

from lieutenant_shim.cli import import_, options, printing, stores
from lieutenant_shim.fleet import backup, restore
from lieutenant_shim.fleet.selection import Selection


@click.command(cls=options.Command)
@options.data_dir
@options.kubernetes
@click.option("--apply", is_flag=True, help="Copy it.")
def migrate(apply: bool, **flags: Any) -> None:
    """Show what would be copied from the embedded store into Kubernetes.

    It is `export` from the one and `import` into the other, so nothing is overwritten.
    """
    target, warn = options.settings(**flags), options.warner()
    saved = backup.export(stores.opened(replace(target, store="embedded")), Selection(), warn)
    restored = restore.run(stores.opened(target), saved, restore.Request(Selection(), apply), warn, printing.track)
    import_.report(restored, target, apply=apply)
