"""Pools of connections to a kubeconfig's cluster, which trust what kubectl would trust."""

import os
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import unquote

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig, port_by_scheme
from urllib3.util import Url

from lieutenant_shim import errors
from lieutenant_shim.kube import credentials, kubeconfig, proxies, wire

CONNECT_SECONDS = 3


def address(cluster: kubeconfig.Cluster) -> Url:
    """Without a password, so that it can be shown. To kubectl, a server without a scheme is plain HTTP."""
    with suppress(urllib3.exceptions.LocationParseError):
        url = urllib3.util.parse_url(cluster.server if "://" in cluster.server else f"http://{cluster.server}")
        if url.host and url.scheme in ("http", "https"):
            return Url(url.scheme, host=url.host, port=url.port, path=(url.path or "").rstrip("/"))
    raise errors.BadSetting("the cluster's server is not an http or https URL")


def create(cluster: kubeconfig.Cluster, size: int, certificate: bytes = b"", key: bytes = b"") -> wire.Pool:
    server = address(cluster)
    proxy = proxies.choose(server, cluster.proxy_url)
    if server.scheme == "http":
        if proxy:
            raise errors.BadSetting("a proxy is supported only for an https server")
        return _pool(server, partial(HTTPConnection, *_endpoint(server)), size)
    context = _trusting(cluster)
    if certificate:
        _present(context, certificate, key)
    options: dict[str, Any] = {
        "ssl_context": context,
        "server_hostname": cluster.tls_server_name or None,
        # Read again for each new connection, so that a running server follows a change of the cluster's CA.
        "ca_certs": cluster.certificate_authority and str(cluster.certificate_authority),
    }
    if not proxy:
        return _pool(server, partial(HTTPSConnection, *_endpoint(server), **options), size)
    if proxy.scheme in ("socks5", "socks5h"):
        return _pool(server, _through_socks(proxy, server, options), size)
    return _pool(server, _through_tunnel(proxy, server, cluster, options), size)


def _pool(server: Url, unopened: Callable[[], HTTPConnection], size: int) -> wire.Pool:
    def connect() -> socket.socket:
        connection = unopened()
        connection.timeout = CONNECT_SECONDS
        try:
            connection.connect()
        except BaseException:
            connection.close()
            raise
        opened: socket.socket = connection.sock
        return opened

    return wire.Pool(server.netloc or "", connect, size)


def _through_socks(proxy: Url, server: Url, options: dict[str, Any]) -> Callable[[], HTTPConnection]:
    from urllib3.contrib.socks import SOCKSProxyManager

    user, _, password = unquote(proxy.auth or "").partition(":")
    # With the `h`, the proxy resolves the server's name, as it does for kubectl.
    manager = SOCKSProxyManager(f"socks5h://{proxy.netloc}", user or None, password or None)
    theirs = manager.connection_from_url(server.url)
    host, port = _endpoint(server)
    return partial(theirs.ConnectionCls, host=host, port=port, **theirs.conn_kw, **options)  # type: ignore[return-value]


def _through_tunnel(
    proxy: Url, server: Url, cluster: kubeconfig.Cluster, options: dict[str, Any]
) -> Callable[[], HTTPConnection]:
    login = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth or "").encode().decode("latin-1") or None)
    config = ProxyConfig(_trusting(cluster) if proxy.scheme == "https" else None, False, None, None)

    def unopened() -> HTTPConnection:
        connection = HTTPSConnection(*_endpoint(proxy), proxy=proxy, proxy_config=config, **options)
        connection.set_tunnel(server.host or "", _endpoint(server)[1], login, proxy.scheme or "")
        return connection

    return unopened


def _endpoint(url: Url) -> tuple[str, int]:
    return (url.host or "").strip("[]"), url.port or port_by_scheme[url.scheme or ""]


def _trusting(cluster: kubeconfig.Cluster) -> ssl.SSLContext:
    """Not Python's default, which varies: 3.11 wants a chain up to a root, and 3.13 refuses older clusters' CAs."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if cluster.insecure_skip_tls_verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif cluster.certificate_authority or cluster.certificate_authority_data:
        authority = credentials.file_or_data(cluster.certificate_authority, cluster.certificate_authority_data)
        try:
            context.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError) as error:
            raise errors.BadSetting("the certificate-authority holds no certificate in PEM") from error
    else:
        context.load_default_certs()
    return context


def _present(context: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    try:
        with _as_path(certificate) as certificate_path, _as_path(key) as key_path:
            context.load_cert_chain(certificate_path, key_path, password="")  # Or OpenSSL would prompt for one.
    except OSError as error:
        raise errors.BadSetting("the client certificate and its key are not a pair in unencrypted PEM") from error


@contextmanager
def _as_path(content: bytes) -> Iterator[str]:
    """`ssl` takes a key only by its path. A pipe has one, needs no writable folder, and leaves nothing behind."""
    reading, writing = os.pipe()
    try:
        os.set_blocking(writing, False)  # What is too large for a pipe is no key, and must not hang us.
        with open(writing, "wb", buffering=0) as pipe:  # noqa: PTH123
            pipe.write(content)
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)
