"""This module decides whether an instance should exist, and what a pass does about it."""

from typing import Literal, NamedTuple

from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources.cached import Template
from lieutenant_shim.model.resources import InstanceKey


class Inputs(NamedTuple):
    """These objects decide whether an instance should exist."""

    key: InstanceKey
    template: Template | None
    owner: Owner | None
    """This is today's owner with the instance's name."""
    tenant: Owner | None
    owner_uid: str = ""
    """The stored instance belongs to the owner with this UID, if it says."""
    orphaned: bool = False
    """The template is deleted with `--cascade=orphan`."""

    @property
    def owner_is_gone(self) -> bool:
        return not self.owner or is_earlier(self.owner_uid, self.owner)

    @property
    def unwanted(self) -> str:
        """Return why the instance should not exist, or ''. An invalid template lets nobody go."""
        if not self.owner or self.owner_is_gone:
            return f"an earlier {self.key.kind} of this id is gone" if self.owner else "the owner is gone"
        if not self.template or self.template.deleted:
            return "the template is deleted"
        plan = self.template.plan
        if plan and not plan.selects(self.key.kind, self.owner.name, self.owner.labels):
            return "the template no longer selects the owner"
        if plan and plan.needs_tenant and not self.tenant:
            return "the owner's tenant is gone"
        return ""

    @property
    def course(self) -> Literal["provision", "withdraw", "tear down", "suspend", "abandon", "idle"]:
        """Return what a pass does. Only `tear down`, for an owner that is gone, deletes data of its own accord."""
        template = self.template
        if template and template.deleted and (template.suspended or self.orphaned):
            return "abandon"
        if template and template.suspended:
            return "suspend"
        if self.unwanted:
            return "tear down" if self.owner_is_gone else "withdraw"
        # Without its finalizer, a template could go before its objects do.
        return "provision" if template and template.plan and template.guarded else "idle"


def is_earlier(uid: str, owner: Owner) -> bool:
    """Return whether an instance that has stored this UID belongs to an earlier owner of the same name."""
    return uid not in ("", owner.id.uid) and not owner.id.takes_over
