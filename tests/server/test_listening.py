import socket
import sys

import pytest
import requests
import trustme

from lieutenant_shim.server import listening
from tests.support.processes import Process, environment, free_port

ECHO = """
import ssl, sys
from lieutenant_shim.server import runner
from lieutenant_shim.settings import Settings

def echo(environ, start_response):
    start_response("200 OK", [])
    return [environ["wsgi.input"].read()]

def tls():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    return context

runner.run(Settings(port=int(sys.argv[1])), lambda: echo, lambda url: print(url, flush=True), tls)
"""


def test_a_renewed_certificate_is_served_without_a_restart(tmp_path):
    port, served, trusted = free_port(), tmp_path / "tls.pem", tmp_path / "ca.pem"
    server = Process([sys.executable, "-c", ECHO, port, served], tmp_path / "log", environment())
    try:
        server.wait_until(lambda: f"https://127.0.0.1:{port}" in server.output)
        for _ in range(2):
            authority = trustme.CA()
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(served)
            authority.cert_pem.write_to_path(trusted)
            with requests.Session() as session:
                session.trust_env = False
                for body in (b"small", bytes(range(256)) * 20_000):
                    assert session.post(f"https://127.0.0.1:{port}", body, verify=trusted, timeout=60).content == body
                with pytest.raises(requests.ConnectionError):
                    session.get(f"http://127.0.0.1:{port}", timeout=60)
    finally:
        server.kill()


@pytest.mark.parametrize("dual_stack", [True, False])
def test_two_colons_mean_every_family_that_the_machine_has(monkeypatch, dual_stack):
    asked = []
    monkeypatch.setattr(socket, "has_dualstack_ipv6", lambda: dual_stack)
    monkeypatch.setattr(socket, "create_server", lambda address, **options: asked.append((address[0], options)))
    listening.listen("::", 0)  # Only noted, since tests listen on loopback alone.
    [(address, options)] = asked
    assert (address, options["dualstack_ipv6"]) == (("::", True) if dual_stack else ("0.0.0.0", False))
