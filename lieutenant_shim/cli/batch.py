"""What the commands for many objects share: selecting them, opening their store, and printing."""

import functools
import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click
import orjson

from lieutenant_shim import errors, logs
from lieutenant_shim.cli import options, stores
from lieutenant_shim.fleet import backup, selection
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating.library import Library

T = TypeVar("T")

_FLAGS = (
    (("--tenant", "tenants"), "ID", "Select this tenant and its clusters."),
    (("--cluster", "clusters"), "ID", "Select this cluster."),
    (("--template", "uses"), "NAME", "Select what uses this template: directly, through a parent or its tenant."),
    (("--fact", "facts"), "KEY=VALUE", "Select the clusters with this fact."),
    (("-l", "--selector", "selectors"), "SELECTOR", "Select by labels, as in kubectl."),
)


def selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags of a selection. The command receives them as `chosen`."""

    @functools.wraps(command)
    def parsed(**flags: Any) -> None:
        tenants, clusters, templates = (names_in(flags.pop(key)) for key in ("tenants", "clusters", "uses"))
        chosen = selection.parse(tenants, clusters, templates, flags.pop("facts"), flags.pop("selectors"))
        command(chosen=chosen, **flags)

    for spellings, metavar, meaning in reversed(_FLAGS):
        click.option(*spellings, multiple=True, metavar=metavar, help=meaning)(parsed)
    return parsed


def names_in(values: Iterable[str]) -> list[str]:
    """A flag that takes a name can be repeated, or have several with commas between them."""
    return [name.strip() for text in values for name in text.split(",")]


def output(command: Callable[..., None]) -> Callable[..., None]:
    choice = click.Choice(["text", "json"], case_sensitive=False)
    return click.option("-o", "--output", type=choice, default="text", help="Default: text.")(command)


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Shows progress on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console  # Only here, since loading it is a good part of a short run.
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, description=description)


def say(line: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    click.secho(logs.printable(line), fg=colour, bold=bold or None)


def say_json(data: Any) -> None:
    click.echo(orjson.dumps(data, option=orjson.OPT_INDENT_2))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@contextmanager
def fleet(flags: dict[str, Any], *, apply: bool = False) -> Iterator[tuple[Store, Library, Settings]]:
    """The store, and the templates to hold it against: its own, or on Kubernetes those of --templates."""
    folder, settings = flags["templates"], options.settings(**flags | {"templates": None})
    if settings.store == "embedded":
        folder, settings = None, replace(settings, templates=folder)
    elif folder and apply:
        raise errors.BadSetting(
            "--templates (SHIM_TEMPLATES) only previews on Kubernetes: apply the templates with kubectl, "
            "and then run rollout --apply without it"
        )
    gc.freeze()  # The modules stay for good, so the collector need not walk them again.
    with stores.opened(settings) as store:
        yield store, _local_library(folder) if folder else read_library(store), settings


def _local_library(folder: Path) -> Library:
    from lieutenant_shim import yamlfiles  # Only here, since loading it is a good part of a short run.

    options.tell(f"Using the templates in {folder}, and not those on the server.")
    return Library.of(yamlfiles.load_templates(folder))


def check_not_empty(store: Store, settings: Settings) -> None:
    """For when nothing was selected. A job that looks in the wrong namespace must not pass."""
    if settings.store == "kubernetes" and not any(next(store.scan(kind), None) for kind in backup.KINDS.values()):
        raise errors.NotFound(
            f"the namespace {settings.namespace} has no tenant, cluster or template: name another with -n or NAMESPACE"
        )
