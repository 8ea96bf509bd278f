"""This module judges whether an object is ready, waiting or failed, by `readyWhen` or else the rules of kstatus."""

from collections.abc import Callable
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.provisioning import evaluation
from lieutenant_shim.provisioning.world import Readiness, Ref

READY = Readiness()
_UNSEEN = Readiness("Waiting", "has a change that its controller has not seen yet")
_MAX_QUOTE = 200


def judge(live: Manifest, ready_when: str | None, context: evaluation.Context, *, confidential: bool) -> Readiness:
    """Return how an object stands. With `confidential`, no condition is quoted, as it may hold a secret value."""
    if paths.get(live, "metadata", "deletionTimestamp"):
        return Readiness("Waiting", "is being deleted")
    usual = _usual(_Status(live, confidential))
    if not ready_when:
        return usual
    try:
        if context.adding(Self=live).truth(ready_when, ("readyWhen",)):
            return READY
        unmet = Readiness("Waiting", "does not meet readyWhen yet")
    except errors.TemplateError as error:
        if not evaluation.lacks_key(error):
            raise
        unmet = Readiness("Waiting", f"does not meet readyWhen yet: {error.reason}")
    return usual if usual.state == "Failed" else unmet


def has_finished(job: Manifest) -> bool:
    status = _Status(job, confidential=True)
    return status.says("Complete") or status.says("Failed")


class _Status:
    """This reads an object's status, which may have any shape."""

    def __init__(self, live: Manifest, confidential: bool) -> None:
        self.live, self._confidential = live, confidential
        listed = self.get("conditions")
        conditions = (each for each in listed if isinstance(each, dict)) if isinstance(listed, list) else ()
        self.conditions = {str(each.get("type")): each for each in conditions}

    def get(self, key: str, default: Any = None) -> Any:
        return paths.get(self.live, "status", key) or default

    def lags(self, holder: Any) -> bool:
        """Return whether the status, or one condition, is about an earlier generation."""
        observed, generation = paths.get(holder, "observedGeneration"), self.live["metadata"].get("generation")
        return isinstance(observed, int) and isinstance(generation, int) and observed < generation

    def says(self, name: str, status: str = "True") -> bool:
        return str(self.conditions.get(name, {}).get("status")) == status

    def why(self, name: str) -> str:
        condition = self.conditions.get(name, {})
        parts = [condition.get("reason"), None if self._confidential else condition.get("message")]
        text = ": ".join(str(part) for part in parts if part)[:_MAX_QUOTE]
        return text and f" ({text})"


def _usual(status: _Status) -> Readiness:
    conditions = (status.conditions.get(name) for name in ("Ready", "Reconciling", "Stalled"))
    if status.lags(status.live.get("status")) or any(map(status.lags, conditions)):
        return _UNSEEN
    if status.says("Stalled"):
        return Readiness("Failed", "is stalled" + status.why("Stalled"))
    if status.says("Reconciling"):
        return Readiness("Waiting", "is being reconciled" + status.why("Reconciling"))
    ref = Ref.to(status.live)
    return _BY_KIND.get((ref.group, ref.kind), _ready_condition)(status)


def _ready_condition(status: _Status) -> Readiness:
    if "Ready" in status.conditions and not status.says("Ready"):
        return Readiness("Waiting", "is not Ready" + status.why("Ready"))
    return READY


def _definition(status: _Status) -> Readiness:
    if status.says("NamesAccepted", "False"):
        return Readiness("Failed", "has names that are not accepted" + status.why("NamesAccepted"))
    return READY if status.says("Established") else Readiness("Waiting", "is not established")


def _job(status: _Status) -> Readiness:
    if status.says("Failed"):
        return Readiness("Failed", "has failed" + status.why("Failed"))
    if status.says("Complete"):
        return READY
    suspended = paths.get(status.live, "spec", "suspend")
    return Readiness("Waiting", "is not complete, and is suspended" if suspended else "is not complete")


def _pod(status: _Status) -> Readiness:
    phase = status.get("phase", "Pending")
    if phase == "Failed":
        return Readiness("Failed", "has failed")
    if phase == "Succeeded" or status.says("Ready"):
        return READY
    for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
        reason = paths.get(container, "state", "waiting", "reason")
        if reason == "CrashLoopBackOff":
            return Readiness("Failed", f"has a container that keeps crashing ({reason})")
        if reason:
            return Readiness("Waiting", f"has a container that waits ({reason})")
    if status.says("PodScheduled", "False"):
        return Readiness("Waiting", "is not scheduled" + status.why("PodScheduled"))
    return Readiness("Waiting", f"is {phase} and not Ready" + status.why("Ready"))


def _workload(status: _Status) -> Readiness:
    kind, spec = status.live["kind"], status.live.get("spec") or {}
    if status.conditions.get("Progressing", {}).get("reason") == "ProgressDeadlineExceeded":
        return Readiness("Failed", "has a rollout that is stalled" + status.why("Progressing"))
    if kind == "DaemonSet":
        wanted = present = status.get("desiredNumberScheduled", 0)
        available, updated = status.get("numberAvailable", 0), status.get("updatedNumberScheduled", 0)
    else:
        wanted, present = spec.get("replicas", 1), status.get("replicas", 0)
        available, updated = status.get("availableReplicas", 0), status.get("updatedReplicas", 0)
    # Pods that the workload does not replace by itself are not waited for.
    updated += paths.get(spec, "updateStrategy", "rollingUpdate", "partition") or 0
    if kind == "ReplicaSet" or paths.get(spec, "updateStrategy", "type") == "OnDelete":
        updated = wanted
    if status.get("observedGeneration") is not None and min(available, updated) >= wanted >= present:
        return READY
    if spec.get("paused"):
        return Readiness("Waiting", "is not rolled out, because it is paused")
    counts = f"{min(updated, wanted)} of {wanted} pods are updated and {available} available"
    old = f", and {present - wanted} have yet to go" if present > wanted else ""
    return Readiness("Waiting", f"is not rolled out: {counts}{old}{status.why('ReplicaFailure')}")


_BY_KIND: dict[tuple[str, str], Callable[[_Status], Readiness]] = {
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _definition,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    **{("apps", kind): _workload for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")},
}
