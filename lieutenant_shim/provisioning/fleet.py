"""The Fleet is the owner that stands for a whole namespace. Its templates see `.Tenants` and `.Clusters`.

A member is loaded only when a template reaches it, since a large fleet does not fit in memory decoded.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lieutenant_shim.gotemplate import schema
from lieutenant_shim.gotemplate.schema import Member, Type
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import scope

KIND = "Fleet"

Load = Callable[[str, str], Manifest | None]
"""Such a function gives the Tenant or Cluster of a name."""


def owner(namespace: str, tenants: Iterable[str], clusters: Iterable[str], load: Load) -> Manifest:
    @lru_cache(maxsize=8)
    def member(kind: str, name: str) -> Any:
        manifest = load(kind, name) or {}
        if kind == "Tenant":
            return scope.of(manifest).data
        return scope.of(manifest, load("Tenant", paths.get(manifest, "spec", "tenantRef", "name")) or {}).data

    return {
        "kind": KIND,
        "metadata": {"name": namespace, "namespace": namespace},
        "tenants": [{"name": name, "load": member} for name in sorted(tenants)],
        "clusters": [{"name": name, "load": member} for name in sorted(clusters)],
    }


def of_manifests(namespace: str, members: Iterable[Manifest]) -> Manifest:
    """Return the owner to preview a Fleet's template for, from filled tenants and clusters."""
    known = {(each["kind"], names.name_of(each)): each for each in members}
    tenants, clusters = ([name for kind, name in known if kind == wanted] for wanted in ("Tenant", "Cluster"))
    return owner(namespace, tenants, clusters, lambda kind, name: known.get((kind, name)))


def members_named_by(source: str) -> str:
    """Return `Tenant` or `Cluster` for a `forEach` over all of them, which `typed` cannot turn into plain data."""
    found = re.fullmatch(
        r"\{\{-?\s*(?:\.(Tenant|Cluster)s\s*\|\s*typed|typed\s+\.(Tenant|Cluster)s)\s*-?\}\}\s*", source
    )
    return found[1] or found[2] if found else ""


def members(fleet: Manifest, kind: str) -> Iterator[tuple[Manifest, scope.Data]]:
    """Yield each tenant or cluster as it is stored, and as a template sees it."""
    for item in fleet[f"{kind.lower()}s"]:
        yield item["load"](kind, item["name"])["owner"], scope.Data(_member_type(kind), item)


def data(fleet: Manifest, extra: Mapping[str, Any]) -> scope.Data:
    return scope.Data(_root(tuple(extra)), {"fleet": fleet, "extra": dict(extra)})


@cache
def _root(extra: tuple[str, ...]) -> Type:
    members = {
        "Name": schema.at(schema.STRING, "fleet", "metadata", "name"),
        "Namespace": schema.at(schema.STRING, "fleet", "metadata", "namespace"),
        "Tenants": schema.at(Type("list", "list", item=_member_type("Tenant")), "fleet", "tenants"),
        "Clusters": schema.at(Type("list", "list", item=_member_type("Cluster")), "fleet", "clusters"),
        **{name: schema.at(schema.ANY, "extra", name) for name in extra},
    }
    return Type("struct", KIND, members=members)


@cache
def _member_type(kind: str) -> Type:
    """Return the type that a template for that kind of owner sees."""

    def lazy(field: Member) -> Member:
        return Member(field.type, lambda item: field.read(item["load"](kind, item["name"]) if item else None))

    loaded = scope.blank(kind).type
    return replace(loaded, members={name: lazy(field) for name, field in loaded.members.items()})
