"""This module decides whether an instance should exist, and what a pass does about it."""

from typing import Literal, NamedTuple

from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources.cached import Template
from lieutenant_shim.model.resources import InstanceKey


class Inputs(NamedTuple):
    """What decides whether an instance should exist."""

    key: InstanceKey
    template: Template | None
    owner: Owner | None
    tenant: Owner | None

    @property
    def unwanted(self) -> str:
        """Why it should not, if so. An invalid template cannot say whom it selects, so it lets nobody go."""
        if not self.template or self.template.deleted:
            return "the template is deleted"
        if not self.owner:
            return "the owner is gone"
        plan = self.template.plan
        if plan and not plan.selects(self.key.kind, self.owner.name, self.owner.labels):
            return "the template no longer selects the owner"
        if plan and plan.needs_tenant and not self.tenant:
            return "the owner's tenant is gone"
        return ""

    @property
    def course(self) -> Literal["provision", "tear down", "suspend", "abandon", "idle"]:
        template = self.template
        if template and template.suspended:
            return "abandon" if template.deleted else "suspend"
        if self.unwanted:
            return "tear down"
        # Without its finalizer, a template could go before its objects do.
        return "provision" if template and template.plan and template.guarded else "idle"
