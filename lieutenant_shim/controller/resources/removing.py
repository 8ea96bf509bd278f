"""Pruning and teardown, from the inventory alone: the last wave first, and each one gone before the next."""

import logging
from itertools import groupby

from lieutenant_shim import errors
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.inventory import Inventory, ref_of
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.resources import InventoryItem
from lieutenant_shim.provisioning import decision, ownership, refusals
from lieutenant_shim.provisioning.decision import Removal, Writer
from lieutenant_shim.provisioning.walk import ResourceStep
from lieutenant_shim.provisioning.world import NotYet, Ref

log = logging.getLogger(__name__)


def obsolete(inventory: Inventory, steps: list[ResourceStep]) -> list[InventoryItem]:
    """While an entry waits or fails, nobody knows what the template yields, so only a skip removes."""
    yielded = {Ref.to(manifest).identity for step in steps for manifest in step.objects}
    skipped = {step.entry for step in steps if step.state == "Skipped"}
    settled = all(step.settled for step in steps)
    return [
        item
        for identity, item in inventory.items.items()
        if identity not in yielded and (settled or item.entry in skipped)
    ]


def remove(items: list[InventoryItem], inventory: Inventory, account: Account) -> None:
    """Takes each item out of the inventory as it goes. Raises `NotYet` while an object lingers."""
    if any(item.applied for item in items):
        # Else, after a crash, a `Once` object that we deleted would look deleted by hand.
        for item in items:
            item.applied, item.outcome, item.finished = "", None, ""
        inventory.save()
    for _, wave in groupby(sorted(items, key=lambda item: -item.wave), key=lambda item: item.wave):
        lingering = []
        for item in wave:
            if _remove(item, inventory.writer, account):
                del inventory.items[ref_of(item).identity]
            else:
                lingering.append(ref_of(item))
        if lingering:
            raise NotYet(f"{lingering[0]} is being deleted")


def _remove(item: InventoryItem, writer: Writer, account: Account) -> bool:
    """Whether nothing is left to do about it."""
    ref = None if item.retain else account.discovery.in_any_version(ref_of(item))
    live = account.get(ref) if ref else None
    removal = decision.decide_removal(item, live, writer)
    if live and removal is Removal.DELETE:
        return account.delete(live)
    if live and removal is Removal.UNPATCH:
        unpatch(live, writer, account)
    return removal is not Removal.WAIT


def unpatch(live: Manifest, writer: Writer, account: Account) -> Manifest:
    """Takes back the instance's patch, if there is one. A field that Kubernetes insists on stays, without an owner."""
    left: set[ownership.Field] = set()
    while ownership.values(live, writer.patcher):
        try:
            return account.update(Ref.to(live).manifest(), live, writer.patcher)
        except errors.Invalid as error:
            needed = ownership.refused(live, writer.patcher, refusals.causes(error)) - left
        log.warning("left a part of a patch that the object cannot do without", extra={"object": str(Ref.to(live))})
        if not needed:
            break
        left |= needed
        live = account.edit(live, {"metadata": {"managedFields": ownership.given_up(live, writer.patcher, needed)}})
    return live
