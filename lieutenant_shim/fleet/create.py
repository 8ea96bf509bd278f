"""This module creates a tenant or a cluster, which is completed before its one write."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import bodies, cluster_status, commit, ids, tokens, views, waiting
from lieutenant_shim.fleet.caller import UNREADABLE, Caller, accepted
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit

_ID_RETRIES = 5


def create(caller: Caller, kind: Kind, sent: View) -> Outcome:
    """Create an object from a body as it was sent."""
    body, ignored = bodies.clean(kind, sent)
    return from_view(caller, kind, body).with_problems(*ignored)


def from_view(caller: Caller, kind: Kind, body: View, stated: Collection[paths.Path] = ()) -> Outcome:
    """Create an object from a body that `bodies.clean` has returned. The `stated` fields stay even if empty."""
    view = paths.patched({}, body)  # Without its nulls.
    view["templates"] = views.named_in({}, view)
    given = view.get("id") and ids.for_new(kind, view["id"])
    warnings = []
    if (own := paths.get(view, "facts", names.INSTANCE_FACT)) is not None:
        view = paths.patched(view, {"facts": {names.INSTANCE_FACT: None}})
        if own != caller.settings.instance:
            reason = f"ignored the fact {names.INSTANCE_FACT}, which the service gives a new cluster"
            warnings.append(Problem.warning("ignored", reason))
    with caller.authorize_on_error("create", kind), caller.store.transaction():
        tenant, absence = None, ""
        if kind == names.CLUSTER:
            view["tenant"], tenant, absence = find_tenant(caller, view.get("tenant") or "")
        # No cluster can be waiting for an id that we make up.
        early = waiting.clusters_of(caller, given) if kind == names.TENANT and given else []
        library = caller.library([*view["templates"], *used_by(tenant)])
        if view["templates"] and library is None:
            raise errors.TemplateError(f"cannot use the template {view['templates'][0]!r}: {UNREADABLE}")

        def under(name: str) -> Outcome:
            draft = _draft(caller, kind, view | {"id": name})
            if "status" in draft:  # It takes a second write, which must not be refused after the first.
                caller.store.authorize("patch", cluster_status.KIND, name)
            waiting.check_inherits_nothing(caller.store, draft, early)
            edit = Edit(draft, removed=views.nulls(kind, body), stated=stated, whole=True)
            done = complete(edit, Context(library, tenant, caller.site), roads.API)
            manifest = accepted(done, f", but {UNREADABLE}" if library is None and kind == names.TENANT else "")
            if kind == names.CLUSTER and caller.store.has_accounts:
                paths.put(manifest, ("status", "bootstrapToken"), tokens.new(manifest))
            outcome = commit.create(caller, manifest, done, id_is_new=not given)
            return replace(outcome, problems=[_worded(problem, absence) for problem in outcome.problems])

        for _ in range(0 if given else _ID_RETRIES):
            with suppress(errors.AlreadyExists):
                outcome = under(ids.generate(kind))
                break
        else:
            outcome = under(given or ids.generate(kind))
        if kind == names.TENANT and library is None:
            warnings.append(Problem.warning("no-templates", f"created without templates: {UNREADABLE}"))
        return outcome.with_problems(*warnings, *waiting.complete_clusters(caller, outcome.manifest, early))


def find_tenant(caller: Caller, given: str) -> tuple[str, Manifest | None, str]:
    """Return the full id of the tenant that a cluster names, with that tenant or else the reason why there is none."""
    if not given:
        raise errors.BadRequest("tenant is required: the id of the tenant that the cluster belongs to")
    full, hint = ids.prefixed(names.TENANT, ids.existing(given, "tenant")), ""
    try:
        tenant = caller.find_tenant(given)
    except errors.Forbidden:
        with suppress(errors.Forbidden):
            if full != given and caller.service.get_by_listing(names.TENANT, given):
                full = given
        return full, None, f"the tenant {full} is not readable with this token"
    except errors.NotFound:
        with suppress(errors.ShimError):
            hint = names.nearest(full, (entry.id for entry in caller.listing.entries(caller.store, names.TENANT)))
        return full, None, f"the tenant {full} does not exist yet{hint}"
    return names.name_of(tenant), tenant, ""


def _draft(caller: Caller, kind: Kind, view: View) -> Manifest:
    metadata = {"namespace": caller.settings.namespace, "creationTimestamp": times.stamp(times.now())}
    blank = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": {}}
    draft: Manifest = paths.patched(blank, views.changes(kind, {}, view))
    commit.check_limits(draft)  # Before any template has to read it.
    return draft


def _worded(problem: Problem, absence: str) -> Problem:
    if problem.code == "missing-tenant":
        return problem._replace(reason=f"stored unfilled: {absence or problem.reason}")
    return problem
