"""The controller stores what `complete` makes of a tenant or a cluster, and issues a missing bootstrap token."""

import logging
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.events import Events
from lieutenant_shim.controller.invalid import InvalidObjects, with_template
from lieutenant_shim.controller.object_metrics import ObjectMetrics
from lieutenant_shim.fleet import commit, inspect, tokens
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import AWAITED_CODES, INPUT_CODES, Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import claims, managers, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import CONTENT, Edit
from lieutenant_shim.templating.library import Library

log = logging.getLogger(__name__)


class Completed(NamedTuple):
    manifest: Manifest
    obstacle: str = ""
    """This says what keeps it from being filled."""


class Owners:
    def __init__(self, store: Store, cache: Cache, events: Events, settings: Settings) -> None:
        self._author, self._cache, self._events = commit.Author(store, "controller"), cache, events
        self._site = Site(settings.namespace, instance=settings.instance or None, operator_may_follow=True)
        self._road = roads.CONTROLLER[settings.rollout]
        self._object_metrics = ObjectMetrics()
        self._invalid = InvalidObjects(events)
        self._reconciled: dict[tuple[str, str], Owner] = {}
        """The version that was last reconciled shows what an edit did since. It is the cache's own copy."""

    def completed(self, owner: Owner, tenant: Owner | None) -> Completed:
        """Return the owner as it should be stored."""
        stored, context = owner.decode(), self._context(owner, tenant)
        if _awaits_tenants_turn(context):
            return Completed(stored, f"its tenant {owner.tenant} is not filled yet")
        done = self._complete(owner, stored, context)
        return Completed(done.manifest, "" if _is_filled(done) else _causes(done))

    def reconcile(self, kind: str, name: str) -> None:
        job, owner = (kind, name), self._cache.owner(kind, name)
        if not owner:
            self._events.clear(job)
            self._object_metrics.forget(kind, name)
            self._invalid.note(job, [], Library())
            self._reconciled.pop(job, None)
            return
        stored, context = owner.decode(), self._context(owner, self._cache.owner("Tenant", owner.tenant))
        self._author.registry.note((), claims.of(stored))
        library = context.library or Library()
        state, faults = self._inspect(stored, context.tenant, library)
        self._object_metrics.count(stored, context.tenant, library, state)
        if owner.too_costly:
            self._events.record(job, stored, "Failed", f"is left alone until it shrinks: {owner.too_costly}")
            return
        if _awaits_tenants_turn(context):
            return
        done = self._complete(owner, stored, context)
        try:
            # Either means that the object has changed, and the change brings us back here.
            with suppress(errors.Conflict, errors.NotFound):
                saved = self._save(stored, done)
                self._reconciled[job] = owner if saved is stored else Owner.of(saved)
        except errors.ShimError as error:
            if not isinstance(error, errors.Unavailable):
                self._events.record(job, stored, "Failed", str(error))
            raise
        faults = [] if done.occasion else faults  # One that is yet to be filled or moved has its own news.
        may_tell = self._invalid.note(job, faults, library)
        if may_tell and (news := _news(done, faults)):
            self._events.record(job, stored, *news)
        else:
            self._events.clear(job)

    def _inspect(
        self, stored: Manifest, tenant: Manifest | None, library: Library
    ) -> tuple[inspect.State, list[Problem]]:
        """Return an object's state as `status` shows it, and what makes it invalid, whatever this road would take."""
        ahead = inspect.after_rollout(stored, Context(library, tenant, Site(self._site.namespace)))
        state, faults = inspect.state_of(ahead), self._author.registry.inspector(self._author.readers)(stored)
        if state == "invalid":
            faults = [*(with_template(each, stored, tenant, library) for each in ahead.errors), *ahead.broken, *faults]
        return "invalid" if faults else state, faults

    def _context(self, owner: Owner, tenant: Owner | None) -> Context:
        return Context(
            self._cache.library(), tenant.decode() if tenant and owner.kind == "Cluster" else None, self._site
        )

    def _complete(self, owner: Owner, stored: Manifest, context: Context) -> Completion:
        """Complete the edit that somebody made since the last turn, or else the object as it is stored."""
        # Whatever an applier spells out it will write back, and the controller would answer without end.
        stated = managers.of(stored).applied
        last = self._reconciled.get((owner.kind, owner.name))
        if last and last.body != owner.body and _is_foreign_edit(stored, previous := last.decode()):
            done = complete(Edit(stored, previous, stated=stated), context, self._road)
            if done.manifest != stored and not done.errors:
                return done
        return complete(Edit(stored, stated=stated), context, self._road)

    def _save(self, stored: Manifest, done: Completion) -> Manifest:
        saved = commit.save(self._author, stored, done).manifest if done.manifest != stored else stored
        if saved is not stored:
            log.info("filled", extra={"object": names.describe(saved)})
        if done.applied and done.occasion != "first":
            what = "moved to its new templates" if done.occasion == "move" else "followed its templates"
            fields = ", ".join(paths.dotted(change.path) for change in done.applied)
            self._events.record_once(saved, "Updated", f"{what}: {fields}")
        # A template may set the token's lifetime, so the token waits with the cluster. An import brings its own.
        has_token = paths.get(saved, "status", "bootstrapToken") or names.annotation(saved, names.IMPORTING)
        if saved["kind"] == "Cluster" and _is_filled(done) and not has_token:
            token = {"status": {"bootstrapToken": tokens.new(saved)}}
            saved = commit.update(self._author, saved, paths.patched(saved, token)).manifest
            log.info("issued a bootstrap token", extra={"object": names.describe(saved)})
        return saved


def _awaits_tenants_turn(context: Context) -> bool:
    """Return whether a cluster's tenant has yet to be reconciled, whose write then brings the cluster's turn."""
    return context.tenant is not None and not names.annotation(context.tenant, names.SOURCES)


def _is_foreign_edit(stored: Manifest, previous: Manifest) -> bool:
    """Return whether somebody else has edited an object that had a record. Our own writes are complete already."""
    record, before = (names.annotation(each, names.SOURCES) for each in (stored, previous))
    if not before or record not in ("", before) or stored["metadata"].get("uid") != previous["metadata"].get("uid"):
        return False
    change, ours = paths.diff(previous, stored), managers.of(stored).ours
    return any(path not in ours for part in CONTENT for path in _changed(change, part))


def _changed(patch: Manifest, part: paths.Path) -> list[paths.Path]:
    return [path for path, _ in paths.leaves(patch) if path[: len(part)] == part]


def _is_filled(done: Completion) -> bool:
    """Return whether an object has its values. One that was complete stays so, whatever becomes of its templates."""
    return done.occasion != "first" or done.state in ("complete", "deferred")


def _causes(done: Completion) -> str:
    awaited = [problem for problem in done.problems if problem.code in (*AWAITED_CODES, *INPUT_CODES)]
    return "; ".join(map(str, done.errors or awaited))


def _news(done: Completion, faults: list[Problem]) -> tuple[str, str] | None:
    """Return the reason and the message of an Event, if there is something to tell."""
    verb = {"first": "filled", "move": "moved", "": "updated"}[done.occasion]
    if any(problem.code not in INPUT_CODES for problem in done.errors):
        return "Failed", f"cannot be {verb}: {_causes(done)}"
    if done.state in ("waiting", "refused"):
        return "Waiting", f"waits to be {verb}: {_causes(done)}"
    if faults:
        return "Invalid", f"is invalid: {'; '.join(map(str, faults))}"
    if warnings := [*done.warnings, *done.broken]:
        return "Incomplete", "; ".join(map(str, warnings))
    return None
