"""This module decodes a request's JSON and keeps each number as typed, so that the fact 1.10 does not become 1.1."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import paths

MAX_DEPTH = 64


@dataclass(frozen=True, slots=True)
class Number:
    text: str


def decode(raw: bytes) -> dict[str, Any]:
    """Return the object in a body. The standard library's parser keeps a number's text, and detects the encoding."""
    number = lru_cache(1024)(Number)  # Half a million digits in a list are then ten objects.
    try:
        body = json.loads(raw, parse_int=number, parse_float=number, parse_constant=_no_constant)
        too_deep = paths.is_deeper(body, MAX_DEPTH)
        if not too_deep:
            encode(body)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise errors.BadRequest(f"the body is not JSON: {error if raw.strip() else 'it is empty'}") from None
    except TypeError:
        raise errors.BadRequest("the body is not JSON: it holds half of a surrogate pair") from None
    if too_deep:
        raise errors.BadRequest(f"the body is nested deeper than {MAX_DEPTH} levels")
    if not isinstance(body, dict):
        raise errors.BadRequest("the body should be a JSON object")
    return body


def encode(value: Any) -> bytes:
    return orjson.dumps(value, lambda number: orjson.Fragment(number.text), orjson.OPT_PASSTHROUGH_DATACLASS)


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not a value")
