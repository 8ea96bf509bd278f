"""JSON to and from the API server, so that whatever it stores can be read, and whatever we send arrives as it was."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import orjson

from lieutenant_shim import errors
from lieutenant_shim.kube import memory
from lieutenant_shim.model import Manifest

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)

_MAX_DEPTH = 200  # Kubernetes stores 10,000 levels. orjson reads 1,024 and writes 255.
_CUT = orjson.dumps("\0nested too deeply")
_STRING_OR_BRACKET = re.compile(_STRING.pattern + rb"|(?P<open>[\[{])|(?P<close>[\]}])", re.DOTALL)
_STRING_OR_MARK = re.compile(_STRING.pattern + rb"|(?P<mark>[,\[{])", re.DOTALL)
_FIELD_SET = b'"fieldsV1":{'
_SPECIAL_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Pruned(dict[str, Any]):
    """An object without what was nested too deeply to read. Anybody who may write an object can nest managedFields."""

    reason = f"it is nested more than {_MAX_DEPTH} levels deep, and what lies deeper is ignored"


def problem_of(manifest: Manifest, validate: Callable[[Manifest], Iterable[object]]) -> str:
    """Why a decoded object is a bad one, if it is."""
    return manifest.reason if isinstance(manifest, Pruned) else "; ".join(map(str, validate(manifest)))


def encode(body: Any, *, as_yaml: bool = False) -> bytes:
    """Server-side apply reads JSON as YAML, which folds or refuses some characters unless they are escaped."""
    encoded = orjson.dumps(body)
    if as_yaml:
        return _SPECIAL_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()
    return encoded


def decode(text: bytes, *, managed_fields: bool = False) -> Manifest:
    """An object, a list or a watch event. Half of an object is its managedFields, which only an applier reads."""
    if not managed_fields and len(text) > memory.MIB and memory.cost(text) > memory.MOST:
        text = _without_field_sets(text)
    answer = _loads(text)
    pruned = answer is None
    if answer is None and (answer := _loads(_prune(text))) is None:
        raise errors.Unavailable("the answer from Kubernetes was cut off or is not JSON")

    def tidy(manifest: Manifest) -> Manifest:
        if pruned and _CUT in orjson.dumps(manifest):
            manifest = Pruned(manifest)
        if not managed_fields and isinstance(metadata := manifest.get("metadata"), dict):
            metadata.pop("managedFields", None)
        return manifest

    if "kind" not in answer and "object" in answer:
        return answer | {"object": tidy(answer["object"])}
    if str(answer.get("kind")).endswith("List") and "name" not in answer.get("metadata", ()):
        return answer | {"items": [tidy(item) for item in answer.get("items") or ()]}
    return tidy(answer)


def has_more_values(text: bytes, most: int) -> bool:
    """Counted without decoding, and without a copy."""
    if memory.values_in(text) <= most:
        return False
    marks = (mark for mark in _STRING_OR_MARK.finditer(text) if mark.lastgroup)
    return next(islice(marks, most, None), None) is not None


def _without_field_sets(text: bytes) -> bytes:
    """Decoded only to be dropped, the managedFields of a huge object would take three times as much as the rest."""
    kept, start = bytearray(), 0
    while (found := text.find(_FIELD_SET, start)) >= 0:
        inside, depth = found + len(_FIELD_SET), 1
        kept += text[start:inside]
        start = len(text)
        for mark in _STRING_OR_BRACKET.finditer(text, inside):
            depth += {"open": 1, "close": -1, None: 0}[mark.lastgroup]
            if not depth:
                start = mark.start()
                break
    return bytes(kept + text[start:])


def _loads(text: bytes) -> Manifest | None:
    try:
        decoded = orjson.loads(text)
    except ValueError:
        return None
    return decoded if isinstance(decoded, dict) else None


def _prune(text: bytes) -> bytes:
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
