"""The cache keeps tenants and clusters in this compact form, so that a large fleet fits in memory."""

import sys
import zlib
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import orjson

from lieutenant_shim.model import Manifest, limits, names
from lieutenant_shim.model.resources import OwnerId
from lieutenant_shim.provisioning import walk
from lieutenant_shim.provisioning.reading import REPORTED

READS_STATUS = b".Status"


class Owner(NamedTuple):
    """An owner is a compressed tenant or cluster. What Steward and Commodore report is large, and is left out."""

    kind: str
    name: str
    id: OwnerId
    labels: dict[str, str]
    tenant: str
    version: str
    body: bytes
    """This is all but the status, the version and the managedFields."""
    managed: bytes
    """These are the managedFields without their times and the status' entries, which change with every report."""
    status: bytes
    reported: bytes
    """This has a checksum of four bytes for each of `REPORTED`."""
    reads_status: bool
    """A string of it, such as one in its clusterTemplate, may read a status."""
    too_costly: str
    """This says why it must not be written, if so. That may lie in what is left out."""

    @classmethod
    def of(cls, manifest: Manifest, keep: Collection[str] = ()) -> "Owner":
        metadata, status = dict(manifest["metadata"]), manifest.get("status") or {}
        version = metadata.pop("resourceVersion", "")
        entries = (entry for entry in metadata.pop("managedFields", None) or () if not entry.get("subresource"))
        managed = [{key: value for key, value in entry.items() if key != "time"} for entry in entries]
        body = orjson.dumps(manifest | {"metadata": metadata, "status": None}, option=orjson.OPT_SORT_KEYS)
        kept = {key: value for key, value in status.items() if key in keep or key not in REPORTED}
        return cls(
            sys.intern(manifest["kind"]),
            names.name_of(manifest),
            OwnerId.of(manifest),
            _shared(tuple(walk.owner_labels(manifest).items())),
            sys.intern(walk.tenant_of(manifest)),
            version,
            zlib.compress(body),
            _compressed(orjson.dumps(managed)) if managed else b"",
            zlib.compress(orjson.dumps(kept)) if "status" in manifest else b"",
            b"".join(zlib.crc32(orjson.dumps(status.get(key))).to_bytes(4) for key in REPORTED),
            READS_STATUS in body,
            "; ".join(map(str, limits.problems(manifest))) if limits.too_costly_to_write(manifest) else "",
        )

    def decode(self) -> Manifest:
        manifest: Manifest = orjson.loads(zlib.decompress(self.body))
        if self.managed:
            manifest["metadata"]["managedFields"] = orjson.loads(zlib.decompress(self.managed))
        manifest["metadata"]["resourceVersion"] = self.version
        del manifest["status"]
        return manifest | {"status": orjson.loads(zlib.decompress(self.status))} if self.status else manifest

    def reported_differently(self, other: "Owner") -> set[str]:
        places = {key: slice(4 * index, 4 * index + 4) for index, key in enumerate(REPORTED)}
        return {key for key, place in places.items() if self.reported[place] != other.reported[place]}


@lru_cache(maxsize=64)
def _compressed(managed: bytes) -> bytes:
    """Return one compressed copy for the many objects that were written alike."""
    return zlib.compress(managed)


@lru_cache(maxsize=1024)
def _shared(labels: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Return one copy of the labels for a tenant's clusters, which mostly have the same."""
    return {sys.intern(key): sys.intern(value) for key, value in labels}
