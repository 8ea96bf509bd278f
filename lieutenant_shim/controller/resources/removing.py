"""This module prunes and tears down from the inventory alone: the last wave first, each gone before the next.

What holds data or a credential is deleted only when its owner is gone or a person asks. Otherwise it is a leftover.
"""

import logging
from itertools import groupby

from lieutenant_shim import errors
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.inventory import Inventory, ref_of
from lieutenant_shim.controller.resources.neighbours import Neighbours
from lieutenant_shim.model import Manifest, times
from lieutenant_shim.model.resources import InventoryItem
from lieutenant_shim.provisioning import decision, kinds, ownership, refusals
from lieutenant_shim.provisioning.decision import Removal, Writer
from lieutenant_shim.provisioning.walk import ResourceStep
from lieutenant_shim.provisioning.world import NotYet, Ref

log = logging.getLogger(__name__)


def obsolete(inventory: Inventory, steps: list[ResourceStep]) -> list[InventoryItem]:
    """Return the items that the template no longer yields.

    While an entry waits or fails, nobody knows what it would yield, so then only a skipped entry's items count.
    """
    yielded = {Ref.to(manifest).identity for step in steps for manifest in step.objects}
    skipped = {step.entry for step in steps if step.state == "Skipped"}
    settled = all(step.settled for step in steps)
    return [
        item
        for identity, item in inventory.items.items()
        if identity not in yielded and (settled or item.entry in skipped)
    ]


class Remover:
    def __init__(self, inventory: Inventory, account: Account, neighbours: Neighbours, *, owner_is_gone: bool) -> None:
        self._inventory, self._account, self._neighbours = inventory, account, neighbours
        self._owner_is_gone = owner_is_gone

    def remove(self, items: list[InventoryItem]) -> None:
        """Take each item out of the inventory or make it a leftover. Raise `NotYet` while an object lingers."""
        self._note_retained([item for item in items if item.retain and not item.patch])
        if any(item.applied for item in items):
            # Else, after a crash, a `Once` object that we deleted would look deleted by hand.
            for item in items:
                item.applied, item.outcome, item.finished = "", None, ""
            self._inventory.save()
        for _, wave in groupby(sorted(items, key=lambda item: -item.wave), key=lambda item: item.wave):
            if lingering := [ref_of(item) for item in wave if not self._remove(item)]:
                raise NotYet(f"{lingering[0]} is being deleted")

    def _remove(self, item: InventoryItem) -> bool:
        """Deal with one item, and return whether nothing is left to do about it."""
        try:
            ref = None if item.retain else self._account.discovery.in_any_version(ref_of(item))
            live = self._account.get(ref) if ref else None
        except errors.Forbidden:
            if item.leftover and not (item.prune or self._owner_is_gone):  # The account may go with its template.
                return True
            raise
        writer = self._inventory.writer
        removal = decision.decide_removal(item, live, writer, owner_is_gone=self._owner_is_gone)
        if live and removal is Removal.LEAVE:
            item.leftover, item.uid = True, live["metadata"]["uid"]
            return True
        if live and removal is Removal.UNPATCH:
            unpatch(live, writer, self._account)
        if removal is Removal.WAIT or (live and removal is Removal.DELETE and not self._delete(item, live)):
            return False
        del self._inventory.items[ref_of(item).identity]
        return True

    def _delete(self, item: InventoryItem, live: Manifest) -> bool:
        """Delete an object unless a retained one would go with it, and return whether that is the end of it."""
        key, ref = self._inventory.key, ref_of(item)
        if container := kinds.container(ref):
            own = (each for each in self._inventory.items.values() if each.retain and not each.patch)
            if (
                item.holdsRetained
                or any(container in kinds.containers_of(ref_of(each)) for each in own)
                or self._neighbours.is_retained_in(key, container)
            ):
                log.info("kept, as it holds a retained object", extra={"instance": key.name, "object": str(ref)})
                return True
            if other := self._neighbours.with_data_in(key, container):
                raise self._account.unwatchable(f"{ref} stays while it holds data of the instance {other.name}")
            self._inventory.require_current()  # Another instance may just have noted a retained object.
        if kinds.is_credential(live):
            self._inventory.status.revoked = times.stamp(times.now())
        return self._account.delete(live)

    def _note_retained(self, items: list[InventoryItem]) -> None:
        """Note on their Namespaces and CRDs that retained objects stay, before the inventory forgets them."""
        if containers := {key for item in items for key in kinds.containers_of(ref_of(item))}:
            for item in self._inventory.items.values():
                item.holdsRetained |= kinds.container(ref_of(item)) in containers
            try:
                self._neighbours.note_retained(self._inventory.key, containers)
            except errors.Conflict as error:
                raise self._account.unwatchable(str(error)) from None


def unpatch(live: Manifest, writer: Writer, account: Account) -> Manifest:
    """Take back the instance's patch, if there is one. A field that Kubernetes insists on stays, without an owner."""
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
