"""Deletes a tenant or a cluster, or a tenant with all its clusters, unless one of them is protected."""

import time
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import retry_on_conflict

FINALIZER_SECONDS = 10

_FALSE = ("0", "f", "F", "false", "False", "FALSE")  # What the operator reads as false.
_NAMES_SHOWN = 20


class Deleted(NamedTuple):
    kind: str
    id: str
    repository: Manifest | None
    """What an operator would then do to its repository, if it manages one."""

    def as_json(self) -> Manifest:
        return {"kind": self.kind, "id": self.id} | ({"repository": self.repository} if self.repository else {})


def delete(caller: Caller, kind: Kind, name: str, *, cascade: bool = False) -> list[Deleted]:
    """Returns what went, or in a dry run what would go, in that order. Only the exact name counts."""
    if cascade and kind == names.TENANT:
        with caller.store.transaction():
            return _cascade(caller, name)
    store = caller.store

    def attempt() -> tuple[Manifest, list[str]]:
        stored = store.get(kind, name)
        check_unprotected(stored)
        clusters = []
        for cluster in store.scan(names.CLUSTER, tenant=name) if kind == names.TENANT else ():
            check_unprotected(cluster, tenant=name)
            clusters.append(names.name_of(cluster))
        store.delete(kind, stored, dry_run=caller.dry_run)
        return stored, clusters

    stored, clusters = retry_on_conflict(store, attempt)
    if clusters:
        fate = "remain"
        if store.operator_may_follow:
            fate = "go with it where the Lieutenant Operator runs, and else remain"
        caller.warn(f"the tenant's clusters {fate}: {_listed(clusters)}; ?cascade=true deletes them")
    return [_describe(store, kind, stored)]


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


def _cascade(caller: Caller, name: str) -> list[Deleted]:
    """The tenant goes last, so that the same request finishes whatever an interruption left."""
    store = caller.store
    try:
        tenant = store.get(names.TENANT, name)
    except errors.NotFound:
        if not (planned := _delete_clusters(store, name, dry_run=True)):
            raise
        caller.warn(f"there is no tenant {name}, but there are clusters that name it")
        return planned if caller.dry_run else _delete_clusters(store, name, dry_run=False)
    _delete_one(store, names.TENANT, tenant, dry_run=True)
    planned = _delete_clusters(store, name, dry_run=True)
    if not caller.dry_run:
        planned = _delete_clusters(store, name, dry_run=False)
        _await_clusters(store, name)
        _delete_one(store, names.TENANT, tenant, dry_run=False)
    return [*planned, _describe(store, names.TENANT, tenant)]


def _delete_clusters(store: Store, tenant: str, *, dry_run: bool) -> list[Deleted]:
    deleted = []
    for cluster in store.scan(names.CLUSTER, tenant=tenant):
        _delete_one(store, names.CLUSTER, cluster, dry_run=dry_run, tenant=tenant)
        deleted.append(_describe(store, names.CLUSTER, cluster))
    return sorted(deleted, key=lambda item: item.id)


def _delete_one(store: Store, kind: Kind, listed: Manifest, *, dry_run: bool, tenant: str = "") -> None:
    """A dry run asks Kubernetes for all that could refuse: the caller's rights, and admission."""

    def remove(stored: Manifest) -> None:
        if not tenant or paths.get(stored, "spec", "tenantRef", "name") == tenant:
            check_unprotected(stored, tenant=tenant)
            store.delete(kind, stored, dry_run=dry_run)

    with suppress(errors.NotFound):
        try:
            remove(listed)
        except errors.Conflict:
            retry_on_conflict(store, lambda: remove(store.get(kind, names.name_of(listed))))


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


def _describe(store: Store, kind: Kind, manifest: Manifest) -> Deleted:
    spec = manifest.get("spec") or {}
    template = spec.get("gitRepoTemplate")
    if not store.operator_may_follow or template is None or template.get("repoType") == "unmanaged":
        return Deleted(kind.kind, names.name_of(manifest), None)
    repository = {
        "url": spec.get("gitRepoURL", ""),
        "path": "/".join(filter(None, (template.get("path"), template.get("repoName")))),
        "deletionPolicy": template.get("deletionPolicy") or spec.get("deletionPolicy") or "OperatorDefault",
    }
    return Deleted(kind.kind, names.name_of(manifest), {key: value for key, value in repository.items() if value})


def _listed(ids: list[str]) -> str:
    more = len(ids) - _NAMES_SHOWN
    return ", ".join(sorted(ids)[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
