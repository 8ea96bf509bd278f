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
    """A tenant or cluster, compressed. What Steward and Commodore report is most of a cluster, and is left out."""

    kind: str
    name: str
    id: OwnerId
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
        metadata.pop("managedFields", None)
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
            zlib.compress(orjson.dumps(kept)) if "status" in manifest else b"",
            b"".join(zlib.crc32(orjson.dumps(status.get(key))).to_bytes(4) for key in REPORTED),
            READS_STATUS in body,
            "; ".join(map(str, limits.problems(manifest))) if limits.too_costly_to_write(manifest) else "",
        )

    def decode(self) -> Manifest:
        body = zlib.decompress(self.body)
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
