"""These functions read and write a manifest by path, and make and apply JSON merge patches (RFC 7396)."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import orjson

from lieutenant_shim.model import Manifest

T = TypeVar("T")
Path = tuple[str, ...]


def get(manifest: Any, *path: str) -> Any:
    """Return the value at the path, or None."""
    try:
        for key in path:
            if (manifest := manifest.get(key)) is None:
                return None
    except AttributeError:  # Quicker than asking each value whether it is an object, and this is the hottest function.
        return None
    return manifest


def put(manifest: Manifest, path: Path, value: Any) -> None:
    for key in path[:-1]:
        if not isinstance(manifest.get(key), dict):
            manifest[key] = {}
        manifest = manifest[key]
    manifest[path[-1]] = value


def remove(manifest: Manifest, path: Path) -> None:
    """Remove the value, and below the top level the parents that this leaves empty."""
    parent = get(manifest, *path[:-1])
    if isinstance(parent, dict) and path[-1] in parent:
        del parent[path[-1]]
        if not parent and len(path) > 2:
            remove(manifest, path[:-1])


def assign(manifest: Manifest, path: Path, value: Any) -> None:
    """Put the value at the path, or remove what is there if the value is None."""
    if value is None:
        remove(manifest, path)
    else:
        put(manifest, path, value)


def copy(value: T) -> T:
    """Return a deep copy of plain JSON, several times quicker than `copy.deepcopy`."""
    result: T = orjson.loads(orjson.dumps(value))
    return result


def editable(manifest: Manifest) -> Manifest:
    """Return a copy in which all but the status may be changed. That is most of a cluster, and is shared."""
    return (
        copy(manifest | {"status": None}) | {"status": manifest["status"]} if "status" in manifest else copy(manifest)
    )


def strings(value: Any, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Yield every string inside the value that stands at `path`, with its own path. Keys do not count."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings(item, (*path, key))


def leaves(patch: Manifest, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each value in a merge patch that is no object with members of its own."""
    for key, value in patch.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def is_deeper(value: Any, depth: int) -> bool:
    """Return whether objects and lists nest more than this many levels."""
    if not isinstance(value, dict | list):
        return False
    return not depth or any(
        is_deeper(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value)
    )


def without_zeros(value: Any) -> Any:
    """Return a value without the zero values that Kubernetes and the operator add and drop as they store it."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := without_zeros(item))}
    return [without_zeros(item) for item in value] if isinstance(value, list) else value


def dotted(path: Sequence[str | int]) -> str:
    """Return a field's name for a message: `spec.facts.cloud`, `spec.files["a.yml"]`, `spec.items[0]`."""
    parts = (
        f".{key}" if isinstance(key, str) and re.fullmatch(r"[\w-]+", key) else f"[{orjson.dumps(key).decode()}]"
        for key in path
    )
    return "".join(parts).removeprefix(".")


def diff(old: Manifest, new: Manifest) -> Manifest:
    """Return the merge patch that turns `old` into `new`, which is empty if they are equal."""
    patch: Manifest = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        before = old.get(key)
        if before != value:
            nested = isinstance(before, dict) and isinstance(value, dict)
            patch[key] = diff(old[key], value) if nested else value
    return patch


def patched(target: Any, patch: Any) -> Any:
    """Return `target` after the merge patch. Neither is changed."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = patched(result.get(key), value)
    return result
