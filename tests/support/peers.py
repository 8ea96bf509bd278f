"""Starts Project Syn's own programs against a test's namespace, so that nothing but loopback can reach them."""

import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from tests.support import isolate, tools
from tests.support.kube import STOCK_SERVICE
from tests.support.processes import Process, environment, free_port
from tests.support.service import Api

GO_API_PORT = 8080


class Peer(NamedTuple):
    url: str
    process: Process


@contextmanager
def go_api(binary, kube, folder, **variables):
    """The Go API under its stock role. `process.popen.pid` is the binary itself.

    It always listens on port 8080 of every interface. Unless loopback is the only one here, it therefore gets a
    network of its own, behind relays. To measure it without them, run everything under `unshare --net`.
    """
    port, command = GO_API_PORT, [binary]
    if any(interface.isup and "loopback" not in interface.flags for interface in psutil.net_if_stats().values()):
        port = free_port()
        command = [sys.executable, "-I", isolate.__file__, port, GO_API_PORT, urlsplit(kube.plane.url).port, binary]
    kubeconfig = kube.plane.kubeconfig(kube.account("go-api", STOCK_SERVICE))
    env = environment(KUBECONFIG=kubeconfig, NAMESPACE=kube.namespace, **variables)
    peer = Peer(f"http://127.0.0.1:{port}", Process(command, Path(folder) / "go-api.log", env))
    try:
        with Api(peer.url, None) as api:
            try:
                peer.process.wait_until(lambda: _listens(peer.process) and api.get("/healthz", timeout=5).ok)
            except RuntimeError:
                if isolate.REFUSED in peer.process.output:
                    tools.lacking(peer.process.output.strip())
                raise
        yield peer
    finally:
        peer.process.kill()


@contextmanager
def operator(binary, kube, folder, *flags):
    """The Lieutenant Operator as an admin, without Vault. Yields a peer whose URL is that of its metrics."""
    address = f"127.0.0.1:{free_port()}"
    command = [
        binary,
        f"--watch-namespace={kube.namespace}",
        f"--metrics-bind-address={address}",
        "--health-probe-bind-address=0",
        "--skip-vault-setup",
        "--lieutenant-create-serviceaccount-token-secret",
        *flags,
    ]
    # It takes every flag from the environment too, so it inherits none.
    process = Process(command, Path(folder) / "operator.log", {"KUBECONFIG": str(kube.plane.kubeconfig())})
    try:
        process.wait_until(lambda: process.output.count("Starting workers") >= 4)
        yield Peer(f"http://{address}/metrics", process)
    finally:
        process.kill()


def _listens(process):
    """Asked first, so that no request goes to another program that has the port."""
    return "http server started" in process.output
