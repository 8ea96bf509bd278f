"""These are the webhook's refusals that concern other objects than the one under review. The API makes the same."""

from collections.abc import Callable

from lieutenant_shim import errors
from lieutenant_shim.fleet import deletable, waiting
from lieutenant_shim.fleet.registry import Registry
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.templating import claims, managers
from lieutenant_shim.templating.context import Context
from lieutenant_shim.webhook.reviews import Request, Verdict


class Guards:
    def __init__(self, backend: KubernetesBackend, context_of: Callable[[Manifest], Context]) -> None:
        self._backend, self._store, self._context_of = backend, backend.as_service(), context_of
        self._registry = Registry(backend.may_have_missed)
        for kind in (names.TENANT, names.CLUSTER):
            backend.informer(kind, claims.of, on_change=lambda _, old, new: self._registry.note(old or (), new or ()))

    def of_deletion(self, request: Request, stored: Manifest) -> Verdict:
        """Decide on a deletion. Nothing is refused once the whole namespace is being deleted."""
        name, foreground = names.name_of(stored), paths.get(request.options, "propagationPolicy") == "Foreground"
        try:
            deletable.check_unprotected(stored, "kubectl")
            deletable.check_operator_can_finish([self._store], stored, foreground=foreground)
            deletable.check_policy_is_current(stored, lambda: self._context_of(stored))
            if stored["kind"] == names.TENANT.kind:  # This comes last, since a cascade's dry run expects it.
                deletable.check_no_clusters(name, self._clusters_of(name), "kubectl")
        except (errors.Forbidden, errors.InUse) as refusal:
            namespace = self._backend.client.call("GET", f"/api/v1/namespaces/{self._backend.namespace}")
            if not paths.get(namespace, "metadata", "deletionTimestamp"):
                return Verdict(refusal=refusal)
        return Verdict()

    def of_write(self, request: Request, filled: Verdict) -> Verdict:
        """Decide on a write, as the templates have filled it."""
        manifest = filled.manifest or request.new or {}
        if filled.refusal or request.is_our_create:
            return filled
        try:
            if not request.old and manifest["kind"] == names.TENANT.kind and (name := names.name_of(manifest)):
                waiting.check_inherits_nothing(self._store, manifest, self._clusters_of(name))
            if _is_exempt(request):
                return filled
            with self._registry.claiming([self._store], request.old, manifest, dry_run=request.dry_run):
                return filled
        except errors.InUse as refusal:
            return Verdict(refusal=refusal)

    def _clusters_of(self, tenant: str) -> list[Manifest]:
        return list(self._store.scan(names.CLUSTER, tenant=tenant))


def _is_exempt(request: Request) -> bool:
    """Tell whether the repository is changed by the operator, or by one of our programs, which make their own check."""
    changed = {
        field for field in claims.FIELDS if paths.get(request.new, *field) not in (None, paths.get(request.old, *field))
    }
    if not changed or not request.old:
        return False
    writers = managers.of(request.new)
    return changed <= writers.operator | writers.ours
