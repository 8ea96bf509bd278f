"""Creates a tenant or a cluster, completed before its one write."""

from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import ids, saving, tokens, views
from lieutenant_shim.fleet.caller import UNREADABLE, Caller, accepted, check_size
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import conflicts
from lieutenant_shim.templating import provenance, repositories
from lieutenant_shim.templating.complete import Intent, complete

_ID_RETRIES = 5


def create(caller: Caller, kind: Kind, body: View) -> Manifest:
    view = paths.patched({}, body)  # Without its nulls.
    view["templates"] = views.named_in({}, view)
    given = view.get("id") and ids.for_new(kind, view["id"])
    intent = Intent(nulls=views.emptied(kind, body), locates=True)
    with caller.authorize_on_error("create", kind), caller.store.transaction():
        tenant, absence = _find_tenant(caller, view) if kind == names.CLUSTER else (None, "")
        library = caller.library([*view["templates"], *used_by(tenant)])
        if view["templates"] and library is None:
            raise errors.TemplateError(f"cannot use the template {view['templates'][0]!r}: {UNREADABLE}")

        def under(name: str) -> Manifest:
            draft = _draft(caller, kind, view | {"id": name})
            done = complete(draft, None, tenant, library, caller.site, times.now(), intent)
            manifest = accepted(done, f", but {UNREADABLE}" if library is None and kind == names.TENANT else "")
            if kind == names.CLUSTER and caller.store.has_accounts:
                paths.put(manifest, ("status", "bootstrapToken"), tokens.new(manifest))
            # Before the write, since afterwards the list would first wait for the watch to show it.
            sharing = _sharing(caller, kind, manifest) if paths.get(view, "gitRepo", "url") else []
            stored = _store(caller, kind, manifest, bool(given))
            caller.warn(*(_worded(problem, absence) for problem in done.warnings), *sharing)
            return stored

        for _ in range(0 if given else _ID_RETRIES):
            with suppress(errors.AlreadyExists):
                stored = under(ids.generate(kind))
                break
        else:
            stored = under(given or ids.generate(kind))
        if kind == names.TENANT and library is None:
            caller.warn(f"created without templates: {UNREADABLE}")
        if kind == names.TENANT and given:  # No cluster can be waiting for an id that we have just made up.
            complete_waiting_clusters(caller, stored)
        return stored


def _find_tenant(caller: Caller, view: View) -> tuple[Manifest | None, str]:
    """The cluster's tenant, or else why there is none. The view gets the tenant's full id."""
    if not (given := view.get("tenant")):
        raise errors.BadRequest("tenant is required: the id of the tenant that the cluster belongs to")
    try:
        tenant = caller.find_tenant(ids.existing(given, "tenant"))
    except errors.Forbidden:
        return None, f"the tenant {given} is not readable with this token"
    except errors.NotFound:
        full, hint = ids.prefixed(names.TENANT, given), ""
        with suppress(errors.ShimError):
            hint = names.nearest(full, (entry.id for entry in caller.listing.entries(caller.store, names.TENANT)))
        if not hint and full != given:
            hint = f"; one that is created with this id will be called {full}, and this cluster is not its"
        return None, f"the tenant {given} does not exist yet{hint}"
    view["tenant"] = names.name_of(tenant)
    return tenant, ""


def _draft(caller: Caller, kind: Kind, view: View) -> Manifest:
    if (own := paths.get(view, "facts", names.INSTANCE_FACT)) is not None:
        view = paths.patched(view, {"facts": {names.INSTANCE_FACT: None}})
        if own != caller.settings.instance:
            caller.warn(f"ignored the fact {names.INSTANCE_FACT}, which the service gives a new cluster")
    metadata = {"namespace": caller.settings.namespace, "creationTimestamp": times.stamp(times.now())}
    blank = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": {}}
    draft: Manifest = paths.patched(blank, views.changes(kind, {}, view))
    check_size(draft)
    return draft


def _worded(problem: Problem, absence: str) -> str:
    if problem.code == "missing-tenant":
        return f"stored unfilled: {absence or problem}"
    return str(problem)


def _store(caller: Caller, kind: Kind, manifest: Manifest, id_given: bool) -> Manifest:
    try:
        return caller.store.create(kind, manifest, dry_run=caller.dry_run)
    except errors.InDoubt as error:
        # Sent again, a request without an id would make a second object.
        name = names.name_of(manifest)
        if not id_given:
            with suppress(errors.ShimError):
                created = caller.store.get(kind, name)
                return conflicts.add_status(caller.store, kind, created, manifest.get("status", {}))
        raise errors.Unavailable(f"{error}; {name} may have been created, so retry with that id") from error


def _sharing(caller: Caller, kind: Kind, new: Manifest) -> list[str]:
    """Only a URL in a request is likely to be another object's. The other's name is not every caller's business."""
    repository = hash(repositories.identity(new))
    if (known := caller.listing.cached(kind)) is None:
        found = caller.store.mentioning(kind, paths.get(new, *repositories.URL))
        known = [caller.listing.entry(kind, manifest) for manifest in found]
    if any(entry.repository == repository for entry in known):
        return [f"another {kind.kind.lower()} has the same repository, and they would overwrite each other's files"]
    return []


def complete_waiting_clusters(caller: Caller, tenant: Manifest) -> None:
    """Complete the clusters that came first. The tenant exists by now, so whatever goes wrong is a warning."""
    name, inherited = names.name_of(tenant), []
    if caller.listing.cached(names.CLUSTER, name) == []:
        return
    try:
        for cluster in caller.store.scan(names.CLUSTER, tenant=name):
            try:
                if provenance.read(cluster).state not in ("new", "waiting"):
                    inherited.append(names.name_of(cluster))
                else:
                    _complete_waiting(caller, tenant, names.name_of(cluster))
            except errors.ShimError as error:
                caller.warn(f"cannot fill the waiting cluster {names.name_of(cluster)}: {error}")
    except errors.Forbidden:
        pass
    except errors.ShimError as error:
        caller.warn(f"cannot check for waiting clusters: {error}")
    if inherited:
        caller.warn(f"it takes over the clusters of an earlier tenant {name}: {', '.join(sorted(inherited))}")


def _complete_waiting(caller: Caller, tenant: Manifest, name: str) -> None:
    site = replace(caller.site, instance=caller.settings.instance or None, needs_repository=False)

    def attempt() -> None:
        stored = caller.store.get(names.CLUSTER, name)
        library = caller.library(used_by(stored, tenant))
        if library is not None or not used_by(stored):  # As at creation, the tenant alone will do.
            done = complete(stored, None, tenant, library, site, times.now())
            done.accepted()
            saving.save(caller.store, names.CLUSTER, stored, done, dry_run=caller.dry_run)

    conflicts.retry_on_conflict(caller.store, attempt)
