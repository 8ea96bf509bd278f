"""This is gunicorn's threaded worker, changed so that no client can hold up the others and a stop drops nobody.

All that we use of gunicorn beyond its documented interface is here, and is why pyproject.toml pins its minor version.
"""

import logging
import os
import resource
import select
import selectors
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any

import orjson
from gunicorn import glogging
from gunicorn.http import errors as http_errors
from gunicorn.workers import gthread

from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server.client_socket import LINGER_SECONDS, SILENCE_SECONDS, ClientSocket
from lieutenant_shim.server.load_shedding import MAX_REQUESTS

log = logging.getLogger(__name__)

THREADS = MAX_REQUESTS + 32  # They are made on demand. The others are for the probes.
CONNECTIONS = 900
_OTHER_FILES = 100  # Such as the connections to Kubernetes.
_UNSENT_BYTES = 16 * 1024 * 1024
_PATIENCE_SECONDS = 0.1

_REFUSALS = {
    http_errors.LimitRequestLine: "414 URI Too Long",
    http_errors.LimitRequestHeaders: "431 Request Header Fields Too Large",
}


class _Logger(glogging.Logger):  # type: ignore[misc]
    """This logger passes gunicorn's warnings on to our JSON lines."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.setLevel(self.loglevel)
        self.error_log.propagate = True


class _Threads(ThreadPoolExecutor):
    """This pool makes do with the threads that it has, if the system gives it no more."""

    size = THREADS

    def _adjust_thread_count(self) -> None:
        try:
            super()._adjust_thread_count()
        except RuntimeError:
            self.size = self._max_workers = len(self._threads) or 1
            log.warning("the system allows no more threads", extra={"threads": self.size})


class Worker(gthread.ThreadWorker):  # type: ignore[misc]
    """When threads, connections or memory run short, this worker cuts off those who have made it wait longest."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if 0 < files < CONNECTIONS + _OTHER_FILES:
            self.worker_connections = max(files - _OTHER_FILES, files // 2)
        self._busy: set[ClientSocket] = set()
        """These clients have a thread or wait for one."""

    def get_thread_pool(self) -> _Threads:
        return _Threads(THREADS)

    def accept(self, listener: socket.socket) -> None:
        """Accept every pending connection. One at a time, the last would wait until the others were served."""
        before = None
        try:
            while self.nr_conns != before and self.nr_conns < self.worker_connections:
                before = self.nr_conns
                super().accept(listener)
        except OSError as error:  # There is no descriptor to spare, and gunicorn would exit.
            log.warning("cannot accept a connection", extra={"reason": error.strerror})
            time.sleep(_PATIENCE_SECONDS)

    def enqueue_req(self, conn: Any) -> None:
        if isinstance(conn.sock, ClientSocket):
            self._busy.add(conn.sock)
            super().enqueue_req(conn)
            return
        # A new connection waits for its first byte in the poller, not in a thread.
        conn.sock = ClientSocket(conn.sock, self.app.tls)
        conn.timeout = time.monotonic() + SILENCE_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(self.on_pending_socket_readable, conn))

    def finish_request(self, conn: Any, fs: Any) -> None:
        self._busy.discard(conn.sock)
        super().finish_request(conn, fs)

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        crowded = max(self._excess()) > 0
        super().wait_for_and_dispatch_events(min(timeout, _PATIENCE_SECONDS / 4) if crowded else timeout)
        requests, connections = self._excess()
        if connections > 0:
            connections -= self._expire_the_idlest(connections)
        self._cut_off_the_slowest(max(requests, connections))

    def _excess(self) -> tuple[int, int]:
        """Return how many requests and how many connections are too many to leave room for a newcomer."""
        return len(self._busy) - self.tpool.size * 3 // 4, self.nr_conns - self.worker_connections * 9 // 10

    def _expire_the_idlest(self, count: int) -> int:
        """Have gunicorn close up to so many idle connections, and return how many. It would stop accepting instead."""
        silent_since = time.monotonic() + SILENCE_SECONDS - _PATIENCE_SECONDS
        silent = [conn for conn in self.pending_conns if conn.timeout < silent_since]
        for conn in (idlest := [*silent, *self.keepalived_conns][:count]):
            conn.timeout = 0
        return len(idlest)

    def _cut_off_the_slowest(self, count: int) -> None:
        unsent = sum(client.unsent for client in self._busy)
        if count <= 0 and unsent <= _UNSENT_BYTES:
            return
        stalled = [(client.stalled_for(), client) for client in self._busy]
        for seconds, client in sorted(stalled, key=itemgetter(0), reverse=True):
            if seconds > _PATIENCE_SECONDS and (count > 0 or (client.unsent and unsent > _UNSENT_BYTES)):
                count, unsent = count - 1, unsent - client.unsent
                client.cut_off()

    def handle(self, conn: Any) -> bool:
        try:
            conn.sock.begin_request()
        except Exception as error:  # Whatever the provider of certificates raises.
            log.error("cannot start TLS", extra={"reason": str(error)})
            conn.sock.cut_off()
            return False
        keep = bool(super().handle(conn))
        if not keep:
            conn.sock.linger()
        return keep

    def handle_request(self, req: Any, conn: Any) -> bool:
        """Answer, and read a refused body to its end. gunicorn would hang up past 64 KiB, despite keep-alive."""
        conn.sock.head_room = float("inf")
        keep = bool(super().handle_request(req, conn))
        try:
            while keep and req.body.read(65536):
                pass
        except (OSError, http_errors.ParseException):
            return False
        return keep

    def set_accept_enabled(self, enabled: bool) -> None:
        super().set_accept_enabled(enabled)
        if not enabled and not self.alive:
            # Serve those whom the kernel has let in. Later ones are refused at once, and so may try elsewhere.
            # One that comes just before the close would be reset, so wait briefly for a lull.
            deadline = time.monotonic() + LINGER_SECONDS
            for listener in self.sockets:
                while time.monotonic() < deadline and select.select([listener], [], [], 0.2)[0]:
                    self.accept(listener)
                listener.close()

    def handle_error(self, req: Any, client: ClientSocket, addr: Any, exc: Exception) -> None:
        """Answer a failure in JSON. gunicorn would answer in HTML, and log the request line with any token in it."""
        if isinstance(exc, http_errors.ConfigurationProblem):
            status, reason = "404 Not Found", "there is no such route: each one starts with SCRIPT_NAME"
        elif isinstance(exc, http_errors.ParseException):
            status = _REFUSALS.get(type(exc), "400 Bad Request")
            reason = f"the request is not HTTP that we can read: {type(exc).__name__}"
        else:
            log.error("unexpected failure", exc_info=exc)
            status, reason = "500 Internal Server Error", "internal error: the service's log has the details"
        code = status.partition(" ")[2].lower().replace(" ", "-")
        body = orjson.dumps({"reason": reason, "problems": [Problem((), reason, code).as_json()]})
        head = (
            f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        with suppress(OSError):
            client.sendall(f"{head}\r\n\r\n".encode() + body)


SETTINGS = {
    "worker_class": Worker,
    "logger_class": _Logger,
    "threads": THREADS,
    "worker_connections": CONNECTIONS,
    "keepalive": 75,  # Longer than proxies keep an idle connection, so that they close first.
    "graceful_timeout": 25,  # Kubernetes kills a pod after 30 seconds.
    "timeout": 330,  # A starting worker may wait five minutes for a kubeconfig's plugin.
    "limit_request_field_size": 64 * 1024,  # An OIDC token with many groups is long.
    "secure_scheme_headers": {},
    "forwarder_headers": "",
    "sendfile": False,
    "control_socket_disable": True,
    # After SIGINT and SIGQUIT, Python would still wait for every thread that has a request.
    "worker_int": lambda worker: os._exit(0),
}
