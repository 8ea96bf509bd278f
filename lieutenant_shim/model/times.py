"""This module handles times as Kubernetes writes them, and durations as Go reads them."""

import re
from datetime import UTC, datetime, timedelta

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:[0-5]\d)", re.ASCII)
_SECONDS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TERM = rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_SECONDS)})"
_LONGEST = 2**63 / 1e9
_MAX_LENGTH = 100


def now() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def parse(text: str) -> datetime:
    """Parse an RFC 3339 time and return it in UTC, or raise ValueError."""
    try:
        if _RFC_3339.fullmatch(text):
            return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"{text[:_MAX_LENGTH]!r} is not a time such as 2026-01-31T12:00:00Z")


def duration(text: str) -> timedelta:
    """Parse a Go duration, or raise ValueError."""
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"{text[:20]!r}... is longer than the limit of {_MAX_LENGTH} characters for a duration")
    if re.fullmatch(rf"[-+]?(0|({_TERM})+)", text):
        seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_TERM, text))
        if seconds < _LONGEST:
            return timedelta(seconds=-seconds if text.startswith("-") else seconds)
    raise ValueError(f"{text!r} is not a Go duration such as 24h or 1h30m")
