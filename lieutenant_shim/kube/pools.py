"""These pools of urllib3 trust what kubectl trusts, bound the wait for an answer, and shun dead connections."""

import http.client
import io
import ipaddress
import os
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import urllib3
from urllib3.util import Url

from lieutenant_shim import errors

CONNECT_SECONDS = 3
IDLE_SECONDS = 10
_SIZE = 128  # Watches hold connections too.
_SOCKET_OPTIONS = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux then gives up on a lost node as quickly as we do when connecting.
    _SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, CONNECT_SECONDS * 1000))


@dataclass(frozen=True, repr=False)
class Server:
    url: Url
    """The URL has no password, so it can be shown."""
    proxy: Url | None
    name: str | None
    """The server's certificate must have this name, if not the URL's."""
    verify: bool
    authority: bytes
    authority_file: str | None


def is_loopback(url: Url) -> bool:
    try:
        return ipaddress.ip_address((url.host or "").strip("[]")).is_loopback
    except ValueError:
        return url.host == "localhost"


def create(server: Server, certificate: bytes = b"", key: bytes = b"") -> urllib3.HTTPConnectionPool:
    """Return a pool that repeats no request, and whose connections present this client certificate, if any."""
    options: dict[str, Any] = {"maxsize": _SIZE, "retries": False, "socket_options": _SOCKET_OPTIONS}
    if server.url.scheme == "https":
        # The authority's file is read for each new connection, so that a running server follows a change of it.
        context = _trusting(server)
        options |= {"ssl_context": context, "server_hostname": server.name, "ca_certs": server.authority_file}
        if certificate:
            present(context, certificate, key)
    elif server.proxy:
        raise errors.BadSetting("a proxy is supported only for an https server")
    pool = _manager(server, options).connection_from_url(server.url.url)
    pool.ConnectionCls = type(pool.ConnectionCls.__name__, (_Wary, pool.ConnectionCls), {})
    return pool


def present(context: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    """Give a TLS context its own certificate, without putting the key on disk."""
    try:
        with _as_path(certificate) as certificate_path, _as_path(key) as key_path:
            context.load_cert_chain(certificate_path, key_path, password="")  # Or OpenSSL would prompt for one.
    except OSError as error:
        raise errors.BadSetting("the certificate and its key are not a pair in unencrypted PEM") from error


def distrust_idle_connections() -> None:
    """Replace each connection that is open now before its next use. What killed one has often killed them all."""
    _Wary.trusted_since = time.monotonic()


os.register_at_fork(after_in_child=distrust_idle_connections)  # Two processes cannot share a TLS connection.


class _Wary:
    """This mixin for urllib3's connections has one replaced that may have died without a word."""

    trusted_since = 0.0
    _used = 0.0

    @property
    def is_connected(self) -> bool:
        recent = self._used > max(_Wary.trusted_since, time.monotonic() - IDLE_SECONDS)
        return recent and super().is_connected  # type: ignore[misc]

    def response_class(self, sock: socket.socket, *arguments: Any, **options: Any) -> http.client.HTTPResponse:
        self._used = time.monotonic()
        response = http.client.HTTPResponse(sock, *arguments, **options)
        response.fp = io.BufferedReader(_Impatient(response.fp.detach(), sock))
        return response


class _Impatient(io.RawIOBase):
    """This reader spends a socket's timeout once, on the whole answer. urllib3 would start it afresh at each byte."""

    def __init__(self, raw: Any, sock: socket.socket) -> None:
        self._raw, self._socket, self._seconds = raw, sock, sock.gettimeout() or 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._seconds <= 0:
            raise TimeoutError("timed out")
        self._socket.settimeout(self._seconds)
        started = time.monotonic()
        count: int = self._raw.readinto(buffer)
        self._seconds -= time.monotonic() - started
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


def _manager(server: Server, options: dict[str, Any]) -> urllib3.PoolManager:
    if not (proxy := server.proxy):
        return urllib3.PoolManager(**options)
    login = unquote(proxy.auth or "")
    if proxy.scheme in ("socks5", "socks5h"):
        from urllib3.contrib.socks import SOCKSProxyManager

        user, _, password = login.partition(":")
        # With the `h`, the proxy resolves the server's name, as it does for kubectl.
        return SOCKSProxyManager(f"socks5h://{proxy.netloc}", user or None, password or None, **options)
    return urllib3.ProxyManager(
        f"{proxy.scheme}://{proxy.netloc}",
        proxy_headers=urllib3.make_headers(proxy_basic_auth=login.encode().decode("latin-1") or None),
        proxy_ssl_context=_trusting(server) if proxy.scheme == "https" else None,
        **options,
    )


def _trusting(server: Server) -> ssl.SSLContext:
    """Return a context that verifies as Go does. Python 3.11 wants a chain to a root, and 3.13 refuses older CAs."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if not server.verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif server.authority or server.authority_file:
        try:
            context.load_verify_locations(cadata=server.authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError) as error:
            raise errors.BadSetting("the certificate-authority holds no certificate in PEM") from error
    else:
        context.load_default_certs()
    return context


@contextmanager
def _as_path(content: bytes) -> Iterator[str]:
    """Yield the path of a pipe with this content, since `ssl` takes a key only by its path."""
    reading, writing = os.pipe()
    try:
        os.set_blocking(writing, False)  # What is too large for a pipe is no key, and must not hang us.
        with open(writing, "wb", buffering=0) as pipe:  # noqa: PTH123
            pipe.write(content)
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)
