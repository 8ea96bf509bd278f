"""This module reconciles one template for one owner: it provisions the objects, or removes them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.events import Events
from lieutenant_shim.controller.owners import Completed, Owners
from lieutenant_shim.controller.repair_backoff import RepairBackoff
from lieutenant_shim.controller.resources import cascade, removing
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.applying import Applier
from lieutenant_shim.controller.resources.course import Inputs
from lieutenant_shim.controller.resources.discovery import Discovery
from lieutenant_shim.controller.resources.inventory import Inventory, describe_leftovers
from lieutenant_shim.controller.resources.neighbours import Neighbours
from lieutenant_shim.controller.resources.removing import Remover
from lieutenant_shim.controller.resources.watches import Watches
from lieutenant_shim.fleet import deletable
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.logs import printable
from lieutenant_shim.model import names, paths, resources, times
from lieutenant_shim.model.resources import EntryStatus, InstanceKey, InstanceState
from lieutenant_shim.provisioning import fleet
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.walk import ResourceStep, Walk, owner_labels
from lieutenant_shim.provisioning.world import Identity, NotYet

log = logging.getLogger(__name__)

REVOKING_SECONDS = 12
"""The API server takes a deleted token for up to 10 s after it last checked it."""

_ACCOUNT = names.Kind("v1", "ServiceAccount", "serviceaccounts")
_MAX_MESSAGE = 1024
_WAY_OUT = "To give up and leave the objects, delete the template and set its spec.suspend"
_LAST_WAY_OUT = "To give up and leave the objects, delete this instance"


class ResourceResult(NamedTuple):
    state: InstanceState
    message: str = ""


def identity(namespace: str, key: InstanceKey) -> Identity:
    return resources.INSTANCE.group, resources.INSTANCE.kind, namespace, key.name


class Instances:
    """This reconciles instances. `again(key, seconds)` queues another pass."""

    def __init__(
        self,
        client: Client,
        cache: Cache,
        watches: Watches,
        events: Events,
        owners: Owners,
        again: Callable[[InstanceKey, float], None],
    ) -> None:
        self._client, self._cache, self._watches, self._events, self._owners = client, cache, watches, events, owners
        self._discovery, self._backoff, self._neighbours = Discovery(client), RepairBackoff(), Neighbours(client, cache)
        self._again = again

    def reconcile(self, key: InstanceKey) -> bool:
        """Make one pass, and return whether the instance may rest until something changes."""
        namespace = self._cache.namespace
        reads = self._watches.begin(key)
        self._watches.follow(reads, identity(namespace, key))
        try:
            inventory = Inventory(self._client, namespace, key, exists=self._cache.summary(key) is not None)
            inputs = self._inputs(inventory)
            _bring_up_to_date(inventory, inputs)
            inventory.take_prune_request()
            user = f"system:serviceaccount:{namespace}:{inventory.account}"
            account = Account(self._client.impersonating(user), self._discovery, self._watches, reads)

            if result := self._act(inputs, inventory, account):
                self._store(inputs, inventory, result)
            if result or not inventory.stored:
                self._tell(inputs, inventory)
            reads.saw(identity(namespace, key), inventory.stored)
        finally:
            watched = self._watches.end(reads)
        if not inventory.stored:
            self._watches.drop(key)
            return True
        return not result or result.state in ("Ready", "Suspended") or (result.state != "Failed" and watched)

    def _inputs(self, inventory: Inventory) -> Inputs:
        """Return the instance's inputs, read live if they let it go: nothing is removed on the word of a cache."""
        inputs = self._cache.inputs(inventory.key)._replace(owner_uid=inventory.owner.uid)
        if inventory.stored and inputs.unwanted:
            inputs = self._cache.live_inputs(inventory.key)._replace(owner_uid=inventory.owner.uid)
            if inputs.template and inputs.template.deleted:
                inputs = inputs._replace(orphaned=cascade.is_orphaned(self._client, inputs.template))
        return inputs

    def _act(self, inputs: Inputs, inventory: Inventory, account: Account) -> ResourceResult | None:
        """Follow the instance's course, and return its new state, or None if it has none."""
        plan = inputs.template.plan if inputs.template else None
        match inputs.course:
            case "provision" if plan and inputs.owner:
                return self._provision(plan, inputs.owner, inputs.tenant, inventory, account)
            case "withdraw" if inventory.stored:
                return self._withdraw(inputs, inventory, account)
            case "tear down" if inventory.stored:
                return self._remove(inputs, inventory, account)
            case "suspend" if inventory.stored:
                return ResourceResult("Suspended")
            case "idle" if inventory.stored:
                inventory.save()
            case "abandon":
                inventory.delete()
        return None

    def _provision(
        self, plan: ResourcePlan, owner: Owner, tenant: Owner | None, inventory: Inventory, account: Account
    ) -> ResourceResult:
        for each in filter(None, (owner, tenant)):
            # Rights go by an account's name, so what the new owner got, the earlier one's token would get too.
            if earlier := self._neighbours.earlier_instance(each):
                reason = f"waits for the instance {earlier.name} of an earlier {each.kind} of that id to be removed"
                return ResourceResult("Waiting", str(account.unwatchable(reason)))

        if inventory.key.kind == fleet.KIND:
            filled = Completed(self._cache.fleet(plan.reading.reported))
        else:
            filled = self._owners.completed(self._cache.with_report(owner, plan.reading.reported), tenant)
        if owner.kind == "Tenant" and deletable.is_leaving(filled.manifest):
            inventory.status.entries = []  # So that any change of the tenant wakes the instance.
            return ResourceResult("Waiting", "the tenant is being deleted")
        parent = self._owners.completed(tenant, None) if tenant else None
        if filled.obstacle:
            return _awaiting("the owner", filled.obstacle, inventory)
        if parent and parent.obstacle and any("Tenant" in fields for fields in plan.reads.values()):
            return _awaiting("the owner's tenant", parent.obstacle, inventory)

        applier = Applier(plan, account, inventory, self._neighbours, self._backoff)
        walk = Walk(plan, filled.manifest, parent.manifest if parent else None, applier)
        if inventory.fresh:
            inventory.expect(applier.item(entry, ref) for entry, ref in walk.fixed_objects())
        steps = [step for wave in walk.run() for step in wave]
        inventory.status.entries = _entries(steps, applier.warnings, inventory.status.entries)

        troubles = [
            ResourceResult("Failed" if step.state == "Failed" else "Waiting", f"{step.entry}: {step.reason}")
            for step in steps
            if not step.settled
        ]
        if not troubles:
            inventory.status.takesOverFrom = []
        try:
            remover = Remover(inventory, account, self._neighbours, owner_is_gone=False)
            remover.remove(removing.obsolete(inventory, steps))
        except errors.ShimError as error:
            troubles.append(ResourceResult("Waiting" if isinstance(error, NotYet) else "Failed", f"pruning: {error}"))
        state, message = min(troubles, key=lambda trouble: trouble.state != "Failed", default=ResourceResult("Ready"))
        if state == "Failed" and account.was_forbidden and self._is_missing(inventory.account):
            message = f"there is no ServiceAccount {inventory.account} in {self._cache.namespace}; {message}"
        warnings = [f"warning: {entry.warning}" for entry in inventory.status.entries if entry.warning]
        return ResourceResult(state, "; ".join(filter(None, [message, *warnings[:1]])))

    def _is_missing(self, account: str) -> bool:
        """Return whether an account does not exist. Kubernetes lets it be impersonated all the same."""
        try:
            with suppress(errors.Forbidden):
                self._client.call("GET", url(_ACCOUNT, self._cache.namespace, account))
        except errors.NotFound:
            return True
        return False

    def _withdraw(self, inputs: Inputs, inventory: Inventory, account: Account) -> ResourceResult | None:
        """Remove the objects of an owner that still exists, unless there is a doubt that they are unwanted."""
        if not all(item.leftover for item in inventory.items.values()):
            if obstacle := self._why_unfilled(inputs):
                return _awaiting("the owner", obstacle, inventory)
            if successor := self._neighbours.successor(inventory.key):
                reason = f"{inputs.unwanted}; waits for the template {successor} to take over what it wants"
                return ResourceResult("Removing", str(account.unwatchable(reason)))
        return self._remove(inputs, inventory, account)

    def _why_unfilled(self, inputs: Inputs) -> str:
        """Return why it is too early to say that a living template does not want its owner, or ''."""
        template, owner = inputs.template, inputs.owner
        if not (template and template.plan and owner) or template.deleted or owner.kind == fleet.KIND:
            return ""
        filled = self._owners.completed(owner, inputs.tenant)
        ahead = inputs._replace(owner=owner._replace(labels=owner_labels(filled.manifest)))
        return filled.obstacle or ("" if ahead.unwanted else "its labels are about to be stored")

    def _remove(self, inputs: Inputs, inventory: Inventory, account: Account) -> ResourceResult | None:
        """Remove all that may go, and then the instance, unless it has leftovers."""
        why, status = inputs.unwanted, inventory.status
        status.state, status.entries, status.takesOverFrom = "Removing", [], []
        try:
            remover = Remover(inventory, account, self._neighbours, owner_is_gone=inputs.owner_is_gone)
            remover.remove(list(inventory.items.values()))
        except NotYet as error:
            return ResourceResult("Removing", f"{why}; {error}")
        except errors.Forbidden as error:
            cause = f"the ServiceAccount {inventory.account} is gone or lacks a right"
            way_out = _WAY_OUT if inputs.template else _LAST_WAY_OUT
            return ResourceResult("Failed", f"{why}, but {cause}. {way_out}. {error}")
        except errors.Conflict as error:
            return ResourceResult("Removing", str(account.unwatchable(f"{why}; {error}")))
        except errors.ShimError as error:
            return ResourceResult("Failed", f"{why}, but removing fails: {error}")
        if inventory.items:
            return ResourceResult("Leftover", why)
        if inputs.owner_is_gone and (seconds := _still_revoking(status.revoked)) > 0:
            self._again(inventory.key, seconds)
            return ResourceResult("Removing", f"{why}; Kubernetes takes its token for a few more seconds")
        inventory.delete()
        log.info("removed", extra={"instance": inventory.key.name, "reason": why})
        if inputs.owner and inputs.owner_is_gone:
            self._again(inventory.key, 0)  # For the new owner.
        return None

    def _store(self, inputs: Inputs, inventory: Inventory, result: ResourceResult) -> None:
        leftovers = "" if inputs.owner_is_gone else describe_leftovers(inventory.leftovers, "this instance")
        state, message = result.state, _shown("; ".join(filter(None, (result.message, leftovers))))
        before = [paths.get(inventory.stored, "status", field) or "" for field in ("state", "message")]
        inventory.status.state, inventory.status.message = state, message
        if inputs.template:
            inventory.status.templateGeneration = inputs.template.generation
        inventory.save()
        if before != [state, message]:
            log.info(state.lower(), extra={"instance": inventory.key.name, "reason": message})

    def _tell(self, inputs: Inputs, inventory: Inventory) -> None:
        """Keep an Event on the owner for as long as the instance has failed, and another while it has leftovers."""
        key, status = inventory.key, inventory.status
        failure = status.message if status.state == "Failed" else ""
        leftovers = "" if inputs.owner_is_gone else describe_leftovers(inventory.leftovers, f"rti/{key.name}")
        for reason, message in (("Failed", failure), ("Leftovers", leftovers)):
            if not (message and inputs.owner and inventory.stored):
                self._events.clear((key, reason))
            elif key.kind == fleet.KIND:
                about = inputs.template.manifest if inputs.template else inventory.stored
                self._events.record((key, reason), about, reason, message)
            else:
                told = f"ResourceTemplate {key.template}: {message}"
                self._events.record((key, reason), inputs.owner.decode(), reason, told)


def _bring_up_to_date(inventory: Inventory, inputs: Inputs) -> None:
    """Take from the template and the owner what an instance needs on any course."""
    if template := inputs.template:
        inventory.account = template.account
        for item in inventory.items.values():  # Also for an entry that does not get to run.
            item.retain |= item.entry in template.retaining
    if inputs.owner and not inputs.owner_is_gone:
        inventory.owner = inputs.owner.id
        inventory.tenant = inputs.owner.name if inputs.key.kind == "Tenant" else inputs.owner.tenant


def _awaiting(whom: str, obstacle: str, inventory: Inventory) -> ResourceResult:
    """Return the state of an instance that makes and removes nothing, since a half-filled owner would mislead it."""
    inventory.status.entries = []
    return ResourceResult("Waiting", f"{whom} is not filled yet: {obstacle}")


def _still_revoking(revoked: str | None) -> float:
    """Return for how many more seconds a credential that was deleted at this time may work."""
    return REVOKING_SECONDS - (times.now() - times.parse(revoked)).total_seconds() if revoked else 0


def _entries(steps: list[ResourceStep], warnings: dict[str, list[str]], before: list[EntryStatus]) -> list[EntryStatus]:
    """Return the states of the entries. An entry keeps its warning until it writes again."""
    warned = {entry.name: entry.warning for entry in before}
    warned |= {name: _shown("; ".join(texts)) for name, texts in warnings.items()}
    return [
        EntryStatus(
            name=step.entry,
            state=step.state,
            message=_shown(step.reason),
            warning="" if step.state == "Skipped" else warned.get(step.entry, ""),
        )
        for step in steps
    ]


def _shown(text: str) -> str:
    return printable(text[:_MAX_MESSAGE])[:_MAX_MESSAGE]
