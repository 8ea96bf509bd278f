"""`serve` and `webhook` take signals and variables as gunicorn's users expect."""

import signal
import socket
from urllib.parse import urlsplit

import pytest

from tests.support import webhook
from tests.support.processes import eventually
from tests.support.service import EmbeddedService, KubernetesService

pytestmark = pytest.mark.slow


@pytest.fixture(params=["embedded", "kubernetes"])
def api(request, tmp_path):
    on_kubernetes = request.param == "kubernetes"
    service = (
        KubernetesService(tmp_path, request.getfixturevalue("kube")) if on_kubernetes else EmbeddedService(tmp_path)
    )
    with service:
        service.headers["Connection"] = "close"
        yield service


def replaced(process, old):
    return eventually(lambda: len(now := process.workers()) == 1 and now != [old] and now[0])


def test_the_server_outlives_sigusr1_sighup_and_the_death_of_its_worker(api):
    api.add_fleet()
    [first] = api.process.workers()
    api.process.popen.send_signal(signal.SIGUSR1)
    assert api.ok("GET", "/clusters/c-moss")
    assert api.process.workers() == [first]

    api.process.popen.send_signal(signal.SIGHUP)
    for number in range(20):
        api.ok("POST", "/clusters", {"id": f"c-{number}", "tenant": "t-acme"})
    replaced(api.process, first).kill()

    assert eventually(lambda: len(api.ok("GET", "/clusters")) == 21)
    assert "Perhaps out of memory" in api.process.output
    assert api.process.terminate() == 0


def test_sigint_does_not_wait_for_a_request(api):
    head = f"POST /clusters HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(api.url).port), 60) as client:
        client.sendall(f"{head}Content-Length: 2\r\n\r\n".encode())
        assert client.recv(4096).startswith(b"HTTP/1.1 100")
        api.process.popen.send_signal(signal.SIGINT)
        assert client.recv(4096) == b""  # A thread that was waited for would answer 400 in the end.
    assert api.process.popen.wait(60) == 0


def test_a_new_worker_that_cannot_start_ends_the_server_with_the_reason(tmp_path):
    with EmbeddedService(tmp_path) as api:
        (api.templates / "default.yaml").write_text("kind: TenantTemplate\nspec: [oops\n")
        api.process.popen.send_signal(signal.SIGHUP)
        assert api.process.popen.wait(60) == 1
        assert ("default.yaml:" in api.process.output, "Traceback" in api.process.output) == (True, False)


def test_systemd_is_told_and_script_name_comes_before_every_url(kube, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(tmp_path / "notify"))
        variables = {"NOTIFY_SOCKET": address, "SCRIPT_NAME": "/api"}
        unused = {"WEB_CONCURRENCY": "", "FORWARDED_ALLOW_IPS": "ingress.example.com"}
        with KubernetesService(tmp_path, kube, **variables, **unused) as api:
            assert systemd.recv(4096, socket.MSG_DONTWAIT).startswith(b"READY=1")
            assert api.refusal("GET", "/tenants")[0] == 404
            api.url += "/api"
            assert api.add_fleet()["installURL"].startswith(f"{api.url}/install/steward.json?")
            assert api.ok("GET", "/openapi.json")["servers"] == [{"url": "/api"}]
            page = api.get("/docs").text
            assert ('"/api/openapi.json"' in page, '"/api/docs/assets/' in page) == (True, True)


def test_the_webhook_goes_on_reviewing_after_sighup(kube, tmp_path):
    with webhook.Webhook(tmp_path, kube) as running:
        [first] = running.process.workers()
        running.process.popen.send_signal(signal.SIGHUP)
        replaced(running.process, first)
        assert kube.apply(webhook.tenant("t-acme"))["metadata"]["annotations"]["lieutenant-shim.dev/sources"]
