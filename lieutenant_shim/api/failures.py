"""This is the one place where errors become HTTP: a status, a `reason`, and the same as a list of `problems`."""

import logging
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import falcon
import orjson
from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.model.problems import Problem

log = logging.getLogger(__name__)

_STATUS: dict[type, int] = {
    errors.BadRequest: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.InUse: 409,
    errors.Stale: 412,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.TemplateError: 422,
    errors.Throttled: 429,
    errors.NotSupported: 501,
    errors.ShimError: 503,
}
_CODES = {413: "too-large", 422: "invalid"}  # Python's names for these differ between its versions.
_MAX_REASON = 4000
_MAX_PROBLEMS = 100


def body(status: int, reason: str, problems: Sequence[Problem] = ()) -> bytes:
    """Return an error's JSON. One that is not about fields is one problem, whose code is the name of its status."""
    code = HTTPStatus(status).phrase.lower().replace(" ", "-")
    listed = [
        problem._replace(reason=_printable(problem.reason)).as_json()
        for problem in problems[:_MAX_PROBLEMS] or [Problem((), reason, _CODES.get(status, code))]
    ]
    return orjson.dumps({"reason": _printable(reason), "problems": listed})


def _printable(reason: str) -> str:
    return reason[:_MAX_REASON].encode(errors="backslashreplace").decode()


def handle(req: Request, resp: Response, error: Exception, params: dict[str, Any]) -> None:
    if isinstance(error, falcon.HTTPError):
        status, reason = error.status_code, _explain(req, error)
        resp.set_headers(error.headers or {})
    elif isinstance(error, errors.ShimError):
        status, reason = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), str(error)
    else:
        log.error("unexpected failure", exc_info=error)
        status, reason = 500, "internal error: the service's log has the details"
    if status == 401:
        resp.set_header("WWW-Authenticate", 'Bearer realm="lieutenant"')
    if status in (429, 503):
        resp.retry_after = getattr(error, "retry_after", 1)
        req.context.reason = reason
    resp.status, resp.content_type = status, falcon.MEDIA_JSON
    resp.data = body(status, reason, error.problems if isinstance(error, errors.ShimError) else ())


def _explain(req: Request, error: falcon.HTTPError) -> str:
    if error.status_code == 404:
        return "there is no such route: /docs lists them"
    if error.status_code == 405:
        return f"this route takes {dict(error.headers or {}).get('Allow')}, not {req.method}"
    return error.description or error.title
