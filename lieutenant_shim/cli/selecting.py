"""This module has the flags that select tenants and clusters."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

from lieutenant_shim.fleet import selection

_FLAGS = (
    (("--tenant", "tenants"), "ID", "Select this tenant and its clusters."),
    (("--cluster", "clusters"), "ID", "Select this cluster."),
    (("--template", "uses"), "NAME", "Select what uses this template: directly, through a parent or its tenant."),
    (("--fact", "facts"), "KEY=VALUE", "Select the clusters with this fact."),
    (("-l", "--selector", "selectors"), "SELECTOR", "Select by labels, as in kubectl."),
)


def flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of a selection to a command, which receives them as `chosen`."""

    @functools.wraps(command)
    def parsed(**given: Any) -> None:
        tenants, clusters, templates = (names_in(given.pop(key)) for key in ("tenants", "clusters", "uses"))
        chosen = selection.parse(tenants, clusters, templates, given.pop("facts"), given.pop("selectors"))
        command(chosen=chosen, **given)

    for spellings, metavar, meaning in reversed(_FLAGS):
        click.option(*spellings, multiple=True, metavar=metavar, help=meaning)(parsed)
    return parsed


def names_in(values: Iterable[str]) -> list[str]:
    """Return the names in a flag that can be repeated, or have several with commas between them."""
    return [name.strip() for text in values for name in text.split(",")]
