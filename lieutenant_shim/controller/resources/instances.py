"""Reconciles one template for one owner: provisions its objects, or tears them down."""

import logging
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.events import Events
from lieutenant_shim.controller.owners import Completed, Owners
from lieutenant_shim.controller.repair_backoff import RepairBackoff
from lieutenant_shim.controller.resources import removing
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.applying import Applier
from lieutenant_shim.controller.resources.course import Inputs
from lieutenant_shim.controller.resources.discovery import Discovery
from lieutenant_shim.controller.resources.inventory import Inventory
from lieutenant_shim.controller.resources.watches import Watches
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.logs import printable
from lieutenant_shim.model import Manifest, names, paths, resources
from lieutenant_shim.model.resources import EntryStatus, InstanceKey, InstanceState
from lieutenant_shim.provisioning import fleet
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.walk import ResourceStep, Walk
from lieutenant_shim.provisioning.world import Identity, NotYet, Ref

log = logging.getLogger(__name__)

_ACCOUNT = names.Kind("v1", "ServiceAccount", "serviceaccounts")
_MAX_MESSAGE = 1024
_WAY_OUT = "To give up and leave the objects, delete the template and set its spec.suspend"


class ResourceResult(NamedTuple):
    state: InstanceState
    message: str = ""


def identity(namespace: str, key: InstanceKey) -> Identity:
    return resources.INSTANCE.group, resources.INSTANCE.kind, namespace, key.name


class Instances:
    def __init__(self, client: Client, cache: Cache, watches: Watches, events: Events, owners: Owners) -> None:
        self._client, self._cache, self._watches, self._events, self._owners = client, cache, watches, events, owners
        self._discovery, self._backoff = Discovery(client), RepairBackoff()

    def reconcile(self, key: InstanceKey) -> bool:
        """Whether it may rest until something changes. Otherwise it is tried again after a while."""
        namespace, inputs = self._cache.namespace, self._cache.inputs(key)
        reads = self._watches.begin(key)
        self._watches.follow(reads, identity(namespace, key))
        try:
            inventory = Inventory(self._client, namespace, key, exists=self._cache.summary(key) is not None)
            if inventory.stored and inputs.unwanted:
                inputs = self._cache.live_inputs(key)  # Nothing is removed on the word of a cache.
            if inputs.template:
                inventory.account = inputs.template.account
            if inputs.owner:
                inventory.tenant = key.owner if key.kind == "Tenant" else inputs.owner.tenant
            user = f"system:serviceaccount:{namespace}:{inventory.account}"
            account = Account(self._client.impersonating(user), self._discovery, self._watches, reads)

            if result := self._act(inputs, inventory, account):
                self._report(inputs, inventory, result)
            reads.saw(identity(namespace, key), inventory.stored)
        finally:
            watched = self._watches.end(reads)
        if not inventory.stored:
            self._watches.drop(key)
            self._events.clear(key)
            return True
        return not result or result.state in ("Ready", "Suspended") or (result.state != "Failed" and watched)

    def _act(self, inputs: Inputs, inventory: Inventory, account: Account) -> ResourceResult | None:
        """None if there is nothing to record."""
        plan = inputs.template.plan if inputs.template else None
        if plan:
            _honour_retain(plan, inventory)
        match inputs.course:
            case "provision" if plan and inputs.owner:
                return self._provision(plan, inputs.owner, inputs.tenant, inventory, account)
            case "tear down" if inventory.stored:
                return self._tear_down(inputs.unwanted, inventory, account)
            case "suspend" if inventory.stored:
                return ResourceResult("Suspended")
            case "abandon":
                inventory.delete()
        return None

    def _provision(
        self, plan: ResourcePlan, owner: Owner, tenant: Owner | None, inventory: Inventory, account: Account
    ) -> ResourceResult:
        if inventory.key.kind == fleet.KIND:
            filled = Completed(self._cache.fleet(plan.reading.reported))
        else:
            filled = self._owners.completed(self._cache.with_report(owner, plan.reading.reported), tenant)
        if filled.obstacle and inventory.fresh:
            # A `Once` object made from a half-filled owner would stay so, and depend on the order of arrival.
            return ResourceResult("Waiting", f"the owner is not filled yet: {filled.obstacle}")

        applier = Applier(plan, account, inventory, self._backoff)
        walk = Walk(plan, filled.manifest, tenant and self._owners.completed(tenant, None).manifest, applier)
        if inventory.fresh:
            inventory.expect(applier.item(entry, ref) for entry, ref in walk.fixed_objects())
        steps = [step for wave in walk.run() for step in wave]
        inventory.status.entries = _entries(steps, applier.warnings, inventory.status.entries)
        self._tell_of_leftovers(plan, filled.manifest, applier.taken_back)

        troubles = [
            ResourceResult("Failed" if step.state == "Failed" else "Waiting", f"{step.entry}: {step.reason}")
            for step in steps
            if not step.settled
        ]
        try:
            removing.remove(removing.obsolete(inventory, steps), inventory, account)
        except errors.ShimError as error:
            troubles.append(ResourceResult("Waiting" if isinstance(error, NotYet) else "Failed", f"pruning: {error}"))
        state, message = min(troubles, key=lambda trouble: trouble.state != "Failed", default=ResourceResult("Ready"))
        if state == "Failed" and account.was_forbidden and self._is_missing(inventory.account):
            message = f"there is no ServiceAccount {inventory.account} in {self._cache.namespace}; {message}"
        warnings = [f"warning: {entry.warning}" for entry in inventory.status.entries if entry.warning]
        return ResourceResult(state, "; ".join(filter(None, [message, *warnings[:1]])))

    def _is_missing(self, account: str) -> bool:
        """Kubernetes lets an account be impersonated whether or not it exists."""
        try:
            with suppress(errors.Forbidden):
                self._client.call("GET", url(_ACCOUNT, self._cache.namespace, account))
        except errors.NotFound:
            return True
        return False

    def _tell_of_leftovers(self, plan: ResourcePlan, owner: Manifest, taken_back: list[Manifest]) -> None:
        born = owner["metadata"].get("creationTimestamp", "")
        older = [str(Ref.to(live)) for live in taken_back if live["metadata"].get("creationTimestamp", "") <= born]
        if older and born:
            origin = f"what was retained from an earlier {owner['kind']} or instance of this name"
            message = f"ResourceTemplate {plan.name} takes back {origin}, with all that it holds: {', '.join(older)}"
            self._events.record_once(owner, "TakenBack", message)

    def _tear_down(self, why: str, inventory: Inventory, account: Account) -> ResourceResult | None:
        inventory.status.state, inventory.status.entries = "Removing", []
        try:
            removing.remove(list(inventory.items.values()), inventory, account)
        except NotYet as error:
            return ResourceResult("Removing", f"{why}; {error}")
        except errors.Forbidden as error:
            cause = f"the ServiceAccount {inventory.account} is gone or lacks a right"
            return ResourceResult("Failed", f"{why}, but {cause}. {_WAY_OUT}. {error}")
        except errors.ShimError as error:
            return ResourceResult("Failed", f"{why}, but removing fails: {error}")
        inventory.delete()
        log.info("removed", extra={"instance": inventory.key.name, "reason": why})
        return None

    def _report(self, inputs: Inputs, inventory: Inventory, result: ResourceResult) -> None:
        key, state, message = inventory.key, result.state, _shown(result.message)
        before = [paths.get(inventory.stored, "status", field) or "" for field in ("state", "message")]
        inventory.status.state, inventory.status.message = state, message
        if inputs.template:
            inventory.status.templateGeneration = inputs.template.generation
        inventory.save()
        if before != [state, message]:
            log.info(state.lower(), extra={"instance": key.name, "reason": message})
        if state != "Failed" or not inputs.owner:
            self._events.clear(key)
        elif key.kind != fleet.KIND:
            self._events.record(key, inputs.owner.decode(), "Failed", f"ResourceTemplate {key.template}: {message}")
        elif inputs.template:
            self._events.record(key, inputs.template.manifest, "Failed", message)


def _entries(steps: list[ResourceStep], warnings: dict[str, list[str]], before: list[EntryStatus]) -> list[EntryStatus]:
    """An entry keeps its warning until it writes again."""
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


def _honour_retain(plan: ResourcePlan, inventory: Inventory) -> None:
    """Also for an entry that does not get to run, so that a late `Retain` still saves its objects."""
    for item in inventory.items.values():
        if item.entry in plan.entries and plan.entries[item.entry].deletionPolicy == "Retain":
            item.retain = True
