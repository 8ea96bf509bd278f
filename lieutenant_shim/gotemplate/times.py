"""Go's times are always in UTC here, and its layouts spell out the moment 2006-01-02 15:04:05."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

# Not from `calendar`, whose names follow the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_RFC_3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,64}))?(Z|[+-]\d\d:\d\d)", re.ASCII)


class Time(NamedTuple):
    moment: datetime
    nanoseconds: str = "000000000"


ZERO = Time(datetime(1, 1, 1, tzinfo=UTC))

_FIELDS: dict[str, Callable[[datetime], object]] = {
    "January": lambda time: MONTHS[time.month - 1],
    "Jan": lambda time: MONTHS[time.month - 1][:3],
    "Monday": lambda time: _DAYS[time.weekday()],
    "Mon": lambda time: _DAYS[time.weekday()][:3],
    "MST": lambda time: "UTC",
    "2006": lambda time: f"{time.year:04}",
    "06": lambda time: f"{time.year % 100:02}",
    "1": lambda time: time.month,
    "01": lambda time: f"{time.month:02}",
    "2": lambda time: time.day,
    "02": lambda time: f"{time.day:02}",
    "_2": lambda time: f"{time.day:2}",
    "002": lambda time: f"{time.timetuple().tm_yday:03}",
    "__2": lambda time: f"{time.timetuple().tm_yday:3}",
    "15": lambda time: f"{time.hour:02}",
    "3": lambda time: time.hour % 12 or 12,
    "03": lambda time: f"{time.hour % 12 or 12:02}",
    "4": lambda time: time.minute,
    "04": lambda time: f"{time.minute:02}",
    "5": lambda time: time.second,
    "05": lambda time: f"{time.second:02}",
    "PM": lambda time: "PM" if time.hour >= 12 else "AM",
    "pm": lambda time: "pm" if time.hour >= 12 else "am",
}
_ELEMENT = re.compile(
    rb"January|Monday|(?:Jan|Mon)(?![a-z])|MST|PM|pm|0[1-6]|002|15|2006|_(?!2006)2|__2|[1-5]"
    rb"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0++|9++)(?![0-9])"
)


def parse(text: str) -> Time:
    """Parse a time, or raise ValueError or OverflowError."""
    match = _RFC_3339.fullmatch(text)
    if not match:
        raise ValueError
    moment = datetime.fromisoformat(match[1] + match[3]).astimezone(UTC)
    return Time(moment, (match[2] or "")[:9].ljust(9, "0"))


def format(time: Time, layout: bytes = b"2006-01-02 15:04:05.999999999 -0700 MST") -> bytes:
    return _ELEMENT.sub(lambda match: _element(time, match[0].decode()).encode(), layout)


def _element(time: Time, element: str) -> str:
    if element in _FIELDS:
        return str(_FIELDS[element](time.moment))
    if element[0] in "Z-":
        return "Z" if element[0] == "Z" else "+00" + element[3:]
    fraction = element[0] + time.nanoseconds[: len(element) - 1]
    return fraction.rstrip("0").rstrip(".,") if element[1] == "9" else fraction
