"""This is the command `lieutenant-shim`. Each subcommand is the function of its name in the module of its name."""

import gc
import importlib
import keyword

import click

from lieutenant_shim.cli import options

_SERVERS = ("serve", "controller", "webhook")
_COMMANDS = (
    *_SERVERS,
    "init",
    "render",
    "lint",
    "test",
    "get",
    "history",
    "status",
    "doctor",
    "rollout",
    "export",
    "import",
    "migrate",
    "crds",
    "completion",
)


class _Commands(click.Group):
    """This group imports only the command that runs, so that the server's memory holds none of the others."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if cmd_name not in _SERVERS:  # Their memory matters more than their start.
            gc.set_threshold(50_000)  # By default the collector would run many times within one decoded page.
        name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
        return command


@click.group("lieutenant-shim", cls=_Commands, context_settings=options.CONTEXT)
@click.version_option(package_name="lieutenant-shim")
def main() -> None:
    """Create Project Syn's tenants and clusters complete, from templates."""
