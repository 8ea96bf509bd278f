"""These functions read Go's number, character and string literals, or raise ValueError."""

import math
import re

_OCTAL = re.compile(r"[-+]?0[0-7_]+")
_HEX_FLOAT = re.compile(r"[-+]?0x(_?[\da-f])*+(\.([\da-f](_?[\da-f])*+)?)?p[-+]?\d(_?\d)*+")
_COMPLEX = re.compile(r"(.*?[^ep](?=[-+]))?(.+)i")
_ESCAPE = re.compile(rb"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|.)")
_NAMED = dict(zip(b"abfnrtv\\", b"\a\b\f\n\r\t\v\\", strict=True))


def number(text: str) -> int | float | complex:
    """Return a number literal's value. An int may be as large as a uint64, which Go parses but cannot evaluate."""
    if text.endswith("i") and (parts := _COMPLEX.fullmatch(text.lower())):
        return complex(_float(parts[1] or "0"), _float(parts[2]))
    text = text.lower()
    if "." in text or ("p" if "x" in text else "e") in text:
        return _float(text)
    value = int(text, 8 if _OCTAL.fullmatch(text) else 0)
    signed = text[0] in "+-"
    if not -(2**63) <= value < 2 ** (63 if signed else 64):
        raise ValueError
    # Go takes the digit e of a signed hexadecimal number for an exponent.
    return float(value) if signed and "e" in text else value


def _float(text: str) -> float:
    try:
        value = float.fromhex(text.replace("_", "")) if _HEX_FLOAT.fullmatch(text) else float(text)
    except OverflowError:
        value = math.inf
    if not math.isfinite(value):
        raise ValueError
    return value


def string(text: str) -> bytes:
    body = text[1:-1].encode()
    if text[0] == "`":
        return body.replace(b"\r", b"")
    return _ESCAPE.sub(lambda match: _unescape(match[1], text[0]), body)


def character(text: str) -> int:
    value = string(text)
    if len(value) == 1:
        return value[0]
    if len(text) != 3 and not _ESCAPE.fullmatch(text[1:-1].encode()):
        raise ValueError
    return ord(value.decode())


def _unescape(escape: bytes, quote: str) -> bytes:
    if escape == quote.encode():
        return escape
    if escape[0] in _NAMED:
        return bytes([_NAMED[escape[0]]])
    if len(escape) == 3:
        return bytes([int(escape[1:], 16) if escape.startswith(b"x") else int(escape, 8)])
    code = int(escape[1:], 16)
    if code > 0x10FFFF:
        raise ValueError
    return chr(code).encode()
