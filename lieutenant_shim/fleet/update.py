"""This module changes a tenant or cluster that exists. Templates are read only if the change needs them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import bodies, commit, create, ids, moves, tokens, versions, views, waiting
from lieutenant_shim.fleet.caller import UNREADABLE, Caller, accepted
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store.conflicts import retry_on_conflict
from lieutenant_shim.templating import provenance, reports, repositories, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Completion
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import named_by

_KEPT_BY_PUT = (("facts", names.INSTANCE_FACT), ("annotations", names.PROTECTED), ("gitRepo",))


def patch(
    caller: Caller,
    kind: Kind,
    given: str,
    sent: View,
    expected: versions.Expected = None,
    reset: Collection[paths.Path] = (),
) -> Outcome:
    """Change the fields that a body names, and remove those that it sets to null.

    The overrides in `reset`, which are paths in the manifest, go back to the templates in the same write.
    """
    body, ignored = bodies.clean(kind, sent)

    def attempt() -> Outcome:
        stored = caller.find(kind, given)
        versions.check(stored, expected)
        old = views.of(kind, stored)
        _check_type_stays(old, body)
        new = paths.patched(old, body) | _names(caller, kind, stored, old, body)
        paths.put(new, ("gitRepo",), {**new.get("gitRepo", {}), "type": old["gitRepo"].get("type")})
        change = views.changes(kind, old, new)
        nulls = {path for path, value in paths.leaves(change) if value is None} | views.nulls(kind, body)
        spelt = views.spelt_out(kind, body)
        changed = _edit(caller, kind, stored, change, nulls, spelt, reset=reset, merge=expected is None)
        return changed.with_problems(*_moved_facts(body, changed))

    return retry_on_conflict(caller.store, attempt).with_problems(*ignored)


def put(caller: Caller, kind: Kind, given: str, sent: View, expected: versions.Expected = None) -> Outcome:
    """Replace what the API shows of an object, or create the object."""
    body, ignored = bodies.clean(kind, sent)
    if body.get("id") and ids.prefixed(kind, body["id"]) != ids.prefixed(kind, given):
        raise errors.BadRequest(f"id is {given!r} in the path and cannot be another in the body")
    body = {key: value for key, value in body.items() if value is not None}
    if "gitRepo" in body:  # An empty repository field counts as left out, so that a second send means the same.
        body["gitRepo"] = {key: value for key, value in body["gitRepo"].items() if value or key not in ("url", "type")}
    facts = {("spec", "facts", key) for key in body.get("facts", ())}

    def attempt() -> Outcome:
        with suppress(errors.NotFound):
            stored = caller.find(kind, given)
            versions.check(stored, expected)
            return _replace(caller, kind, stored, body)
        if expected is not None:
            raise errors.Stale(f"there is no {kind.kind.lower()} {given}, so nothing was stored")
        return create.from_view(caller, kind, body | {"id": given}, stated=facts)

    return retry_on_conflict(caller.store, attempt).with_problems(*ignored)


def _replace(caller: Caller, kind: Kind, stored: Manifest, body: View) -> Outcome:
    old, kept = views.of(kind, stored), View()
    ours = [("annotations", key) for key in old.get("annotations", {}) if key.startswith(names.PREFIX)]
    for path in (*_KEPT_BY_PUT, *ours, *([] if "labels" in body else [("labels",)])):
        if (value := paths.get(old, *path)) is not None:
            paths.put(kept, path, value)
    new = paths.patched(kept, {key: value for key, value in body.items() if key not in views.STATUS})
    new |= {key: old[key] for key in views.STATUS if key in old} | _names(caller, kind, stored, old, body)
    change = views.changes(kind, old, new)
    changed = _edit(caller, kind, stored, change, views.nulls(kind, body), views.spelt_out(kind, body), whole=True)
    return changed.with_problems(*_moved_facts(body, changed))


def _moved_facts(body: View, outcome: Outcome) -> Iterator[Problem]:
    """Warn of facts that a move took along: a value in an answer that is sent back stays the templates'."""
    before, after = (paths.get(each, "spec", "facts") or {} for each in (outcome.before, outcome.after))
    sent = (body.get("facts") or {}).items()
    if moved := ", ".join(key for key, value in sent if value and value == before.get(key) != after.get(key)):
        reason = f"these facts came from the old templates and moved; send them again to keep them: {moved}"
        yield Problem.warning("moved", reason)


def _check_type_stays(old: View, body: View) -> None:
    """Refuse a patch of the repository's type, which needs the location that a replacement works out."""
    if (asked := paths.get(body, "gitRepo", "type")) and asked != old["gitRepo"].get("type", "auto"):
        raise errors.BadRequest("gitRepo.type cannot change in a PATCH: send it in a PUT")


def _names(caller: Caller, kind: Kind, stored: Manifest, old: View, body: View) -> View:
    """Return the part of the new view that says which object it is, whose it is, and which templates it names."""
    new = {key: old[key] for key in views.FIXED if key in old} | {"templates": views.named_in(old, body)}
    before = old.get("templates", [])
    if len(before) > 1 and new["templates"] != before and body.get("template") and not body.get("templates"):
        raise errors.BadRequest(f"template would replace all of {', '.join(before)}: send the whole list as templates")
    for key, of in (("id", kind), ("tenant", names.TENANT)):
        if not body.get(key) or old.get(key) in ids.candidates(of, body[key]):
            continue
        if key == "id" or provenance.read(stored).state != "waiting":
            command = f"lieutenant-shim rollout --cluster {old['id']} --to-tenant ID"
            advice = f"; to move it, run `{command}`" if key == "tenant" else ""
            raise errors.BadRequest(f"{key} is {old.get(key, '')!r} and cannot change after creation{advice}")
        new["tenant"] = create.find_tenant(caller, body["tenant"])[0]
    return new


def _edit(
    caller: Caller,
    kind: Kind,
    stored: Manifest,
    change: Manifest,
    removed: set[paths.Path],
    spelt_out: set[paths.Path],
    *,
    reset: Collection[paths.Path] = (),
    whole: bool = False,
    merge: bool = False,
) -> Outcome:
    """Write the object, its status, both or neither.

    A move keeps the values that its request has `spelt_out`, so that a second send means the same. With `whole`, the
    change comes from a replacement. With `merge`, it may land beside a concurrent one.
    """
    name, draft = names.name_of(stored), paths.patched(stored, change)
    if change.keys() <= {"status"} and not reset:
        return commit.update(caller, stored, draft, merge=merge)
    commit.check_limits(draft, stored)  # Before any template has to read it.
    if is_move := _moves(stored, draft):
        caller.store.authorize("create", kind)
    is_report = not is_move and kind == names.CLUSTER and caller.is_account_of(name)
    with caller.authorize_on_error("patch", kind, name):
        pinned = spelt_out if is_move else ()
        edit = Edit(draft, stored, removed, pinned=pinned, whole=whole, is_ours=True, reset=reset)
        done = _take_report(caller, draft, stored) if is_report else _complete(caller, edit)
        accepted(done)
        plain = _as_asked(stored, change, done)
        if paths.without_zeros(plain) == paths.without_zeros(done.manifest):
            outcome = commit.update(caller, stored, plain, done, merge=merge)
        else:
            outcome = commit.update(caller, stored, done.manifest, done)
    if done.occasion == "first" and not caller.dry_run and (token := tokens.retimed(stored, outcome.manifest)):
        with suppress(errors.Forbidden):
            retimed = commit.update(caller, outcome.manifest, paths.patched(outcome.manifest, token), merge=True)
            outcome = replace(outcome, after=retimed.after)
    if kind == names.TENANT and done.occasion == "move":
        reason = f"its clusters follow with `lieutenant-shim rollout --tenant {name} --apply`"
        return outcome.with_problems(Problem.warning("moved", reason))
    return outcome


def _moves(stored: Manifest, draft: Manifest) -> bool:
    """Tell whether an edit names other templates or another tenant, which takes the right to create the object."""
    tenants = {paths.get(each, *repositories.TENANT_REF) for each in (stored, draft)}
    return named_by(draft) != named_by(stored) or len(tenants) > 1


def _complete(caller: Caller, edit: Edit) -> Completion:
    context = (
        caller.context_of(edit.manifest)
        if edit.needs_templates
        else Context(None, site=replace(caller.site, instance=None))
    )
    if context.library is None and edit.renames_templates:
        raise errors.TemplateError(UNREADABLE)
    done = complete(edit, context, roads.API)
    if context.library is None and edit.needs_templates:
        done.problems.append(_without_templates(UNREADABLE))
    if edit.previous and edit.kind == names.TENANT.kind and edit.renames_templates and not done.errors:
        clusters = waiting.clusters_of(caller, names.name_of(edit.previous))
        context = replace(context, library=caller.library(used_by(edit.previous, done.manifest, *clusters)))
        done.problems += moves.problems(edit.previous, done.manifest, clusters, context)
    return done


def _take_report(caller: Caller, draft: Manifest, stored: Manifest) -> Completion:
    """Check the facts in a cluster's own report. It must land even while the templates cannot be read."""
    context, trouble = Context(None), ""
    if reports.needs_templates(draft, stored):
        try:
            context = caller.context_of(draft)
            trouble = UNREADABLE if context.library is None else ""
        except errors.Unavailable as error:
            trouble = str(error)
    done = reports.take_report(draft, stored, context, roads.API)
    done.problems += [_without_templates(trouble)] if trouble else []
    return done


def _without_templates(why: str) -> Problem:
    return Problem.warning("no-templates", f"changed without the templates' rules and values: {why}")


def _as_asked(stored: Manifest, change: Manifest, done: Completion) -> Manifest:
    """Return the object with only those fields changed that the request named."""
    asked: Manifest = {}
    for path, _ in paths.leaves(change):
        if (value := paths.get(done.manifest, *path)) != paths.get(stored, *path):
            paths.put(asked, path, value)
    result: Manifest = paths.patched(stored, asked)
    return result
