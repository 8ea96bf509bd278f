"""A Shape is a model's structure as plain data, for code that merges, renders or checks a manifest."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from lieutenant_shim.model.meta import Time


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Literal["string", "time", "bool", "int", "map", "list", "struct", "any"]
    name: str = ""
    """This is a struct's type name."""
    pointer: bool = False
    required: bool = False
    choices: tuple[str, ...] = ()
    """These are the values of a named string type."""
    item: "Shape | None" = None
    """This is the shape that a map or list holds."""
    fields: Mapping[str, "Shape"] = field(default_factory=dict)
    """These are a struct's fields by their manifest key, in Go's order."""

    def child(self, key: str | int) -> "Shape":
        """Return the shape under a key or index, or `ANY` for a field that the models do not know."""
        return self.item or self.fields.get(str(key), ANY)


ANY = Shape("any")
_SCALARS: dict[Any, Shape] = {str: Shape("string"), bool: Shape("bool"), int: Shape("int")}


@cache
def of(model: type[BaseModel]) -> Shape:
    hints = get_type_hints(model, include_extras=True)
    fields = {
        info.alias or name: replace(_of_type(hints[name]), required=info.is_required())
        for name, info in model.model_fields.items()
    }
    return Shape("struct", name=model.__name__, fields=fields)


def _of_type(hint: Any) -> Shape:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Shape("time") if hint == Time else _of_type(arguments[0])
    if origin in (Union, UnionType):
        members = [member for member in arguments if member is not NoneType]
        return replace(_of_type(members[0]), pointer=True) if len(members) == 1 else ANY
    if origin is Literal:
        return Shape("string", choices=arguments)
    if origin in (dict, list):
        return Shape("map" if origin is dict else "list", item=_of_type(arguments[-1]))
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return of(hint)
    return _SCALARS.get(hint, ANY)
