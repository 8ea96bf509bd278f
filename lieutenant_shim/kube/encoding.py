"""JSON goes to and from the API server here, so that all it stores can be read and all we send arrives as it was."""

import logging
import re
from typing import Any

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths

log = logging.getLogger(__name__)

STRING = rb'"(?:[^"\\]++|\\.)*+"?'
"""This pattern matches a string in JSON."""

_MAX_DEPTH = 200  # Kubernetes stores 10,000 levels. orjson reads 1,024 and writes 255.
_CUT = orjson.dumps({"\0nested too deeply": {}})
_STRING_OR_BRACKET = re.compile(STRING + rb"|(?P<open>[\[{])|(?P<close>[\]}])", re.DOTALL)
_SPECIAL_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def encode(body: Any, *, as_yaml: bool = False) -> bytes:
    """Return a request's body. Server-side apply reads it as YAML, which needs more characters escaped."""
    encoded = orjson.dumps(body)
    if as_yaml:
        return _SPECIAL_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()
    return encoded


def decode(text: bytes) -> Manifest:
    """Return an object, a list or a watch event.

    Whoever may write an object can nest its managedFields too deeply for any parser. That must not hide the rest of
    its page, nor keep it from being deleted. So it is cut short, and named in the log.
    """
    if (answer := _loads(text)) is not None:
        return answer
    if (answer := _loads(_cut(text))) is None:
        raise errors.Unavailable("the answer from Kubernetes was cut off or is not JSON")
    for manifest in answer.get("items") or [answer.get("object", answer)]:
        if _CUT in orjson.dumps(manifest):
            name = paths.get(manifest, "metadata", "name") or "an object"
            log.warning(f"{name} is nested too deeply: what lies below {_MAX_DEPTH} levels is ignored")
    return answer


def _loads(text: bytes) -> Manifest | None:
    try:
        decoded = orjson.loads(text)
        orjson.dumps(decoded)  # What we cannot write again is too deep as well.
    except (ValueError, TypeError):
        return None
    return decoded if isinstance(decoded, dict) else None


def _cut(text: bytes) -> bytes:
    kept, start, depth = bytearray(), 0, 0
    for mark in _STRING_OR_BRACKET.finditer(text):
        if mark.lastgroup == "open":
            depth += 1
            if depth == _MAX_DEPTH + 1:
                kept += text[start : mark.start()] + _CUT
        elif mark.lastgroup == "close":
            depth -= 1
            if depth == _MAX_DEPTH:
                start = mark.end()
    return bytes(kept + text[start:])
