"""Reconciles a tenant or a cluster: stores what `complete` makes of it, and issues a missing bootstrap token."""

import logging
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache, Owner
from lieutenant_shim.controller.events import Events
from lieutenant_shim.controller.object_metrics import ObjectMetrics
from lieutenant_shim.fleet import commit, tokens
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.problems import AWAITED_CODES, INPUT_CODES
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.complete import Completion, Intent, Site, complete
from lieutenant_shim.templating.library import Library

log = logging.getLogger(__name__)

_INTENTS = {"additions": Intent("additions"), "manual": Intent("nothing"), "auto": Intent("all")}


class Completed(NamedTuple):
    manifest: Manifest
    obstacle: str = ""
    """What keeps it from being filled."""


class Owners:
    def __init__(self, store: Store, cache: Cache, events: Events, settings: Settings) -> None:
        self._author, self._cache, self._events = commit.Author(store, "controller"), cache, events
        self._site, self._intent = Site.controller(settings), _INTENTS[settings.rollout]
        self._object_metrics = ObjectMetrics(settings)

    def completed(self, owner: Owner, tenant: Owner | None) -> Completed:
        """The owner as it should be stored."""
        parent = tenant.decode() if tenant and owner.kind == "Cluster" else None
        done = self._complete(owner.decode(), parent, self._cache.library())
        return Completed(done.manifest, "" if _is_filled(done) else _causes(done))

    def reconcile(self, kind: str, name: str) -> None:
        job, owner = (kind, name), self._cache.owner(kind, name)
        if not owner:
            self._events.clear(job)
            self._object_metrics.forget(kind, name)
            return
        tenant = self._cache.owner("Tenant", owner.tenant) if kind == "Cluster" else None
        stored, parent, library = owner.decode(), tenant.decode() if tenant else None, self._cache.library()
        done = self._complete(stored, parent, library)
        self._object_metrics.count(stored, parent, library)
        if owner.too_costly:
            self._events.record(job, stored, "Failed", f"is left alone until it shrinks: {owner.too_costly}")
            return
        try:
            # Either means that the object has changed, and the change brings us back here.
            with suppress(errors.Conflict, errors.NotFound):
                self._save(stored, done)
        except errors.ShimError as error:
            if not isinstance(error, errors.Unavailable):
                self._events.record(job, stored, "Failed", str(error))
            raise
        if news := _news(done):
            self._events.record(job, stored, *news)
        else:
            self._events.clear(job)

    def _complete(self, manifest: Manifest, parent: Manifest | None, library: Library) -> Completion:
        now = times.now()
        with suppress(errors.TemplateError):
            if parent and provenance.read(parent).state != "complete":  # As its own turn will store it.
                parent = complete(parent, None, None, library, self._site, now).manifest
        return complete(manifest, None, parent, library, self._site, now, self._intent)

    def _save(self, stored: Manifest, done: Completion) -> None:
        outcome = commit.save(self._author, stored, done)
        stored = outcome.manifest
        if outcome.after != outcome.before:
            log.info("filled", extra={"object": names.describe(stored)})
        if done.changes and done.occasion != "first":
            what = "moved to its new templates" if done.occasion == "move" else "followed its templates"
            fields = ", ".join(paths.dotted(change.path) for change in done.changes)
            self._events.record_once(stored, "Updated", f"{what}: {fields}")
        # A template may set the token's lifetime, so the token waits with the cluster. An import brings its own.
        has_token = paths.get(stored, "status", "bootstrapToken") or names.annotation(stored, names.IMPORTING)
        if stored["kind"] == "Cluster" and _is_filled(done) and not has_token:
            token = {"status": {"bootstrapToken": tokens.new(stored)}}
            commit.update(self._author, stored, paths.patched(stored, token))
            log.info("issued a bootstrap token", extra={"object": names.describe(stored)})


def _is_filled(done: Completion) -> bool:
    """An object that was complete once stays so, whatever becomes of its templates."""
    return done.occasion != "first" or done.state in ("complete", "deferred")


def _causes(done: Completion) -> str:
    awaited = [problem for problem in done.problems if problem.code in (*AWAITED_CODES, *INPUT_CODES)]
    return "; ".join(map(str, done.errors or awaited))


def _news(done: Completion) -> tuple[str, str] | None:
    """The reason and message of an Event."""
    verb = {"first": "filled", "move": "moved", "": "updated"}[done.occasion]
    if any(problem.code not in INPUT_CODES for problem in done.errors):
        return "Failed", f"cannot be {verb}: {_causes(done)}"
    if done.state in ("waiting", "refused"):
        return "Waiting", f"waits to be {verb}: {_causes(done)}"
    if warnings := [*done.warnings, *done.broken]:
        return "Incomplete", "; ".join(map(str, warnings))
    return None
