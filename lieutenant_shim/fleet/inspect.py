"""Inspecting an object shows where its values came from, what a rollout would change, and what is wrong with it.

It is the empty edit, completed as a rollout would and never committed. It reads only the object, its tenant and their
templates, so its cost does not grow with the fleet.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.fleet.caller import UNREADABLE, Caller
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.templating import origins, roads
from lieutenant_shim.templating.complete import complete, effective_tenant
from lieutenant_shim.templating.completion import Change, Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit

State = Literal["current", "behind", "waiting", "invalid"]
STATES: tuple[State, ...] = ("current", "behind", "waiting", "invalid")


@dataclass(frozen=True)
class Inspection:
    manifest: Manifest
    """This is the object as it is stored."""
    state: State
    fields: Sequence[origins.Field]
    pending: Sequence[Change]
    """These are the changes that a rollout would make, and then the held fields and the overrides."""
    problems: Sequence[Problem]
    """Whatever makes the object invalid is an error here."""


def read(caller: Caller, kind: Kind, given: str) -> Inspection:
    """Read one object as the caller, and inspect it."""
    stored = caller.find(kind, given)
    tenant = caller.tenant_of(stored)
    if (library := caller.library(used_by(stored, tenant))) is None:
        raise errors.Forbidden(UNREADABLE)
    found = of(stored, Context(library, tenant, Site(caller.settings.namespace)))
    faults = caller.registry.inspector(caller.readers)(stored)
    return replace(found, state="invalid", problems=[*found.problems, *faults]) if faults else found


def of(stored: Manifest, context: Context) -> Inspection:
    done = after_rollout(stored, context)
    problems = [*done.problems, *done.broken]
    return Inspection(
        stored, state_of(done), fields(stored, context.tenant, done.overrides), [*done.applied, *done.pending], problems
    )


def after_rollout(stored: Manifest, context: Context) -> Completion:
    """Return what a rollout of the whole fleet would make of an object. A cluster's tenant follows first."""
    with suppress(errors.TemplateError):  # The cluster's own completion reports a tenant that cannot be read.
        if context.tenant and (ahead := effective_tenant(context.tenant, context, rolled_out=True)).state == "complete":
            context = replace(context, tenant=ahead.manifest)
    return complete(Edit.empty(stored), context, roads.ROLLOUT)


def state_of(done: Completion) -> State:
    """Return the state of a stored object, given what a rollout would make of it."""
    if done.state != "complete":
        return "waiting" if all(problem.code in AWAITED_CODES for problem in done.errors) else "invalid"
    return "invalid" if done.broken else "behind" if done.applied else "current"


def fields(stored: Manifest, tenant: Manifest | None, overrides: Sequence[Change]) -> list[origins.Field]:
    """Return each value of a stored object with its origin, or none if the object cannot be read."""
    with suppress(errors.ShimError):
        return origins.fields(stored, tenant, overrides)
    return []
