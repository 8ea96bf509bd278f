"""This module deletes a tenant, a cluster, or a tenant with all its clusters."""

import time
from contextlib import suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit, deletable, ids, versions
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths, resources
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store.conflicts import retry_on_conflict

FINALIZER_SECONDS = 10


def delete(caller: Caller, kind: Kind, name: str, expected: versions.Expected = None) -> Outcome:
    """Delete the object of exactly this name. A tenant must have no clusters."""

    def attempt() -> Outcome:
        stored = caller.store.get(kind, ids.existing(name))
        versions.check(stored, expected)
        _check(caller, stored)
        if kind == names.TENANT:
            deletable.check_no_clusters(name, _clusters_of(caller, name), caller.cause)
        return commit.delete(caller, stored)

    return retry_on_conflict(caller.store, attempt)


def cascade(caller: Caller, name: str, expected: versions.Expected = None) -> list[Outcome]:
    """Delete a tenant's clusters and then the tenant, so that the same call finishes what an interruption left.

    Every deletion is tried out first, so that one refusal keeps all the objects.
    """
    trial = replace(caller, dry_run=True)
    with caller.store.transaction():
        try:
            tenant = caller.store.get(names.TENANT, ids.existing(name))
        except errors.NotFound:
            if expected is not None or not (planned := _delete_each(trial, _clusters_of(caller, name), name)):
                raise
            first, *rest = planned if caller.dry_run else _delete_clusters(caller, name) or planned
            reason = f"there is no tenant {name}, but there are clusters that name it"
            return [first.with_problems(Problem.warning("missing-tenant", reason)), *rest]
        versions.check(tenant, expected)
        clusters = _clusters_of(caller, name)
        planned = _try_tenant(trial, tenant)
        planned[:0] = _delete_each(trial, clusters, name)
        if any(names.annotation(cluster, resources.MADE_BY) for cluster in clusters):
            mark = {"metadata": {"annotations": {deletable.LEAVING: tenant["metadata"]["uid"]}}}
            tenant = commit.update(caller, tenant, paths.patched(tenant, mark), merge=True).manifest
        return planned if caller.dry_run else [*_delete_clusters(caller, name), *_delete_each(caller, [tenant])]


def describe(caller: Caller, outcome: Outcome) -> Manifest:
    """Return the kind and id of a deleted object, and what an operator would then do to its repository."""
    described = {"kind": outcome.manifest["kind"], "id": names.name_of(outcome.manifest)}
    spec = outcome.manifest.get("spec") or {}
    template = spec.get("gitRepoTemplate")
    if not caller.store.operator_may_follow or template is None or template.get("repoType") == "unmanaged":
        return described
    repository = {
        "url": spec.get("gitRepoURL", ""),
        "path": "/".join(filter(None, (template.get("path"), template.get("repoName")))),
        "deletionPolicy": deletable.deletion_policy(outcome.manifest),
    }
    return described | {"repository": {key: value for key, value in repository.items() if value}}


def _check(caller: Caller, stored: Manifest, tenant: str = "") -> None:
    deletable.check_unprotected(stored, caller.cause, tenant=tenant)
    deletable.check_operator_can_finish([caller.service, caller.store], stored)
    with caller.authorize_on_error("delete", commit.kind_of(stored), names.name_of(stored)):
        deletable.check_policy_is_current(stored, lambda: caller.context_of(stored))


def _clusters_of(caller: Caller, tenant: str) -> list[Manifest]:
    return sorted(caller.store.scan(names.CLUSTER, tenant=tenant), key=names.name_of)


def _try_tenant(trial: Caller, tenant: Manifest) -> list[Outcome]:
    """Try out a tenant's deletion. The webhook is expected to refuse it for its clusters, and for nothing else."""
    try:
        return _delete_each(trial, [tenant])
    except errors.Forbidden as error:
        if [cause.get("reason") for cause in error.details.get("causes") or ()] != [deletable.HAS_CLUSTERS]:
            raise
        return [Outcome(tenant, None, [], [], [], trial.name, trial.cause)]


def _delete_clusters(caller: Caller, tenant: str) -> list[Outcome]:
    """Delete a tenant's clusters, and any that appear meanwhile, and wait until they are gone."""
    outcomes = _delete_each(caller, _clusters_of(caller, tenant), tenant)
    deadline, pause = time.monotonic() + FINALIZER_SECONDS, 0.05
    while left := _clusters_of(caller, tenant):
        if time.monotonic() > deadline:
            raise errors.InUse(
                f"these clusters of {tenant} are still there: {deletable.listed(left)}. A finalizer may hold them, "
                "and a tenant stays until its clusters are gone. Send the request again"
            )
        new = [cluster for cluster in left if not paths.get(cluster, "metadata", "deletionTimestamp")]
        outcomes += _delete_each(caller, new, tenant)
        time.sleep(pause)
        pause = min(2 * pause, 1)
    return list({names.name_of(outcome.manifest): outcome for outcome in outcomes}.values())


def _delete_each(caller: Caller, listed: list[Manifest], tenant: str = "") -> list[Outcome]:
    """Delete objects that were read a while ago, but for those that have gone or left the tenant since."""

    def remove(stored: Manifest) -> list[Outcome]:
        if tenant and paths.get(stored, "spec", "tenantRef", "name") != tenant:
            return []
        _check(caller, stored, tenant)
        return [commit.delete(caller, stored)]

    def remove_latest(stored: Manifest) -> list[Outcome]:
        with suppress(errors.NotFound):
            with suppress(errors.Conflict):
                return remove(stored)
            kind, name = commit.kind_of(stored), names.name_of(stored)
            return retry_on_conflict(caller.store, lambda: remove(caller.store.get(kind, name)))
        return []

    return [outcome for stored in listed for outcome in remove_latest(stored)]
