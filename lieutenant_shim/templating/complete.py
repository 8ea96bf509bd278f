"""Every road to a filled object reads what it needs, calls `complete`, and writes or prints the result.

`complete` always works out all that the templates give, and compares it with the object. The road only chooses which
kinds of change to take, and which problems refuse. docs/concepts.md says who owns a field.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.templating import (
    checks,
    compare,
    copies,
    handover,
    managers,
    provenance,
    repositories,
    roads,
    verdict,
)
from lieutenant_shim.templating.compare import Rendering
from lieutenant_shim.templating.completion import Change, ChangeKind, Completion, State
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.draft import Draft, take_edit
from lieutenant_shim.templating.edit import Edit, same_content
from lieutenant_shim.templating.layers import Layers
from lieutenant_shim.templating.library import named_by
from lieutenant_shim.templating.roads import Road


def complete(edit: Edit, context: Context, road: Road) -> Completion:
    """Return what should be stored after an edit of a tenant or cluster. No argument is changed."""
    try:
        draft = take_edit(edit, context.site)
        tenant = _tenant_layer(edit, context)
        now = _render(draft, context, tenant)
        before = now
        if edit.previous and edit.is_update:
            before = _render(take_edit(Edit.empty(edit.previous), context.site), context, tenant)
    except errors.ShimError as error:
        return Completion(edit.manifest, "refused", error.problems, "first")

    # A new object gets what can be filled already. A complete one is never filled from only some of its layers.
    obstacles = now.filling.obstacles
    can_fill = not obstacles or (draft.is_first and all(problem.code in AWAITED_CODES for problem in obstacles))
    changes = list(compare.changes(now, before)) if can_fill else []
    take = roads.EVERYTHING if draft.occasion else road.take
    result = compare.make(now, changes, take) if can_fill else draft

    problems, broken = verdict.of(now, before, result, changes, road)
    if any(problem.severity == "error" for problem in problems):
        return _finish(_unfilled(draft), "refused", problems, broken)
    if broken and draft.occasion and not draft.was_in_use:  # The edit lands, as it may be one of several that mend it.
        return _finish(_unfilled(draft), "waiting", [*problems, *map(checks.as_warning, broken)], [])
    if not can_fill:
        return _finish(_unfilled(now.draft if draft.is_first else draft), "waiting", problems, broken)

    state: Literal["complete", "waiting", "deferred"]
    state = "waiting" if obstacles else "deferred" if now.filling.deferred else "complete"
    if draft.occasion or "add" in take or (draft.record.state != "new" and not edit.is_update):
        _note_layers(result, now.layers, state)
    return _finish(result, state, problems, broken, changes, take)


def effective_tenant(tenant: Manifest, context: Context, *, rolled_out: bool = False) -> Completion:
    """Return the tenant that a cluster is filled from, or with `rolled_out` the one that it would see after a rollout.

    A complete tenant counts as it is stored. One that is unfinished, or that came before `default`, is completed here.
    """
    tenant, record = tenant | {"kind": "Tenant"}, provenance.read(tenant)
    lacks_default = not record.default and names.DEFAULT_TEMPLATE in (context.library or ())
    if context.library is None or (record.state == "complete" and not lacks_default and not rolled_out):
        return Completion(tenant, "complete", [])
    take = roads.EVERYTHING if rolled_out else roads.ADDITIONS if record.state == "new" else roads.EDIT
    road = Road(take, {"unknown-template": "wait", "no-repository": "ignore"})
    done = complete(Edit.empty(tenant), replace(context, tenant=None, site=Site(context.site.namespace)), road)
    return Completion(tenant, "complete", []) if record.state == "complete" and done.state != "complete" else done


def _tenant_layer(edit: Edit, context: Context) -> Manifest | Problem | None:
    """Return the tenant that fills a cluster, or the reason why there is none. A tenant has no such layer."""
    name = paths.get(edit.manifest, *repositories.TENANT_REF)
    if edit.kind == "Tenant":
        return None
    if context.tenant is None:
        reason = f"its tenant {name} does not exist" if name else "it has no spec.tenantRef.name"
        return Problem((), reason, "missing-tenant")
    if name and (given := names.name_of(context.tenant)) not in ("", name):
        return Problem(repositories.TENANT_REF, f"is {name}, but the tenant {given} was given", "wrong-tenant")
    done = effective_tenant(context.tenant, context)
    if done.state == "complete":
        return done.manifest
    cause = next(iter(done.errors), None) or next(each for each in done.problems if each.code in AWAITED_CODES)
    if done.errors and provenance.read(context.tenant).state == "new":
        return cause  # Nobody is about to complete this tenant, so there is nothing to wait for.
    what = "cannot be filled" if done.errors else "waits for a template"
    return Problem((), f"its tenant {names.name_of(context.tenant)} {what}: {cause}", "missing-tenant")


def _render(draft: Draft, context: Context, tenant: Manifest | Problem | None) -> Rendering:
    layers = Layers.of(draft, context, tenant)
    draft = handover.apply(draft, layers)
    return Rendering(draft, layers, layers.fill(draft))


def _unfilled(draft: Draft) -> Draft:
    """Return the draft with nothing from the templates, and a record that says so."""
    waiting = replace(draft.record, state="waiting", sources=draft.record.sources | draft.located)
    return replace(draft, record=waiting) if draft.is_first else draft


def _note_layers(result: Draft, layers: Layers, state: Literal["complete", "waiting", "deferred"]) -> None:
    """Note in the record which layers have reached the object."""
    record = result.record
    record.state, record.secret = state, layers.secret
    record.templates = [] if state == "waiting" else named_by(result.manifest)
    record.default = layers.has_default or (record.default and not result.occasion)


def _finish(
    draft: Draft,
    state: State,
    problems: list[Problem],
    broken: list[Problem],
    changes: Collection[Change] = (),
    take: Collection[ChangeKind] = (),
) -> Completion:
    """Let the operator's copies follow, write the record, and return the Completion."""
    edit, manifest, record = draft.edit, draft.manifest, draft.record
    followed = copies.follow(manifest, record, draft.tied)
    differing = list(copies.overrides(manifest, record))
    known = list(copies.overrides(edit.previous, record)) if edit.previous and edit.is_update else []
    problems = [*problems, *(copies.warning(change) for change in differing if change not in known)]
    if record.state != "new":
        copies.note_policies(manifest, record, record.own if record == draft.stored else copies.POLICIES)

    text = names.annotation(manifest, names.SOURCES) or names.annotation(edit.previous or {}, names.SOURCES)
    if record != draft.stored and not (text and _keeps_text(draft)):
        provenance.write(manifest, record)
    elif text:
        paths.put(manifest, provenance.ANNOTATION, text)
    if (managed := paths.get(edit.manifest, *managers.MANAGED_FIELDS)) is not None:
        paths.put(manifest, managers.MANAGED_FIELDS, managed)
    applied = compare.shown([*(change for change in changes if change.kind in take), *followed])
    pending = compare.shown([*(change for change in changes if change.kind not in take), *differing])
    return Completion(manifest, state, list(dict.fromkeys(problems)), draft.occasion, applied, pending, broken)


def _keeps_text(draft: Draft) -> bool:
    """Return whether a record keeps its text although there is news for it.

    An applier would write its own text back. And a record that does not name its object yet is renewed only along with
    another change, so that an upgrade writes nothing: what it lacks can be seen from the object at any time.
    """
    edit, record, stored = draft.edit, draft.record, draft.stored
    if provenance.ANNOTATION in draft.writers.applied:
        return True
    is_asked = draft.occasion or edit.adopt or edit.reset or edit.removed
    has_layers = (record.state, record.default, record.secret) == (stored.state, stored.default, stored.secret)
    return (
        not stored.name and not is_asked and has_layers and same_content(draft.manifest, edit.previous or edit.manifest)
    )
