"""gunicorn's threaded worker, changed so that no client can hold up the others, and a stop drops nobody.

All that we use of gunicorn beyond its documented interface is here, and is why pyproject.toml pins its minor version.
"""

import logging
import os
import select
import selectors
import socket
import time
from collections import deque
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any

import orjson
from gunicorn import glogging
from gunicorn.http import errors as http_errors
from gunicorn.workers import gthread

from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server.client_socket import LINGER_SECONDS, SILENCE_SECONDS, TLS, ClientSocket

log = logging.getLogger(__name__)

THREADS = 256  # Made on demand. A thread that waits costs little, and `/healthz` needs a free one.
_ANSWERS = THREADS - 32
CONNECTIONS = 900  # With those to Kubernetes, within the usual limit of 1,024 open files.
_FEW, _PAUSE_SECONDS = 32, 0.05  # While so few threads are busy, each waits so long for its client's next request.

# Past any of these, the clients that have made us wait longest are cut off.
_CROWD = 192
_CROWD_CONNECTIONS = CONNECTIONS - 64
_UNSENT_BYTES = 16 * 1024 * 1024
_PATIENCE_SECONDS = 0.1

_REFUSALS = {
    http_errors.LimitRequestLine: "414 URI Too Long",
    http_errors.LimitRequestHeaders: "431 Request Header Fields Too Large",
}
_SETTINGS = {
    "threads": THREADS,
    "worker_connections": CONNECTIONS,
    "keepalive": 75,  # Longer than proxies keep an idle connection, so that they close first.
    "graceful_timeout": 25,  # Kubernetes kills a pod after 30 seconds.
    "limit_request_field_size": 64 * 1024,  # An OIDC token with many groups is long.
    "secure_scheme_headers": {},
    "forwarder_headers": "",
    "sendfile": False,
    # In a pod with a read-only root file system, this is the only place to write.
    "worker_tmp_dir": "/dev/shm" if os.access("/dev/shm", os.W_OK) else None,
}
_GUNICORNS_VARIABLES = ("SCRIPT_NAME", "WEB_CONCURRENCY", "FORWARDED_ALLOW_IPS", "SENDFILE")


class _Logger(glogging.Logger):  # type: ignore[misc]
    """gunicorn's warnings as our JSON lines."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.setLevel(self.loglevel)
        self.error_log.propagate = True


class Worker(gthread.ThreadWorker):  # type: ignore[misc]
    """Runs without gunicorn's master, whose memory we need and whose work Kubernetes does."""

    def __init__(self, listener: socket.socket, tls: TLS | None = None) -> None:
        for name in _GUNICORNS_VARIABLES:
            os.environ.pop(name, None)
        from gunicorn.config import Config  # Only now, since it reads those as it loads.

        config = Config()
        for name, value in _SETTINGS.items():
            config.set(name, value)
        super().__init__(1, 0, [listener], None, 0, config, _Logger(config))
        self._tls = tls
        self._busy: set[ClientSocket] = set()
        """Those that have a thread or wait for one."""
        self._ready: deque[Any] = deque()
        self._answering: set[ClientSocket] = set()

    def serve(self, application: Any) -> None:
        """Until `stop` is called, and the requests under way have ended."""
        self.wsgi = application
        self.init_process()

    def stop(self, *, gracefully: bool) -> None:
        if not gracefully:
            self.cfg.set("graceful_timeout", 0)
        self.alive = False
        with suppress(TypeError):  # Its loop has not begun, so there is nothing to wake.
            self.method_queue.defer(lambda: None)

    def load_wsgi(self) -> None:
        """`serve` was given the application."""

    def init_signals(self) -> None:
        """They are the process's business."""

    def notify(self) -> None:
        """No master listens for a heartbeat."""

    def is_parent_alive(self) -> bool:
        return True

    def accept(self, listener: socket.socket) -> None:
        """All who wait. One at a time, the last would wait until the others were served."""
        before = None
        while self.nr_conns != before and self.nr_conns < CONNECTIONS:
            before = self.nr_conns
            super().accept(listener)

    def enqueue_req(self, conn: Any) -> None:
        if isinstance(conn.sock, ClientSocket):
            self._busy.add(conn.sock)
            self._ready.append(conn)
            return
        # A new connection waits for its first byte in the poller, not in a thread.
        conn.sock = ClientSocket(conn.sock, self._tls)
        conn.timeout = time.monotonic() + SILENCE_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(self.on_pending_socket_readable, conn))

    def finish_request(self, conn: Any, fs: Any) -> None:
        self._busy.discard(conn.sock)
        super().finish_request(conn, fs)

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        if len(self._busy) > _CROWD or self.nr_conns > _CROWD_CONNECTIONS:
            timeout = min(timeout, _PATIENCE_SECONDS / 4)
        super().wait_for_and_dispatch_events(0 if self._ready else timeout)
        for take in (self._ready.pop, self._ready.popleft) * 4:  # From both ends, so that a probe passes a burst.
            if self._ready:
                super().enqueue_req(take())
        self._cut_off_the_slowest()
        self._expire_the_idlest()

    def _cut_off_the_slowest(self) -> None:
        busy, unsent = len(self._busy), sum(peer.unsent for peer in self._busy)
        if busy <= _CROWD and unsent <= _UNSENT_BYTES:
            return
        stalled = [(peer.stalled_for(), peer) for peer in self._busy]
        for seconds, peer in sorted(stalled, key=itemgetter(0), reverse=True):
            if seconds > _PATIENCE_SECONDS and (busy > _CROWD or (peer.unsent and unsent > _UNSENT_BYTES)):
                busy, unsent = busy - 1, unsent - peer.unsent
                peer.cut_off()

    def _expire_the_idlest(self) -> None:
        """gunicorn closes them next. It would stop accepting instead."""
        if (excess := self.nr_conns - _CROWD_CONNECTIONS) <= 0:
            return
        silent_since = time.monotonic() + SILENCE_SECONDS - _PATIENCE_SECONDS
        silent = [conn for conn in self.pending_conns if conn.timeout < silent_since]
        for conn in [*silent, *self.keepalived_conns][:excess]:
            conn.timeout = 0

    def handle(self, conn: Any) -> bool:
        """A client that goes on at once keeps its thread, as the way through the poller wakes three threads in turn."""
        while keep := self._handle_one(conn):
            has_room = self.alive and len(self._busy) <= _FEW
            if not has_room or conn.parser.unreader.buf.tell() or not conn.sock.speaks_within(_PAUSE_SECONDS):
                break
        return keep

    def _handle_one(self, conn: Any) -> bool:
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
        """A refused body is read to its end. gunicorn would hang up past 64 KiB, having promised keep-alive."""
        conn.sock.head_room = float("inf")
        conn.sock.admitted = len(self._answering) < _ANSWERS
        self._answering.add(conn.sock)
        try:
            with conn.sock.answering():
                keep = bool(super().handle_request(req, conn))
        finally:
            self._answering.discard(conn.sock)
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
        """gunicorn would answer in HTML, and log the request line with any token in it."""
        if isinstance(exc, http_errors.ParseException):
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
