"""These are Go's built-in functions. Each takes the budget first, and the caller charges for arguments and result."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib import parse

from lieutenant_shim.gotemplate import printing, schema, unicode, values
from lieutenant_shim.gotemplate.errors import ExecError, Unsupported
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value


@dataclass(frozen=True)
class Function:
    call: Callable[..., Value]
    result: schema.Type
    least: int
    variadic: bool
    by_value: bool
    """The function may fail by its arguments' values, so it cannot be tried on samples of their types."""


def table(
    result: schema.Type, calls: Mapping[str, Callable[..., Value]], *, by_value: bool = False
) -> dict[str, Function]:
    """Return a table of functions with one type of result. Their signatures give the number of arguments."""
    specs = {name: inspect.getfullargspec(call) for name, call in calls.items()}
    return {
        name: Function(calls[name], result, len(spec.args) - 1, bool(spec.varargs), by_value)
        for name, spec in specs.items()
    }


def _kind(value: Value) -> str:
    """Return a value's kind. Values of different kinds cannot be compared."""
    type = values.type_of(value)
    return "pointer" if type.pointer else {"month": "int", "time": "struct"}.get(type.kind, type.kind)


def _is_nil(value: Value) -> bool:
    if isinstance(value, values.Map | values.List):
        return value.nil
    return isinstance(value, values.Missing | values.Pointer) and not value


def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, values.Missing) or isinstance(right, values.Missing):
        return _is_nil(left) and _is_nil(right)
    kind = _kind(left)
    if kind == _kind(right):
        if isinstance(left, bytes | int | float):
            return bool(left == right)
        if _is_nil(left) or _is_nil(right):
            return _is_nil(left) and _is_nil(right)
        if kind in ("struct", "pointer"):
            raise Unsupported("comparing whole structs or pointers is not supported; compare their fields")
    raise _incomparable(left, right)


def _less(left: Value, right: Value) -> bool:
    if _kind(left) != _kind(right) or _kind(left) not in ("string", "int", "float"):
        raise _incomparable(left, right)
    return bool(left < right)


def _incomparable(left: Value, right: Value) -> ExecError:
    return ExecError(f"cannot compare {values.describe(left)} with {values.describe(right)}")


def _length(budget: Budget, item: Value) -> int:
    if not isinstance(item, bytes | values.Map | values.List):
        raise ExecError(f"cannot take the length of {values.describe(item)}")
    return len(item)


def _position(index: Value, highest: int) -> int:
    if _kind(index) != "int":
        raise ExecError(f"an index must be an int, not {values.describe(index)}")
    if not 0 <= index <= highest:
        raise ExecError("index out of range")
    return int(index)


def _index(budget: Budget, item: Value, *indexes: Value) -> Value:
    if isinstance(item, values.Missing):
        raise ExecError(f"cannot index {values.describe(item)}")
    for index in indexes:
        if isinstance(item, values.Map):
            found = item.get(values.key(index))
            item = values.wrap(item.type.item or schema.ANY, None) if found is None else found
        elif isinstance(item, values.List):
            item = item.get(_position(index, len(item) - 1))
        elif isinstance(item, bytes):
            item = item[_position(index, len(item) - 1)]
        else:
            raise ExecError(f"cannot index {values.describe(item)}")
        budget.step(values.weight(item))
    return item


def _slice(budget: Budget, item: Value, *indexes: Value) -> Value:
    if not isinstance(item, bytes | values.List):
        raise ExecError(f"cannot slice {values.describe(item)}")
    capacity, most = (len(item), 2) if isinstance(item, bytes) else (len(item.data), 3)
    if len(indexes) > most:
        raise ExecError(f"slice takes at most {most} indexes here")
    given = [_position(index, capacity) for index in indexes]
    start, stop, end = given + [0, len(item), capacity][len(given) :]
    if not start <= stop <= end:
        raise ExecError("slice's indexes are out of order")
    if isinstance(item, bytes):
        budget.spend(stop - start)
        text = item[start:stop]
        if isinstance(item, values.Holed) and text:
            return values.holed(text, item.key)
        return values.Named(text) if isinstance(item, values.Named) else text
    budget.step((end - start) // 16)
    return values.List(item.type, item.data[start:end], stop - start, item.nil)


def _call(budget: Budget, function: Value, *arguments: Value) -> Value:
    raise ExecError(f"cannot call {values.describe(function)}: the data holds no functions")


def _escaper(escape: Callable[[str], str]) -> Callable[..., bytes]:
    def call(budget: Budget, *arguments: Value) -> bytes:
        text = unicode.translate(budget, printing.sprint(budget, *map(printing.shown, arguments)), escape)
        missing = next((value for value in arguments if isinstance(value, values.Missing)), None)
        return text if missing is None else values.holed(text, missing.key)

    return call


_HTML = {"\0": "\ufffd", '"': "&#34;", "'": "&#39;", "&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _js(character: str) -> str:
    if character in "\\'\"":
        return "\\" + character
    plain = character == "\x7f" or unicode.is_stray_byte(character) or unicode.is_printable(character)
    return character if plain and character not in "<>&=" else f"\\u{ord(character):04X}"


BUILT_IN = {
    **table(
        schema.BOOL,
        {
            "not": lambda budget, value: not value,
            "eq": lambda budget, left, right, *more: any(_equal(left, each) for each in (right, *more)),
            "ne": lambda budget, left, right: not _equal(left, right),
            "lt": lambda budget, left, right: _less(left, right),
            "le": lambda budget, left, right: _less(left, right) or left == right,
            "gt": lambda budget, left, right: not _less(left, right) and left != right,
            "ge": lambda budget, left, right: not _less(left, right),
        },
    ),
    **table(
        schema.STRING,
        {
            "print": printing.sprint,
            "println": printing.sprintln,
            "printf": printing.sprintf,
            "html": _escaper(lambda character: _HTML.get(character, character)),
            "js": _escaper(_js),
            "urlquery": _escaper(lambda character: parse.quote_plus(unicode.encode(character))),
        },
    ),
    **table(schema.INT, {"len": _length}),
    **table(schema.ANY, {"index": _index, "slice": _slice, "call": _call}),
    # The compiler evaluates these itself, because they stop at the first argument that decides.
    **table(schema.ANY, dict.fromkeys(("and", "or"), lambda budget, first, *more: first)),
}
