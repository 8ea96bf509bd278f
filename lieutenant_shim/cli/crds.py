"""This is the command `lieutenant-shim crds`."""

import click
import yaml

from lieutenant_shim.cli import options
from lieutenant_shim.model import crds as definitions
from lieutenant_shim.model import resources


@click.command(cls=options.Command)
def crds() -> None:
    """Print the CustomResourceDefinitions, for `kubectl apply -f -`.

    Beside the Lieutenant Operator, leave its CRDs alone: apply deploy/ instead.
    """
    everything = definitions.of_syn() + resources.definitions()
    click.echo(yaml.safe_dump_all(everything, sort_keys=False, width=110), nl=False)
