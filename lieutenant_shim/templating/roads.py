"""The roads to `complete` differ only in which changes they take and in what they do about each problem."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from lieutenant_shim.templating.completion import ChangeKind

Action = Literal["refuse", "wait", "warn", "ignore"]

EDIT: frozenset[ChangeKind] = frozenset({"refill", "derive"})
"""These changes follow from the object itself, and not from an edited template."""
ADDITIONS: frozenset[ChangeKind] = EDIT | {"add"}
EVERYTHING: frozenset[ChangeKind] = ADDITIONS | {"update", "remove"}
"""A first completion and a move take these on every road."""


class Road(NamedTuple):
    take: frozenset[ChangeKind]
    """These kinds of change are made to an object that is complete."""
    policy: Mapping[str, Action]
    """This says what an error with a given code does. Any other refuses."""

    def action(self, code: str) -> Action:
        return self.policy.get(code, "refuse")


NAMES = ("API", "Webhook", "Controller", "Offline", "Rollout", "Python")
POLICIES: dict[str, tuple[Action, ...]] = {
    "unknown-template": ("refuse", "wait", "wait", "refuse", "refuse", "refuse"),
    "missing-tenant": ("wait", "wait", "wait", "wait", "wait", "refuse"),
    "no-repository": ("refuse", "warn", "warn", "warn", "warn", "ignore"),
    "bad-duration": ("refuse", "refuse", "refuse", "refuse", "refuse", "ignore"),
    "renamed-fact": ("warn", "warn", "refuse", "warn", "refuse", "ignore"),
    "misplaced": ("refuse", "refuse", "refuse", "refuse", "refuse", "ignore"),
    "unknown-field": ("refuse", "refuse", "refuse", "refuse", "refuse", "ignore"),
    "too-large": ("refuse", "refuse", "refuse", "refuse", "refuse", "ignore"),
}
"""Each row has a column for each of the names above."""


def _road(name: str, take: frozenset[ChangeKind]) -> Road:
    return Road(take, {code: row[NAMES.index(name)] for code, row in POLICIES.items()})


API = _road("API", EDIT)
WEBHOOK = _road("Webhook", EDIT)
CONTROLLER = {
    "manual": _road("Controller", EDIT),
    "additions": _road("Controller", ADDITIONS),
    "auto": _road("Controller", EVERYTHING),
}
OFFLINE = _road("Offline", EDIT)
ROLLOUT = _road("Rollout", EVERYTHING)
PYTHON = _road("Python", ADDITIONS)
