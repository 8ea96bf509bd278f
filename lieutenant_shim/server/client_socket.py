"""A client's socket bounds how long the client can make us wait, and how much it can make us hold."""

import errno
import select
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gunicorn.http.errors import LimitRequestHeaders

T = TypeVar("T")
TLS = Callable[[], ssl.SSLContext]

SILENCE_SECONDS = 5
REQUEST_SECONDS = 20
ANSWER_SECONDS = 120
LINGER_SECONDS = 2
HEAD_BYTES = 80 * 1024
_QUEUED_BYTES = 128 * 1024


class ClientSocket:
    """This stands in for gunicorn's socket. It blocks only in `_wait`, so the worker can tell who holds a thread."""

    def __init__(self, accepted: socket.socket, tls: TLS | None) -> None:
        accepted.setblocking(False)
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(AttributeError, OSError):  # Or the kernel queues megabytes for a slow reader, at the pod's cost.
            accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _QUEUED_BYTES)
        self._socket, self._tls = accepted, tls
        self._receive_until = self._send_until = 0.0
        self._waited = 0.0
        self._waiting: tuple[int, float] | None = None
        self.head_room: float = HEAD_BYTES
        """So many more bytes may arrive before the request's headers end."""
        self.unsent = 0
        """So many bytes are being sent."""

    def begin_request(self) -> None:
        now = time.monotonic()
        self._receive_until, self._send_until = now + REQUEST_SECONDS, now + ANSWER_SECONDS
        self._waited, self.head_room = 0.0, HEAD_BYTES
        if self._tls:  # The handshake is part of the first read, and has its deadline.
            self._socket = self._tls().wrap_socket(self._socket, server_side=True, do_handshake_on_connect=False)
            self._tls = None

    def recv(self, size: int) -> bytes:
        if self.head_room < 0:
            raise LimitRequestHeaders("too large")
        received = self._retry(self._socket.recv, size, select.POLLIN, self._receive_until)
        self.head_room -= len(received)
        return received

    def sendall(self, data: bytes) -> None:
        rest, self.unsent = memoryview(data), len(data)
        while rest:
            rest = rest[self._retry(self._socket.send, rest, select.POLLOUT, self._send_until) :]
        self.unsent = 0

    send = sendall

    def stalled_for(self) -> float:
        """Return the seconds that this request has waited for the client, or 0 unless it is waiting now."""
        if waiting := self._waiting:
            event, since = waiting
            with suppress(ValueError):  # Closed meanwhile.
                return 0 if self._ready(event, 0) else self._waited + time.monotonic() - since
        return 0

    def cut_off(self) -> None:
        """End the connection from any thread. The one that waits for this client wakes with an error."""
        self._receive_until = self._send_until = 0.0
        self.shutdown(socket.SHUT_RDWR)

    def linger(self) -> None:
        """Let the client read its answer before we close. gunicorn would wait for that in the accept loop."""
        self.shutdown(socket.SHUT_WR)
        self._receive_until = min(self._receive_until, time.monotonic() + LINGER_SECONDS)
        self.head_room = float("inf")
        with suppress(OSError):
            while self.recv(65536):
                pass
        self._receive_until = 0.0

    def shutdown(self, how: int) -> None:
        with suppress(OSError):
            socket.socket.shutdown(self._socket, how)  # An SSLSocket's own would go on in plain text.

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def setblocking(self, value: object) -> None:
        """Ignore gunicorn's modes and timeouts, which give way to ours."""

    settimeout = setblocking

    def _retry(self, operation: Callable[[Any], T], argument: Any, event: int, deadline: float) -> T:
        while time.monotonic() < deadline:
            try:
                return operation(argument)
            except BlockingIOError:
                needed = event
            except ssl.SSLWantReadError:
                needed = select.POLLIN
            except ssl.SSLWantWriteError:
                needed = select.POLLOUT
            except ssl.SSLError:  # Not TLS, or a client that does not trust us.
                break
            if not self._wait(needed, min(SILENCE_SECONDS, deadline - time.monotonic())):
                break
        self._receive_until = 0.0
        raise ConnectionResetError(errno.ECONNRESET, "the client is too slow or has gone")

    def _wait(self, event: int, seconds: float) -> bool:
        since = time.monotonic()
        self._waiting = event, since
        try:
            return self._ready(event, seconds)
        finally:
            self._waiting = None
            self._waited += time.monotonic() - since

    def _ready(self, event: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._socket, event)
        return bool(poll.poll(max(0, seconds) * 1000))
