"""This is Helm's `toYaml`. Go's YAML library is a port of libyaml, so only quoting and key order are ours."""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

import yaml

from lieutenant_shim.gotemplate import plain, printing
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

_WORDS = {
    spelling
    for word in ("", "~", "null", "y", "yes", "on", "true", "n", "no", "off", "false")
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"[-+]?(?:0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]{1,21}|0[bB][01]{1,64}|\.(?:inf|Inf|INF)"
    r"|(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE](?:-[0-9]++|\+?0*[0-2]?[0-9]{1,2}))?)|\.(?:nan|NaN|NAN)"
)
_BASE_60 = re.compile(r"[-+]?[0-9][0-9_]*+(?::[0-5]?[0-9])+(?:\.[0-9_]*)?")
_CLOCK = r"(?:[01]?[0-9]|2[0-3])(?::[0-5]?[0-9]){2}(?:[.,][0-9]+)?"
_TIME = re.compile(
    rf"([0-9]{{4}})-([0-9]{{1,2}})-([0-9]{{1,2}})(?: +{_CLOCK}|[Tt]{_CLOCK}(?:Z|[-+][0-9]{{2}}:[0-9]{{2}}))?"
)
_DIGITS = re.compile(r"[0-9]*")


class _Output:
    """This stream stops the emitter once the text would not fit, since indentation can multiply its size."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self.text = budget, bytearray()

    def write(self, piece: str) -> None:
        self.text += piece.encode()
        self._budget.expect(len(self.text))


def to_yaml(budget: Budget, value: Value) -> bytes:
    output = _Output(budget)
    start, end = (yaml.StreamStartEvent(), yaml.DocumentStartEvent()), (yaml.DocumentEndEvent(), yaml.StreamEndEvent())
    events = (*start, *_events(budget, plain.for_printing(budget, value)), *end)
    yaml.emit(events, output, Dumper=yaml.CSafeDumper, allow_unicode=True)
    # libyaml marks the document's end after a block that keeps its blank lines, and Go does not.
    return bytes(output.text[:-4] if output.text.endswith(b"\n...\n") else output.text).removesuffix(b"\n")


def _events(budget: Budget, data: Any) -> Iterator[yaml.Event]:
    if isinstance(data, dict):
        budget.step(len(data) + sum(map(len, data)) // 16)
        yield yaml.MappingStartEvent(None, None, True)
        for key in sorted(data, key=functools.cmp_to_key(_compare)):
            yield _scalar(key)
            yield from _events(budget, data[key])
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in data:
            yield from _events(budget, item)
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar(data)


def _scalar(data: Any) -> yaml.ScalarEvent:
    if isinstance(data, str):
        style = "|" if "\n" in data else '"' if _reads_as_another_type(data) else None
        return yaml.ScalarEvent(None, None, (True, True), data, style=style)
    if isinstance(data, float):
        whole = data.is_integer() and -(2**63) <= data < 2**64
        text = printing.shortest(data or 0.0, range(21) if whole else range(-4, 6))
    else:
        text = "null" if data is None else str(data).lower()
    return yaml.ScalarEvent(None, None, (True, True), text)


def _reads_as_another_type(text: str) -> bool:
    if time := _TIME.fullmatch(text):
        with suppress(ValueError):
            return bool(date(int(time[1]) or 4, int(time[2]), int(time[3])))
    digits = text if text.startswith(("_", ".")) else text.replace("_", "")
    return text in _WORDS or bool(_NUMBER.fullmatch(digits) or _BASE_60.fullmatch(text))


def _compare(left: str, right: str) -> int:
    """Order two keys as Go's YAML library does: letters come last, and runs of digits compare as numbers."""
    at = next((at for at, (one, other) in enumerate(zip(left, right, strict=False)) if one != other), None)
    if at is None:
        return len(left) - len(right)
    within_number = "0" in (left[at], right[at]) and left[:at].rstrip("0")[-1:].isdigit()

    def rank(key: str) -> tuple[bool, int, int, str]:
        digits = _DIGITS.findall(key[at : at + 18])[0]
        if key[at].isalpha():
            return True, 0, 0, key[at]
        return False, int(f"{within_number:d}{digits}"), len(digits), key[at]

    return -1 if rank(left) < rank(right) else 1
