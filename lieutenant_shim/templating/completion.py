"""A Completion is what `complete` makes of an edit: the object to store, its changes and its problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem

Occasion = Literal["", "first", "move"]
State = Literal["complete", "waiting", "deferred", "refused"]
ChangeKind = Literal["refill", "derive", "add", "update", "remove", "held", "override"]
"""A difference between an object and its templates is of one of these kinds.

    refill    An own value was dropped, or a layer reaches the object for the first time.
    derive    The edit changed what the templates give.
    add, update, remove
              A template or the tenant has changed since the object was filled.
    held      The field is never changed, since a repository or a protection hangs on it.
    override  The field is own or removed, and the templates give something else.
"""


class Change(NamedTuple):
    """A Change is a field with its present value and the templates' value. An absent value is None."""

    path: paths.Path
    old: Any
    new: Any
    kind: ChangeKind


@dataclass
class Completion:
    manifest: Manifest
    """This is the object to store.

    If it is refused, it has nothing new from the templates. A road that cannot refuse stores it all the same.
    """
    state: State
    """An object is `waiting` for a tenant, a template or a mend, and `deferred` to the operator."""
    problems: list[Problem]
    """There is an error among these problems exactly if the edit is refused."""
    occasion: Occasion = ""
    """This says whether it is the object's first completion, or its move to other templates."""
    applied: Sequence[Change] = ()
    pending: Sequence[Change] = ()
    """The road did not take these changes. Held fields and overrides are always among them."""
    broken: Sequence[Problem] = ()
    """The object had these faults before, so they refuse nothing."""

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity != "error"]

    @property
    def held(self) -> list[Change]:
        return [change for change in self.pending if change.kind == "held"]

    @property
    def overrides(self) -> list[Change]:
        return [change for change in self.pending if change.kind == "override"]

    def accepted(self) -> Manifest:
        """Return the manifest, or raise an error with all the problems that refuse it."""
        if too_large := [problem for problem in self.errors if problem.code == "too-large"]:
            raise errors.TooLarge("; ".join(map(str, too_large)), problems=too_large)
        if self.errors:
            raise errors.TemplateError.of(*self.errors)
        return self.manifest
