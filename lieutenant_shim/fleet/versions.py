"""A version names one state of an object, so that a write can insist on the state that its user saw."""

from collections.abc import Collection

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths

ANY = "*"

Expected = Collection[str] | None
"""These are the versions that a write accepts. `ANY` accepts every object that exists, and None sets no condition."""


def of(manifest: Manifest) -> str:
    """Return the version of a stored object, or '' for one that only a dry run has made."""
    return paths.get(manifest, "metadata", "resourceVersion") or ""


def check(stored: Manifest, expected: Expected) -> None:
    """Raise `Stale` unless the object has one of the expected versions."""
    if expected is not None and ANY not in expected and of(stored) not in expected:
        raise errors.Stale(f"{names.describe(stored)} has changed since you read it, so nothing was stored")
