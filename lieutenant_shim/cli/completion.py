"""This is the command `lieutenant-shim completion`."""

import click
from click import shell_completion

from lieutenant_shim.cli import options


@click.command(cls=options.Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    For example, add this to ~/.bashrc: eval "$(lieutenant-shim completion bash)"
    """
    root = context.find_root().command
    shell_completion.shell_complete(root, {}, "lieutenant-shim", "_LIEUTENANT_SHIM_COMPLETE", f"{shell}_source")
