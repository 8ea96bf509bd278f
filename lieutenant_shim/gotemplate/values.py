"""Templates compute with bytes for strings, bool, int, float and the classes here.

Maps, lists and structs are views of plain data, converted one member at a time as a template reaches it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lieutenant_shim.gotemplate import schema, times, unicode
from lieutenant_shim.gotemplate.errors import ExecError
from lieutenant_shim.gotemplate.schema import Type

Value = Any


class Written(bytes):
    """This is a string literal of the template, and so safe to quote in an error."""

    __slots__ = ()


class Named(bytes):
    """This is a string of a named type, which Go does not take where it wants a `string`."""

    __slots__ = ()


class Holed(bytes):
    """This is a string that was made from `<no value>`."""

    key: str


class Month(int):
    """A Month is a number that prints as a name."""


@dataclass(slots=True, eq=False)
class Missing:
    """This stands for nil, or for what a missing key gives."""

    key: str = ""

    def __bool__(self) -> bool:
        return False


NIL = Missing()
NULL = Missing()
"""This is a null inside a map or list. Unlike other missing values, it has no fields until a pipeline passes it on."""


@dataclass(slots=True, eq=False)
class Pointer:
    """A Pointer is nil, or points to a bool or an int. Any other is a `Struct`."""

    type: Type
    target: bool | int | None

    def __bool__(self) -> bool:
        return self.target is not None


@dataclass(slots=True, eq=False)
class Struct:
    """A Struct is a value of a struct type, or a time."""

    type: Type
    data: Any


@dataclass(slots=True, eq=False)
class Map:
    type: Type
    data: dict[str, Any]
    nil: bool = False
    made: bool = False
    """The template made the map, and so may change it."""

    def get(self, key: str) -> Value | None:
        item = self.data.get(key)
        if item is None and (self.type.item is not schema.ANY or key not in self.data):
            return None
        return wrap(self.type.item or schema.ANY, item)

    def names(self) -> Iterator[str]:
        keeps_null = self.type.item is schema.ANY
        return (key for key, item in self.data.items() if keeps_null or item is not None)

    def entries(self) -> Iterator[tuple[Value, Value]]:
        if None in self.data:
            raise ExecError("the data is malformed: a key is null")
        for key in sorted(wrap(schema.STRING, key) for key in self.names()):
            yield key, self.get(key.decode())

    def __bool__(self) -> bool:
        return any(True for _ in self.names())

    def __len__(self) -> int:
        return sum(1 for _ in self.names())


@dataclass(slots=True, eq=False)
class List:
    type: Type
    data: Sequence[Any]
    length: int
    """Slicing may reach past the length, to the end of `data`."""
    nil: bool = False

    def get(self, index: int) -> Value:
        return wrap(self.type.item or schema.ANY, self.data[index])

    def entries(self) -> Iterator[tuple[Value, Value]]:
        return ((index, self.get(index)) for index in range(self.length))

    def __len__(self) -> int:
        return self.length


_PLAIN: dict[type, Type] = {
    str: schema.STRING,
    bool: schema.BOOL,
    int: schema.INT,
    float: schema.FLOAT,
    dict: schema.OBJECT,
    list: schema.ARRAY,
}
_TYPED = (Struct, Map, List, Pointer)
_WRAPPED = (bytes, Month, Missing, *_TYPED)


def wrap(type: Type, data: Any) -> Value:
    """Return plain data as a value of the type. None gives Go's zero value."""
    if type is schema.STRING and isinstance(data, str) and data.isascii():
        return data.encode()
    if type.kind == "any":
        if isinstance(data, _WRAPPED):  # In a list or map that the template built.
            return data
        if data is None:
            return NULL
        type = next((each for plain, each in _PLAIN.items() if isinstance(data, plain)), type)
    if data is None and type.pointer:
        return Pointer(type, None)
    try:
        value = _convert(type, data)
    except (ValueError, OverflowError):
        raise ExecError(f"the data is malformed: expected a value of type {type.name}") from None
    return Pointer(type, value) if type.pointer and isinstance(value, int) else value


def _convert(type: Type, data: Any) -> Value:
    absent = data is None
    match type.kind:
        case "struct" if absent or isinstance(data, dict):
            return Struct(type, data)
        case "map" if absent or isinstance(data, dict):
            return Map(type, data or {}, absent)
        case "string" if absent or isinstance(data, str):
            text = (data or "").encode()
            return text if type is schema.STRING else Named(text)
        case "list" if absent or isinstance(data, list):
            return List(type, data or (), len(data or ()), absent)
        case "bool" if absent or isinstance(data, bool):
            return bool(data)
        case "int" if absent or (data.__class__ is int and -(2**63) <= data < 2**63):
            return data or 0
        case "float" if math.isfinite(data):
            return data
        case "month":
            return Month(data or 1)
        case "time" if absent or isinstance(data, str):
            return Struct(type, times.parse(data) if data else times.ZERO)
        case "time" if isinstance(data, times.Time):
            return Struct(type, data)
    raise ValueError


def type_of(value: Value) -> Type:
    if isinstance(value, _TYPED):
        return value.type
    if isinstance(value, bytes):
        return schema.STRING
    return schema.MONTH if isinstance(value, Month) else _PLAIN.get(type(value), schema.ANY)


def describe(value: Value) -> str:
    """Return the name of a value's type, for an error."""
    if isinstance(value, Missing):
        return f"nil ({value.key} is missing)" if value.key else "nil"
    if isinstance(value, Pointer):
        return f"a {'' if value else 'nil '}pointer to {value.type.name}"
    return "a named string type" if isinstance(value, Named) else type_of(value).name


def dereference(value: Value) -> Value:
    return value.target if isinstance(value, Pointer) and value else value


def string(value: Value, role: str) -> bytes:
    """Return the value where Go wants a `string`, or raise if it is none."""
    if not isinstance(value, bytes) or isinstance(value, Named):
        raise ExecError(f"{role} must be a string, not {describe(value)}")
    return value


def text(value: Value) -> bytes:
    """Return a string for a function of Sprig. Unlike in Go, a named type will do, as in `.UID | trunc 8`."""
    return value if isinstance(value, bytes) else string(value, "the argument")


def integer(value: Value, role: str) -> int:
    if type(value) is not int:
        raise ExecError(f"{role} must be an int, not {describe(value)}")
    return value


def key(value: Value) -> str:
    return unicode.decode(string(value, "a map's key"))


def weight(value: Value) -> int:
    """Return the steps that it costs to go through a value once. One of ordinary size is free."""
    if isinstance(value, bytes):
        return len(value) // 256
    return len(value.data) // 256 if isinstance(value, Map) else 0


def holed(text: bytes, key: str) -> Holed:
    marked = Holed(text)
    marked.key = key
    return marked
