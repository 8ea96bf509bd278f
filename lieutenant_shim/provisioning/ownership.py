"""This module reads and rewrites `managedFields`, Kubernetes' record of who set which field.

Server-side apply removes a field only if its applier owned it alone. So the way to be rid of one is to take it
over, and then to apply without it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from lieutenant_shim.model import Manifest, paths, resources

Field = tuple[str, ...]
"""A field is a path of steps: `f:NAME` leads into a map, `k:{KEYS}` into a keyed list, and `v:VALUE` into a set."""

_LABEL: Field = ("f:metadata", "f:labels", f"f:{resources.INSTANCE_LABEL}")
_KEY_DEFAULTS = {"protocol": "TCP"}
_MAX_DEPTH = 100


def values(live: Manifest, manager: str) -> list[tuple[Field, Any]]:
    """Return the fields that a manager has applied, with what they hold now."""
    ours = _ours(live, manager)
    parents = {field[:-1] for field in ours}
    return [(field, _find(live, field)) for field in sorted(ours - parents)]


def dropped(live: Manifest, wanted: Manifest, manager: str) -> set[Field]:
    """Return the dropped fields that only stay because a restore or an earlier write had the same value.

    Another applier that shares a field wants it, unless it has our label, and so applied a backup of our object.
    """
    gone = {field for field in _ours(live, manager) if _find(wanted, field) is None}
    found: set[Field] = set()
    for entry, theirs in _others(live, manager) if gone else ():
        if entry.get("operation") == "Update" or _LABEL in theirs:
            found |= _below(theirs, {_first_absent(wanted, field) for field in gone & theirs})
    return found


def replacements(live: Manifest, wanted: Manifest, manager: str) -> set[Field]:
    """Return the items that an edit has put in a keyed list that lacks one of ours, as when a port is changed."""
    found: set[Field] = set()
    for entry, item, theirs in _foreign_items(live, wanted, manager):
        names = list(orjson.loads(item[-1][2:]))
        present = _find(live, item[:-1]) or []
        keys = [{name: ours[name] for name in names if name in ours} for ours in _find(wanted, item[:-1])]
        if entry.get("operation") == "Update" and any(_item(present, key) is None for key in keys):
            found |= _below(theirs, {item})
    return found


def in_the_way(live: Manifest, wanted: Manifest, manager: str, causes: Iterable[Manifest]) -> set[Field]:
    """Return what a refusal names and the template does not set: a default that it rules out, or an item's double."""
    found: set[Field] = set()
    for cause in causes:
        named = _field_of(cause)
        if cause.get("reason") == "FieldValueDuplicate":
            for _, item, theirs in _foreign_items(live, wanted, manager):
                taken = [_find(ours, named[-1:]) for ours in _find(wanted, item[:-1])]
                if _names(item) == named[:-1] and _find(live, item + named[-1:]) in taken:
                    found |= _below(theirs, {item})
        elif cause.get("reason") == "FieldValueForbidden":
            theirs = {field for _, fields in _others(live, manager) for field in fields}
            roots = {named} | {field for field in theirs if _names(field) == named}
            roots = {root for root in roots if _find(live, root) is not None and _find(wanted, root) is None}
            found |= roots | _below(theirs, roots)
    return found


def refused(live: Manifest, manager: str, causes: Iterable[Manifest]) -> set[Field]:
    """Return the manager's fields that a refusal names, that lie below what it names, or that hold it as one value."""
    ours, named = _ours(live, manager), {_field_of(cause) for cause in causes}
    leaves = ours - {field[:-1] for field in ours}
    below = {field for field in ours if any(_names(field)[: len(name)] == name for name in named)}
    return below | {field for field in leaves if any(name[: len(_names(field))] == _names(field) for name in named)}


def shared(live: Manifest, manager: str) -> set[Field]:
    """Return what other appliers own along with us, as the earlier maker of an adopted object does."""
    appliers = (theirs for entry, theirs in _others(live, manager) if entry.get("operation") == "Apply")
    return _ours(live, manager) & set().union(*appliers)


def taken_over(live: Manifest, manager: str, fields: set[Field]) -> list[Manifest]:
    """Return the managedFields in which the manager alone owns these fields."""
    entries = [_entry(live, manager, _ours(live, manager) | fields)]
    others = _others(live, manager)
    return entries + [entry | {"fieldsV1": _tree(theirs - fields)} for entry, theirs in others if theirs - fields]


def given_up(live: Manifest, manager: str, fields: set[Field]) -> list[Manifest]:
    """Return the managedFields in which the manager has let these fields go, so that its next apply leaves them."""
    return [_entry(live, manager, _ours(live, manager) - fields), *(entry for entry, _ in _others(live, manager))]


def rival(live: Manifest, wanted: Manifest, manager: str) -> tuple[str, str]:
    """Return a field that is not as the template says, and the manager that has most likely made it so."""
    others = sorted(_others(live, manager), key=lambda other: other[0].get("time", ""), reverse=True)
    others = [other for other in others if other[0].get("subresource") != "status"]
    for entry, theirs in others:
        for field in sorted(theirs - {field[:-1] for field in theirs}):
            if _find(wanted, field) not in (None, _find(live, field)):
                return _spell(field), entry.get("manager", "")
    differing = next(_differences(wanted, live, ()), ())
    return paths.dotted(differing) or "a field", others[0][0].get("manager", "") if others else ""


def _differences(wanted: Any, live: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    if isinstance(wanted, dict):
        for key, item in wanted.items():
            yield from _differences(item, paths.get(live, key), (*path, key))
    elif isinstance(wanted, list) and isinstance(live, list) and len(wanted) == len(live):
        for index, item in enumerate(wanted):
            yield from _differences(item, live[index], (*path, index))
    elif (wanted or live) and wanted != live:
        yield path


def _entry(live: Manifest, manager: str, fields: set[Field]) -> Manifest:
    applier = {"manager": manager, "operation": "Apply", "apiVersion": live["apiVersion"]}
    return applier | {"fieldsType": "FieldsV1", "fieldsV1": _tree(fields)}


def _field_of(cause: Manifest) -> Field:
    """Return the field that a cause names, without its indexes, which count the items of the refused object."""
    return tuple(f"f:{name}" for name in re.sub(r"\[.*?\]", "", cause.get("field") or "").split("."))


def _is_ours(entry: Manifest, manager: str) -> bool:
    return (entry.get("manager"), entry.get("operation"), entry.get("subresource", "")) == (manager, "Apply", "")


def _ours(live: Manifest, manager: str) -> set[Field]:
    entries = (entry for entry in live["metadata"].get("managedFields") or () if _is_ours(entry, manager))
    return {field for entry in entries for field in _fields(entry.get("fieldsV1"), ())}


def _others(live: Manifest, manager: str) -> list[tuple[Manifest, set[Field]]]:
    entries = (entry for entry in live["metadata"].get("managedFields") or () if not _is_ours(entry, manager))
    return [(entry, set(_fields(entry.get("fieldsV1"), ()))) for entry in entries]


def _foreign_items(live: Manifest, wanted: Manifest, manager: str) -> Iterator[tuple[Manifest, Field, set[Field]]]:
    """Yield others' items in the keyed lists that the template sets, each with its manager's entry and fields."""
    for entry, theirs in _others(live, manager):
        for field in theirs:
            if field[-1].startswith("k:") and _find(wanted, field) is None:
                ours = _find(wanted, field[:-1])
                if isinstance(ours, list) and all(isinstance(item, dict) for item in ours):
                    yield entry, field, theirs


def _fields(tree: Any, field: Field) -> Iterator[Field]:
    if not isinstance(tree, dict) or len(field) > _MAX_DEPTH:
        return
    if field and (not tree or "." in tree):
        yield field
    for step, below in tree.items():
        if step != ".":
            yield from _fields(below, (*field, step))


def _tree(fields: set[Field]) -> Manifest:
    tree: Manifest = {}
    for field in sorted(fields, key=len, reverse=True):
        node = tree
        for step in field:
            node = node.setdefault(step, {})
        if node:
            node["."] = {}
    return tree


def _find(value: Any, field: Field) -> Any:
    for step in field:
        if step.startswith("f:"):
            value = paths.get(value, step[2:])
        elif not isinstance(value, list):
            return None
        elif step.startswith("k:"):
            value = _item(value, orjson.loads(step[2:]))
        else:
            value = member if (member := orjson.loads(step[2:])) in value else None
    return value


def _item(items: list[Any], key: Manifest) -> Any:
    """Return the item with a key. A part of the key that it leaves out is one that Kubernetes defaults."""
    for item in items:
        if isinstance(item, dict) and key.items() <= (key | _KEY_DEFAULTS | item).items():
            return item
    return None


def _first_absent(wanted: Manifest, field: Field) -> Field:
    return next(field[:end] for end in range(1, len(field) + 1) if _find(wanted, field[:end]) is None)


def _below(fields: set[Field], roots: set[Field]) -> set[Field]:
    return {field for field in fields if any(field[:end] in roots for end in range(1, len(field) + 1))}


def _names(field: Field) -> Field:
    return tuple(step for step in field if step.startswith("f:"))


def _spell(field: Field) -> str:
    """Return a field's dotted path without the keys of list items, which are values of the object."""
    return paths.dotted([step[2:] for step in _names(field)])
