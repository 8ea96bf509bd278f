"""This middleware tidies each request's path, sends its warnings, and logs and counts it."""

import json
import logging
import re
import secrets
import time

import prometheus_client
from falcon import Request, Response

from lieutenant_shim import logs
from lieutenant_shim.api import parameters
from lieutenant_shim.server.load_shedding import PROBES

log = logging.getLogger(__name__)

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_MAX_WARNINGS, _MAX_WARNING = 6, 500  # Together they fit the 4 KiB that ingress proxies allow for headers.

_REQUESTS = prometheus_client.Counter(
    "lieutenant_shim_http_requests", "Requests answered.", ["method", "route", "status"]
)
_SECONDS = prometheus_client.Histogram(
    "lieutenant_shim_http_request_duration_seconds", "Time until the answer starts.", ["method", "route"]
)


class Observe:
    def process_request(self, req: Request, resp: Response) -> None:
        req.context.started = time.perf_counter()
        req.path = re.sub(r"/+", "/", req.path).rstrip("/") or "/"
        given = req.get_header("X-Request-ID", default="")
        request_id = given if re.fullmatch(r"[\w.:-]{1,128}", given, re.ASCII) else secrets.token_hex(8)
        logs.request_id.set(request_id)
        resp.set_header("X-Request-ID", request_id)

    def process_response(self, req: Request, resp: Response, resource: object, req_succeeded: bool) -> None:
        seconds, status = time.perf_counter() - req.context.started, resp.status_code
        route, method = req.uri_template or "other", req.method if req.method in _METHODS else "other"
        _REQUESTS.labels(method, route, status).inc()
        _SECONDS.labels(method, route).observe(seconds)
        if status != 200 or route not in (*PROBES, "/readyz"):
            # Neither the query nor a path that matched no route: a mangled install URL has its token in either.
            path = req.path if req.uri_template else route
            line = {"method": method, "path": path, "status": status, "ms": round(seconds * 1000, 1)}
            line |= {"dryRun": True} if parameters.every(req, "dryRun") else {}
            log.info("request", extra=line | ({"reason": req.context.reason} if "reason" in req.context else {}))
        logs.request_id.set("")


class Warn:
    """Only a success carries warnings: they may quote a template, which a refused caller must not see."""

    def process_response(self, req: Request, resp: Response, resource: object, req_succeeded: bool) -> None:
        warnings = list(dict.fromkeys(req.context.get("warnings") or ())) if req_succeeded else []
        if len(warnings) > _MAX_WARNINGS:
            warnings[_MAX_WARNINGS - 1 :] = [f"and {len(warnings) - _MAX_WARNINGS + 1} more warnings"]
        for warning in warnings:
            text = "".join(char if " " <= char <= "~" else ascii(char)[1:-1] for char in warning[:_MAX_WARNING])
            resp.append_header("Warning", f"299 - {json.dumps(text[:_MAX_WARNING])}")
