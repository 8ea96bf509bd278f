"""The namespace's own resources as the watches last showed them, and live reads for when that will not do."""

import sys
import zlib
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

import orjson

from lieutenant_shim import provisioning
from lieutenant_shim.kube import memory
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.informer import Informer, Key
from lieutenant_shim.model import Manifest, limits, names, resources
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import fleet, walk
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.reading import REPORTED
from lieutenant_shim.templating.library import Library

T = TypeVar("T")

OWNER_KINDS = {"Tenant": names.TENANT, "Cluster": names.CLUSTER}
WATCH_SECONDS = 30

_READS_STATUS = b".Status"


class Owner(NamedTuple):
    """A tenant or cluster, compressed. What Steward and Commodore report is most of a cluster, and is left out."""

    kind: str
    name: str
    labels: dict[str, str]
    tenant: str
    version: str
    body: bytes
    """All but the status and the version."""
    status: bytes
    reported: bytes
    """A checksum of four bytes for each of `REPORTED`."""
    reads_status: bool
    """Whether a string of it, such as one in its clusterTemplate, may read a status."""
    too_costly: str
    """Why it must not be written, if so. That may lie in what is left out."""

    @classmethod
    def of(cls, manifest: Manifest, keep: Collection[str] = ()) -> "Owner":
        metadata, status = dict(manifest["metadata"]), manifest.get("status") or {}
        version = metadata.pop("resourceVersion", "")
        body = orjson.dumps(manifest | {"metadata": metadata, "status": None}, option=orjson.OPT_SORT_KEYS)
        kept = {key: value for key, value in status.items() if key in keep or key not in REPORTED}
        return cls(
            sys.intern(manifest["kind"]),
            names.name_of(manifest),
            _shared(tuple(walk.owner_labels(manifest).items())),
            sys.intern(walk.tenant_of(manifest)),
            version,
            zlib.compress(body),
            zlib.compress(orjson.dumps(kept)) if "status" in manifest else b"",
            b"".join(zlib.crc32(orjson.dumps(status.get(key))).to_bytes(4) for key in REPORTED),
            _READS_STATUS in body,
            "; ".join(map(str, limits.problems(manifest))) if limits.too_costly_to_write(manifest) else "",
        )

    def decode(self) -> Manifest:
        body = zlib.decompress(self.body)
        memory.claim(memory.cost(body))
        manifest: Manifest = orjson.loads(body)
        manifest["metadata"]["resourceVersion"] = self.version
        del manifest["status"]
        return manifest | {"status": orjson.loads(zlib.decompress(self.status))} if self.status else manifest

    def reported_differently(self, other: "Owner") -> set[str]:
        places = {key: slice(4 * index, 4 * index + 4) for index, key in enumerate(REPORTED)}
        return {key for key, place in places.items() if self.reported[place] != other.reported[place]}


@lru_cache(maxsize=1024)
def _shared(labels: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """One copy for a tenant's clusters, which mostly have the same."""
    return {sys.intern(key): sys.intern(value) for key, value in labels}


class Checked:
    """What is worked out once for each revision of a ResourceTemplate, and not again when its status changes."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest

    @cached_property
    def problems(self) -> list[str]:
        return [str(problem) for problem in provisioning.problems(self._manifest)]

    @cached_property
    def plan(self) -> ResourcePlan | None:
        return None if self.problems else ResourcePlan(self._manifest)

    @cached_property
    def likely_mistakes(self) -> list[str]:
        found = provisioning.likely_mistakes_in(self._manifest) if self.plan else []
        return [str(problem) for problem in found if problem.severity != "note"]


class Template:
    """A ResourceTemplate. Its CRD guarantees the fields that are read here, whether or not it is valid."""

    def __init__(self, manifest: Manifest, before: "Template | None" = None) -> None:
        self.manifest = manifest
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.name: str = metadata["name"]
        self.generation: int = metadata["generation"]
        self.deleted = "deletionTimestamp" in metadata
        self.guarded = resources.FINALIZER in metadata.get("finalizers", ())
        self.revision = metadata["uid"], self.generation, self.deleted, self.guarded
        """Changes with all that matters to an instance."""
        self.owner_kind: str = spec["owners"]["kind"]
        self.account: str = spec["serviceAccountName"]
        self.suspended = bool(spec.get("suspend"))
        self.checked: Checked = before.checked if before and before.revision == self.revision else Checked(manifest)

    @property
    def plan(self) -> ResourcePlan | None:
        return self.checked.plan

    def selects(self, owner: Owner | None) -> bool:
        return bool(owner and self.plan and self.plan.selects(owner.kind, owner.name, owner.labels))

    def key(self, owner: Owner) -> InstanceKey:
        return InstanceKey(self.name, self.owner_kind, owner.name)


class Summary(NamedTuple):
    """An instance without its inventory."""

    key: InstanceKey
    version: str
    state: str
    message: str
    generation: int
    started: bool = False
    """Whether a pass has come as far as the entries."""

    @classmethod
    def of(cls, manifest: Manifest) -> "Summary":
        spec, status = manifest["spec"], manifest["status"]
        return cls(
            InstanceKey(*map(sys.intern, (spec["template"], spec["owner"]["kind"], spec["owner"]["name"]))),
            manifest["metadata"]["resourceVersion"],
            sys.intern(status["state"]),
            status.get("message", ""),
            status.get("templateGeneration", 0),
            bool(status.get("entries")),
        )


class Inputs(NamedTuple):
    """What decides whether an instance should exist."""

    key: InstanceKey
    template: Template | None
    owner: Owner | None
    tenant: Owner | None

    @property
    def unwanted(self) -> str:
        """Why it should not, if so. An invalid template cannot say whom it selects, so it lets nobody go."""
        if not self.template or self.template.deleted:
            return "the template is deleted"
        if not self.owner:
            return "the owner is gone"
        plan = self.template.plan
        if plan and not plan.selects(self.key.kind, self.owner.name, self.owner.labels):
            return "the template no longer selects the owner"
        if plan and plan.needs_tenant and not self.tenant:
            return "the owner's tenant is gone"
        return ""

    @property
    def course(self) -> Literal["provision", "tear down", "suspend", "abandon", "idle"]:
        template = self.template
        if template and template.suspended:
            return "abandon" if template.deleted else "suspend"
        if self.unwanted:
            return "tear down"
        # Without its finalizer, a template could go before its objects do.
        return "provision" if template and template.plan and template.guarded else "idle"


class Cache:
    """`on_change(kind, old, new)` runs in a watch's thread."""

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
        self.instances = informer(resources.INSTANCE, Summary.of)
        self._library = informer(names.TENANT_TEMPLATE, lambda each: (each, _READS_STATUS in orjson.dumps(each)))
        self._fleet = Owner.of({"kind": fleet.KIND, "metadata": {"name": namespace}})

    def start(self) -> None:
        for informer in self._informers.values():
            informer.start()

    def trouble(self) -> str:
        """Why the cache may be behind, if it may."""
        for kind, informer in self._informers.items():
            if not informer.healthy:
                return f"not watching {kind.plural}: {informer.error or 'connecting'}"
        return ""

    def library(self) -> Library:
        return Library.of(manifest for manifest, _ in self._library.items())

    def owners_of(self, kind: str) -> list[Owner]:
        return [self._fleet] if kind == fleet.KIND else self._owners[kind].items()

    def owner(self, kind: str, name: str) -> Owner | None:
        """With all that filling it may read."""
        owner = self._cached(kind, name)
        return owner and self.with_report(owner, ())

    def fills_from_status(self, owner: Owner) -> bool:
        """Whether a template that fills it, or its clusters, may read a status."""
        tenant = self._cached("Tenant", owner.tenant) or owner
        return tenant.reads_status or any(reads_status for _, reads_status in self._library.items())

    def with_report(self, owner: Owner, fields: Collection[str]) -> Owner:
        """A cluster is read live if these of its reported fields are wanted, or if filling it may read them."""
        if owner.kind == "Cluster" and (fields or self.fills_from_status(owner)):
            return self._read(names.CLUSTER, owner.name, lambda live: Owner.of(live, REPORTED)) or owner
        return owner

    def fleet(self, reported: Collection[str]) -> Manifest:
        """The Fleet as an owner. Its clusters are read live if any of their reported fields is wanted."""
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
