"""A template sees manifests under the names and types that the operator's Go structs give them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lieutenant_shim.gotemplate import schema, values
from lieutenant_shim.gotemplate.schema import Member, Type
from lieutenant_shim.model import shapes, syn, times
from lieutenant_shim.model.shapes import Shape

Data = values.Struct

_INITIALISMS = re.compile(r"^(Api|Ci|Uid|Url)(?![a-z])|Sha$")
_SCALARS = {"string": schema.STRING, "bool": schema.BOOL, "int": schema.INT, "time": schema.TIME}
_EMBEDDED = {
    "SecretKeySelector": syn.LocalObjectReference,
    "CompileMetaInstanceVersionInfo": syn.CompileMetaVersionInfo,
}
_Unknown = tuple[str, ...]
"""These members of an object cannot be read."""
_SET_BY_EACH_WRITE: _Unknown = ("Generation", "ResourceVersion")  # A value from these would never be up to date.
_SET_BY_CREATION: _Unknown = (*_SET_BY_EACH_WRITE, "UID", "Status")

# Members that Go has and that are not modelled. Naming them tells a refusal from a typo.
_COPYING = frozenset({"DeepCopy", "DeepCopyInto"})
_GENERATED = _COPYING | {"Marshal", "OpenAPIModelName", "Size", "String", "SwaggerDoc"}
_FROM_KUBERNETES = {"LocalObjectReference", "ObjectMeta", "OwnerReference", "SecretKeySelector", "SecretReference"}
_OF_METADATA = frozenset(
    {"GetDeletionGracePeriodSeconds", "GetDeletionTimestamp", "GetFinalizers", "GetGenerateName"}
    | {"GetGeneration", "GetManagedFields", "GetObjectMeta", "GetOwnerReferences", "GetResourceVersion"}
    | {"GetSelfLink", "GetUID", "ManagedFields"}
)
_OF_TYPE_META = frozenset({"GetObjectKind", "GroupVersionKind"})
_OF_RESOURCE = frozenset(
    {"DeepCopyObject", "GetCreationPolicy", "GetDeletionPolicy", "GetGitTemplate", "GetMeta", "GetSpec", "GetStatus"}
)
_OF_KIND = {
    "Cluster": {"GetEnableCompilePipeline"},
    "Tenant": {"GetCompilePipelineSpec", "GetCompilePipelineStatus"},
}


def of(
    owner: Mapping[str, Any],
    tenant: Mapping[str, Any] | None = None,
    *,
    filling: bool = False,
    extra: Mapping[str, Any] | None = None,
) -> Data:
    """Return the data for a Cluster and its tenant, or for a Tenant alone, which is then its own `.Tenant`.

    With `filling`, what the coming write will set cannot be read, and an object without a UID is taken as not stored
    yet. `extra` adds fields of plain JSON.
    """
    kind = "Tenant" if tenant is None else "Cluster"
    owner, of_owner = _prepared(owner, filling)
    of_owner = of_owner or (_SET_BY_EACH_WRITE if filling else ())
    tenant, of_tenant = (owner, of_owner) if tenant is None else _prepared(tenant, filling)
    root = _root(kind, of_owner, of_tenant, tuple(extra or ()))
    return Data(root, {"owner": owner, "tenant": tenant, "extra": dict(extra or {})})


def before_tenant(cluster: Mapping[str, Any]) -> Data:
    """Return the data for a Cluster whose tenant has not arrived. Reading `.Tenant` is refused as not known yet."""
    data = of(cluster, {}, filling=True)
    return Data(_without(data.type, "Tenant"), data.data)


def before_name(data: Data) -> Data:
    """Return the same data for an object that has only a `generateName`."""
    return Data(_without(data.type, "Name", "GetName", "ObjectMeta", data.type.name), data.data)


@lru_cache(maxsize=16)
def _without(root: Type, *unknown: str) -> Type:
    return replace(root, members={**root.members, **dict.fromkeys(unknown, schema.at(schema.PENDING))})


def blank(kind: str, extra: Iterable[str] = (), *, filling: bool = False) -> Data:
    """Return the data for checking a template of a "Tenant" or a "Cluster". With `filling`, of one not stored yet."""
    unknown = _SET_BY_CREATION if filling else ()
    return Data(_root(kind, unknown, unknown if kind == "Tenant" else (), tuple(extra)), {"owner": {}, "tenant": {}})


def _prepared(manifest: Mapping[str, Any], filling: bool) -> tuple[Mapping[str, Any], _Unknown]:
    """Return the manifest, and what is unknown of it because it is yet to be stored."""
    if not filling or not isinstance(manifest, dict):
        return manifest, ()
    metadata = manifest.get("metadata") or {}
    if not isinstance(metadata, dict) or metadata.get("uid"):
        return manifest, ()
    created = metadata.get("creationTimestamp") or times.stamp(times.now())
    return {**manifest, "metadata": {**metadata, "creationTimestamp": created}}, _SET_BY_CREATION


@lru_cache(maxsize=64)
def _root(kind: str, of_owner: _Unknown, of_tenant: _Unknown, extra: tuple[str, ...]) -> Type:
    owner = _resource(kind, of_owner)
    members = {
        **_promoted(owner, "owner"),
        kind: schema.at(owner, "owner"),
        "Tenant": schema.at(_resource("Tenant", of_tenant), "tenant"),
        **{name: schema.at(schema.ANY, "extra", name) for name in extra},
    }
    return Type("struct", kind, members=members, refused=owner.refused)


@cache
def _resource(kind: str, unknown: _Unknown) -> Type:
    fields = _type(shapes.of(syn.MODELS[kind])).members
    metadata, spec = _object_meta(fields["Metadata"].type, unknown), fields["Spec"].type
    type_meta = {name: fields[name] for name in ("Kind", "APIVersion")}
    # A tenant refers to itself, and its metadata has the one key that a reference needs.
    reference = ("spec", "tenantRef") if kind == "Cluster" else ("metadata",)
    members = {
        **type_meta,
        **_promoted(metadata, "metadata"),
        "TypeMeta": schema.at(Type("struct", "TypeMeta", members=type_meta, refused=_GENERATED | _OF_TYPE_META)),
        "ObjectMeta": schema.at(metadata, "metadata"),
        "Spec": fields["Spec"],
        "Status": schema.at(schema.PENDING) if "Status" in unknown else fields["Status"],
        "GetDisplayName": _promoted(spec, "spec")["DisplayName"],
        "GetTenantRef": schema.at(_type(shapes.of(syn.LocalObjectReference)), *reference),
    }
    refused = _COPYING | _OF_METADATA | _OF_TYPE_META | _OF_RESOURCE | _OF_KIND[kind]
    return Type("struct", kind, pointer=True, members=members, refused=refused)


def _object_meta(plain: Type, unknown: _Unknown) -> Type:
    members = dict(plain.members)
    members |= {f"Get{name}": members[name] for name in ("Name", "Namespace", "Labels", "Annotations")}
    members["GetCreationTimestamp"] = replace(members["CreationTimestamp"], type=schema.RETURNED_TIME)
    members |= dict.fromkeys(members.keys() & unknown, schema.at(schema.PENDING))
    return replace(plain, members=members, refused=plain.refused | _OF_METADATA)


def _promoted(inner: Type, key: str) -> dict[str, Member]:
    """Return the members of the struct under a key, as members of what holds it."""
    outer = schema.at(inner, key).read

    def promote(member: Member) -> Member:
        return Member(member.type, lambda data: member.read(outer(data)))

    return {name: promote(member) for name, member in inner.members.items()}


def _type(shape: Shape, key: str = "") -> Type:
    if shape.item:
        named = _COPYING if key == "facts" else frozenset()
        return Type(shape.kind, shape.kind, item=_type(shape.item), refused=named)
    if shape.choices or key == "uid":
        return Type("string", _go_name(key))
    if shape.kind != "struct":
        scalar = _SCALARS.get(shape.kind, schema.ANY)
        return replace(scalar, pointer=True) if shape.pointer else scalar
    members = {_go_name(key): schema.at(_type(field, key), key) for key, field in shape.fields.items()}
    if embedded := _EMBEDDED.get(shape.name):
        members[embedded.__name__] = schema.at(_type(shapes.of(embedded)))
    refused = _GENERATED if shape.name in _FROM_KUBERNETES else _COPYING
    return Type("struct", shape.name, shape.pointer, members=members, refused=refused)


def _go_name(key: str) -> str:
    return _INITIALISMS.sub(lambda match: match[0].upper(), key[0].upper() + key[1:])
