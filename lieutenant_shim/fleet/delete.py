"""Deletes a tenant or a cluster, or a tenant with all its clusters, unless one of them is protected."""

import time
from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import retry_on_conflict

FINALIZER_SECONDS = 10

_FALSE = ("0", "f", "F", "false", "False", "FALSE")  # What the operator reads as false.
_NAMES_SHOWN = 20


def delete(caller: Caller, kind: Kind, name: str) -> Outcome:
    """Delete the object of exactly this name."""

    def attempt() -> Outcome:
        stored = caller.store.get(kind, name)
        check_unprotected(stored)
        clusters = []
        for cluster in caller.store.scan(names.CLUSTER, tenant=name) if kind == names.TENANT else ():
            check_unprotected(cluster, tenant=name)
            clusters.append(names.name_of(cluster))
        outcome = commit.delete(caller, stored)
        if not clusters:
            return outcome
        fate = "remain"
        if caller.store.operator_may_follow:
            fate = "go with it where the Lieutenant Operator runs, and else remain"
        reason = f"the tenant's clusters {fate}: {_listed(clusters)}; ?cascade=true deletes them"
        return outcome.with_problems(Problem.warning("clusters", reason))

    return retry_on_conflict(caller.store, attempt)


def is_protected(manifest: Manifest) -> bool:
    return paths.get(manifest, "metadata", "annotations", names.PROTECTED) not in (None, *_FALSE)


def check_unprotected(manifest: Manifest, *, tenant: str = "") -> None:
    """Raises `Forbidden`. Give `tenant` where the manifest is a cluster in the way of that tenant's deletion."""
    if is_protected(manifest):
        name = names.name_of(manifest)
        subject = f"{tenant} has the cluster {name}, which is" if tenant else f"{name} is"
        raise errors.Forbidden(
            f"{subject} protected from deletion: to lift that, PATCH /{manifest['kind'].lower()}s/{name} with the "
            f"annotation {names.PROTECTED} set to 'false'"
        )


def cascade(caller: Caller, name: str) -> list[Outcome]:
    """Delete a tenant's clusters and then the tenant, so that the same call finishes what an interruption left."""
    store, trial = caller.store, replace(caller, dry_run=True)
    with store.transaction():
        try:
            tenant = store.get(names.TENANT, name)
        except errors.NotFound:
            if not (planned := _delete_clusters(trial, name)):
                raise
            first, *rest = planned if caller.dry_run else _delete_clusters(caller, name) or planned
            reason = f"there is no tenant {name}, but there are clusters that name it"
            return [first.with_problems(Problem.warning("missing-tenant", reason)), *rest]
        last = _delete_one(trial, tenant)
        planned = _delete_clusters(trial, name)
        if not caller.dry_run:
            planned = _delete_clusters(caller, name)
            _await_clusters(store, name)
            last = _delete_one(caller, tenant)
        return [*planned, *last]


def _delete_clusters(caller: Caller, tenant: str) -> list[Outcome]:
    clusters = sorted(caller.store.scan(names.CLUSTER, tenant=tenant), key=names.name_of)
    return [outcome for cluster in clusters for outcome in _delete_one(caller, cluster, tenant)]


def _delete_one(caller: Caller, listed: Manifest, tenant: str = "") -> list[Outcome]:
    """Delete an object that was listed, unless it has gone or left the tenant since."""

    def remove(stored: Manifest) -> list[Outcome]:
        if tenant and paths.get(stored, "spec", "tenantRef", "name") != tenant:
            return []
        check_unprotected(stored, tenant=tenant)
        return [commit.delete(caller, stored)]

    with suppress(errors.NotFound):
        with suppress(errors.Conflict):
            return remove(listed)
        kind, name = commit.kind_of(listed), names.name_of(listed)
        return retry_on_conflict(caller.store, lambda: remove(caller.store.get(kind, name)))
    return []


def _await_clusters(store: Store, tenant: str) -> None:
    """The operator reads the tenant before it lets go of a cluster, so a cluster that outlives it stays for ever."""
    deadline, pause = time.monotonic() + FINALIZER_SECONDS, 0.05
    while left := [names.name_of(cluster) for cluster in store.scan(names.CLUSTER, tenant=tenant)]:
        if time.monotonic() > deadline:
            raise errors.Conflict(
                f"{tenant} stays until its clusters are gone, and these are still there: {_listed(left)}. "
                "A finalizer may hold them. Send the request again"
            )
        time.sleep(pause)
        pause = min(2 * pause, 1)


def describe(caller: Caller, outcome: Outcome) -> Manifest:
    """Return the kind and id of a deleted object, and what an operator would then do to its repository."""
    spec = outcome.manifest.get("spec") or {}
    template, described = (
        spec.get("gitRepoTemplate"),
        {"kind": outcome.manifest["kind"], "id": names.name_of(outcome.manifest)},
    )
    if not caller.store.operator_may_follow or template is None or template.get("repoType") == "unmanaged":
        return described
    repository = {
        "url": spec.get("gitRepoURL", ""),
        "path": "/".join(filter(None, (template.get("path"), template.get("repoName")))),
        "deletionPolicy": template.get("deletionPolicy") or spec.get("deletionPolicy") or "OperatorDefault",
    }
    return described | {"repository": {key: value for key, value in repository.items() if value}}


def _listed(ids: list[str]) -> str:
    more = len(ids) - _NAMES_SHOWN
    return ", ".join(sorted(ids)[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
