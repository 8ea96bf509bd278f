"""An Edit says what a request did to a tenant or a cluster."""

from collections.abc import Collection
from dataclasses import dataclass

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.library import named_by

CONTENT = (("spec",), ("metadata", "labels"), ("metadata", "annotations"))
"""These parts of an object are the ones that people and templates write."""


def same_content(one: Manifest, other: Manifest) -> bool:
    return all(paths.get(one, *part) == paths.get(other, *part) for part in CONTENT)


@dataclass(frozen=True)
class Edit:
    """An Edit holds an object as a request leaves it, and what the request said that a manifest cannot show."""

    manifest: Manifest
    previous: Manifest | None = None
    """This is the object as it is stored. Without it, a manifest that has no record counts as new."""
    removed: Collection[paths.Path] = ()
    """The request set these fields to null."""
    stated: Collection[paths.Path] = ()
    """These fields count as applied, besides those that Kubernetes has noted in the manifest."""
    pinned: Collection[paths.Path] = ()
    """These fields are own from now on, even where the edit leaves their filled value as it is."""
    whole: bool = False
    """A POST or PUT gave the whole object: filled fields that it leaves out stay, and its URL asks for a repository."""
    is_ours: bool = False
    """The API or a command makes this edit, so managedFields do not yet say who wrote the changed fields."""
    adopt: bool = False
    """Own fields that equal what the templates give count as filled from now on."""
    reset: Collection[paths.Path] = ()
    """Overrides and removed fields at or below these paths go back to the templates."""

    @classmethod
    def empty(cls, stored: Manifest) -> "Edit":
        """Return the edit that changes nothing, with which a stored object is compared with its templates."""
        return cls(stored, stored)

    @property
    def kind(self) -> str:
        return "Tenant" if self.manifest.get("kind") == "Tenant" else "Cluster"

    @property
    def is_update(self) -> bool:
        """Return whether somebody has sent a new version of a stored object."""
        return self.previous is not None and self.previous is not self.manifest

    @property
    def is_create(self) -> bool:
        """Return whether no store holds the object yet."""
        return self.previous is None and not paths.get(self.manifest, "metadata", "uid")

    @property
    def renames_templates(self) -> bool:
        """Return whether the edit itself makes the object name other templates."""
        return self.previous is not None and named_by(self.manifest) != named_by(self.previous)

    @property
    def needs_templates(self) -> bool:
        """Return whether the templates could make a difference. If not, a road need not read them."""
        if self.previous is None or self.reset or not same_content(self.manifest, self.previous):
            return True
        record = provenance.read(self.previous)
        return record.state != "new" and (record.state == "waiting" or record.templates != named_by(self.manifest))
