"""A Subject is a tenant or a cluster while the edits of a rollout are made to it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any, Protocol

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import managers, provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Change, Completion
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import LABEL, LIST

_SETTLE = roads.Road(roads.EDIT, roads.ROLLOUT.policy)


class FleetEdit(Protocol):
    """A FleetEdit is made to each selected object. Made again, it changes nothing more."""

    def apply(self, subject: "Subject") -> bool:
        """Edit one object, and return whether the edit concerns it."""

    def unmatched(self) -> str:
        """Return the sentence to show if the edit concerns no object."""


class Subject:
    def __init__(
        self, stored: Manifest, context_of: Callable[[Manifest], Context], adopt: bool, reset: Collection[paths.Path]
    ) -> None:
        """Bring the record up to date first, so that it tells the edits who owns each field."""
        self._stored, self._context_of, self._adopt, self._reset = stored, context_of, adopt, reset
        self.settled_context = context_of(stored)
        self.settled = complete(Edit.empty(stored), self.settled_context, _SETTLE)
        self.manifest = paths.editable(self.settled.manifest)
        self.record = provenance.read(self.manifest)
        self.problems: list[Problem] = []
        """An error among these refuses the object."""
        self.notes: list[str] = []
        """These tell of changes that only the record shows."""
        self._edited: set[paths.Path] = set()

    @property
    def kind(self) -> str:
        return str(self.manifest["kind"])

    @property
    def context(self) -> Context:
        return self._context_of(self.manifest)

    def get(self, path: paths.Path) -> Any:
        return paths.get(self.manifest, *path)

    def assign(self, path: paths.Path, value: Any) -> None:
        """Change a field, or with None remove it."""
        if self.get(path) != value:
            self._edited.add(path)
            paths.assign(self.manifest, path, value)

    def make_own(self, path: paths.Path, value: Any) -> None:
        """Give a field a value that stays through every rollout, even if it is empty or equals the templates'."""
        if path in self.record.filled() and self.get(path) == value:
            self.notes.append(f"{paths.dotted(path)} is its own from now on")
        is_operators = self.get(path) == value and path in managers.of(self._stored).operator
        self.assign(path, value)
        if not value or path in self.record.sources:
            # The operator stays the manager of a value that does not change, so only a digest says that it is own.
            mark = provenance.digest(value) if is_operators else ""
            self.record.make_own(path, mark if value else provenance.EMPTY)

    def trial(self) -> Completion:
        """Return what `complete` makes of the edits so far."""
        previous, manifest = self.settled.manifest, paths.editable(self.manifest)
        if self.record != provenance.read(previous):
            provenance.write(manifest, self.record)
        edited = previous if manifest == previous else manifest
        edit = Edit(edited, previous, is_ours=True, adopt=self._adopt, reset=self._reset)
        return complete(edit, self.context, roads.ROLLOUT)

    def completion(self) -> Completion:
        """Return what should be stored, with the edits among its changes."""
        if any(problem.severity == "error" for problem in self.problems):
            return Completion(self._stored, "refused", self.problems)
        done = self.trial()
        changed = {*self._edited, *(change.path for change in (*self.settled.applied, *done.applied))} - {LABEL, LIST}
        both = ((path, paths.get(self._stored, *path), paths.get(done.manifest, *path)) for path in sorted(changed))
        reason = "is also in a manifest that was applied: change it there too, or the next apply puts it back"
        applied = self._edited & managers.of(self._stored).applied
        return replace(
            done,
            occasion=self.settled.occasion or done.occasion,
            applied=[Change(path, old, new, "update") for path, old, new in both if old != new],
            problems=[
                *done.problems,
                *self.problems,
                *(Problem.warning("applied", reason, at) for at in sorted(applied)),
            ],
        )


def split(text: str, flag: str, form: str) -> tuple[str, str]:
    """Return the two sides of a flag's value."""
    left, equals, right = text.partition("=")
    if not equals or not left.strip():
        raise errors.BadRequest(f"{flag} takes {form}, not {text[:100]!r}")
    return left.strip(), right.strip()


def check_apart(flag: str, pairs: Iterable[tuple[object, object]]) -> None:
    """Raise if one OLD=NEW builds on another, since a second run would then go further than the first."""
    both = list(dict.fromkeys(pairs))
    old, new = {pair[0] for pair in both}, {pair[1] for pair in both}
    if len(old) < len(both) or old & new:
        raise errors.BadRequest(f"in {flag}, an OLD can have only one NEW, and cannot be a NEW itself")
