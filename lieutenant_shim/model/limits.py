"""These limits say how much a tenant or cluster may hold in the maps that a customer's token can write.

Steward reports three facts of under 1 KiB and the keys of one ConfigMap. Commodore reports about 200 bytes for each
component instance. The admission policy has the same numbers, for writes that go straight to Kubernetes.
"""

from typing import Any

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem

KIB = 1024
_COSTLY_ENTRIES = 10_000
ENTRIES: dict[paths.Path, int] = {
    ("metadata", "annotations"): 500,
    ("spec", "facts"): 500,
    ("status", "facts"): 500,
    ("status", "compileMeta", "commodoreBuildInfo"): 100,
    ("status", "compileMeta", "packages"): 200,
    ("status", "compileMeta", "instances"): 1000,
}
BYTES: dict[paths.Path, int] = {
    ("metadata", "annotations"): 256 * KIB,  # Kubernetes' own limit.
    ("spec", "displayName"): 4 * KIB,
    ("spec", "facts"): 128 * KIB,
    ("status", "facts"): 256 * KIB,
    ("status", "compileMeta"): 256 * KIB,
}


def problems(new: Manifest, old: Manifest | None = None) -> list[Problem]:
    """Return what a write takes past a limit. What is past one already may stay as it is, or shrink."""
    found = []
    for limits, measure, unit in ((ENTRIES, _entries, "entries"), (BYTES, _size, "bytes")):
        for path, limit in limits.items():
            value, before = paths.get(new, *path), paths.get(old, *path)
            if value is not before and (amount := measure(value)) > limit and amount > measure(before):
                found.append(Problem(path, f"{amount:,} {unit} are more than the limit of {limit:,}", "too-large"))
    return found


def too_costly_to_write(manifest: Manifest) -> bool:
    """Return whether an object has so many entries that one patch could keep the API server busy for minutes."""
    return any(_entries(paths.get(manifest, *path)) > _COSTLY_ENTRIES for path in ENTRIES)


def _entries(value: Any) -> int:
    return len(value) if isinstance(value, dict) else 0


def _size(value: Any) -> int:
    """Return the size of all keys and strings in a value, in bytes of UTF-8."""
    if isinstance(value, dict):
        return sum(_size(key) + _size(item) for key, item in value.items())
    return len(value.encode(errors="replace")) if isinstance(value, str) else 0
