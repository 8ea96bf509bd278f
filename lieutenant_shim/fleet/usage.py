"""This module says who uses a template, and sums up what its rollout would do to them."""

import threading
from collections import Counter, defaultdict
from typing import NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.plan import RolloutPlan
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.fleet.selection import Matcher, Selection
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.templating.completion import Change

_QUEUE_SECONDS = 30
_turn = threading.Lock()  # A plan takes a core, and holds all tenants in memory.

Objects = list[tuple[Kind, str]]


class Rollout(NamedTuple):
    changes: list[tuple[Change, Objects]]
    """Each different change stands once with the objects that it is made to, the most frequent first."""
    skipped: dict[str, Objects]
    """These objects would stay as they are, by the reason."""


def counts(caller: Caller) -> dict[Kind, Counter[str]]:
    """Return how many tenants and clusters use each template, also through a parent or their tenant."""
    matcher, found = Matcher(Selection(), read_library(caller.store)), {}
    for kind in (names.TENANT, names.CLUSTER):
        listed = [entry.traits for entry in caller.listing.entries(caller.store, kind)]
        found[kind] = Counter(name for each in filter(matcher.selects, listed) for name in matcher.uses(each))
    return found


def rollout(caller: Caller, template: str) -> Rollout:
    """Return what `rollout --template` would change."""
    request = Request(Selection(templates=frozenset([template])))
    plan = RolloutPlan(caller.store, read_library(caller.store), caller.settings, request)
    changes: dict[bytes, tuple[Change, Objects]] = {}
    skipped: dict[str, Objects] = defaultdict(list)
    if not _turn.acquire(timeout=_QUEUE_SECONDS):
        raise errors.Unavailable("too many previews of a rollout are under way")
    try:
        for step, _ in plan.steps():
            for reason in step.reasons:
                skipped[reason].append((step.kind, step.id))
            for change in step.changes:
                changes.setdefault(orjson.dumps(change[:3]), (change, []))[1].append((step.kind, step.id))
    finally:
        _turn.release()
    return Rollout(sorted(changes.values(), key=lambda each: -len(each[1])), dict(skipped))
