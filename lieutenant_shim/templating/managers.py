"""Kubernetes notes who wrote each field, in managedFields and in kubectl's last-applied annotation. This reads both."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.edit import CONTENT

OURS = "lieutenant-shim"
OPERATOR = "lieutenant-operator"
MANAGED_FIELDS = ("metadata", "managedFields")

_DEEPEST = len(("spec", "clusterTemplate", "gitRepoTemplate", "deployKeys", "name", "key"))


class Writers(NamedTuple):
    """These are the fields of an object by who wrote them. A field that holds others is listed along with them."""

    applied: set[paths.Path]
    """A client-side or server-side apply spells these out."""
    operator: set[paths.Path]
    ours: set[paths.Path]
    others: set[paths.Path]


def of(manifest: Manifest | None) -> Writers:
    writers = Writers(_last_applied(manifest or {}), set(), set(), set())
    for entry in entries(manifest):
        by_name = {OPERATOR: writers.operator, OURS: writers.ours}.get(str(entry.get("manager")), writers.others)
        (writers.applied if entry.get("operation") == "Apply" else by_name).update(fields(entry))
    return writers


def fields(entry: Manifest) -> set[paths.Path]:
    """Return the fields that one entry in managedFields has."""
    held = ((paths.get(entry.get("fieldsV1"), *(f"f:{key}" for key in part)), part) for part in CONTENT)
    return {path for found, part in held for path in _managed(found, part)}


def entries(manifest: Manifest | None, manager: str = "") -> list[Manifest]:
    """Return an object's entries in managedFields, or those of one manager, without those for its status."""
    found = paths.get(manifest, *MANAGED_FIELDS)
    listed = [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
    return [each for each in listed if not each.get("subresource") and manager in ("", each.get("manager"))]


def spelt_out(manifest: Any) -> set[paths.Path]:
    """Return the fields to which a manifest gives a value, an empty one included."""
    return _with_holders(path for path, _ in _values(manifest))


def _last_applied(manifest: Manifest) -> set[paths.Path]:
    """Return the fields that still hold what the last client-side apply gave them, and the record if it gave one."""
    applied = None
    with suppress(ValueError):
        applied = orjson.loads(names.annotation(manifest, names.LAST_APPLIED) or "null")

    def holds(path: paths.Path, value: Any) -> bool:
        return bool((paths.without_zeros(value) or None) == (paths.without_zeros(paths.get(manifest, *path)) or None))

    return _with_holders(
        path for path, value in _values(applied) if path == provenance.ANNOTATION or holds(path, value)
    )


def _values(manifest: Any) -> Iterator[tuple[paths.Path, Any]]:
    for part in CONTENT:
        if isinstance(content := paths.get(manifest, *part), dict) and not paths.is_deeper(content, 4 * _DEEPEST):
            yield from ((path, value) for path, value in paths.leaves(content, part) if value is not None)


def _with_holders(fields: Iterator[paths.Path]) -> set[paths.Path]:
    return {path[:length] for path in fields for length in range(2, len(path) + 1)}


def _managed(fields: Any, path: paths.Path) -> Iterator[paths.Path]:
    for key, inner in fields.items() if isinstance(fields, dict) and len(path) < _DEEPEST else ():
        if key.startswith("f:"):
            yield (*path, key[2:])
            yield from _managed(inner, (*path, key[2:]))
            if key.endswith("Ref"):  # Kubernetes manages a reference as one value.
                yield (*path, key[2:], "name")
