"""Reads a request's body within bounds on its size, and on the memory that all bodies take together."""

import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

import falcon
from gunicorn.http.errors import ParseException

from lieutenant_shim import errors
from lieutenant_shim.kube import encoding, memory

MAX_BYTES = memory.MIB
MAX_VALUES = 50_000
_USUAL_BYTES = 64 * 1024  # Commodore's compileMeta, the largest that clients send, is a fraction of this.
_WAIT_SECONDS = 10

# A sender sets the pace at which a large body arrives, so one token never gets all the turns.
_TURNS_PER_TOKEN = 2
_turns = threading.Semaphore(12)
_turns_by_token: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()


def read(
    req: falcon.Request,
    authorize: Callable[[], object] = lambda: None,
    *,
    max_bytes: int = MAX_BYTES,
    max_values: int = MAX_VALUES,
) -> bytes:
    """Decoded, a body can take thirty times its size. So one that is large or dense must first pass `authorize`.

    Needs `load_shedding.Admit`.
    """
    _check_size(req.content_length or 0, max_bytes)
    raw = _receive(req, _USUAL_BYTES + 1)
    if len(raw) <= _USUAL_BYTES and memory.cost(raw) <= memory.FREE:
        return raw
    authorize()
    if len(raw) > _USUAL_BYTES:
        own = _turns_by_token.setdefault(req.auth or "", threading.Semaphore(_TURNS_PER_TOKEN))
        for turns in (own, _turns):
            if not turns.acquire(timeout=_WAIT_SECONDS):
                raise errors.Unavailable("too many requests with a large body are under way")
            req.context.held.callback(turns.release)
        raw += _receive(req, max_bytes - _USUAL_BYTES)
        _check_size(len(raw), max_bytes)
    if encoding.has_more_values(raw, max_values):
        raise errors.TooLarge(f"the body has more than the limit of {max_values:,} values")
    memory.claim(memory.cost(raw))
    return raw


def _receive(req: falcon.Request, size: int) -> bytes:
    try:
        return req.stream.read(size)  # Straight from gunicorn, which also knows where a chunked body ends.
    except (OSError, ParseException) as error:
        raise errors.BadRequest("the body did not arrive whole and in time") from error


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise errors.TooLarge(f"the body is larger than {most // memory.MIB} MiB")
