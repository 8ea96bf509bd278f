"""Changes a tenant or cluster that exists. Templates are read only if the change needs them."""

from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import create, ids, tokens, views
from lieutenant_shim.fleet.caller import UNREADABLE, Caller, accepted, check_size
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store.conflicts import if_unchanged, retry_on_conflict
from lieutenant_shim.templating import repositories
from lieutenant_shim.templating.complete import Completion, Intent, complete
from lieutenant_shim.templating.library import named_by

_KEPT_BY_PUT = (("facts", names.INSTANCE_FACT), ("annotations", names.PROTECTED), ("gitRepo",))


def patch(caller: Caller, kind: Kind, given: str, body: View) -> Manifest:
    def attempt() -> Manifest:
        stored = caller.find(kind, given)
        old = views.of(kind, stored)
        new = paths.patched(old, body) | _names(caller, kind, old, body)
        paths.put(new, ("gitRepo",), {**new.get("gitRepo", {}), "type": old["gitRepo"].get("type")})
        change = views.changes(kind, old, new)
        nulls = {path for path, value in paths.leaves(change) if value is None}
        nulls |= views.emptied(kind, {"facts": body.get("facts")})
        changed = _edit(caller, kind, stored, change, Intent(nulls=nulls, report="dynamicFacts" in body))
        _warn_of_moved_facts(caller, body, stored, changed)
        return changed

    return retry_on_conflict(caller.store, attempt)


def put(caller: Caller, kind: Kind, given: str, body: View) -> tuple[Manifest, bool]:
    """Replace what the API shows, or create the object. Says whether it did the latter."""
    if body.get("id") and ids.prefixed(kind, body["id"]) != ids.prefixed(kind, given):
        raise errors.BadRequest(f"id is {given!r} in the path and cannot be another in the body")
    body = {key: value for key, value in body.items() if value is not None and key != "id"}

    def attempt() -> tuple[Manifest, bool]:
        with suppress(errors.NotFound):
            return _replace(caller, kind, caller.find(kind, given), body), False
        return create.create(caller, kind, body | {"id": given}), True

    return retry_on_conflict(caller.store, attempt)


def _replace(caller: Caller, kind: Kind, stored: Manifest, body: View) -> Manifest:
    old, kept = views.of(kind, stored), View()
    ours = [("annotations", key) for key in old.get("annotations", {}) if key.startswith(names.PREFIX)]
    for path in (*_KEPT_BY_PUT, *ours, *([] if "labels" in body else [("labels",)])):
        if (value := paths.get(old, *path)) is not None:
            paths.put(kept, path, value)
    new = paths.patched(kept, {key: value for key, value in body.items() if key not in views.STATUS})
    new |= {key: old[key] for key in views.STATUS if key in old} | _names(caller, kind, old, body)
    # Clients send an empty string for a field that they have no value for, so only a map's entries count.
    nulls = views.emptied(kind, {key: body.get(key) for key in ("facts", "gitRepo")})
    changed = _edit(caller, kind, stored, views.changes(kind, old, new), Intent(nulls=nulls, locates=True), whole=True)
    _warn_of_moved_facts(caller, body, stored, changed)
    return changed


def _warn_of_moved_facts(caller: Caller, body: View, stored: Manifest, changed: Manifest) -> None:
    """A value that is sent unchanged stays the templates', so a move takes it along though the request has it."""
    before, after = (paths.get(each, "spec", "facts") or {} for each in (stored, changed))
    sent = (body.get("facts") or {}).items()
    if moved := ", ".join(key for key, value in sent if value and value == before.get(key) != after.get(key)):
        caller.warn(f"these facts came from the old templates and moved; send them again to keep them: {moved}")


def _names(caller: Caller, kind: Kind, old: View, body: View) -> View:
    """The part of the new view that says which object it is, and which templates it names."""
    for key, of in (("id", kind), ("tenant", names.TENANT)):
        if body.get(key) and old.get(key) not in ids.candidates(of, body[key]):
            raise errors.BadRequest(f"{key} is {old.get(key, '')!r} and cannot change after creation")
    named, before = views.named_in(old, body), old.get("templates", [])
    if len(before) > 1 and named != before and body.get("template") and not body.get("templates"):
        caller.warn(f"template replaces all of {', '.join(before)}; send templates to name several")
    return {key: old[key] for key in views.FIXED if key in old} | {"templates": named}


def _edit(
    caller: Caller, kind: Kind, stored: Manifest, change: Manifest, intent: Intent, *, whole: bool = False
) -> Manifest:
    """Write the object, its status, both or neither. With `whole`, the change comes from a replacement."""
    store, name, result = caller.store, names.name_of(stored), stored
    check_size(paths.patched(stored, change), stored)
    status = change.pop("status", {})
    if change:
        previous = paths.patched(stored, {"metadata": {"managedFields": None}})
        draft = paths.patched(previous, change)
        if whole:  # `complete` knows a replacement by its missing record.
            draft = paths.patched(draft, {"metadata": {"annotations": {names.SOURCES: None}}})
        with caller.authorize_on_error("patch", kind, name):
            done = _complete(caller, kind, previous, draft, intent)
        result = _write(caller, kind, previous, change, done, whole=whole)
        caller.warn(*done.warnings)
        if kind == names.TENANT and done.occasion == "move":
            caller.warn(f"its clusters follow with `lieutenant-shim rollout --tenant {name} --apply`")
        if done.occasion == "first" and (token := tokens.retimed(stored, result)):
            with suppress(errors.Forbidden):
                result = store.patch(kind, name, token, status=True) if not caller.dry_run else result
    if status:
        latest = store.patch(kind, name, {"status": status}, status=True, dry_run=caller.dry_run)
        result = result | {"status": latest["status"]} if caller.dry_run else latest
    return result


def _complete(caller: Caller, kind: Kind, previous: Manifest, draft: Manifest, intent: Intent) -> Completion:
    site, moves = replace(caller.site, instance=None), named_by(draft) != named_by(previous)
    if moves:
        caller.store.authorize("create", kind)
    done = complete(draft, previous, None, None, site, times.now(), intent)
    if done.lacked_templates:
        try:
            tenant = _tenant_of(caller, previous)
            if (library := caller.library(used_by(draft, tenant))) is None:
                raise errors.TemplateError(UNREADABLE)
            done = complete(draft, previous, tenant, library, site, times.now(), intent)
        except (errors.TemplateError, errors.Unavailable) as error:
            # Others can try again when the store answers, but Steward's report must land.
            if moves or (isinstance(error, errors.Unavailable) and not intent.report):
                raise
            caller.warn(f"changed without the templates' rules and values: {error}")
    accepted(done)
    return done


def _tenant_of(caller: Caller, cluster: Manifest) -> Manifest | None:
    """A cluster's own account may not read its tenant, whose rules bind it all the same."""
    name = paths.get(cluster, *repositories.TENANT_REF)
    if not name or not names.DNS_NAME.fullmatch(name):
        return None
    with suppress(errors.Forbidden, errors.NotFound):
        try:
            return caller.store.get(names.TENANT, name)
        except errors.Forbidden:
            return caller.service.get_by_listing(names.TENANT, name)
    return None


def _write(
    caller: Caller, kind: Kind, previous: Manifest, change: Manifest, done: Completion, *, whole: bool
) -> Manifest:
    """A patch of just the keys that were sent has no precondition, so that concurrent ones all land."""

    def send(patch: Manifest, conditional: bool) -> Manifest:
        if not patch:
            return previous
        patch = if_unchanged(previous, patch) if conditional else patch
        return caller.store.patch(kind, names.name_of(previous), patch, dry_run=caller.dry_run)

    asked: Manifest = {}
    for path, _ in paths.leaves(change):
        if (value := paths.get(done.manifest, *path)) != paths.get(previous, *path):
            paths.put(asked, path, value)
    if paths.without_zeros(paths.patched(previous, asked)) == paths.without_zeros(done.manifest):
        return send(asked, whole)
    try:
        return send(paths.diff(previous, done.manifest), True)
    except errors.Forbidden:
        if done.occasion == "move" or not asked:
            raise
        # A cluster's own account may change neither our record nor its repository. The controller catches up.
        return send(asked, whole)
