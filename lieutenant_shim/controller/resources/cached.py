"""The cache keeps ResourceTemplates and their instances in these forms."""

import sys
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from lieutenant_shim import provisioning
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.model import Manifest, resources
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import kinds
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.world import Ref


class Checked:
    """This is worked out once for each revision of a ResourceTemplate, and not again when its status changes."""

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
    """This is a stored ResourceTemplate. Its CRD guarantees the fields that are read here, even if it is invalid."""

    def __init__(self, manifest: Manifest, before: "Template | None" = None) -> None:
        self.manifest = manifest
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.name: str = metadata["name"]
        self.uid: str = metadata["uid"]
        self.generation: int = metadata["generation"]
        self.deleted = "deletionTimestamp" in metadata
        self.guarded = resources.FINALIZER in metadata.get("finalizers", ())
        self.revision = self.uid, self.generation, self.deleted, self.guarded
        """This changes with all that matters to an instance."""
        self.owner_kind: str = spec["owners"]["kind"]
        self.account: str = spec["serviceAccountName"]
        self.suspended = bool(spec.get("suspend"))
        self.retaining = {entry["name"] for entry in spec["resources"] if entry.get("deletionPolicy") == "Retain"}
        """These entries say `Retain`, which counts whatever else is wrong with the template."""
        self.checked: Checked = before.checked if before and before.revision == self.revision else Checked(manifest)

    @property
    def plan(self) -> ResourcePlan | None:
        return self.checked.plan

    def selects(self, owner: Owner | None) -> bool:
        return bool(owner and self.plan and self.plan.selects(owner.kind, owner.name, owner.labels))

    def key(self, owner: Owner) -> InstanceKey:
        return InstanceKey(self.name, self.owner_kind, owner.name)


class Summary(NamedTuple):
    """A summary is what its template and the other instances need to know of an instance."""

    key: InstanceKey
    version: str
    state: str
    message: str
    generation: int
    started: bool = False
    """The last pass came as far as the entries."""
    owner_uid: str = ""
    takes_over_from: tuple[str, ...] = ()
    leftovers: tuple[str, ...] = ()
    containers: tuple[str, ...] = ()
    """These are the keys of the Namespaces and CRDs that it may delete, as `kinds.container` gives them."""
    retains_in: tuple[str, ...] = ()
    """The instance has retained objects in the containers with these keys."""
    has_data_in: tuple[str, ...] = ()

    @classmethod
    def of(cls, manifest: Manifest) -> "Summary":
        spec, status = manifest["spec"], manifest["status"]
        made = [
            (Ref(item["apiVersion"], item["kind"], item.get("namespace", ""), item["name"]), item)
            for item in status.get("inventory", ())
            if not item.get("patch")
        ]
        return cls(
            InstanceKey(*map(sys.intern, (spec["template"], spec["owner"]["kind"], spec["owner"]["name"]))),
            manifest["metadata"]["resourceVersion"],
            sys.intern(status["state"]),
            status.get("message", ""),
            status.get("templateGeneration", 0),
            bool(status.get("entries")),
            spec["owner"].get("uid", ""),
            tuple(status.get("takesOverFrom", ())),
            tuple(str(ref) for ref, item in made if item.get("leftover")),
            tuple(key for ref, item in made if not item.get("retain") and (key := kinds.container(ref))),
            _containers_of(ref for ref, item in made if item.get("retain")),
            _containers_of(ref for ref, _ in made if ref.kind in kinds.PRECIOUS),
        )


def _containers_of(refs: Iterable[Ref]) -> tuple[str, ...]:
    return _shared(tuple(sorted({key for ref in refs for key in kinds.containers_of(ref)})))


@lru_cache(maxsize=256)
def _shared(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Return one copy for the many instances that have the same."""
    return keys
