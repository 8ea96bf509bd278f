"""Listens on an address, and serves a WSGI application there as the process's main work."""

import ctypes
import gc
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lieutenant_shim import errors, logs
from lieutenant_shim.server.client_socket import TLS
from lieutenant_shim.server.worker import Worker
from lieutenant_shim.settings import Settings

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def run(settings: Settings, load: Callable[[], Any], on_ready: Callable[[str], None], tls: TLS | None = None) -> None:
    """Serve until stopped. `load` makes the WSGI application, and `on_ready` gets the base URL.

    `tls` is asked for each new connection's context, so a renewed certificate needs no restart.
    """
    logs.configure()
    listener = listen(settings.host, settings.port)
    worker = Worker(listener, tls)
    _stop_on_signals(worker)
    tune_memory()
    application = load()
    gc.freeze()  # The modules stay for good, so the collector need not walk them again.
    gc.set_threshold(10_000)  # By default it would run several times within one decoded answer.
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = "127.0.0.1"
    elif ":" in host:
        host = f"[{host}]"
    on_ready(f"{'https' if tls else 'http'}://{host}:{port}")
    worker.serve(application)


def listen(host: str, port: int) -> socket.socket:
    """`::` is every address of IPv4 and IPv6, whichever the machine has."""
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


def tune_memory() -> None:
    """Make glibc give freed memory back. Call it before the process starts threads."""
    with suppress(AttributeError):  # Another C library.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)  # It would keep up to eight pools for each core, and under the GIL one is as quick.
        mallopt(_M_MMAP_THRESHOLD, 256 * 1024)  # It would raise this to the largest block that was ever freed.


def _stop_on_signals(worker: Worker) -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda number, frame: worker.stop(gracefully=number == signal.SIGTERM))
