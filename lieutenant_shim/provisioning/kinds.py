"""This module holds what is known of Kubernetes' own kinds without asking it."""

import re

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.provisioning.world import Ref

NEED_A_POLICY = ("Namespace", "PersistentVolumeClaim", "CustomResourceDefinition")
"""An entry for one of these must state its `deletionPolicy`. A kind more would make stored templates invalid."""
PRECIOUS = (*NEED_A_POLICY, "PersistentVolume", "Tenant", "Cluster", "ServiceAccount")
"""These kinds hold data or a credential, as does the Secret with an account's token."""
TOKEN_ACCOUNT = "kubernetes.io/service-account.name"

_NAMESPACED = {"ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim", "Pod"}
_NAMESPACED |= {"ResourceQuota", "LimitRange", "Role", "RoleBinding", "NetworkPolicy", "Ingress"}
_NAMESPACED |= {"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}
COMMON = _NAMESPACED | {"Namespace", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition"}

# Other groups that end in .k8s.io, such as the Gateway API's, are custom resources.
_DOTTED_GROUPS = {"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination"}
_DOTTED_GROUPS |= {"discovery", "events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization"}
_DOTTED_GROUPS |= {"resource", "scheduling", "storage"}

# Exported manifests and charts have these as empty placeholders. Applied, each would undo what Kubernetes put there.
_FILLED: dict[str, list[paths.Path]] = {
    "ServiceAccount": [("secrets",)],
    "Service": [("spec", "clusterIP"), ("spec", "clusterIPs")],
    "PersistentVolumeClaim": [("spec", "volumeName")],
    "Pod": [("spec", "nodeName")],
    "APIService": [("spec", "caBundle")],
    "CustomResourceDefinition": [("spec", "conversion", "webhook", "clientConfig", "caBundle")],
}


_RBAC = "rbac.authorization.k8s.io"
_DNS_NAME = names.DNS_NAME, "at most 253 lower-case letters, digits, '-' and '.'"
_DNS_LABEL = names.DNS_LABEL, "at most 63 lower-case letters, digits and '-'"
_PATH_SEGMENT = re.compile(r"(?!\.\.?\Z)[^/%]{1,253}"), "at most 253 characters, without '/' and '%'"


def is_precious(manifest: Manifest) -> bool:
    """Return whether an object holds data or a credential, and so goes only with its owner or on a person's word."""
    return manifest["kind"] in PRECIOUS or is_credential(manifest)


def is_credential(manifest: Manifest) -> bool:
    is_token = (manifest["kind"], manifest.get("type")) == ("Secret", "kubernetes.io/service-account-token")
    return is_token or manifest["kind"] == "ServiceAccount"


def container(ref: Ref) -> str:
    """Return a key for what goes along with a Namespace or a CRD, or '' for any other object.

    A kind does not tell its CRD's name, so all CRDs of one group have the same key.
    """
    if ref.kind == "CustomResourceDefinition":
        return f"group {ref.name.partition('.')[2]}"
    return ref.name if ref.kind == "Namespace" else ""


def containers_of(ref: Ref) -> set[str]:
    """Return the `container` keys of the objects whose deletion would take this one along."""
    return {ref.namespace, "" if is_built_in(ref.api_version) else f"group {ref.group}"} - {""}


def name_problem(ref: Ref) -> str:
    """Return why Kubernetes would refuse an object's name, or ''. An unknown kind may have rules of its own."""
    if ref.group == "" and ref.kind in ("Namespace", "Service"):
        pattern, rule = _DNS_LABEL
    elif ref.group == names.TENANT.group or (is_built_in(ref.api_version) and ref.kind in (*COMMON, *PRECIOUS)):
        pattern, rule = _PATH_SEGMENT if ref.group == _RBAC else _DNS_NAME
    else:
        pattern, rule = _PATH_SEGMENT
    return (
        "" if pattern.fullmatch(ref.name) else f"{ref.name[:80]!r} cannot be the name of a {ref.kind}: it takes {rule}"
    )


def is_built_in(api_version: str) -> bool:
    group = api_version.rpartition("/")[0]
    return "." not in group or (group.endswith(".k8s.io") and group.removesuffix(".k8s.io") in _DOTTED_GROUPS)


def namespaced(ref: Ref) -> bool | None:
    """Return whether a common kind has a namespace, and None for any other."""
    return ref.kind in _NAMESPACED if is_built_in(ref.api_version) and ref.kind in COMMON else None


def without_what_kubernetes_fills(manifest: Manifest) -> Manifest:
    """Drop the empty placeholders from a manifest of a built-in kind, and return it."""
    kind = manifest["kind"]
    if kind == "ClusterRole" and manifest.get("aggregationRule"):
        manifest.pop("rules", None)
    for path in _FILLED.get(kind, ()):
        _drop_if_empty(manifest, path)
    if kind.endswith("WebhookConfiguration") and isinstance(webhooks := manifest.get("webhooks"), list):
        for webhook in webhooks:
            _drop_if_empty(webhook, ("clientConfig", "caBundle"))
    return manifest


def _drop_if_empty(manifest: Manifest, path: paths.Path) -> None:
    if paths.get(manifest, *path) in ("", []):
        del paths.get(manifest, *path[:-1])[path[-1]]
