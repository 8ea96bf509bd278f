"""HTTP/1.1 over connections that are kept for the next request.

The standard library's client, which urllib3 builds on, takes four times the CPU time for a call. So urllib3 only opens
the connections, and httptools reads the answers.
"""

import re
import socket
import ssl
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import httptools
from urllib3.util import wait_for_read

_PIECE_BYTES = 64 * 1024
_ENDS_A_LINE = re.compile(r"[\r\n\0]")


class Broken(ConnectionError):
    """An open connection ended, or did not speak HTTP, before the answer was whole."""


class Pool:
    """Opens as many connections as are needed at once, and keeps up to `size` of them."""

    def __init__(self, host: str, connect: Callable[[], socket.socket], size: int) -> None:
        self._host, self._connect, self._size = host, connect, size
        self._idle: deque[socket.socket] = deque()

    def send(
        self, method: str, target: str, headers: Iterable[tuple[str, str]], body: bytes | None, seconds: float
    ) -> "Answer":
        """`seconds` is the longest silence to bear. Close the answer, or its connection stays open."""
        lines = [f"{method} {target} HTTP/1.1", f"Host: {self._host}", "Accept-Encoding: identity"]
        lines += [f"{name}: {value}" for name, value in headers]
        if body is not None:
            lines.append(f"Content-Length: {len(body)}")
        if _ENDS_A_LINE.search("".join(lines)):
            raise ValueError("a path or a header holds a line break")
        request = "\r\n".join([*lines, "", ""]).encode("latin-1") + (body or b"")
        connection = self._take()
        try:
            if connection.gettimeout() != seconds:
                connection.settimeout(seconds)
            with suppress(ConnectionError, ssl.SSLEOFError):  # A server may refuse a body before it has all of it.
                connection.sendall(request)
        except BaseException:
            connection.close()
            raise
        return Answer(connection, self._keep)

    def close(self) -> None:
        self._size = 0
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    __del__ = close

    def _take(self) -> socket.socket:
        with suppress(IndexError):
            while wait_for_read(connection := self._idle.pop(), timeout=0):  # The server has closed it meanwhile.
                connection.close()
            return connection
        return self._connect()

    def _keep(self, connection: socket.socket) -> None:
        if len(self._idle) < self._size:
            self._idle.append(connection)
        else:
            connection.close()


class Answer:
    """Read its head, and then its body. The `on_` methods are for the parser."""

    def __init__(self, connection: socket.socket, keep: Callable[[socket.socket], None]) -> None:
        self._connection, self._keep = connection, keep
        self._parser: httptools.HttpResponseParser | None = httptools.HttpResponseParser(self)
        self._headers: list[tuple[bytes, bytes]] = []
        self._pieces: list[bytes] = []
        self._ended = self._reusable = False
        self.status = 0

    def read_head(self) -> None:
        while not self.status:
            self._receive()

    def header(self, name: bytes) -> list[str]:
        """The values under this name, which is in lower case."""
        return [value.decode("latin-1") for key, value in self._headers if key.lower() == name]

    def read(self) -> bytes:
        """What has arrived of the body, once something has. At its end, that is nothing."""
        while not self._pieces and not self._ended:
            self._receive()
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)

    def lines(self) -> Iterator[bytes]:
        started: list[bytes] = []
        while piece := self.read():
            *whole, rest = piece.split(b"\n")
            for end in whole:
                line, started = b"".join([*started, end]), []
                yield line
            started.append(rest)
        if last := b"".join(started):
            yield last

    def close(self) -> None:
        if self._parser:
            self._parser = None  # It refers back to us.
            self._keep(self._connection) if self._ended and self._reusable else self._connection.close()

    def _receive(self) -> None:
        assert self._parser, "the answer is closed"
        try:
            received = self._connection.recv(_PIECE_BYTES)
            self._parser.feed_data(received)
        except (ConnectionError, httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise Broken(f"the connection broke: {error}") from error
        if not received:
            if not self.status or self.header(b"content-length") or self.header(b"transfer-encoding"):
                raise Broken("the connection was closed before the answer was whole")
            self._ended = True

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name, value))

    def on_headers_complete(self) -> None:
        if self._parser and (status := self._parser.get_status_code()) >= 200:  # Others come before the real answer.
            self.status, self._reusable = status, self._parser.should_keep_alive()

    def on_body(self, piece: bytes) -> None:
        self._pieces.append(piece)

    def on_message_complete(self) -> None:
        self._ended = bool(self.status)
