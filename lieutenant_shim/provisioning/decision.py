"""This module decides what to do about one object, from what is wanted, what is live and what was recorded."""

import hashlib
from enum import Enum, auto
from typing import Any, NamedTuple

import orjson

from lieutenant_shim.model import Manifest, names, paths, resources, selectors
from lieutenant_shim.model.resources import Entry, InstanceKey, InventoryItem, OwnerId
from lieutenant_shim.provisioning import kinds, ownership
from lieutenant_shim.provisioning.world import Wanted

FIELD_MANAGER = "lieutenant-shim"
TTL = ("spec", "ttlSecondsAfterFinished")


class Action(Enum):
    CREATE = auto()
    REMAKE = auto()
    """Somebody has deleted the object."""
    UPDATE = auto()
    """The template has changed, or the object was replaced."""
    REPAIR = auto()
    """Somebody has changed one of our fields."""
    ADOPT = auto()
    MARK = auto()
    """The object is this owner's, and its marks name another template or do not name the owner's UID."""
    KEEP = auto()
    GONE = auto()
    """The object has gone and stays so. The inventory says how it ended."""
    AWAIT = auto()
    """The object is somebody else's to make."""
    FOREIGN = auto()
    EARLIER = auto()
    """The object was made for an earlier owner with the same name."""


class Removal(Enum):
    FORGET = auto()
    DELETE = auto()
    LEAVE = auto()
    """The object stays as a leftover."""
    UNPATCH = auto()
    WAIT = auto()


class Writer(NamedTuple):
    """A writer marks what an instance writes, and reads those marks."""

    key: InstanceKey
    namespace: str
    owner: OwnerId
    label: str
    patcher: str
    """This is the field manager of its patches. Each instance has its own, since several may patch one object."""

    @classmethod
    def of(cls, key: InstanceKey, namespace: str, owner: OwnerId) -> "Writer":
        label = key.label(namespace)
        return cls(key, namespace, owner, label, f"{FIELD_MANAGER}/{key.name[:100]}/{label[:8]}")

    def manager(self, entry: Entry) -> str:
        return self.patcher if entry.applyPolicy == "Patch" else FIELD_MANAGER

    def owns(self, live: Manifest) -> bool:
        return _label_of(live) == self.label

    def maker_of(self, live: Manifest) -> InstanceKey | None:
        """Return the instance that has labelled an object, if its owner has the same kind and name as ours."""
        if self.owns(live):
            return self.key
        other = self.key._replace(template=names.annotation(live, resources.MADE_BY).partition("/")[2].split(".")[0])
        return other if _label_of(live) == other.label(self.namespace) else None

    def marked(self, manifest: Manifest, *, adopted: bool) -> Manifest:
        """Return a manifest with the marks that only the controller knows. They are no part of what was wanted."""
        marks = {resources.OWNER_UID: self.owner.uid or None, resources.ADOPTED: "true" if adopted else None}
        return manifest | {"metadata": paths.patched(manifest["metadata"], {"annotations": marks})}


def is_adopted(live: Manifest) -> bool:
    return names.annotation(live, resources.ADOPTED) == "true"


def is_retained(entry: Entry, *, adopted: bool) -> bool:
    """Return whether an object is never deleted. One that we did not make is, unless its entry says otherwise."""
    return entry.deletionPolicy == "Retain" or (adopted and entry.deletionPolicy is None)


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

    if entry.applyPolicy != "Patch" and (action := _decide_ownership(entry, live, item, writer)):
        return action
    if leaving or entry.applyPolicy in ("Once", "IfNotPresent"):
        return Action.KEEP
    now = apply_digest(wanted, live, writer.manager(entry))
    if applied == now:
        return Action.KEEP
    return Action.REPAIR if applied.partition(".")[0] == now.partition(".")[0] else Action.UPDATE


def _decide_ownership(entry: Entry, live: Manifest, item: InventoryItem | None, writer: Writer) -> Action | None:
    """Return what must happen before an object is the instance's, or None if it is."""
    leaving, stamp = "deletionTimestamp" in live["metadata"], names.annotation(live, resources.OWNER_UID)
    if not writer.maker_of(live):
        free = _label_of(live) is None
        return Action.ADOPT if entry.ifExists == "Adopt" and free and not leaving else Action.FOREIGN
    recorded = item and (item.uid == live["metadata"]["uid"] or (item.applied and not stamp))
    if not (recorded or writer.owner.takes_over or writer.owner.had_made(live)):
        return Action.EARLIER
    if not writer.owns(live):
        return Action.FOREIGN if leaving else Action.MARK
    return None if leaving or stamp == writer.owner.uid else Action.MARK


def decide_removal(item: InventoryItem, live: Manifest | None, writer: Writer, *, owner_is_gone: bool) -> Removal:
    """Return what to do about an object that is no longer wanted."""
    if item.retain or live is None:
        return Removal.FORGET
    if item.patch or not writer.owns(live):  # A refused adoption may have followed a patch.
        return Removal.UNPATCH if ownership.values(live, writer.patcher) else Removal.FORGET
    recorded = item.uid == live["metadata"]["uid"]
    if not recorded and names.annotation(live, resources.OWNER_UID) not in ("", writer.owner.uid):
        return Removal.FORGET
    if "deletionTimestamp" in live["metadata"]:
        return Removal.WAIT
    if not kinds.is_precious(live):
        return Removal.DELETE
    if owner_is_gone:
        # A restore gives the owner a new UID, so that it looks replaced. It gives this object a new one too.
        return Removal.DELETE if recorded or not item.uid else Removal.FORGET
    return Removal.DELETE if item.prune else Removal.LEAVE


def apply_digest(wanted: Wanted, live: Manifest, manager: str) -> str:
    """Return a digest whose first half changes with the template, and its second with one of our live fields.

    Live values are compared with those after our own apply, because Kubernetes respells and adds to the
    template's. The UID keeps a reader of the inventory from guessing a Secret by its digest.
    """
    uid = live["metadata"].get("uid")
    return f"{_digest(uid, wanted.manifest)}.{_digest(uid, ownership.values(live, manager))}"


def run_digest(wanted: Wanted) -> str:
    """Return a digest that tells a Job that has run from a changed one, when no object is left to compare."""
    return _digest(wanted.salt, wanted.manifest)


def ttl_of(manifest: Manifest) -> int | None:
    """Return after how many seconds Kubernetes deletes a finished Job, or None for any other object."""
    seconds = paths.get(manifest, *TTL)
    is_job = (manifest["apiVersion"], manifest["kind"]) == ("batch/v1", "Job")
    return seconds if is_job and isinstance(seconds, int) else None


def _label_of(live: Manifest) -> str | None:
    return selectors.labels_of(live).get(resources.INSTANCE_LABEL)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]
