"""Kubernetes as the world that a plan is walked in: carries out what `decision` says about each object."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.repair_backoff import RepairBackoff
from lieutenant_shim.controller.resources import removing
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.inventory import Inventory
from lieutenant_shim.model import Manifest, paths, resources, selectors
from lieutenant_shim.model.resources import Entry, InventoryItem, Selector
from lieutenant_shim.provisioning import decision, kinds, ownership, readiness, refusals
from lieutenant_shim.provisioning.decision import FIELD_MANAGER, Action
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.world import NAMESPACES, NotYet, Provided, Readiness, Ref, Wanted

HELD_TTL = 86400
"""What a Job has in place of a shorter TTL until its outcome is recorded, as it could otherwise go unseen."""


class Applier:
    live = True

    def __init__(self, plan: ResourcePlan, account: Account, inventory: Inventory, backoff: RepairBackoff) -> None:
        self._plan, self._account, self._inventory, self._backoff = plan, account, inventory, backoff
        self._writer = inventory.writer
        self.warnings: dict[str, list[str]] = {}
        """The API server's, for each entry that has written."""
        self.taken_back: list[Manifest] = []
        """Objects that had the instance's label and were not in its inventory."""

    def namespaced(self, ref: Ref) -> bool:
        return self._account.served(ref).namespaced

    def get(self, ref: Ref) -> Manifest | None:
        return self._account.get(ref)

    def select(self, where: Ref, selector: Selector) -> list[Manifest]:
        return self._account.select(where, selector)

    def item(self, entry: Entry, ref: Ref) -> InventoryItem:
        return InventoryItem(
            apiVersion=ref.api_version,
            kind=ref.kind,
            namespace=ref.namespace,
            name=ref.name,
            entry=entry.name,
            wave=self._plan.wave_of[entry.name],
            retain=entry.deletionPolicy == "Retain",
            patch=entry.applyPolicy == "Patch",
        )

    def provide(self, entry: Entry, objects: list[Wanted]) -> list[Provided]:
        if self._inventory.fresh and len(objects) == 1 and entry.applyPolicy != "Patch":
            with suppress(errors.Conflict):
                return [self._create_unseen(entry, objects[0])]

        results: dict[Ref, Provided] = {}
        decided = []
        for wanted in objects:
            with _keeping_error(results, wanted.ref):
                decided.append((wanted, *self._decide(entry, wanted)))
        self._inventory.claim(self.item(entry, wanted.ref) for wanted, _, _ in decided)
        for wanted, live, action in decided:
            with _keeping_error(results, wanted.ref):
                results[wanted.ref] = self._act(entry, wanted, live, action)
        return [results[wanted.ref] for wanted in objects]

    def remember(self, entry: Entry, wanted: Wanted, live: Manifest, found: Readiness) -> None:
        item = self._inventory.items[wanted.ref.identity]
        if not _may_go_for_good(entry, wanted):
            item.outcome, item.finished = None, ""
        elif "deletionTimestamp" not in live["metadata"]:
            if entry.applyPolicy != "Once" or item.outcome != "Ready":
                item.outcome = found.state
            if decision.ttl_of(wanted.manifest) is not None and readiness.has_finished(live):
                item.finished = decision.run_digest(wanted)
                if released := self._release_ttl(wanted, live):
                    item.applied = decision.apply_digest(wanted, released, FIELD_MANAGER)

    def _create_unseen(self, entry: Entry, wanted: Wanted) -> Manifest:
        """A new instance's objects rarely exist, and a create never overwrites, so this saves the read."""
        self._inventory.claim([self.item(entry, wanted.ref)])
        try:
            return self._write(entry, wanted, None, Action.CREATE)
        except errors.ShimError as error:
            if not isinstance(error, errors.Unavailable):
                # Certainly not made. Kept, it could hold up teardown in a place that the account may not read.
                del self._inventory.items[wanted.ref.identity]
            raise

    def _decide(self, entry: Entry, wanted: Wanted) -> tuple[Manifest | None, Action]:
        """Raises for an object that is not to be claimed."""
        ref = wanted.ref
        live, item = self._account.get(ref), self._inventory.items.get(ref.identity)
        action = decision.decide(entry, wanted, live, item, self._writer)
        if action is Action.AWAIT:
            raise NotYet(f"there is no {ref} to patch")
        if live and action is Action.FOREIGN:
            if item and not item.patch:
                del self._inventory.items[ref.identity]
            raise errors.AlreadyExists(f"{ref} exists and {_whose(live)}, so it is left alone")
        if live and self._writer.owns(live) and ref.identity not in self._inventory.at_start:
            self.taken_back.append(live)
        return live, action

    def _act(self, entry: Entry, wanted: Wanted, live: Manifest | None, action: Action) -> Manifest | None:
        item = self._inventory.items[wanted.ref.identity]
        if action is Action.KEEP:
            item.applied = item.applied or "found"
            return live
        if action is Action.GONE:
            if item.outcome in ("Waiting", "Failed"):
                how = "has failed" if item.outcome == "Failed" else "never became ready"
                raise errors.Invalid(f"{wanted.ref} {how} and is gone; give it another name to have it made again")
            return None
        if action not in (Action.REPAIR, Action.REMAKE):
            return self._write(entry, wanted, live, action)

        fight = self._writer.label, decision.run_digest(wanted)
        if self._backoff.is_paused(fight):
            raise errors.Conflict(f"{wanted.ref}: {self._rival(entry, wanted, live)}, so repairs are slowed down")
        written = self._write(entry, wanted, live, action)
        if not live or live["metadata"]["resourceVersion"] != written["metadata"]["resourceVersion"]:
            self._backoff.repaired(fight)
        return written

    def _rival(self, entry: Entry, wanted: Wanted, live: Manifest | None) -> str:
        if not live:
            return "it keeps being deleted"
        field, manager = ownership.rival(live, wanted.manifest, self._writer.manager(entry))
        return f"{field} keeps being changed by {f'the field manager {manager}' if manager else 'another writer'}"

    def _write(self, entry: Entry, wanted: Wanted, live: Manifest | None, action: Action) -> Manifest:
        item, confidential = self._inventory.items[wanted.ref.identity], entry.name in self._plan.confidential
        if not live and not self._inventory.fresh:
            self._require_namespace(wanted.ref)
        with _explaining(wanted.ref, confidential=confidential):
            if not live:
                written = self._account.create(_with_held_ttl(wanted.manifest))
            elif entry.applyPolicy == "Patch":
                written = self._account.update(wanted.manifest, live, self._writer.patcher)
            elif action is Action.ADOPT:
                written = self._adopt(entry, wanted, live)
            else:
                written = self._update(entry, wanted, live, repairing=action is Action.REPAIR)
        told = (refusals.warning(text, confidential=confidential) for text in self._account.warnings)
        self.warnings.setdefault(entry.name, []).extend(f"{wanted.ref}: {text}" for text in told)
        item.applied = decision.apply_digest(wanted, written, self._writer.manager(entry))
        if not live or live["metadata"]["uid"] != written["metadata"]["uid"]:
            item.outcome, item.finished = "Waiting" if _may_go_for_good(entry, wanted) else None, ""
        return written

    def _adopt(self, entry: Entry, wanted: Wanted, live: Manifest) -> Manifest:
        """The label comes in one write with the template's fields, so a refusal leaves the object unowned."""
        if entry.applyPolicy != "Always":
            return self._label(wanted, live)
        live = self._update(entry, wanted, live, repairing=False)
        return self._take_over(live, ownership.shared(live, FIELD_MANAGER))

    def _label(self, wanted: Wanted, live: Manifest) -> Manifest:
        marks = wanted.ref.manifest()
        for path in (("labels", resources.INSTANCE_LABEL), ("annotations", resources.MADE_BY)):
            paths.put(marks, ("metadata", *path), paths.get(wanted.manifest, "metadata", *path))
        return self._account.adopt(marks, live)

    def _update(self, entry: Entry, wanted: Wanted, live: Manifest, *, repairing: bool) -> Manifest:
        manifest = _with_held_ttl(wanted.manifest)
        unwanted = ownership.dropped(live, manifest, FIELD_MANAGER)
        if repairing:
            unwanted |= ownership.replacements(live, manifest, FIELD_MANAGER)
        live = self._take_over(live, unwanted)
        try:
            live = self._apply(manifest, live)
        except errors.Invalid as error:
            if fields := refusals.immutable_fields(error):
                return self._recreate(entry, wanted, live, ", ".join(fields))
            if not (unwanted := ownership.in_the_way(live, manifest, FIELD_MANAGER, refusals.causes(error))):
                raise
            live = self._apply(manifest, self._take_over(live, unwanted))
        # The entry may have been a patch before.
        return removing.unpatch(live, self._writer, self._account)

    def _apply(self, manifest: Manifest, live: Manifest) -> Manifest:
        if self._writer.owns(live):
            return self._account.update(manifest, live, FIELD_MANAGER)
        return self._account.adopt(manifest, live)

    def _take_over(self, live: Manifest, fields: set[ownership.Field]) -> Manifest:
        if not fields:
            return live
        managers = ownership.taken_over(live, FIELD_MANAGER, fields)
        return self._account.edit(live, {"metadata": {"managedFields": managers}})

    def _recreate(self, entry: Entry, wanted: Wanted, live: Manifest, fields: str) -> Manifest:
        precious = entry.deletionPolicy == "Retain" or wanted.ref.kind in kinds.NEVER_RECREATED
        if precious or entry.ifImmutable != "Recreate":
            if self._writer.owns(live) and decision.ttl_of(live) is not None and readiness.has_finished(live):
                self._release_ttl(wanted, live)
            mend = "such an object is never recreated" if precious else "ifImmutable: Recreate would make it anew"
            raise _Immutable(f"{wanted.ref}: {fields} is immutable, and the template has changed it; {mend}")
        self._account.require_valid(wanted.manifest)
        if not self._writer.owns(live):
            live = self._label(wanted, live)
        if not self._account.delete(live):
            raise NotYet(f"{wanted.ref} is being deleted, to be made again")
        return self._account.create(_with_held_ttl(wanted.manifest))

    def _release_ttl(self, wanted: Wanted, job: Manifest) -> Manifest | None:
        """Gives a finished Job the template's TTL, once the inventory is stored."""
        seconds = decision.ttl_of(wanted.manifest)
        if decision.ttl_of(job) != HELD_TTL or seconds == HELD_TTL:
            return None
        self._inventory.save()
        return self._account.edit(job, {"spec": {"ttlSecondsAfterFinished": seconds}})

    def _require_namespace(self, ref: Ref) -> None:
        """Where the account may look, waiting for a namespace then takes a watch and no writes."""
        with suppress(errors.Forbidden):
            if ref.namespace and not self._account.get(NAMESPACES._replace(name=ref.namespace)):
                raise NotYet(f"there is no Namespace {ref.namespace}")


class _Immutable(errors.ShimError):
    """Worded by us, so it quotes nothing."""


def _may_go_for_good(entry: Entry, wanted: Wanted) -> bool:
    is_cleaned_up = entry.applyPolicy != "Patch" and decision.ttl_of(wanted.manifest) is not None
    return entry.applyPolicy == "Once" or is_cleaned_up


def _with_held_ttl(manifest: Manifest) -> Manifest:
    if (seconds := decision.ttl_of(manifest)) is None or seconds < 0:
        return manifest
    return manifest | {"spec": manifest["spec"] | {"ttlSecondsAfterFinished": max(seconds, HELD_TTL)}}


def _whose(live: Manifest) -> str:
    if resources.INSTANCE_LABEL not in selectors.labels_of(live):
        return "is not this instance's"
    return f"belongs to {paths.get(live, 'metadata', 'annotations', resources.MADE_BY) or 'another instance'}"


@contextmanager
def _keeping_error(results: dict[Ref, Provided], ref: Ref) -> Iterator[None]:
    """One object's fault is its result. Without an answer from Kubernetes, the others are not tried."""
    try:
        yield
    except errors.Unavailable:
        raise
    except errors.ShimError as error:
        results[ref] = error


@contextmanager
def _explaining(ref: Ref, *, confidential: bool) -> Iterator[None]:
    try:
        yield
    except (NotYet, _Immutable):
        raise
    except errors.ShimError as error:
        raise type(error)(f"{ref}: {refusals.explain(error, confidential=confidential)}") from None
