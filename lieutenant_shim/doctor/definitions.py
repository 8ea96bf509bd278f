"""This check compares the installed CRDs with those of this release."""

from collections.abc import Iterator

from lieutenant_shim.doctor.findings import Result, or_ok
from lieutenant_shim.doctor.installation import CONTROLLER, Installation
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import Manifest, crds, names, paths, resources
from lieutenant_shim.model.names import Kind

_CRD = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
_OURS = "Apply deploy/controller/crds.yaml, or install or upgrade the chart in deploy/chart-crds."
_SYNS = "Install or upgrade the Lieutenant Operator. Without it, apply deploy/crds."


def check(site: Installation) -> Iterator[Result]:
    return or_ok(_results(site), "Every CRD is installed, and has all the fields that this release writes.")


def _results(site: Installation) -> Iterator[Result]:
    wanted = {_kind(each): each for each in (*crds.of_syn(), *resources.definitions())}
    missing = [kind for kind in wanted if not site.serves(kind)]
    for kind in missing:
        # The controller cannot start without its kinds. The others do without all but tenants and clusters.
        is_needed = kind in (names.TENANT, names.CLUSTER) or site.is_known_to_have(CONTROLLER)
        yield Result("error" if is_needed else "note", f"The CRD of {kind.kind} is not installed.", _advice(kind))
    for kind in (kind for kind in wanted if kind not in missing):
        stored = site.client.call("GET", url(_CRD, name=names.name_of(wanted[kind])))
        if lacking := list(_lacking(_schema(wanted[kind], kind), _schema(stored, kind))):
            message = f"The CRD of {kind.kind} is outdated, so Kubernetes drops these fields."
            yield Result("warning" if kind.group == names.TENANT.group else "error", message, _advice(kind), lacking)


def _advice(kind: Kind) -> str:
    return _SYNS if kind.group == names.TENANT.group else _OURS


def _kind(definition: Manifest) -> Kind:
    spec = definition["spec"]
    return Kind(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"], spec["names"]["plural"])


def _schema(definition: Manifest, kind: Kind) -> Manifest:
    versions = {f"{kind.group}/{each['name']}": each for each in definition["spec"]["versions"]}
    return paths.get(versions, kind.api_version, "schema", "openAPIV3Schema") or {}


def _lacking(wanted: Manifest, found: Manifest, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the fields of one schema that Kubernetes would prune under another."""
    if found.get("x-kubernetes-preserve-unknown-fields"):
        return
    for name, inner in wanted.get("properties", {}).items():
        if name in found.get("properties", ()):
            yield from _lacking(inner, found["properties"][name], (*path, name))
        elif "additionalProperties" not in found:
            yield ".".join((*path, name))
    for key in ("items", "additionalProperties"):
        if isinstance(wanted.get(key), dict) and isinstance(found.get(key), dict):
            yield from _lacking(wanted[key], found[key], path)
