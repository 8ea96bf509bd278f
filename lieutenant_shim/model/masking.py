"""This module keeps the values of masked CI variables out of all that people read: previews, logs and histories."""

from collections.abc import Iterator, Sequence
from typing import Any

from lieutenant_shim.model import names, paths

MASK = "<masked>"


def hide(path: Sequence[str | int], *values: Any) -> list[Any]:
    """Return values of one field, such as its old and its new one, as they may be shown.

    A variable that any of them masks is hidden in all, since the write that masks it usually keeps its value.
    """
    masked = {name for value in values for name in _masked_names(value)}
    return [_hidden(path[-1] if path else "", value, masked) for value in values]


def covers(holder: Any, path: Sequence[str | int]) -> bool:
    """Return whether a path within a manifest, or within a part of one, leads to the value of a masked variable."""
    for key in path[:-1]:
        holder = holder[key] if isinstance(key, int) else paths.get(holder, key)
    return list(path[-1:]) == ["value"] and bool(paths.get(holder, "gitlabOptions", "masked"))


def _masked_names(value: Any) -> Iterator[str]:
    if paths.get(value, "gitlabOptions", "masked"):
        yield str(value.get("name"))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _masked_names(item)


def _hidden(key: str | int, value: Any, masked: set[str]) -> Any:
    if key == names.LAST_APPLIED and value:  # It holds a whole manifest as text.
        return MASK
    if isinstance(value, list):
        return [_hidden(key, item, masked) for item in value]
    if not isinstance(value, dict):
        return value
    if key == "ciVariables" and value.get("value") and str(value.get("name")) in masked:
        return value | {"value": MASK}
    return {name: _hidden(name, item, masked) for name, item in value.items()}
