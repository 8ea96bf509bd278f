"""This module turns a value back into plain data, for `typed`, and to and from JSON as Go does it."""

import json
from collections.abc import Iterator
from typing import Any

from lieutenant_shim.gotemplate import limits, printing, schema, times, unicode, values
from lieutenant_shim.gotemplate.errors import LimitError, MissingKey, Unsupported
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

_UNSAFE_IN_HTML = "<>&\u2028\u2029"


def of(budget: Budget, value: Value, depth: int = 0) -> Any:
    """Return a value as plain data, in a copy that shares nothing with it."""
    budget.step()
    match value := values.dereference(value):
        case values.Missing() | values.Pointer() | values.Map(nil=True) | values.List(nil=True):
            return None
        case values.Holed():
            raise MissingKey(f"{value.key or 'a value'} is missing")
        case bytes():
            budget.spend(len(value))
            return unicode.storable(value)
        case values.Map() | values.List():
            limits.check_depth(depth + 1, "the nesting of a value")
            if isinstance(value, values.List):
                return [of(budget, item, depth + 1) for _, item in value.entries()]
            return {of(budget, key): of(budget, item, depth + 1) for key, item in value.entries()}
        case values.Struct(data=times.Time() as time):
            return None if time == times.ZERO else times.format(time, b"2006-01-02T15:04:05Z07:00").decode()
        case values.Struct():
            raise Unsupported(f"converting a whole {value.type.name} is not supported; name its fields")
        case float() if value.is_integer() and abs(value) < 2**53 and repr(value) != "-0.0":
            return int(value)  # As Go writes it. All of `fromJson`'s numbers are floats, and `replicas` takes none.
    return int(value) if isinstance(value, values.Month) else value


def for_printing(budget: Budget, value: Value) -> Any:
    room = budget.room
    data = of(budget, value)
    budget.room = room  # The caller pays for the same strings, as part of the result.
    return data


def to_json(budget: Budget, value: Value) -> bytes:
    return budget.join(_json(budget, for_printing(budget, value)))


def from_json(budget: Budget, source: Value) -> Value:
    """Decode JSON as Sprig does: every number is a float, and what is not JSON is nil."""
    text = values.text(source)
    budget.spend(len(text))
    budget.step(sum(map(text.count, (b",", b"[", b"{"))))
    try:
        data = json.loads(text.decode(errors="replace"), parse_int=float, parse_constant=int)
    except ValueError:
        return values.NIL
    except RecursionError:
        raise LimitError(f"the nesting of a value is over the limit of {limits.DEPTH}") from None
    return values.wrap(schema.ANY, data)


def _json(budget: Budget, data: Any) -> Iterator[bytes]:
    if isinstance(data, dict | list):
        is_object = isinstance(data, dict)
        yield b"{" if is_object else b"["
        for index, item in enumerate(data):
            yield b"," if index else b""
            yield from _json(budget, item)
            if is_object:
                yield b":"
                yield from _json(budget, data[item])
        yield b"}" if is_object else b"]"
    elif isinstance(data, str):
        yield b'"' + unicode.translate(budget, data.encode(), _escape) + b'"'
    elif isinstance(data, float):
        yield printing.shortest(data, range(-6, 21)).replace("e-0", "e-").encode()
    else:
        yield json.dumps(data).encode()


def _escape(character: str) -> str:
    if character in _UNSAFE_IN_HTML:
        return f"\\u{ord(character):04x}"
    return json.dumps(character, ensure_ascii=False)[1:-1]
