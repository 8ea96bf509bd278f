"""This module prints what the fleet's commands have to say, so that no value can drive the terminal."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import click

from lieutenant_shim import logs

T = TypeVar("T")


def say(line: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    click.secho(logs.printable(line), fg=colour, bold=bold or None)


def say_json(data: Any) -> None:
    """Print data as JSON in ASCII, which spells out all that a terminal would act on."""
    click.echo(json.dumps(data, indent=2))


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Return the lines of a table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Yield the items, and show the progress on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console  # Only here, since loading it is a good part of a short run.
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, description=description)
