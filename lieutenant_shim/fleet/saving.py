"""Stores what `complete` made of an object that exists."""

from typing import NamedTuple

from lieutenant_shim.fleet import tokens
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import if_unchanged
from lieutenant_shim.templating.complete import Completion


class Write(NamedTuple):
    patch: Manifest
    to_status: bool


def writes(stored: Manifest, completion: Completion) -> list[Write]:
    """Only what differs. The token goes first: after the other write, nothing would show that it is still due."""
    token = tokens.retimed(stored, completion.manifest) if completion.occasion == "first" else {}
    both = Write(token, to_status=True), Write(paths.diff(stored, completion.manifest), to_status=False)
    return [write for write in both if write.patch]


def save(store: Store, kind: Kind, stored: Manifest, completion: Completion, *, dry_run: bool = False) -> Manifest:
    """Raises `Conflict` if the object has changed since it was read."""
    for patch, to_status in writes(stored, completion):
        stored = store.patch(
            kind, names.name_of(stored), if_unchanged(stored, patch), status=to_status, dry_run=dry_run
        )
    return stored
