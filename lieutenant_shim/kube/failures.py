"""This is the one place where Kubernetes' errors become ours."""

import re
from contextlib import suppress

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.problems import Problem

_BY_CODE: dict[int, type[errors.ShimError]] = {
    401: errors.Unauthenticated,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    410: errors.Expired,
    413: errors.TooLarge,
    422: errors.Invalid,
}
# etcd's size limits reach the client as a 500.
_TOO_LARGE = ("request is too large", "message larger than max")
# When it cannot call the webhook, Kubernetes quotes the URL, whose last part is the webhook's key.
_ADMIT_PATH = re.compile(rb"/admit/[-.a-z0-9]+")


def from_response(code: int, body: bytes, retry_after: str) -> errors.ShimError:
    """Return the error for an answer, which is usually a Status. A proxy or a missing CRD answers in text."""
    body = _ADMIT_PATH.sub(b"/admit/KEY", body)
    status: Manifest = {"message": body[:200].decode(errors="replace").strip()}
    with suppress(ValueError, TypeError):
        status |= orjson.loads(body)
    return from_status(status | {"code": code}, int(retry_after) if retry_after.isdecimal() else 1)


def from_status(status: Manifest, retry_after: int = 1) -> errors.ShimError:
    error = _classify(status, retry_after)
    if isinstance(details := status.get("details"), dict):
        error.details = details
        error.problems = [_problem(cause) for cause in details.get("causes") or ()]
    return error


def _problem(cause: Manifest) -> Problem:
    field = cause.get("field") or ""
    return Problem(tuple(field.split(".")) if field else (), cause.get("message") or "no reason given", "invalid")


def _classify(status: Manifest, retry_after: int) -> errors.ShimError:
    code, message = status.get("code", 500), str(status.get("message") or "no reason given")
    if code == 409 and status.get("reason") == "AlreadyExists":
        return errors.AlreadyExists(message)
    if code == 404 and not status.get("details"):
        return errors.NotFound("Kubernetes does not know this kind of resource: is its CRD installed?")
    if code in _BY_CODE:
        return _BY_CODE[code](message)
    if code == 429:
        return errors.Throttled(message, retry_after)
    if 400 <= code < 500 and code != 408:
        return errors.BadRequest(message)
    if any(sign in message for sign in _TOO_LARGE):
        return errors.TooLarge(f"the object is larger than Kubernetes can store: {message}")
    return errors.Unavailable(f"Kubernetes answered {code}: {message}", retry_after)
