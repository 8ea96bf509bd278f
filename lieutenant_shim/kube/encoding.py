"""JSON goes to and from the API server here, so that all it stores can be read and all we send arrives as it was."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths

log = logging.getLogger(__name__)

STRING = rb'"(?:[^"\\]++|\\.)*+"?'
"""This pattern matches a string in JSON."""

_MAX_DEPTH = 200  # Kubernetes stores 10,000 levels. orjson reads 1,024 and writes 255.
_CUT = orjson.dumps({"\0nested too deeply": {}})
_UNREADABLE = "the answer from Kubernetes was cut off or is not JSON"
_STRING_OR_BRACKET = re.compile(STRING + rb"|(?P<open>[\[{])|(?P<close>[\]}])", re.DOTALL)
_SPECIAL_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Page(NamedTuple):
    metadata: Manifest
    items: Iterator[Manifest]


class _Undecoded(msgspec.Struct):
    metadata: Manifest
    items: list[msgspec.Raw] | None


def encode(body: Any, *, as_yaml: bool = False) -> bytes:
    """Return a request's body. Server-side apply reads it as YAML, which needs more characters escaped."""
    encoded = orjson.dumps(body)
    if as_yaml:
        return _SPECIAL_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()
    return encoded


def decode(text: bytes) -> Manifest:
    """Return an object or a watch event.

    Whoever may write an object can nest its managedFields too deeply for any parser. That must not hide the rest of
    its page, nor keep it from being deleted. So it is cut short, and named in the log.
    """
    if (answer := _loads(text)) is None and (answer := _loads(text := _cut(text))) is None:
        raise errors.Unavailable(_UNREADABLE)
    if _CUT in text:
        name = paths.get(answer.get("object", answer), "metadata", "name") or "an object"
        log.warning(f"{name} is nested too deeply: what lies below {_MAX_DEPTH} levels is ignored")
    return answer


def decode_page(text: bytes) -> Page:
    """Return a page of a list. Its objects are decoded one by one, since each can take ten times its text."""
    try:
        try:
            page = msgspec.json.decode(text, type=_Undecoded)
        except RecursionError:
            page = msgspec.json.decode(_cut(text), type=_Undecoded)
    except msgspec.DecodeError as error:
        raise errors.Unavailable(_UNREADABLE) from error
    return Page(page.metadata, map(decode, map(bytes, page.items or ())))


def _loads(text: bytes) -> Manifest | None:
    try:
        decoded = orjson.loads(text)
        orjson.dumps(decoded)  # What we cannot write again is too deep as well.
    except (ValueError, TypeError):
        return None
    return decoded if isinstance(decoded, dict) else None


def _cut(text: bytes) -> bytes:
    view, kept, start, depth = memoryview(text), list[bytes | memoryview](), 0, 0
    for mark in _STRING_OR_BRACKET.finditer(text):
        if mark.lastgroup == "open":
            depth += 1
            if depth == _MAX_DEPTH + 1:
                kept += view[start : mark.start()], _CUT
        elif mark.lastgroup == "close":
            depth -= 1
            if depth == _MAX_DEPTH:
                start = mark.end()
    return b"".join([*kept, view[start:]])
