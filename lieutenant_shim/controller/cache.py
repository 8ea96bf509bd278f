"""The cache holds the namespace's own resources as the watches last showed them, and reads them live on request."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import orjson

from lieutenant_shim.controller.compact import READS_STATUS, Owner
from lieutenant_shim.controller.resources.cached import Summary, Template
from lieutenant_shim.controller.resources.course import Inputs
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.informer import Informer, Key
from lieutenant_shim.model import Manifest, limits, names, resources
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import fleet
from lieutenant_shim.provisioning.reading import REPORTED
from lieutenant_shim.templating.library import Library

T = TypeVar("T")

OWNER_KINDS = {"Tenant": names.TENANT, "Cluster": names.CLUSTER}
WATCH_SECONDS = 30


class Cache:
    """The cache watches five kinds, and calls `on_change(kind, old, new)` in the thread of each watch."""

    def __init__(self, client: Client, namespace: str, on_change: Callable[[Kind, Any, Any], None]) -> None:
        self._client, self.namespace = client, namespace
        self._informers: dict[Kind, Informer[Any]] = {}

        def informer(kind: Kind, project: Callable[[Manifest], T], **options: Any) -> Informer[T]:
            self._informers[kind] = Informer(
                client,
                url(kind, namespace),
                project,
                on_change=lambda key, old, new: on_change(kind, old, new),
                seconds=WATCH_SECONDS,
                **options,
            )
            return self._informers[kind]

        self._owners = {name: informer(kind, Owner.of, validate=limits.problems) for name, kind in OWNER_KINDS.items()}
        self.templates: Informer[Template] = informer(resources.TEMPLATE, self._template_of)
        self.instances = informer(resources.INSTANCE, Summary.of, group_of=lambda each: " ".join(each.key[1:]))
        self._library = informer(names.TENANT_TEMPLATE, lambda each: (each, READS_STATUS in orjson.dumps(each)))
        self._fleet = Owner.of({"kind": fleet.KIND, "metadata": {"name": namespace}})

    def start(self) -> None:
        for informer in self._informers.values():
            informer.start()

    def trouble(self) -> str:
        """Return why the cache may be behind, or ''."""
        for kind, informer in self._informers.items():
            if not informer.healthy:
                return f"not watching {kind.plural}: {informer.error or 'connecting'}"
        return ""

    def library(self) -> Library:
        return Library.of(manifest for manifest, _ in self._library.items())

    def owners_of(self, kind: str) -> list[Owner]:
        return [self._fleet] if kind == fleet.KIND else self._owners[kind].items()

    def owner(self, kind: str, name: str) -> Owner | None:
        """Return a tenant or cluster with all that filling it may read."""
        owner = self._cached(kind, name)
        return owner and self.with_report(owner, ())

    def fills_from_status(self, owner: Owner) -> bool:
        """Return whether a template that fills an owner, or its clusters, may read a status."""
        tenant = self._cached("Tenant", owner.tenant) or owner
        return tenant.reads_status or any(reads_status for _, reads_status in self._library.items())

    def with_report(self, owner: Owner, fields: Collection[str]) -> Owner:
        """Return the owner, read live if it is a cluster whose reported fields are wanted or may fill it."""
        if owner.kind == "Cluster" and (fields or self.fills_from_status(owner)):
            return self._read(names.CLUSTER, owner.name, lambda live: Owner.of(live, REPORTED)) or owner
        return owner

    def fleet(self, reported: Collection[str]) -> Manifest:
        """Return the Fleet as an owner. Its clusters are read live if any of their reported fields is wanted."""
        clusters: Iterable[Owner] = self.owners_of("Cluster")
        if reported:
            clusters = (Owner.of(live, reported) for live in self._client.items(url(names.CLUSTER, self.namespace)))
        members = {"Tenant": _by_name(self.owners_of("Tenant")), "Cluster": _by_name(clusters)}

        def load(kind: str, name: str) -> Manifest | None:
            return members[kind][name].decode() if name in members[kind] else None

        return fleet.owner(self.namespace, members["Tenant"], members["Cluster"], load)

    def template(self, name: str) -> Template | None:
        return self.templates.get(Key(self.namespace, name))

    def summary(self, key: InstanceKey) -> Summary | None:
        return self.instances.get(Key(self.namespace, key.name))

    def instances_of(self, kind: str, name: str) -> list[Summary]:
        """Return the instances that any template has for an owner of this kind and name."""
        return self.instances.items(f"{kind} {name}")

    def inputs(self, key: InstanceKey) -> Inputs:
        owner = self._cached(key.kind, key.owner)
        return Inputs(key, self.template(key.template), owner, owner and self._cached("Tenant", owner.tenant))

    def live_inputs(self, key: InstanceKey) -> Inputs:
        template = self._read(resources.TEMPLATE, key.template, Template)
        if key.kind == fleet.KIND:
            return Inputs(key, template, self._cached(key.kind, key.owner), None)
        owner = self._read(OWNER_KINDS[key.kind], key.owner, Owner.of)
        return Inputs(key, template, owner, owner and self._read(names.TENANT, owner.tenant, Owner.of))

    def _template_of(self, manifest: Manifest) -> Template:
        return Template(manifest, self.template(names.name_of(manifest)))

    def _cached(self, kind: str, name: str) -> Owner | None:
        if kind == fleet.KIND:
            return self._fleet if name == self.namespace else None
        return self._owners[kind].get(Key(self.namespace, name))

    def _read(self, kind: Kind, name: str, project: Callable[[Manifest], T]) -> T | None:
        # As a list, because a 404 might also mean that the API server does not serve the kind just now.
        if not names.DNS_NAME.fullmatch(name):
            return None
        found = self._client.items(url(kind, self.namespace), {"fieldSelector": f"metadata.name={name}"})
        return next(map(project, found), None)


def _by_name(owners: Iterable[Owner]) -> dict[str, Owner]:
    return {owner.name: owner for owner in owners}
