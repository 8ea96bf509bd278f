"""A request's token and body are read here, the body within bounds on its size and on the number of large ones."""

import re
import threading
from collections.abc import Callable
from itertools import islice
from weakref import WeakValueDictionary

import falcon
from gunicorn.http.errors import ParseException

from lieutenant_shim import errors
from lieutenant_shim.kube import encoding

_MIB = 1024 * 1024
MAX_BYTES = _MIB
MAX_VALUES = 50_000
_USUAL_BYTES, _USUAL_VALUES = 64 * 1024, 1500  # Commodore's compileMeta, the largest that clients send, has less.
_WAIT_SECONDS = 10
_BEARER = re.compile(r"bearer\s+([!-~]+)", re.IGNORECASE)
_STRING_OR_MARK = re.compile(encoding.STRING + rb"|(?P<mark>[,\[{])", re.DOTALL)

# A sender sets the pace at which a large body arrives, so one token never gets all the turns.
_TURNS_PER_TOKEN = 2
_turns = threading.Semaphore(6)
_turns_by_token: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()


def bearer_token(req: falcon.Request) -> str:
    """Return the token in the header `Authorization`, or ''."""
    found = _BEARER.fullmatch(req.get_header("Authorization", default="").strip())
    return found[1] if found else ""


def read(
    req: falcon.Request,
    authorize: Callable[[], object] = lambda: None,
    *,
    max_bytes: int = MAX_BYTES,
    max_values: int = MAX_VALUES,
) -> bytes:
    """Return the body. Decoded, it can take thirty times its size, so a large or dense one must pass `authorize`.

    It also waits for a turn, which `load_shedding.Admit` gives back.
    """
    _check_size(req.content_length or 0, max_bytes)
    raw = _receive(req, _USUAL_BYTES + 1)
    if len(raw) <= _USUAL_BYTES and not _has_more_values(raw, _USUAL_VALUES):
        return raw
    authorize()
    own = _turns_by_token.setdefault(
        req.auth or req.get_header("Cookie", default=""), threading.Semaphore(_TURNS_PER_TOKEN)
    )
    for turns in (own, _turns):
        if not turns.acquire(timeout=_WAIT_SECONDS):
            raise errors.Unavailable("too many requests with a large body are under way")
        req.context.held.callback(turns.release)
    raw += _receive(req, max_bytes + 1 - len(raw))
    _check_size(len(raw), max_bytes)
    if _has_more_values(raw, max_values):
        raise errors.TooLarge(f"the body has more than the limit of {max_values:,} values")
    return raw


def _receive(req: falcon.Request, size: int) -> bytes:
    try:
        return req.stream.read(size)  # Straight from gunicorn, which also knows where a chunked body ends.
    except (OSError, ParseException) as error:
        raise errors.BadRequest("the body did not arrive whole and in time") from error


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise errors.TooLarge(f"the body is larger than {most // _MIB} MiB")


def _has_more_values(text: bytes, most: int) -> bool:
    """Count the values in JSON without decoding it. The first count is quick, but includes marks inside strings."""
    if sum(map(text.count, b",[{")) <= most:
        return False
    marks = (mark for mark in _STRING_OR_MARK.finditer(text) if mark.lastgroup)
    return next(islice(marks, most, None), None) is not None
