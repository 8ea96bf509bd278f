"""A Request says what a rollout is asked to do, in the words of its flags."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model.names import Kind


@dataclass(frozen=True)
class Request:
    selection: Selection = field(default_factory=Selection)
    other_tenants: Literal["stay", "follow", "assume"] = "stay"
    """A selected cluster's tenant that is not selected stays as stored, follows too, or is assumed to have."""
    adopt: bool = False
    reset: Sequence[str] = ()
    move_to: Sequence[str] = ()
    """These take the place of the selection's templates, in the objects that name those."""
    add_templates: Sequence[str] = ()
    remove_templates: Sequence[str] = ()
    values: Sequence[str] = ()
    """Each of these values is written as FIELD=VALUE."""
    kind: Kind | None = None
    """Only this kind gets the values, and gains or loses the templates."""
    renames: Sequence[str] = ()
    """Each of these renames is written as OLD=NEW."""
    keep: Sequence[str] = ()
    secrets: Sequence[str] = ()
    """Each of these Secrets is written as OLD=NEW."""
    to_tenant: str | None = None
