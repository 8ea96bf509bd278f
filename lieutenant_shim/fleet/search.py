"""This module applies a selection to the entries of a listing."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet.caller import UNREADABLE, Caller
from lieutenant_shim.fleet.listing import Entry
from lieutenant_shim.fleet.selection import Matcher, Selection, resolve
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.library import Library


class Found(NamedTuple):
    entries: list[Entry]
    problems: list[Problem]
    """These warn of bad objects, and of tenants and facts that do not exist."""


def entries(caller: Caller, kind: Kind, selection: Selection, sort_by: str = "id") -> Found:
    of_clusters, selection = kind == names.CLUSTER, resolve(caller.store, selection)
    listed = caller.listing.entries(caller.store, kind, selection.only_tenant if of_clusters else "", sort_by)
    problems = [
        Problem.warning("bad-object", f"{kind.kind} {each.id}: {each.problem}") for each in listed if each.problem
    ]
    if not selection:
        return Found(listed, problems)
    # The caller has the right to list by now, so a refusal may name templates.
    library = caller.library() if selection.templates else Library()
    if library is None:
        raise errors.Forbidden(f"cannot select by template: {UNREADABLE}")
    matcher = Matcher(selection, library)
    if of_clusters and selection.templates:
        _show(caller, names.TENANT, matcher)
    found = [entry for entry in listed if matcher.selects(entry.traits)]
    if not of_clusters and matcher.unknown():
        _show(caller, names.CLUSTER, matcher)  # Only they may know a name.
    if of_clusters and (without_clusters := selection.tenants - {entry.tenant for entry in listed}):
        problems += _unknown_tenants(caller, without_clusters)
    if error := matcher.unknown(tenants=not of_clusters):
        raise error
    return Found(found, [*problems, *matcher.unknown_facts()] if of_clusters else problems)


def _show(caller: Caller, kind: Kind, matcher: Matcher) -> None:
    for entry in caller.listing.entries(caller.store, kind):
        matcher.selects(entry.traits)


def _unknown_tenants(caller: Caller, ids: frozenset[str]) -> Iterator[Problem]:
    """Warn of tenants that do not exist. It is no error, since Lieutenant's clients count on an empty list."""
    matcher = Matcher(Selection(tenants=ids), Library())
    with suppress(errors.Forbidden):
        _show(caller, names.TENANT, matcher)
        if error := matcher.unknown():
            yield Problem.warning("missing-tenant", str(error))
