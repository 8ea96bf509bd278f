"""A process opens the socket for its --host and --port here."""

import socket

from lieutenant_shim import errors


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket. `::` is every address of IPv4 and IPv6, whichever the machine has."""
    address = host.strip("[]")
    if address == "::" and not socket.has_dualstack_ipv6():
        address = "0.0.0.0"
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family, backlog=2048, dualstack_ipv6=address == "::")
    except (OSError, TypeError) as error:
        raise errors.BadSetting(
            f"cannot listen on --host {host} --port {port} (SHIM_HOST, SHIM_PORT): {error}"
        ) from error


def address(listener: socket.socket) -> str:
    """Return the host and port by which a program on this machine reaches a socket, as a URL has them."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = "127.0.0.1"
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
