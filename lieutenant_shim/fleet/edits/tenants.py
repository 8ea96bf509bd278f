"""This edit moves clusters to another tenant. Their repositories stay, since those fields are held."""

from collections.abc import Iterator
from dataclasses import dataclass

from lieutenant_shim.fleet import deletable
from lieutenant_shim.fleet.edits.subject import Subject
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import copies, repositories
from lieutenant_shim.templating.completion import Completion

COPY_FIRST = "copy-first"

_POLICY = ("spec", "deletionPolicy")
_OPERATORS_DEFAULT = "Archive"


@dataclass(frozen=True)
class Move:
    tenant: str

    def apply(self, subject: Subject) -> bool:
        moves = subject.kind == names.CLUSTER.kind and subject.get(repositories.TENANT_REF) != self.tenant
        if moves:
            subject.assign(repositories.TENANT_REF, self.tenant)
            _drop_owner(subject.manifest)
        return moves

    def unmatched(self) -> str:
        return f"No selected cluster belongs to another tenant than {self.tenant}, so none moves."


class Guard:
    """A Guard makes a cluster's move safe. It judges the completed cluster, so it comes after all other edits."""

    def apply(self, subject: Subject) -> bool:
        tenant = subject.get(repositories.TENANT_REF)
        if tenant != paths.get(subject.settled.manifest, *repositories.TENANT_REF):
            done = _keep_deletion_policy(subject)
            subject.problems += [*done.broken, *_another_repository(done, tenant)]
            if old := subject.settled_context.tenant:
                subject.problems.append(_copy_first(names.name_of(subject.manifest), old, subject.context.tenant or {}))
        return True

    def unmatched(self) -> str:
        return ""


def _drop_owner(cluster: Manifest) -> None:
    """Drop the old tenant's owner reference, with which its deletion would take the cluster along."""
    owners = cluster["metadata"].pop("ownerReferences", ())
    tenant = (names.TENANT.api_version, names.TENANT.kind)
    if others := [each for each in owners if (each.get("apiVersion"), each.get("kind")) != tenant]:
        cluster["metadata"]["ownerReferences"] = others


def _keep_deletion_policy(subject: Subject) -> Completion:
    """Make the policy own where it would get harsher or be left to the operator, and return the move's result."""
    done = subject.trial()
    in_effect = subject.get(copies.COPIES[_POLICY]) or subject.get(_POLICY) or _OPERATORS_DEFAULT
    for path in (_POLICY, copies.COPIES[_POLICY]):
        old, new = subject.get(path) or "", paths.get(done.manifest, *path) or ""
        if new != old and (not new or deletable.is_harsher(new, in_effect)):
            subject.make_own(path, old or in_effect)
            done = subject.trial()
    return done


def _another_repository(done: Completion, tenant: str) -> Iterator[Problem]:
    """Yield a problem if the cluster has only a URL, so that the operator would fill in a managed repository."""
    is_offered = any(change.path in (repositories.PATH, repositories.NAME) and not change.old for change in done.held)
    offered_type = next((change.new for change in done.held if change.path == repositories.TYPE), None)
    if is_offered and (paths.get(done.manifest, *repositories.TYPE) or offered_type) != "unmanaged":
        reason = f"the operator would give it a new repository from {tenant}: first set its gitRepo.type to unmanaged"
        yield Problem((), reason, "held")


def _copy_first(cluster: str, old: Manifest, new: Manifest) -> Problem:
    source, target = (
        paths.get(each, *repositories.URL) or f"the repository of {names.name_of(each)}" for each in (old, new)
    )
    vault = " to ".join(f"{names.name_of(each)}/{cluster}" for each in (old, new))
    return Problem.warning(COPY_FIRST, f"the file {cluster}.yml from {source} to {target}, and the Vault path {vault}")
