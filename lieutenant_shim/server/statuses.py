"""This is the one place where a failure becomes an HTTP status, for the API and the console alike."""

import logging

import falcon
from falcon import Request, Response

from lieutenant_shim import errors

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


def fail(req: Request, resp: Response, error: Exception) -> str:
    """Give an answer the status and the headers of a failure, and return the reason to show."""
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
    resp.status = status
    return reason


def _explain(req: Request, error: falcon.HTTPError) -> str:
    if error.status_code == 404:
        return "there is no such route: /docs lists them"
    if error.status_code == 405:
        return f"this route takes {dict(error.headers or {}).get('Allow')}, not {req.method}"
    return error.description or error.title
