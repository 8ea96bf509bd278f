"""A schema describes plain data as Go types. A template reaches only its members, never a Python attribute."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lieutenant_shim.gotemplate import times
from lieutenant_shim.gotemplate.errors import ExecError

Kind = Literal["string", "bool", "int", "float", "month", "time", "map", "list", "struct", "any", "pending"]


@dataclass(frozen=True, eq=False)
class Type:
    kind: Kind
    name: str
    """Errors call the type by this name. Any string type but `STRING` is a named one, as `DeletionPolicy` is."""
    pointer: bool = False
    item: "Type | None" = None
    """This is the type that a map or list holds."""
    members: Mapping[str, "Member"] = field(default_factory=dict)
    refused: frozenset[str] = frozenset()
    """Go has these members, and we do not model them."""


@dataclass(frozen=True)
class Member:
    """A Member is a field or a method of a type."""

    type: Type
    read: Callable[..., Any]
    """This function takes the owner's plain data and the arguments, which are strings."""
    arguments: int = 0


def at(type: Type, *keys: str) -> Member:
    """Return the member that is stored under these keys."""

    def read(data: Any) -> Any:
        for key in keys:
            if data is None:
                break
            if not isinstance(data, dict):
                raise ExecError(f"the data is malformed: expected an object around {key}")
            data = data.get(key)
        return data

    return Member(type, read)


STRING = Type("string", "string")
BOOL = Type("bool", "bool")
INT = Type("int", "int")
FLOAT = Type("float", "float64")
ANY = Type("any", "any")
OBJECT = Type("map", "map", item=ANY)
ARRAY = Type("list", "list", item=ANY)
MONTH = Type("month", "Month", refused=frozenset({"String"}))
PENDING = Type("pending", "a value that is not known yet")

_OTHER_TIME_METHODS = (
    "Add AddDate After AppendBinary AppendFormat AppendText Before Clock Compare Date DeepCopy Equal GoString "
    "GobEncode ISOWeek In IsDST Local Location Marshal MarshalBinary MarshalCBOR MarshalJSON MarshalText "
    "MarshalQueryParameter Nanosecond OpenAPIModelName OpenAPISchemaFormat OpenAPISchemaType ProtoTime "
    "Rfc3339Copy Round Size String Sub ToUnstructured Truncate UnixMicro UnixMilli UnixNano Weekday "
    "YearDay Zone ZoneBounds"
)
_TIME_METHODS: dict[str, Member] = {}
_GO_TIME = Type("time", "Time", members=_TIME_METHODS, refused=frozenset(_OTHER_TIME_METHODS.split()))
_TIME_METHODS.update(
    Format=Member(STRING, times.format, arguments=1),
    Year=Member(INT, lambda time: time.moment.year),
    Month=Member(MONTH, lambda time: time.moment.month),
    Day=Member(INT, lambda time: time.moment.day),
    Hour=Member(INT, lambda time: time.moment.hour),
    Minute=Member(INT, lambda time: time.moment.minute),
    Second=Member(INT, lambda time: time.moment.second),
    Unix=Member(INT, lambda time: int(time.moment.timestamp())),
    IsZero=Member(BOOL, lambda time: time == times.ZERO),
    UTC=Member(_GO_TIME, lambda time: time),
)
TIME = replace(_GO_TIME, members={**_TIME_METHODS, "Time": _TIME_METHODS["UTC"]})
"""This is Kubernetes' time, which embeds Go's."""
RETURNED_TIME = replace(TIME, members={name: each for name, each in TIME.members.items() if name != "IsZero"})
"""Kubernetes gives `IsZero` a pointer receiver, so Go does not find it on a time that a method returned."""
