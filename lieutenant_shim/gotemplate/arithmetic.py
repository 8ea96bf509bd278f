"""Sprig's arithmetic works on 64-bit integers, and takes whatever is not a number for 0."""

import functools
import re

from lieutenant_shim.gotemplate import functions, schema, values
from lieutenant_shim.gotemplate.errors import ExecError, Unsupported
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

_RANGE = range(-(2**63), 2**63)
_DECIMAL = re.compile(rb"([-+]?)(?=[0-9])0*+([0-9]*+)")
_LITERAL = re.compile(rb"([-+]?[0-9][0-9a-fA-FoOxX_]{0,130})(?:\.0+)?")


def _atoi(budget: Budget, text: Value) -> int:
    """Parse a decimal integer, and return the nearest int64 for a number that is too large."""
    match = _DECIMAL.fullmatch(values.text(text))
    return max(_RANGE[0], min(int(match[1] + b"0" + match[2][:20]), _RANGE[-1])) if match else 0


def _int(value: Value) -> int:
    value = values.dereference(value)
    if isinstance(value, bytes):
        return _literal(value)
    if not isinstance(value, int | float):
        return 0
    if int(value) not in _RANGE:
        raise Unsupported("the number overflows int")
    return int(value)


def _literal(text: bytes) -> int:
    """Parse an integer with Go's prefixes, so that 010 is 8, unlike in `atoi`."""
    match = _LITERAL.fullmatch(text)
    try:
        number = int(re.sub(rb"^([-+]?)0(?=[0-9_])", rb"\g<1>0o", match[1]), 0) if match else 0
    except ValueError:
        return 0
    return number if number in _RANGE else 0


def _wrapped(number: int) -> int:
    return (number - _RANGE.start) % 2**64 + _RANGE.start


def _quotient(dividend: Value, divisor: Value) -> int:
    """Divide two integers, rounding towards zero as Go does."""
    left, right = _int(dividend), _int(divisor)
    if not right:
        raise ExecError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _mul(budget: Budget, first: Value, *more: Value) -> int:
    return functools.reduce(lambda left, right: _wrapped(left * right), map(_int, more), _int(first))


FUNCTIONS = {
    **functions.table(
        schema.INT,
        {
            "atoi": _atoi,
            "int": lambda budget, value: _int(value),
            "int64": lambda budget, value: _int(value),
            "add": lambda budget, *numbers: _wrapped(sum(map(_int, numbers))),
            "sub": lambda budget, left, right: _wrapped(_int(left) - _int(right)),
            "mul": _mul,
            "max": lambda budget, first, *more: max(map(_int, (first, *more))),
            "min": lambda budget, first, *more: min(map(_int, (first, *more))),
        },
    ),
    **functions.table(
        schema.INT,
        {
            "div": lambda budget, left, right: _wrapped(_quotient(left, right)),
            "mod": lambda budget, left, right: _int(left) - _quotient(left, right) * _int(right),
        },
        by_value=True,
    ),
}
