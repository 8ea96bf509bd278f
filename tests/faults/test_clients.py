"""Clients that idle, stall or linger hold nobody up, and a stop drops nobody."""

import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
import requests

from lieutenant_shim.server import worker
from tests.support.processes import SHIM, eventually
from tests.support.service import Api, EmbeddedService

STALLS = {
    "silent": "",
    "half a header": "GET /tenants HTTP/1.1\r\nHost: x",
    "half a body": "POST /tenants HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 99\r\n\r\n{{",
    "open after close": "GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n",
}


@pytest.fixture
def api(tmp_path):
    with EmbeddedService(tmp_path) as service:
        yield service


def connect(api):
    return socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2])), 60)


@pytest.fixture
def many_files():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(before[0], 4096), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_more_stalled_clients_than_threads_or_connections_starve_nobody_and_are_dropped(api, many_files):
    clients = []
    with ExitStack() as stack:
        for number, (stall, sent) in enumerate(STALLS.items()):
            for _ in range(worker.THREADS + 20 if sent else worker.CONNECTIONS + 20):
                clients.append(stack.enter_context(connect(api)))
                clients[-1].sendall(sent.format(token=api.token).encode())
            assert requests.get(f"{api.url}/healthz", timeout=3).text == "ok", stall  # Before any of them times out.
            eventually(lambda number=number: api.put(f"/clusters/c-{number}", json={"tenant": "t-acme"}).ok)
        for client in clients:
            with suppress(ConnectionResetError):
                while client.recv(4096):
                    pass
    assert "ERROR" not in api.process.output


def test_a_client_that_waits_for_100_continue_gets_it_before_it_sends_the_body(api):
    body = b'{"tenant": "t-acme"}'
    head = f"POST /clusters HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\nExpect: 100-continue\r\n"
    with connect(api) as client:
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
        assert client.recv(4096) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(body)
        assert client.recv(4096).startswith(b"HTTP/1.1 201")


def test_requests_that_arrive_in_one_piece_are_all_answered_with_or_without_a_body(api):
    requests = [f"{method} /healthz HTTP/1.1\r\nHost: x\r\n" for method in ("GET", "HEAD", "GET")]
    with connect(api) as client:
        client.sendall(("\r\n".join(requests) + "Connection: close\r\n\r\n").encode())
        assert b"".join(iter(lambda: client.recv(4096), b"")).count(b"HTTP/1.1 ") == 3


def test_headers_are_bounded_in_all(api):
    answer = api.get("/healthz", headers={f"X-{number}": "a" * 30_000 for number in range(4)})
    assert answer.status_code == 431
    assert api.get("/healthz", headers={"X-Groups": "a" * 60_000}).ok


@pytest.mark.parametrize(
    "limits",
    [
        pytest.param("ulimit -n 256", id="descriptors"),
        pytest.param("ulimit -s 131072 -v 4000000", id="threads"),  # There is room for some twenty stacks.
    ],
)
def test_a_server_that_runs_out_of_something_sheds_clients(tmp_path, limits):
    with EmbeddedService(tmp_path, command=("bash", "-c", f"{limits}; exec {SHIM} serve")) as api, ExitStack() as stack:
        workers = api.process.workers()
        for sent in (STALLS["silent"], STALLS["half a header"]):
            for _ in range(300):
                stack.enter_context(connect(api)).sendall(sent.encode())
            assert requests.get(f"{api.url}/healthz", timeout=4).text == "ok"  # Before any of them times out.
        assert api.add_fleet()["id"] == "c-moss"
        assert api.process.workers() == workers
        assert ("no more threads" in api.process.output) == ("-v" in limits)


def test_a_stop_finishes_a_request_in_flight(api):
    body = b'{"id": "late", "tenant": "t-acme"}'
    head = f"POST /clusters HTTP/1.0\r\nAuthorization: Bearer {api.token}\r\nContent-Length: {len(body)}\r\n\r\n"

    def refused():
        with suppress(ConnectionRefusedError), connect(api):
            return False
        return True

    with connect(api) as client:
        client.sendall(head.encode())
        api.process.popen.terminate()
        eventually(refused)
        client.sendall(body)
        assert client.recv(4096).startswith(b"HTTP/1.0 201")
    assert api.process.popen.wait(60) == 0


@pytest.mark.parametrize("headers", [{}, {"Connection": "close"}], ids=["keep-alive", "close"])
def test_a_stop_under_load_fails_no_accepted_request(api, headers):
    acknowledged = []

    def load(sender):
        with Api(api.url, api.token) as own:
            for number in range(5000):
                body = {"id": f"c-{sender}-{number}", "tenant": "t-acme"}
                try:
                    acknowledged.append(own.ok("POST", "/clusters", body, headers=headers)["id"])
                except requests.ConnectionError as error:
                    return str(error)
        return "never stopped"

    with ThreadPoolExecutor(8) as pool:
        endings = pool.map(load, range(8))
        eventually(lambda: len(acknowledged) > 100)
        assert api.process.terminate() == 0
    assert all("Connection refused" in ending for ending in list(endings))
    api.process.start()
    api.wait()
    assert [cluster["id"] for cluster in api.ok("GET", "/clusters")] == sorted(acknowledged)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_costliest_bodies_at_once_stay_within_the_pods_memory(api):
    def send(item, count):
        body = '{"tenant": "t-acme", "dynamicFacts": {"a": [' + f"{item}," * count + "0]}}"
        with Api(api.url, api.token) as own:
            return own.post("/clusters?dryRun=All", data=body)

    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(send, ["[]", "{}", "1.25", '",,,"'] * 2, [24_000] * 8)
        statuses = {answer.status_code for answer in sent}
    assert {201} <= statuses <= {201, 503}
    refused = send("[]", 330_000)
    assert (refused.status_code, "50,000 values" in refused.text) == (413, True)
    assert api.process.peak_mib() < 256
