"""Every operation on a tenant or a cluster returns an Outcome, which the roads only show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lieutenant_shim.model import Manifest
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.completion import Change

Cause = Literal["api", "console", "controller", "rollout", "import"]


@dataclass(frozen=True)
class Outcome:
    """An Outcome says what an operation did to one object, or in a dry run what it would do."""

    before: Manifest | None
    """This is the object as it was stored, or None for a create."""
    after: Manifest | None
    """The resulting object is None for a delete, and equals `before` if there was nothing to write."""
    applied: Sequence[Change]
    """These changes came from the templates."""
    pending: Sequence[Change]
    """The templates would make these changes too, but the operation did not take them."""
    problems: Sequence[Problem]
    """These are for the user to hear. A problem that refuses the operation is raised instead."""
    actor: str
    """This is the user's name. It is empty if there was nothing to write, or if Kubernetes does not tell."""
    cause: Cause

    @property
    def manifest(self) -> Manifest:
        """Return the object as it is now, or as it was before its deletion."""
        return self.after or self.before or {}

    def with_problems(self, *problems: Problem) -> "Outcome":
        return replace(self, problems=[*self.problems, *problems])
