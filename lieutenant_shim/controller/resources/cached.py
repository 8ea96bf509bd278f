"""The cache keeps ResourceTemplates and their instances in these forms."""

import sys
from functools import cached_property
from typing import NamedTuple

from lieutenant_shim import provisioning
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.model import Manifest, resources
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning.plan import ResourcePlan


class Checked:
    """What is worked out once for each revision of a ResourceTemplate, and not again when its status changes."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest

    @cached_property
    def problems(self) -> list[str]:
        return [str(problem) for problem in provisioning.problems(self._manifest)]

    @cached_property
    def plan(self) -> ResourcePlan | None:
        return None if self.problems else ResourcePlan(self._manifest)

    @cached_property
    def likely_mistakes(self) -> list[str]:
        found = provisioning.likely_mistakes_in(self._manifest) if self.plan else []
        return [str(problem) for problem in found if problem.severity != "note"]


class Template:
    """A ResourceTemplate. Its CRD guarantees the fields that are read here, whether or not it is valid."""

    def __init__(self, manifest: Manifest, before: "Template | None" = None) -> None:
        self.manifest = manifest
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.name: str = metadata["name"]
        self.generation: int = metadata["generation"]
        self.deleted = "deletionTimestamp" in metadata
        self.guarded = resources.FINALIZER in metadata.get("finalizers", ())
        self.revision = metadata["uid"], self.generation, self.deleted, self.guarded
        """Changes with all that matters to an instance."""
        self.owner_kind: str = spec["owners"]["kind"]
        self.account: str = spec["serviceAccountName"]
        self.suspended = bool(spec.get("suspend"))
        self.checked: Checked = before.checked if before and before.revision == self.revision else Checked(manifest)

    @property
    def plan(self) -> ResourcePlan | None:
        return self.checked.plan

    def selects(self, owner: Owner | None) -> bool:
        return bool(owner and self.plan and self.plan.selects(owner.kind, owner.name, owner.labels))

    def key(self, owner: Owner) -> InstanceKey:
        return InstanceKey(self.name, self.owner_kind, owner.name)


class Summary(NamedTuple):
    """An instance without its inventory."""

    key: InstanceKey
    version: str
    state: str
    message: str
    generation: int
    started: bool = False
    """Whether a pass has come as far as the entries."""

    @classmethod
    def of(cls, manifest: Manifest) -> "Summary":
        spec, status = manifest["spec"], manifest["status"]
        return cls(
            InstanceKey(*map(sys.intern, (spec["template"], spec["owner"]["kind"], spec["owner"]["name"]))),
            manifest["metadata"]["resourceVersion"],
            sys.intern(status["state"]),
            status.get("message", ""),
            status.get("templateGeneration", 0),
            bool(status.get("entries")),
        )
