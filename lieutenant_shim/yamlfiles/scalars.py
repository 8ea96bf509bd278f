"""This module types an unquoted scalar as kubectl does. PyYAML reads 1:30 as a number, and y and 1e3 as text."""

import math
import re

Scalar = str | bool | int | float | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in [("y yes on true", True), ("n no off false", False), ("~ null", None)]
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]{1,16}|0[oO]?[0-7]{1,22}|0[bB][01]{1,64}|0|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_DATE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ] *[0-9]{1,2}:[0-9]{1,2}:[0-9].*)?")


def resolve(text: str) -> Scalar:
    """Return an unquoted scalar's value. A date stays text, and so does a number that JSON cannot hold."""
    if not text or text in _WORDS:
        return _WORDS.get(text)
    digits = text if text[0] == "_" else text.replace("_", "")
    if _INTEGER.fullmatch(digits):
        number = int(digits, 8 if re.match("[-+]?0[0-7]", digits) else 0)
        return number if -(2**63) <= number < 2**64 else float(number)
    return float(digits) if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)) else text


def mistaken_for(text: str) -> str:
    """Return what kubectl would make of this text if it stood unquoted, or '' if it would leave it alone."""
    value = resolve(text)
    if isinstance(value, bool):
        return f"the boolean {str(value).lower()}"
    if isinstance(value, int | float):
        return f"the number {value}"
    if _NOT_FINITE.fullmatch(text):
        return "a number"
    return "a timestamp" if _DATE.fullmatch(text) else ""


def alters_key(text: str) -> bool:
    """Return whether kubectl changes this unquoted key. It keeps `9000` and `true`, but not `010` and `on`."""
    value = resolve(text)
    comes_back = isinstance(value, int) and abs(value) < 2**63 and str(value).lower() == text
    return bool(mistaken_for(text)) and not comes_back
