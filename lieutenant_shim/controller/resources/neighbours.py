"""This module answers what one instance must know about the others before it takes or deletes an object."""

from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources import course
from lieutenant_shim.controller.resources.cached import Summary
from lieutenant_shim.controller.resources.inventory import Inventory, ref_of
from lieutenant_shim.kube.client import Client
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import kinds
from lieutenant_shim.provisioning.world import Ref


class Neighbours:
    def __init__(self, client: Client, cache: Cache) -> None:
        self._client, self._cache = client, cache

    def earlier_instance(self, owner: Owner) -> InstanceKey | None:
        """Return an instance that an earlier owner of this name still has, if there is one."""
        instances = self._cache.instances_of(owner.kind, owner.name)
        return next((each.key for each in instances if course.is_earlier(each.owner_uid, owner)), None)

    def wants(self, key: InstanceKey, ref: Ref) -> bool:
        """Return whether the instance that made an object may still want it."""
        other = self._read(key)
        if not other.stored:  # A deleted instance that should exist is about to be rebuilt.
            return not self._cache.inputs(key).unwanted
        item = other.items.get(ref.identity)
        return item is not None and not item.leftover and other.status.state != "Removing"

    def holds_retained(self, key: InstanceKey, ref: Ref) -> bool:
        """Return whether an instance has noted that a retained object was left in this Namespace or CRD."""
        item = self._read(key).items.get(ref.identity)
        return item is not None and item.holdsRetained

    def successor(self, key: InstanceKey) -> str:
        """Return another template that is taking over from an instance, or has yet to find out whether it will."""
        for template in self._cache.templates.items():
            other = key._replace(template=template.name)
            if other == key or not template.plan or self._cache.inputs(other).course not in ("provision", "idle"):
                continue
            summary = self._cache.summary(other)
            if not summary or summary.generation != template.generation or summary.state == "Leftover":
                return template.name
            if key.template in summary.takes_over_from:
                return template.name
        return ""

    def is_retained_in(self, key: InstanceKey, container: str) -> bool:
        """Return whether another instance has a retained object in a Namespace or under a CRD."""
        return any(container in each.retains_in for each in self._others(key))

    def with_data_in(self, key: InstanceKey, container: str) -> InstanceKey | None:
        """Return an instance of another owner that has data or a credential in a Namespace or under a CRD."""
        others = (each for each in self._others(key) if each.key[1:] != key[1:])
        return next((each.key for each in others if container in each.has_data_in), None)

    def note_retained(self, key: InstanceKey, containers: set[str]) -> None:
        """Tell the instances that made these Namespaces and CRDs that a retained object is left in them."""
        for maker in (each.key for each in self._others(key) if not containers.isdisjoint(each.containers)):
            other = self._read(maker)
            for item in other.items.values():
                item.holdsRetained |= kinds.container(ref_of(item)) in containers
            if other.stored:
                other.save()

    def _others(self, key: InstanceKey) -> list[Summary]:
        return [each for each in self._cache.instances.items() if each.key != key]

    def _read(self, key: InstanceKey) -> Inventory:
        return Inventory(self._client, self._cache.namespace, key, exists=True)
