"""Which fields a manifest that was applied with kubectl spells out. Those are own, even if a template gives the same.

A manifest that brings our record is the output of `render`, and owns nothing by having it.
"""

from collections.abc import Iterable
from typing import Any

import orjson

from lieutenant_shim.model import Manifest, names, paths


def by_client(manifest: Manifest, fields: Iterable[paths.Path]) -> set[paths.Path]:
    """Those of the fields that still hold what the last client-side apply gave them."""
    text = names.annotation(manifest, names.LAST_APPLIED)
    try:
        applied = orjson.loads(text) if text else None
    except ValueError:
        return set()
    if applied is None or paths.get(applied, "metadata", "annotations", names.SOURCES):
        return set()
    return {path for path in fields if (value := paths.get(applied, *path)) and value == paths.get(manifest, *path)}


def by_server(manifest: Manifest | None) -> set[paths.Path]:
    """The fields that a server-side apply manages, from the object's managedFields."""
    entries, found = paths.get(manifest, "metadata", "managedFields"), set[paths.Path]()
    for entry in entries if isinstance(entries, list) else ():
        fields = paths.get(entry, "fieldsV1") if paths.get(entry, "operation") == "Apply" else None
        if paths.get(fields, "f:metadata", "f:annotations", f"f:{names.SOURCES}") is None:
            _collect(paths.get(fields, "f:spec"), ("spec",), found)
    return found


def _collect(fields: Any, path: paths.Path, found: set[paths.Path]) -> None:
    for key, inner in fields.items() if isinstance(fields, dict) and len(path) < 5 else ():
        if key.startswith("f:"):
            found.add((*path, key[2:]))
            _collect(inner, (*path, key[2:]), found)
