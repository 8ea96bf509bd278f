"""The CustomResourceDefinitions are generated from the models, so that the two cannot drift apart."""

from typing import Any

from pydantic import BaseModel

from lieutenant_shim.model import Manifest, names, syn

Column = tuple[str, str, str]
"""A column of `kubectl get` has a heading, a type and JSON path."""

_KEPT = {"type", "description", "enum", "format", "pattern", "required", "minimum", "maximum"}
_KEPT |= {f"{bound}{what}" for bound in ("min", "max") for what in ("Length", "Items", "Properties")}
_DISPLAY_NAME = ("Display Name", "string", ".spec.displayName")


def _annotation(heading: str, section: str, key: str) -> Column:
    return heading, "string", f".metadata.{section}." + key.replace(".", r"\.")


def of_syn() -> list[Manifest]:
    """Return the CRDs of the kinds that the Lieutenant Operator defines too."""
    template = _annotation("Template", "labels", names.TEMPLATE_LABEL)
    templates = _annotation("Templates", "annotations", names.TEMPLATES)
    extends = _annotation("Extends", "annotations", names.EXTENDS)
    description = _annotation("Description", "annotations", names.DESCRIPTION)
    tenant = ("Tenant", "string", ".spec.tenantRef.name")
    # A cluster gets its first token once it is filled, so this is empty for one that waits or has failed.
    token = ("Token Valid", "boolean", ".status.bootstrapToken.tokenValid")
    return [
        define(names.TENANT, syn.Tenant, _DISPLAY_NAME, template, templates),
        define(names.CLUSTER, syn.Cluster, _DISPLAY_NAME, tenant, template, templates, token),
        define(names.TENANT_TEMPLATE, syn.TenantTemplate, extends, description),
    ]


def define(kind: names.Kind, model: type[BaseModel], *columns: Column) -> Manifest:
    source = model.model_json_schema()
    schema = _structural(source, source.get("$defs", {}))
    schema["properties"]["metadata"] = {"type": "object"}
    version = {
        "name": kind.api_version.rpartition("/")[2],
        "served": True,
        "storage": True,
        **({"subresources": {"status": {}}} if "status" in schema["properties"] else {}),
        "additionalPrinterColumns": [
            {"name": heading, "type": type_, "jsonPath": path}
            for heading, type_, path in (*columns, ("Age", "date", ".metadata.creationTimestamp"))
        ],
        "schema": {"openAPIV3Schema": schema},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{kind.group}"},
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {"kind": kind.kind, "plural": kind.plural, "singular": kind.kind.lower()},
            "versions": [version],
        },
    }


def _structural(node: dict[str, Any], definitions: dict[str, Any]) -> Manifest:
    """Return pydantic's JSON Schema as Kubernetes takes it, without references, unions or open objects.

    A model asks for a default in the CRD with `x-default`, since pydantic's own are Go's zero values.
    """
    if "anyOf" in node:
        (only,) = (member for member in node["anyOf"] if member.get("type") != "null")
        node = only | node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    schema = {key: value for key, value in node.items() if key in _KEPT or key.startswith("x-kubernetes-")}
    if "x-default" in node:
        schema["default"] = node["x-default"]
    if "const" in node:
        schema["enum"] = [node["const"]]
    if "items" in node:
        schema["items"] = _structural(node["items"], definitions)
    if "properties" in node:
        schema["properties"] = {key: _structural(item, definitions) for key, item in node["properties"].items()}
    elif isinstance(node.get("additionalProperties"), dict):
        schema["additionalProperties"] = _structural(node["additionalProperties"], definitions)
    elif node.get("type", "object") == "object":
        schema["x-kubernetes-preserve-unknown-fields"] = True
    return schema
