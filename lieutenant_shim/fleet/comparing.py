"""This module compares the table's values as the times, numbers or versions that they spell, or else as text.

Each scale turns a text into a tuple, or into None if the text is not on that scale. A condition compares only as
many parts as its own value has, so `=1.30` holds for every 1.30.x, and `=2026-01-31` for that whole day.
"""

import operator
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.model import times

Scale = Callable[[str], tuple[Any, ...] | None]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(r"([^=!<>]+)(==|!=|<=|>=|=|<|>)(?![=<>])(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?", re.ASCII)
_VERSION = re.compile(r"(?!\d+-)[vV]?(\d{1,18}(?:\.\d{1,18})*)(?:[-+].*)?", re.ASCII)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_RELATIVE = re.compile(r"now(?:\s*([-+])\s*(\d{1,5})\s*([smhdw]))?", re.ASCII | re.IGNORECASE)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def as_time(text: str) -> tuple[int, ...] | None:
    with suppress(ValueError):
        return date.fromisoformat(text).timetuple()[:3] if _DAY.fullmatch(text) else times.parse(text).timetuple()[:6]
    return None


def as_number(text: str) -> tuple[float] | None:
    return (float(text),) if _NUMBER.fullmatch(text) else None


def as_version(text: str) -> tuple[int, ...] | None:
    found = _VERSION.fullmatch(text)
    return tuple(map(int, found[1].split("."))) if found else None


def as_text(text: str) -> tuple[str, str]:
    return text.casefold(), text


_EXAMPLES: dict[Scale, str] = {
    as_time: "a time such as now-7d or 2026-01-31",
    as_version: "a version such as 1.30",
    as_number: "a number",
}


def scale_of(column: str, values: Collection[str]) -> Scale:
    """Return the scale of a column that may hold anything.

    A value such as 1.9 is a number, unless the column's name or another value shows that it is a version.
    """
    if any(map(as_time, values)):
        return as_time
    versions = [value for value in values if as_version(value)]
    # Nobody writes a number with a zero at the end of its fraction, as in 1.10.
    if any(not as_number(each) or re.search(r"\.\d+0$", each) or "version" in column.lower() for each in versions):
        return as_version
    return as_number if any(map(as_number, values)) else as_text


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text.strip())):
            raise errors.BadRequest(
                f"a condition is a column, one of = != < <= > >=, and a value, such as phase=silent, not {text[:80]!r}"
            )
        column, sign, value = (part.strip() for part in found.groups())
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        if sign in _ORDERINGS and not value:
            raise errors.BadRequest(f"the condition {text[:80]!r} lacks its value")
        return cls(column, "=" if sign == "==" else sign, value)

    def resolved(self) -> "Condition":
        """Return the condition with a value such as `now-7d` replaced by that time."""
        if not (found := _RELATIVE.fullmatch(self.value)):
            return self
        offset = timedelta(**{_UNITS[found[3].lower()]: int(found[1] + found[2])}) if found[1] else timedelta()
        return self._replace(value=times.stamp(times.now() + offset))

    def test(self, scale: Scale) -> Callable[[str], bool | None]:
        """Return a test of one value, in which '' is the unknown. It gives None where an ordering cannot tell."""
        wanted = scale(self.value) if self.value else None
        if self.value and wanted is None and scale in _EXAMPLES:
            raise errors.BadRequest(f"{self.column} is compared with {_EXAMPLES[scale]}, not with {self.value[:80]!r}")

        def holds(value: str) -> bool | None:
            found = scale(value) if value else None
            if found is None or wanted is None:
                return None if self.sign in _ORDERINGS else (value == self.value) == (self.sign == "=")
            found = (*found, *[0] * len(wanted))[: len(wanted)]
            if self.sign in _ORDERINGS:
                return bool(_ORDERINGS[self.sign](found, wanted))
            has_suffix = scale is as_version and re.search(r"[-+].", self.value)
            is_equal = value.lstrip("vV") == self.value.lstrip("vV") if has_suffix else found == wanted
            return is_equal == (self.sign == "=")

        return holds
