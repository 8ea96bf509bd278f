"""This module stores an instance. Every object is in its inventory before it is made, so a crash leaks nothing."""

from collections.abc import Iterable
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.resources import conditions
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.model import Manifest, names, paths, resources, selectors
from lieutenant_shim.model.resources import InstanceKey, InventoryItem, OwnerId, ResourceTemplateInstanceStatus
from lieutenant_shim.provisioning.decision import Writer
from lieutenant_shim.provisioning.walk import MAX_OBJECTS
from lieutenant_shim.provisioning.world import Identity, Ref


def ref_of(item: InventoryItem) -> Ref:
    return Ref(item.apiVersion, item.kind, item.namespace, item.name)


def asks_to_prune(manifest: Manifest) -> bool:
    return names.annotation(manifest, names.PRUNE) == "true"


def describe_leftovers(leftovers: list[str], annotate: str) -> str:
    """Return a message that names the leftovers and says how to delete them, or '' if there are none."""
    if not leftovers:
        return ""
    named = ", ".join(leftovers[:5]) + (f" and {len(leftovers) - 5} more" if leftovers[5:] else "")
    return f"leftovers stay: {named}; to delete them, annotate {annotate} with {names.PRUNE}=true"


class Inventory:
    """An inventory is one pass's copy of an instance. Change its attributes and `save`, which fails if it is stale."""

    def __init__(self, client: Client, namespace: str, key: InstanceKey, *, exists: bool) -> None:
        self._client, self._namespace, self.key = client, namespace, key
        self._url = url(resources.INSTANCE, namespace, key.name)
        self.stored: Manifest | None = None
        if exists:
            with suppress(errors.NotFound):
                self.stored = client.call("GET", self._url)

        self.owner = OwnerId(paths.get(self.stored, "spec", "owner", "uid") or "")
        self.account: str = paths.get(self.stored, "spec", "serviceAccountName") or ""
        self.tenant: str = paths.get(self.stored, "metadata", "labels", names.TENANT_LABEL) or ""
        self.status = ResourceTemplateInstanceStatus.model_validate(
            paths.get(self.stored, "status") or {"state": "Waiting"}
        )
        self.items = _by_identity(self.status.inventory)
        self.fresh = not self.items and not self.status.entries
        """No pass has come as far as the entries yet."""
        self._expected: dict[Identity, InventoryItem] = {}
        self._has_taken_prune = False

    @property
    def writer(self) -> Writer:
        return Writer.of(self.key, self._namespace, self.owner)

    @property
    def leftovers(self) -> list[str]:
        return [str(ref_of(item)) for item in _in_order(self.items) if item.leftover]

    def take_prune_request(self) -> None:
        """Turn the prune annotation into a mark on today's leftovers, so that it never reaches a later one."""
        if self.stored and asks_to_prune(self.stored):
            for item in self.items.values():
                item.prune = item.leftover
            self._has_taken_prune = True
            self.save()

    def expect(self, items: Iterable[InventoryItem]) -> None:
        """Have the first `claim` store these too, which spares their own claims a write."""
        self._expected = _by_identity(items)

    def claim(self, items: Iterable[InventoryItem]) -> None:
        """Return only once the stored inventory has these objects."""
        claimed = _by_identity(items)
        for identity, item in claimed.items():
            if known := self.items.get(identity):
                item.applied, item.outcome, item.finished = known.applied, known.outcome, known.finished
                item.uid, item.holdsRetained = known.uid, known.holdsRetained
        # Another instance may take a leftover, so one that is wanted again counts as new.
        if claimed.keys() - _by_identity(item for item in self.status.inventory if not item.leftover).keys():
            if len(self.items | claimed) > 2 * MAX_OBJECTS:
                limit = f"the limit of {2 * MAX_OBJECTS:,} objects, with those that wait to be pruned"
                raise errors.TooLarge(f"the instance would have more than {limit}")
            self._write(self._expected | self.items | claimed)
        self.items |= claimed

    def save(self) -> None:
        """Store the instance, if it differs from what is stored."""
        self._write(self.items)

    def require_current(self) -> None:
        """Raise `Conflict` if somebody else has written the instance since this pass read it."""
        if self._client.call("GET", self._url) != self.stored:
            raise errors.Conflict(f"the instance {self.key.name} has just changed")

    def delete(self) -> None:
        if self.stored:
            preconditions = {key: self.stored["metadata"][key] for key in ("uid", "resourceVersion")}
            with suppress(errors.NotFound):
                self._client.call("DELETE", self._url, {"preconditions": preconditions})
            self.stored = None

    def _write(self, inventory: dict[Identity, InventoryItem]) -> None:
        items = _in_order(inventory)
        status = self.status.model_copy(update={"inventory": items}).model_dump(exclude_defaults=True)
        status["conditions"] = conditions.readiness(self.stored, self.status.state, self.status.message)
        owner = {"kind": self.key.kind, "name": self.key.owner} | ({"uid": self.owner.uid} if self.owner.uid else {})
        spec = {"template": self.key.template, "owner": owner, "serviceAccountName": self.account}
        typed: Manifest = {"apiVersion": resources.INSTANCE.api_version, "kind": resources.INSTANCE.kind}
        before = self.stored or typed | {"metadata": {"name": self.key.name}}
        metadata = before["metadata"] | {"labels": self._labels(selectors.labels_of(before))}
        if self._has_taken_prune and asks_to_prune(before):
            metadata = paths.patched(metadata, {"annotations": {names.PRUNE: None}})
        after = before | {"metadata": metadata, "spec": spec, "status": status}
        if not self.stored:
            self.stored = self._client.call("POST", url(resources.INSTANCE, self._namespace), after)
        elif after != before:
            # This clears managedFields, which is of no use with one writer and a quarter of the write's cost.
            metadata["managedFields"] = [{}]
            self.stored = self._client.call("PUT", self._url, after)
        self.status.inventory = items

    def _labels(self, present: dict[str, str]) -> dict[str, str]:
        ours = {
            resources.TEMPLATE_LABEL: self.key.template,
            resources.OWNER_LABEL: self.key.owner,
            names.TENANT_LABEL: self.tenant,
        }
        kept = {key: value for key, value in present.items() if key not in ours}
        return kept | {key: value for key, value in ours.items() if names.LABEL_VALUE.fullmatch(value)}


def _in_order(items: dict[Identity, InventoryItem]) -> list[InventoryItem]:
    return sorted(items.values(), key=lambda item: (item.wave, item.entry, ref_of(item)))


def _by_identity(items: Iterable[InventoryItem]) -> dict[Identity, InventoryItem]:
    return {ref_of(item).identity: item for item in items}
