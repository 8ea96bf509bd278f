"""The API answers a failure with a `reason`, and the same as a list of `problems`."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import falcon
import orjson
from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server import statuses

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
    reason = statuses.fail(req, resp, error)
    resp.content_type = falcon.MEDIA_JSON
    resp.data = body(resp.status_code, reason, error.problems if isinstance(error, errors.ShimError) else ())
