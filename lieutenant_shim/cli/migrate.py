"""`lieutenant-shim migrate`."""

from dataclasses import replace
from typing import Any

import click

from lieutenant_shim.cli import import_, options, stores
from lieutenant_shim.fleet import backup
from lieutenant_shim.fleet.selection import Selection


@click.command(cls=options.Command)
@options.data_dir
@options.kubernetes
@click.option("--apply", is_flag=True, help="Copy it.")
def migrate(apply: bool, **flags: Any) -> None:
    """Show what would be copied from the embedded store into Kubernetes.

    It is `export` from the one and `import` into the other, so nothing is overwritten.
    """
    target = options.settings(**flags)
    with stores.opened(replace(target, store="embedded")) as source:
        manifests = backup.export(source, Selection(), stores.warn)
    import_.run(manifests, target, apply=apply)
