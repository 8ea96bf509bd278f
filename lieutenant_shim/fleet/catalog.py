"""This module shows the templates by group for choosing, and each with its parents merged in and its faults."""

from functools import cache
from typing import NamedTuple

from lieutenant_shim import errors, lint
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating import groups, inputs, layers
from lieutenant_shim.templating.library import Library, is_for, parents

_MARKS = {"description": names.DESCRIPTION, "deprecated": names.DEPRECATED, "for": names.FOR}


class Choice(NamedTuple):
    """A choice is a template that a new object may name."""

    name: str
    description: str
    groups: list[str]
    deprecated: str
    """This says what to use in the place of a deprecated template, and is empty for any other."""


def by_group(store: Store, kind: Kind) -> dict[str, list[Choice]]:
    """Return the templates that suit this kind of object, under the first of each one's groups.

    Groups and templates are sorted by name. Those of no group come last, under ''. `default` is not among them.
    """
    library = read_library(store)
    found: dict[str, list[Choice]] = {}
    for name, template in sorted(library.items()):
        suits = all(is_for(template, kind.kind, mark) for mark in (names.FOR, names.MEANT_FOR))
        if suits and name != names.DEFAULT_TEMPLATE:
            description, advice = (names.annotation(template, key) for key in (names.DESCRIPTION, names.DEPRECATED))
            choice = Choice(name, description.strip(), groups.of(library, name), advice.strip())
            found.setdefault(next(iter(choice.groups), ""), []).append(choice)
    return {group: found[group] for group in sorted(found, key=lambda group: (not group, group))}


def names_of(store: Store) -> list[str]:
    """Return the names of all templates, in order."""
    return sorted(read_library(store))


def summaries(store: Store) -> list[View]:
    """Return the API's view of every template."""
    library = read_library(store)
    return _summaries(library, sorted(library))


def find(store: Store, name: str) -> tuple[Manifest, View]:
    """Return one template, and the API's view of it."""
    library = read_library(store)
    if name not in library:
        raise errors.NotFound(f"there is no template {name!r}{names.nearest(name, library)}")
    return library[name], _summaries(library, [name])[0]


def _summaries(library: Library, chosen: list[str]) -> list[View]:
    @cache
    def faults(name: str) -> list[Problem]:
        return [problem for problem in lint.of_template(library[name], library) if problem.severity != "note"]

    def summary(name: str) -> View:
        try:
            chain = library.chain([name]) or library.defaults()
        except errors.TemplateError:  # That is among its faults.
            chain = [library[name]]
        problems = [problem for template in chain for problem in faults(names.name_of(template))]
        asking = library.family([name, names.DEFAULT_TEMPLATE])
        return {
            "name": name,
            **{field: text for field, key in _MARKS.items() if (text := names.annotation(library[name], key))},
            "parents": parents(library[name]),
            "groups": groups.of(library, name),
            "spec": layers.unrendered(chain),
            "inputs": {
                kind.lower(): {rule.key: rule.as_json() for rule in inputs.merged(asking, kind)[0]}
                for kind in ("Tenant", "Cluster")
            },
            "problems": [str(problem) for problem in problems],
            "findings": [problem.as_json() | {"severity": problem.severity} for problem in problems],
        }

    return [summary(name) for name in chosen]
