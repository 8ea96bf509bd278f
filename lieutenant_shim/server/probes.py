"""Every process that listens answers /healthz, /readyz and /metrics in the same way."""

import threading
from collections.abc import Callable
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import falcon
import prometheus_client
from falcon import Request, Response

from lieutenant_shim.server import listening

Trouble = Callable[[], str | None]
"""This function says why the process is not ready, if so, or raises an error that the application shows."""


def add(app: falcon.App[Request, Response], trouble: Trouble) -> None:
    probes = _Probes(trouble)
    for name in ("healthz", "readyz", "metrics"):
        app.add_route(f"/{name}", probes, suffix=name)


def export_readiness(trouble: Trouble) -> None:
    """Show what /readyz says as a metric too. It is for processes that know this without a request."""
    prometheus_client.Gauge("lieutenant_shim_ready", "1 while /readyz is ok.").set_function(lambda: not trouble())


def serve(host: str, port: int, trouble: Trouble) -> None:
    """Answer only the probes, in the background of a process whose main work is not HTTP."""
    app: falcon.App[Request, Response] = falcon.App()
    app.req_options.strip_url_path_trailing_slash = True
    add(app, trouble)
    export_readiness(trouble)
    server = _Server((host, port), _Handler, bind_and_activate=False)
    server.socket.close()
    server.socket, server.server_name, server.server_port = listening.listen(host, port), host, port
    server.setup_environ()
    server.set_app(app)
    threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()


class _Probes:
    def __init__(self, trouble: Trouble) -> None:
        self._trouble = trouble

    def on_get_healthz(self, req: Request, resp: Response) -> None:
        resp.content_type, resp.text = falcon.MEDIA_TEXT, "ok"

    def on_get_readyz(self, req: Request, resp: Response) -> None:
        trouble = self._trouble()
        resp.status, resp.content_type, resp.text = 503 if trouble else 200, falcon.MEDIA_TEXT, trouble or "ok"

    def on_get_metrics(self, req: Request, resp: Response) -> None:
        if req.get_header("X-Forwarded-For") is not None:  # An Ingress sets this, and Prometheus does not.
            raise falcon.HTTPForbidden(description="the metrics are not served through a proxy: scrape the pods")
        resp.content_type, resp.data = prometheus_client.CONTENT_TYPE_LATEST, prometheus_client.generate_latest()


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Log nothing about a client that stalls or leaves."""


class _Handler(WSGIRequestHandler):
    timeout = 5

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing about a probe."""
