import pytest

from lieutenant_shim.model import paths
from lieutenant_shim.model.resources import (
    INSTANCE_LABEL,
    MADE_BY,
    OWNER_UID,
    Entry,
    InstanceKey,
    InventoryItem,
    OwnerId,
)
from lieutenant_shim.provisioning import decision
from lieutenant_shim.provisioning.decision import FIELD_MANAGER, Action, Removal, Writer
from lieutenant_shim.provisioning.world import Wanted

WRITER = Writer.of(InstanceKey("t", "Tenant", "t-acme"), "lieutenant", OwnerId("new", "2026-02-01T00:00:00Z"))
SIBLING = InstanceKey("old", "Tenant", "t-acme")
WANTED = Wanted({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"size": "1"}})
CHANGED = Wanted(WANTED.manifest | {"data": {"size": "2"}})


def live(label=WRITER.label, data=None, owned="size", manager=FIELD_MANAGER, **metadata):
    managers = [{"manager": manager, "operation": "Apply", "fieldsV1": {"f:data": {f"f:{owned}": {}}}}]
    metadata = {"uid": "1", "labels": {INSTANCE_LABEL: label}, "managedFields": managers} | metadata
    metadata = {"annotations": {OWNER_UID: "new"}} | metadata
    return paths.patched(WANTED.manifest, {"metadata": metadata, "data": data or {}})


def item(**fields):
    return InventoryItem(apiVersion="v1", kind="ConfigMap", name="a", entry="a", wave=0, **fields)


APPLIED = item(applied=decision.apply_digest(WANTED, live(), FIELD_MANAGER))
RUN = item(applied=APPLIED.applied, finished=decision.run_digest(WANTED))
PATCHED = live(None, manager=WRITER.patcher)
ONCE, ABSENT, PATCH = ({"applyPolicy": policy} for policy in ("Once", "IfNotPresent", "Patch"))
ADOPT = {"ifExists": "Adopt"}
EARLIER, CLAIM = live(annotations={OWNER_UID: "old"}), live() | {"kind": "PersistentVolumeClaim"}
OLDER, YOUNGER = (live(annotations={}, creationTimestamp=f"2026-0{month}-01T00:00:00Z") for month in "13")


def made_by(key, uid="new"):
    return live(key.label("lieutenant"), annotations={MADE_BY: f"lieutenant/{key.name}", OWNER_UID: uid})


CASES = {
    "new": ({}, WANTED, None, None, Action.CREATE),
    "claimed before a crash": (ONCE, WANTED, None, item(), Action.CREATE),
    "settled": ({}, WANTED, live(), APPLIED, Action.KEEP),
    "added to by others": ({}, WANTED, live(data={"theirs": "x"}), APPLIED, Action.KEEP),
    "changed by the template": ({}, CHANGED, live(), APPLIED, Action.UPDATE),
    "restored": ({}, WANTED, live(uid="2"), APPLIED, Action.UPDATE),
    "recorded by the first release": ({}, WANTED, live(), item(applied="ce1c3f8e88deb164"), Action.UPDATE),
    "overwritten": ({}, WANTED, live(data={"size": "9"}), APPLIED, Action.REPAIR),
    "taken by another manager": ({}, WANTED, live(owned="other"), APPLIED, Action.REPAIR),
    "deleted": ({}, WANTED, None, APPLIED, Action.REMAKE),
    "being deleted": ({}, CHANGED, live(deletionTimestamp="now"), APPLIED, Action.KEEP),
    "IfNotPresent, changed": (ABSENT, CHANGED, live(), APPLIED, Action.KEEP),
    "IfNotPresent, deleted": (ABSENT, WANTED, None, APPLIED, Action.REMAKE),
    "Once, changed": (ONCE, CHANGED, live(), APPLIED, Action.KEEP),
    "Once, deleted": (ONCE, CHANGED, None, APPLIED, Action.GONE),
    "run and cleaned up": ({}, WANTED, None, RUN, Action.GONE),
    "run and being cleaned up": ({}, WANTED, live(deletionTimestamp="now"), RUN, Action.GONE),
    "run, and then changed": ({}, CHANGED, None, RUN, Action.REMAKE),
    "somebody else's": ({}, WANTED, live(None), APPLIED, Action.FOREIGN),
    "free to adopt": (ADOPT, WANTED, live(None), None, Action.ADOPT),
    "another instance's": (ADOPT, WANTED, live("other"), None, Action.FOREIGN),
    "leaving, and so not adopted": (ADOPT, WANTED, live(None, deletionTimestamp="now"), None, Action.FOREIGN),
    "an earlier owner's": (ADOPT, WANTED, EARLIER, item(), Action.EARLIER),
    "taken over already": ({}, WANTED, EARLIER, item(uid="1"), Action.MARK),
    "recorded without a UID": ({}, WANTED, OLDER, APPLIED, Action.MARK),
    "retained without a UID, before the owner": ({}, WANTED, OLDER, None, Action.EARLIER),
    "retained without a UID, after the owner": ({}, WANTED, YOUNGER, None, Action.MARK),
    "another template's": ({}, WANTED, made_by(SIBLING), None, Action.MARK),
    "another template's, for an earlier owner": ({}, WANTED, made_by(SIBLING, "old"), None, Action.EARLIER),
    "another owner's": ({}, WANTED, made_by(SIBLING._replace(owner="t-other")), None, Action.FOREIGN),
    "nothing to patch": (PATCH, WANTED, None, APPLIED, Action.AWAIT),
    "not patched yet": (PATCH, WANTED, live("other"), None, Action.UPDATE),
    "patched": (PATCH, WANTED, PATCHED, APPLIED, Action.KEEP),
    "patch undone": (PATCH, WANTED, live(None), APPLIED, Action.REPAIR),
}


@pytest.mark.parametrize(("fields", "wanted", "found", "recorded", "action"), CASES.values(), ids=CASES)
def test_the_action_follows_from_the_entry_the_object_and_the_inventory(fields, wanted, found, recorded, action):
    assert decision.decide(Entry(name="a", **fields), wanted, found, recorded, WRITER) is action


@pytest.mark.parametrize(
    ("recorded", "found", "removal"),
    [
        (item(), live(), Removal.DELETE),
        (item(), None, Removal.FORGET),
        (item(), live("other"), Removal.FORGET),
        (item(), live(deletionTimestamp="now"), Removal.WAIT),
        (item(retain=True), live(), Removal.FORGET),
        (item(), EARLIER, Removal.FORGET),
        (item(uid="1"), EARLIER, Removal.DELETE),
        (item(patch=True), PATCHED, Removal.UNPATCH),
        (item(patch=True), live(), Removal.FORGET),
        (item(patch=True, retain=True), PATCHED, Removal.FORGET),
    ],
)
def test_only_what_is_still_ours_is_removed(recorded, found, removal):
    assert decision.decide_removal(recorded, found, WRITER, owner_is_gone=False) is removal


@pytest.mark.parametrize(
    ("recorded", "owner_is_gone", "removal"),
    [
        (item(uid="1"), False, Removal.LEAVE),
        (item(uid="1", prune=True), False, Removal.DELETE),
        (item(uid="1"), True, Removal.DELETE),
        (item(), True, Removal.DELETE),
        (item(uid="before a restore"), True, Removal.FORGET),
    ],
)
def test_data_goes_only_with_its_owner_or_on_request(recorded, owner_is_gone, removal):
    assert decision.decide_removal(recorded, CLAIM, WRITER, owner_is_gone=owner_is_gone) is removal


def test_no_digest_can_be_worked_out_without_a_uid():
    assert decision.apply_digest(WANTED, live(uid="2"), FIELD_MANAGER).split(".")[1] not in APPLIED.applied
    assert decision.run_digest(WANTED._replace(salt="1")) != decision.run_digest(WANTED)
