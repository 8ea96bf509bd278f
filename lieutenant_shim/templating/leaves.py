"""This module holds the rule for merging.

A spec falls into leaves, and a leaf fills its field whole, and only if that is empty.

This gives what mergo gives the operator: structs and string maps merge by key, while a list, or a struct
inside a map, is all or nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import paths, shapes, syn
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.model.shapes import Shape

TENANT_SPEC = shapes.of(syn.TenantSpec)
CLUSTER_SPEC = shapes.of(syn.ClusterSpec)

_REMEMBERED_BYTES = 4096
_TYPES: dict[str, tuple[type, str]] = {
    "string": (str, "a string"),
    "bool": (bool, "true or false"),
    "list": (list, "a list"),
    "map": (dict, "an object"),
    "struct": (dict, "an object"),
}


class Leaf(NamedTuple):
    path: paths.Path
    value: Any
    shape: Shape
    in_map: bool = False
    """An entry of a map is stored even when it is empty, unlike a struct's field."""

    def fills(self, present: Any) -> bool:
        """Return whether the leaf would take the place of what its field holds."""
        return present is None or (not present and bool(self.value) and self.shape.kind != "struct")


def spec_of(kind: str) -> Shape:
    return CLUSTER_SPEC if kind == "Cluster" else TENANT_SPEC


def split(value: Any, shape: Shape, path: paths.Path, holder: str) -> list[Leaf]:
    """Return the leaves of a spec that stands at `path` in `holder`.

    Raises TemplateError at a value of the wrong type.
    """
    return [] if value is None else list(_split(_clean(value, shape, path, holder), shape, path))


def of_layer(value: Any, shape: Shape, path: paths.Path, holder: str) -> Sequence[Leaf]:
    """Return the leaves of a template or a tenant, which many objects share.

    The leaves are shared too, so change none.
    """
    with suppress(TypeError):  # What is not JSON is a value of the wrong type, and `split` says where.
        if len(text := orjson.dumps(value, option=orjson.OPT_PASSTHROUGH_DATETIME).decode()) <= _REMEMBERED_BYTES:
            return _remembered(text, shape, path, holder)
    return split(value, shape, path, holder)


@lru_cache(maxsize=128)
def _remembered(text: str, shape: Shape, path: paths.Path, holder: str) -> Sequence[Leaf]:
    return tuple(split(orjson.loads(text), shape, path, holder))


def parse_field(text: str, spec: Shape) -> paths.Path | None:
    """Return the path of a field as people write it, such as `spec.facts.example.org/zone` or `facts.zone`, or None."""
    head, _, quoted = text.strip().removeprefix(".").removesuffix('"]').partition('["')
    keys = head.removeprefix("spec.").split(".") + ([quoted] if quoted else [])
    path, shape = ["spec"], spec
    while keys:
        if shape.kind == "map":  # The rest is the key, whatever dots it has.
            keys = [".".join(keys)]
        elif keys[0] not in shape.fields:
            return None
        shape = shape.child(keys[0])
        path.append(keys.pop(0))
    return tuple(path)


def _split(value: Any, shape: Shape, path: paths.Path) -> Iterator[Leaf]:
    if shape.kind == "map":
        yield from (Leaf((*path, key), item, shape.child(key), in_map=True) for key, item in value.items())
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _split(item, shape.child(key), (*path, key))
    elif value or shape.pointer:  # `gitRepoTemplate: {}` says that there is a repository.
        yield Leaf(path, value, shape)


def _clean(value: Any, shape: Shape, path: tuple[str | int, ...], holder: str) -> Any:
    """Return a copy of the value as Go would write it, which is without a struct's empty fields."""
    expected, wording = _TYPES.get(shape.kind, (object, ""))
    if not isinstance(value, expected):
        raise errors.TemplateError.of(Problem(path, f"should be {wording}", holder=holder))
    if isinstance(value, list):
        return [_clean(item, shape.item or shapes.ANY, (*path, index), holder) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    result = {}
    for key, item in value.items():
        if item is not None:
            child = shape.child(key)
            item = _clean(item, child, (*path, key), holder)
            if item or child.pointer or child.required or shape.kind != "struct":
                result[key] = item
    return result
