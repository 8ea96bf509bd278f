"""These pages show one tenant or cluster, give its install command, and delete it."""

import shlex
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from lieutenant_shim import errors
from lieutenant_shim.console.lists import PAGE_SIZE
from lieutenant_shim.console.visit import Visit, unless_refused
from lieutenant_shim.fleet import cluster_status, delete, history, inspect, phases, selection, table, tokens, views
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.server import origins, statuses

_CLUSTER_COLUMNS = ("id", "displayName", "phase", "kubernetesVersion", "lastSeen")


def show(visit: Visit, kind: Kind, id: str) -> None:
    caller, found = visit.caller, inspect.read(visit.caller, kind, id)
    name = names.name_of(found.manifest)
    own: dict[str, Any]
    if kind == names.CLUSTER:
        may_install = visit.service.bootstrap and visit.may("update", kind, name)
        own = {"standing": phases.read(caller, found.manifest), "may_install": may_install}
    else:
        query = table.Query(selection=selection.parse(tenants=[name]), columns=_CLUSTER_COLUMNS, limit=PAGE_SIZE)
        clusters, refusal = unless_refused(lambda: table.read(caller, names.CLUSTER, query))
        own = {"clusters": clusters, "refusal": refusal}
    visit.render(
        f"{kind.kind.lower()}.html",
        kind=kind,
        found=found,
        view=orjson.loads(views.encode(views.of(kind, found.manifest))),
        history=history.read(caller.store, found.manifest),
        **own,
    )


def install(visit: Visit, id: str) -> None:
    """Show the command that installs Steward, or issue a new one."""
    caller, bootstrap = visit.caller, visit.service.bootstrap
    cluster = caller.find(names.CLUSTER, id)
    name = names.name_of(cluster)
    if not bootstrap:
        raise errors.NotSupported(tokens.NEEDS_KUBERNETES)
    caller.store.authorize("update", names.CLUSTER, name)
    if visit.is_post:
        if visit.confirmation:
            cluster_status.reset_token(caller, name)
        return visit.redirect(visit.here())
    # The console's own address may be behind a sign-in that kubectl cannot pass.
    base, token = caller.settings.api_host.rstrip("/") or origins.base_url(visit.req), tokens.unused(cluster)
    url = bootstrap.urls(caller, base, {name: token}).get(name)
    return visit.render(
        "install.html",
        kind=names.CLUSTER,
        view=views.of(names.CLUSTER, cluster),
        command=url and f"kubectl apply -f {shlex.quote(url)}",
        token=token,
        may_renew=visit.may("patch", cluster_status.KIND, name),
    )


def remove(visit: Visit, kind: Kind, id: str) -> None:
    """Show what a deletion would do, and delete once the id has been typed."""
    caller, listing = visit.caller, visit.url() if kind == names.CLUSTER else visit.url("tenants")
    caller.store.authorize("delete", kind, id)
    outcome, refusal = None, ""
    try:
        if visit.confirmation and visit.one("typed") == id:
            with suppress(errors.NotFound):  # The first of two clicks has deleted it.
                delete.delete(caller, kind, id)
            return visit.redirect(f"{listing}?done=deleted")
        outcome = delete.delete(replace(caller, dry_run=True), kind, id)
    except (errors.Forbidden, errors.InUse) as error:
        refusal = statuses.fail(visit.req, visit.resp, error)
    if outcome and visit.confirmation:
        visit.resp.status = 422
    return visit.render(
        "delete.html",
        kind=kind,
        view=views.of(kind, caller.find(kind, id)),
        outcome=outcome,
        repository=outcome and delete.describe(caller, outcome).get("repository"),
        refusal=refusal,
    )
