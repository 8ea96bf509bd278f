"""What to do about one object, from what is wanted, what is live and what the inventory remembers."""

import hashlib
from enum import Enum, auto
from typing import Any, NamedTuple

import orjson

from lieutenant_shim.model import Manifest, paths, resources, selectors
from lieutenant_shim.model.resources import Entry, InstanceKey, InventoryItem
from lieutenant_shim.provisioning import ownership
from lieutenant_shim.provisioning.world import Wanted

FIELD_MANAGER = "lieutenant-shim"
TTL = ("spec", "ttlSecondsAfterFinished")


class Action(Enum):
    CREATE = auto()
    REMAKE = auto()
    """Somebody has deleted it."""
    UPDATE = auto()
    """The template has changed, or the object was replaced."""
    REPAIR = auto()
    """Somebody has changed one of our fields."""
    ADOPT = auto()
    KEEP = auto()
    GONE = auto()
    """It has gone and stays so. The inventory says how it ended."""
    AWAIT = auto()
    """It is somebody else's to make."""
    FOREIGN = auto()


class Removal(Enum):
    FORGET = auto()
    DELETE = auto()
    UNPATCH = auto()
    WAIT = auto()


class Writer(NamedTuple):
    """How an instance marks what it writes."""

    label: str
    patcher: str
    """The field manager of its patches. Each instance has its own, since several may patch one object."""

    @classmethod
    def of(cls, key: InstanceKey, namespace: str) -> "Writer":
        label = key.label(namespace)
        return cls(label, f"{FIELD_MANAGER}/{key.name[:100]}/{label[:8]}")

    def manager(self, entry: Entry) -> str:
        return self.patcher if entry.applyPolicy == "Patch" else FIELD_MANAGER

    def owns(self, live: Manifest) -> bool:
        return selectors.labels_of(live).get(resources.INSTANCE_LABEL) == self.label


def decide(entry: Entry, wanted: Wanted, live: Manifest | None, item: InventoryItem | None, writer: Writer) -> Action:
    applied = item.applied if item else ""
    leaving = live is None or "deletionTimestamp" in live["metadata"]
    if leaving and item and item.finished and item.finished == run_digest(wanted):
        return Action.GONE
    if live is None:
        if entry.applyPolicy == "Patch":
            return Action.AWAIT
        if not applied:
            return Action.CREATE
        return Action.GONE if entry.applyPolicy == "Once" else Action.REMAKE

    if entry.applyPolicy != "Patch" and not writer.owns(live):
        free = resources.INSTANCE_LABEL not in selectors.labels_of(live)
        return Action.ADOPT if entry.ifExists == "Adopt" and free and not leaving else Action.FOREIGN
    if leaving or entry.applyPolicy in ("Once", "IfNotPresent"):
        return Action.KEEP
    now = apply_digest(wanted, live, writer.manager(entry))
    if applied == now:
        return Action.KEEP
    return Action.REPAIR if applied.partition(".")[0] == now.partition(".")[0] else Action.UPDATE


def decide_removal(item: InventoryItem, live: Manifest | None, writer: Writer) -> Removal:
    if item.retain or live is None:
        return Removal.FORGET
    if item.patch or not writer.owns(live):  # A refused adoption may have followed a patch.
        return Removal.UNPATCH if ownership.values(live, writer.patcher) else Removal.FORGET
    return Removal.WAIT if "deletionTimestamp" in live["metadata"] else Removal.DELETE


def apply_digest(wanted: Wanted, live: Manifest, manager: str) -> str:
    """Its first half changes with the template, and its second when one of our fields is changed or removed.

    Live values are compared with those after our own apply, because Kubernetes respells and adds to the
    template's. The UID keeps a reader of the inventory from guessing a Secret by its digest.
    """
    uid = live["metadata"].get("uid")
    return f"{_digest(uid, wanted.manifest)}.{_digest(uid, ownership.values(live, manager))}"


def run_digest(wanted: Wanted) -> str:
    """Tells a Job that has run from a changed one, when there is no object left to compare."""
    return _digest(wanted.salt, wanted.manifest)


def ttl_of(manifest: Manifest) -> int | None:
    """For a Job that Kubernetes deletes when it has finished, after how many seconds."""
    seconds = paths.get(manifest, *TTL)
    is_job = (manifest["apiVersion"], manifest["kind"]) == ("batch/v1", "Job")
    return seconds if is_job and isinstance(seconds, int) else None


def _digest(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]
