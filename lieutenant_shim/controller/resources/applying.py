"""This module makes Kubernetes the world that a plan is walked in, and carries out what `decision` says."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.repair_backoff import RepairBackoff
from lieutenant_shim.controller.resources import removing
from lieutenant_shim.controller.resources.account import Account
from lieutenant_shim.controller.resources.inventory import Inventory
from lieutenant_shim.controller.resources.neighbours import Neighbours
from lieutenant_shim.model import Manifest, names, paths, resources, selectors
from lieutenant_shim.model.resources import Entry, InventoryItem, Selector
from lieutenant_shim.provisioning import decision, kinds, ownership, readiness, refusals
from lieutenant_shim.provisioning.decision import FIELD_MANAGER, Action
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.world import NAMESPACES, NotYet, Provided, Readiness, Ref, Wanted

HELD_TTL = 86400
"""A Job has this in place of a shorter TTL until its outcome is recorded, as it could otherwise go unseen."""


class Applier:
    live = True

    def __init__(
        self, plan: ResourcePlan, account: Account, inventory: Inventory, neighbours: Neighbours, backoff: RepairBackoff
    ) -> None:
        self._plan, self._account, self._inventory, self._backoff = plan, account, inventory, backoff
        self._writer, self._neighbours = inventory.writer, neighbours
        self.warnings: dict[str, list[str]] = {}
        """The API server gave these warnings to each entry that has written."""

    def namespaced(self, ref: Ref) -> bool:
        return self._account.served(ref).namespaced

    def get(self, ref: Ref) -> Manifest | None:
        return self._account.get(ref)

    def select(self, where: Ref, selector: Selector) -> list[Manifest]:
        return self._account.select(where, selector)

    def item(self, entry: Entry, ref: Ref, live: Manifest | None = None) -> InventoryItem:
        return InventoryItem(
            apiVersion=ref.api_version,
            kind=ref.kind,
            namespace=ref.namespace,
            name=ref.name,
            entry=entry.name,
            wave=self._plan.wave_of[entry.name],
            retain=decision.is_retained(entry, adopted=entry.applyPolicy != "Patch" and self._is_adopted(entry, live)),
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
        self._inventory.claim(self.item(entry, wanted.ref, live) for wanted, live, _ in decided)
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
        """Create a new instance's object without reading it first. It rarely exists, and a create never overwrites."""
        self._inventory.claim([self.item(entry, wanted.ref)])
        try:
            return self._write(entry, wanted, None, Action.CREATE)
        except errors.ShimError as error:
            if not isinstance(error, errors.Unavailable):
                # Certainly not made. Kept, it could hold up teardown in a place that the account may not read.
                del self._inventory.items[wanted.ref.identity]
            raise

    def _decide(self, entry: Entry, wanted: Wanted) -> tuple[Manifest | None, Action]:
        """Return the live object and what to do about it, or raise if it is not to be claimed."""
        ref = wanted.ref
        live, item = self._account.get(ref), self._inventory.items.get(ref.identity)
        action = decision.decide(entry, wanted, live, item, self._writer)
        if action is Action.AWAIT:
            raise NotYet(f"there is no {ref} to patch")
        if live and (conflict := self._conflict(live, action)):
            if item and not item.patch:
                del self._inventory.items[ref.identity]
            raise errors.AlreadyExists(f"{ref} {conflict}")
        return live, action

    def _conflict(self, live: Manifest, action: Action) -> str:
        """Return why an object cannot become this instance's, or ''."""
        key, maker = self._writer.key, self._writer.maker_of(live)
        if action is Action.EARLIER:
            mend = f"delete it, or annotate this {key.kind} with {names.TAKE_OVER}=true"
            return f"was made for an earlier {key.kind} of this id, so it is left alone; {mend}"
        if action is Action.MARK and maker and maker != key:
            status = self._inventory.status
            status.takesOverFrom = sorted({*status.takesOverFrom, maker.template})
            if self._neighbours.wants(maker, Ref.to(live)):
                action = Action.FOREIGN
        return f"exists and {_whose(live)}, so it is left alone" if action is Action.FOREIGN else ""

    def _is_adopted(self, entry: Entry, live: Manifest | None) -> bool:
        """Return whether an object was made by somebody else, and is or becomes the instance's by adoption."""
        if not live:
            return False
        if decision.is_adopted(live) or not self._writer.maker_of(live):
            return True
        # One without the owner's UID was marked before adoptions were, so only its age can tell.
        started = paths.get(self._inventory.stored, "metadata", "creationTimestamp") or ""
        unmarked = entry.ifExists == "Adopt" and not names.annotation(live, resources.OWNER_UID)
        return unmarked and live["metadata"]["creationTimestamp"] < started

    def _act(self, entry: Entry, wanted: Wanted, live: Manifest | None, action: Action) -> Manifest | None:
        item = self._inventory.items[wanted.ref.identity]
        if live and action is Action.MARK:
            maker = self._writer.maker_of(live)
            if maker and maker != self._writer.key and kinds.container(wanted.ref):
                item.holdsRetained |= self._neighbours.holds_retained(maker, wanted.ref)
            live = self._repair(entry, wanted, live, action)
            action = decision.decide(entry, wanted, live, item, self._writer)
        if live and action is Action.KEEP:
            item.applied, item.uid = item.applied or "found", live["metadata"]["uid"]
            return live
        if action is Action.GONE:
            if item.outcome in ("Waiting", "Failed"):
                how = "has failed" if item.outcome == "Failed" else "never became ready"
                raise errors.Invalid(f"{wanted.ref} {how} and is gone; give it another name to have it made again")
            return None
        if action in (Action.REPAIR, Action.REMAKE):
            return self._repair(entry, wanted, live, action)
        return self._write(entry, wanted, live, action)

    def _repair(self, entry: Entry, wanted: Wanted, live: Manifest | None, action: Action) -> Manifest:
        """Write an object, unless another writer keeps undoing that."""
        fight = self._writer.label, decision.run_digest(wanted)
        if self._backoff.is_paused(fight):
            raise errors.Conflict(f"{wanted.ref}: {self._rival(entry, wanted, live)}, so repairs are slowed down")
        if live and action is Action.MARK:
            written = self._mark(entry, wanted, live)
        else:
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
                written = self._account.create(self._manifest(entry, wanted, None))
            elif entry.applyPolicy == "Patch":
                written = self._account.update(wanted.manifest, live, self._writer.patcher)
            elif action is Action.ADOPT:
                written = self._adopt(entry, wanted, live)
            else:
                written = self._update(entry, wanted, live, repairing=action is Action.REPAIR)
        told = (refusals.warning(text, confidential=confidential) for text in self._account.warnings)
        self.warnings.setdefault(entry.name, []).extend(f"{wanted.ref}: {text}" for text in told)
        item.applied = decision.apply_digest(wanted, written, self._writer.manager(entry))
        item.uid, item.retain = written["metadata"]["uid"], self.item(entry, wanted.ref, written).retain
        if not live or live["metadata"]["uid"] != written["metadata"]["uid"]:
            item.outcome, item.finished = "Waiting" if _may_go_for_good(entry, wanted) else None, ""
        return written

    def _manifest(self, entry: Entry, wanted: Wanted, live: Manifest | None) -> Manifest:
        """Return what is applied to an object that the instance makes or has."""
        return self._writer.marked(_with_held_ttl(wanted.manifest), adopted=self._is_adopted(entry, live))

    def _adopt(self, entry: Entry, wanted: Wanted, live: Manifest) -> Manifest:
        """Label an object in one write with the template's fields, so that a refusal leaves it unowned."""
        if entry.applyPolicy != "Always":
            return self._mark(entry, wanted, live)
        try:
            live = self._update(entry, wanted, live, repairing=False)
        except (errors.Invalid, errors.Forbidden, _Immutable):
            self._inventory.items[wanted.ref.identity].retain = decision.is_retained(entry, adopted=False)
            raise
        return self._take_over(live, ownership.shared(live, FIELD_MANAGER))

    def _mark(self, entry: Entry, wanted: Wanted, live: Manifest) -> Manifest:
        """Write whose an object is, and nothing else."""
        given = self._manifest(entry, wanted, live)["metadata"]["annotations"]
        annotations = {key: given.get(key) for key in (resources.MADE_BY, resources.OWNER_UID, resources.ADOPTED)}
        labels = {resources.INSTANCE_LABEL: self._writer.label}
        return self._account.edit(live, {"metadata": {"labels": labels, "annotations": annotations}})

    def _update(self, entry: Entry, wanted: Wanted, live: Manifest, *, repairing: bool) -> Manifest:
        manifest = self._manifest(entry, wanted, live)
        if kinds.is_credential(live) and _token_account(manifest) not in ("", _token_account(live)):
            # Kubernetes takes this change, and then deletes the Secret.
            return self._recreate(entry, wanted, live, "its account")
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
        precious = entry.deletionPolicy == "Retain" or kinds.is_precious(live)
        if precious or entry.ifImmutable != "Recreate":
            if self._writer.owns(live) and decision.ttl_of(live) is not None and readiness.has_finished(live):
                self._release_ttl(wanted, live)
            mend = "such an object is never recreated" if precious else "ifImmutable: Recreate would make it anew"
            raise _Immutable(f"{wanted.ref}: {fields} is immutable, and the template has changed it; {mend}")
        self._account.require_valid(wanted.manifest)
        if not self._writer.owns(live):
            live = self._mark(entry, wanted, live)
        if not self._account.delete(live):
            raise NotYet(f"{wanted.ref} is being deleted, to be made again")
        return self._account.create(self._manifest(entry, wanted, None))

    def _release_ttl(self, wanted: Wanted, job: Manifest) -> Manifest | None:
        """Give a finished Job the template's TTL, once the inventory is stored."""
        seconds = decision.ttl_of(wanted.manifest)
        if decision.ttl_of(job) != HELD_TTL or seconds == HELD_TTL:
            return None
        self._inventory.save()
        return self._account.edit(job, {"spec": {"ttlSecondsAfterFinished": seconds}})

    def _require_namespace(self, ref: Ref) -> None:
        """Raise `NotYet` if the account can see that the namespace is missing. Waiting then takes no writes."""
        with suppress(errors.Forbidden):
            if ref.namespace and not self._account.get(NAMESPACES._replace(name=ref.namespace)):
                raise NotYet(f"there is no Namespace {ref.namespace}")


class _Immutable(errors.ShimError):
    """The template has changed an immutable field. We word this error, so it quotes no value."""


def _may_go_for_good(entry: Entry, wanted: Wanted) -> bool:
    is_cleaned_up = entry.applyPolicy != "Patch" and decision.ttl_of(wanted.manifest) is not None
    return entry.applyPolicy == "Once" or is_cleaned_up


def _with_held_ttl(manifest: Manifest) -> Manifest:
    if (seconds := decision.ttl_of(manifest)) is None or seconds < 0:
        return manifest
    return manifest | {"spec": manifest["spec"] | {"ttlSecondsAfterFinished": max(seconds, HELD_TTL)}}


def _token_account(manifest: Manifest) -> str:
    return names.annotation(manifest, kinds.TOKEN_ACCOUNT)


def _whose(live: Manifest) -> str:
    if resources.INSTANCE_LABEL not in selectors.labels_of(live):
        return "is not this instance's"
    return f"belongs to {paths.get(live, 'metadata', 'annotations', resources.MADE_BY) or 'another instance'}"


@contextmanager
def _keeping_error(results: dict[Ref, Provided], ref: Ref) -> Iterator[None]:
    """Keep one object's fault as its result. Without an answer from Kubernetes, the others are not tried."""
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
