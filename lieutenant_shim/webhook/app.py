"""The webhook serves /admit/KEY, the probes and the metrics."""

import hmac
import logging
import time
from typing import Any

import falcon
import orjson
import prometheus_client
from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.model import names
from lieutenant_shim.server import probes, reading
from lieutenant_shim.server.load_shedding import Admit
from lieutenant_shim.webhook import reviews, tls
from lieutenant_shim.webhook.admitting import Admission

log = logging.getLogger(__name__)

# A review holds an object twice, each with its managedFields. One at all of our limits has about 50,000 values.
MAX_BYTES = 4 * 1024 * 1024
MAX_VALUES = 60_000

_STATUS = {errors.BadRequest: 400, errors.Forbidden: 403, errors.TooLarge: 413}

_REVIEWS = prometheus_client.Counter("lieutenant_shim_admissions", "Writes reviewed.", ["operation", "outcome"])
_SECONDS = prometheus_client.Histogram("lieutenant_shim_admission_duration_seconds", "Time to decide.", ["operation"])


def create(admission: Admission, identity: tls.Source) -> falcon.App[Request, Response]:
    app: falcon.App[Request, Response] = falcon.App(middleware=[Admit()], media_type=falcon.MEDIA_TEXT)
    app.req_options.strip_url_path_trailing_slash = True
    app.add_error_handler(Exception, _fail)
    routes = _Routes(admission, identity)
    app.add_route("/admit/{key}", routes, suffix="admit")
    app.add_route("/admit", routes, suffix="admit")
    probes.add(app, lambda: identity.trouble)
    probes.export_readiness(lambda: identity.trouble)
    for operation in ("CREATE", "UPDATE", "DELETE"):
        _REVIEWS.labels(operation, "failed")  # At zero, so that an alert sees the first failure.
    return app


class _Routes:
    def __init__(self, admission: Admission, identity: tls.Source) -> None:
        self._admission, self._identity = admission, identity

    def on_post_admit(self, req: Request, resp: Response, key: str = "") -> None:
        if not hmac.compare_digest(key.encode(), self._identity.key.encode()):
            raise errors.Forbidden("the path lacks the webhook's key, which only its configuration has")
        request = reviews.read(reading.read(req, max_bytes=MAX_BYTES, max_values=MAX_VALUES))
        started, outcome = time.perf_counter(), "failed"
        try:
            verdict = self._admission.decide(request)
            answer = reviews.answer(request, verdict)
            outcome = "refused" if verdict.refusal else "patched" if "patch" in answer["response"] else "untouched"
        finally:
            _REVIEWS.labels(request.operation, outcome).inc()
            _SECONDS.labels(request.operation).observe(time.perf_counter() - started)
        if outcome != "untouched":
            subject = names.describe(request.new or request.old or {})
            line = {"operation": request.operation, "object": subject, "user": request.user.username}
            log.info(outcome, extra=line | ({"reason": str(verdict.refusal)} if verdict.refusal else {}))
        resp.content_type, resp.data = falcon.MEDIA_JSON, orjson.dumps(answer)


def _fail(req: Request, resp: Response, error: Exception, params: dict[str, Any]) -> None:
    """Answer with an error, which the API server takes for a webhook that could not be called."""
    if isinstance(error, errors.ShimError):
        log.warning("cannot review", extra={"reason": str(error)})
        resp.status, resp.text = _STATUS.get(type(error), 503), str(error)
    else:
        log.error("unexpected failure", exc_info=error)
        resp.status, resp.text = 500, "internal error: the webhook's log has the details"
