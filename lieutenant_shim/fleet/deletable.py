"""These checks decide whether a tenant or a cluster may be deleted. The API and the webhook both make them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.fleet import inspect
from lieutenant_shim.model import Manifest, names, paths, resources
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating.context import Context

GIT_REPO = names.Kind("syn.tools/v1alpha1", "GitRepo", "gitrepos")
HAS_CLUSTERS = "has-clusters"
LEAVING = "lieutenant-shim.dev/leaving"
"""A cascade puts a tenant's UID in this annotation, so that the controller makes no more clusters for it."""

_NAMES_SHOWN = 20
_HARSHNESS = {"Retain": 0, "Delete": 2}  # Between them lies Archive, which is also the operator's usual default.


def check_unprotected(manifest: Manifest, road: str, *, tenant: str = "") -> None:
    """Raise `Forbidden` for a protected object, with advice for the road: `kubectl`, `api` or another cause.

    Give `tenant` where the manifest is a cluster in the way of that tenant's deletion.
    """
    if not names.is_protected(manifest):
        return
    name = names.name_of(manifest)
    advice = {
        "kubectl": f"run `{_unprotect(manifest)}`",
        "api": f"PATCH /{manifest['kind'].lower()}s/{name} with the annotation {names.PROTECTED} set to 'false'",
    }.get(road, f"set its annotation {names.PROTECTED} to 'false'")
    subject = f"{tenant} has the cluster {name}, which is" if tenant else f"{name} is"
    raise errors.Forbidden(f"{subject} protected from deletion: to lift that, {advice}")


def check_policy_is_current(manifest: Manifest, read_context: Callable[[], Context]) -> None:
    """Raise `InUse` if an object's stored deletion policy is harsher than the one that a rollout would give it."""
    stored = deletion_policy(manifest)
    if stored == "Retain" or (context := read_context()).library is None:
        return
    due = deletion_policy(inspect.after_rollout(manifest, context).manifest)
    if is_harsher(stored, due):
        name = names.name_of(manifest)
        chosen = f"--tenant {name}" if manifest["kind"] == names.TENANT.kind else f"--cluster {name} --with-tenants"
        reason = (
            f"{name} still has the deletion policy {stored}, but its templates now give {due}: "
            f"first run `lieutenant-shim rollout {chosen} --apply`"
        )
        raise errors.InUse(reason, problems=[Problem(("spec", "deletionPolicy"), reason, "behind")])


def is_harsher(policy: str, other: str) -> bool:
    return _HARSHNESS.get(policy, 1) > _HARSHNESS.get(other, 1)


def deletion_policy(manifest: Manifest) -> str:
    """Return the policy by which the operator would treat an object's repository."""
    inner, outer = (paths.get(manifest, "spec", *within, "deletionPolicy") for within in (["gitRepoTemplate"], []))
    return inner or outer or "OperatorDefault"


def check_no_clusters(tenant: str, clusters: Sequence[Manifest], road: str) -> None:
    """Raise unless a tenant has no clusters left. The operator cannot let go of a cluster whose tenant is missing."""
    for cluster in clusters:
        check_unprotected(cluster, road, tenant=tenant)
    if not clusters:
        return
    if road == "api":
        advice = "delete them first, or add ?cascade=true"
    elif any(names.annotation(cluster, resources.MADE_BY) for cluster in clusters):
        advice = f"a ResourceTemplate would make some again, so send the API DELETE /tenants/{tenant}?cascade=true"
    else:
        advice = "delete them first, and wait until they are gone"
    reason = f"{tenant} still has clusters: {listed(clusters)}; {advice}"
    raise errors.InUse(reason, problems=[Problem((), reason, HAS_CLUSTERS)])


def check_operator_can_finish(readers: Sequence[Store], manifest: Manifest, *, foreground: bool = False) -> None:
    """Raise `Forbidden` if the GitRepo that the operator keeps for an object would make its deletion hang."""
    if not (git_repo := _git_repo(readers, manifest)):
        return
    name = names.name_of(manifest)
    if names.is_protected(git_repo):
        raise errors.Forbidden(
            f"the operator protects the GitRepo of {name} from deletion: to lift that, run `{_unprotect(git_repo)}`"
        )
    if foreground:
        raise errors.Forbidden(
            f"{name} cannot be deleted in the foreground, since the operator would keep making its GitRepo again: "
            "leave out --cascade=foreground, or give Argo CD the sync option PrunePropagationPolicy=background"
        )


def is_leaving(tenant: Manifest) -> bool:
    """Tell whether a cascade has begun to delete this very tenant. The mark means nothing on a copy."""
    return names.annotation(tenant, LEAVING) == str(paths.get(tenant, "metadata", "uid"))


def listed(clusters: Sequence[Manifest]) -> str:
    """Return the first ids of some clusters, for a message."""
    ids, more = sorted(map(names.name_of, clusters)), len(clusters) - _NAMES_SHOWN
    return ", ".join(ids[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _git_repo(readers: Sequence[Store], owner: Manifest) -> Manifest | None:
    """Return the object's GitRepo, as the first identity that may read it sees it."""
    with suppress(errors.NotFound):
        for reader in readers:
            with suppress(errors.Forbidden):
                found = reader.get(GIT_REPO, names.name_of(owner))
                owners = [each.get("uid") for each in found["metadata"].get("ownerReferences") or ()]
                return found if paths.get(owner, "metadata", "uid") in owners else None
    return None


def _unprotect(manifest: Manifest) -> str:
    namespace, subject = paths.get(manifest, "metadata", "namespace"), f"{manifest['kind'].lower()}s.syn.tools"
    return f"kubectl -n {namespace} annotate {subject} {names.name_of(manifest)} --overwrite {names.PROTECTED}=false"
