"""The image, as buildah builds it from the Dockerfile. docs/image.md says what this does and does not show."""

import json
import shutil
import socket
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest
import yaml

from tests.support import controller, tools, webhook
from tests.support.image import Image, output
from tests.support.kube import API_USER, STOCK_SERVICE, manifest, rule, template
from tests.support.processes import Process, environment, eventually, free_port
from tests.support.service import Api

pytestmark = pytest.mark.slow

USER = 65532
# Gives the command a network that has only loopback, in which it may listen on every address.
ALONE = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
os.execvp(sys.argv[1], sys.argv[1:])
"""
ASK_EACH_ADDRESS = """
import subprocess, sys, urllib.request
server = subprocess.Popen(["lieutenant-api", "--data-dir=/dev/shm/data"], stdout=subprocess.PIPE)
try:
    server.stdout.readline()
    for host in sys.argv[1:]:
        print(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{host}:8080/healthz").status)
finally:
    server.kill()
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield Image(folder)
    shutil.rmtree(folder)  # It holds several copies of the root.


class Container(Process):
    def __init__(self, image, folder, **options):
        super().__init__(image.run(**{"SHIM_HOST": "127.0.0.1"} | options), folder / "container.log", environment())

    def stop(self):
        """SIGTERM to the program, which must run as the image's user. Returns its exit status."""
        family = psutil.Process(self.popen.pid).children(recursive=True)
        program = next(process for process in family if process.name().startswith("lieutenant-"))  # Not its worker.
        assert (program.uids().real, program.gids().real) == (USER, USER)
        program.terminate()
        return self.popen.wait(60)

    def kill(self):
        """buildah starts the program in a session of its own."""
        if self.popen.poll() is None:
            for child in reversed(psutil.Process(self.popen.pid).children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        super().kill()


@contextmanager
def serving(image, folder, **options):
    """Yields a client of the container, which is its `process`."""
    port = free_port()
    with Api(f"http://127.0.0.1:{port}", None) as api:
        api.process = Container(image, folder, SHIM_PORT=port, **options)
        try:
            api.process.wait_until(lambda: api.get("/readyz", timeout=5).ok)
            yield api
        finally:
            api.process.kill()


def pod(kube, folder, token):
    """What the kubelet gives a container."""
    account = folder / "account"
    account.mkdir()
    (account / "token").write_text(token)
    shutil.copy(kube.plane.ca, account / "ca.crt")
    output(["chmod", "-R", "a+rX", account])
    return {
        "volumes": [f"{account}:/run/secrets/kubernetes.io/serviceaccount:ro"],  # /var/run links there.
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": urlsplit(kube.plane.url).port,
        "NAMESPACE": kube.namespace,
    }


def deployed_command(part):
    deployment = next(yaml.safe_load_all((tools.ROOT / f"deploy/{part}/deployment.yaml").read_text()))
    return deployment["spec"]["template"]["spec"]["containers"][0]["command"]


@pytest.mark.parametrize(
    ("args", "command", "shown"),
    [
        (["--help"], None, "Usage: lieutenant-api"),
        (["lieutenant-shim", "--help"], None, "Usage: lieutenant-shim"),
        (["--help"], ["/usr/local/bin/lieutenant-api"], "Usage: lieutenant-api"),
    ],
)
def test_flags_go_to_the_api_and_a_named_program_runs(image, args, command, shown):
    assert output(image.run(*args, command=command)).startswith(shown)


def test_every_module_has_bytecode_and_no_development_tool_is_installed(image):
    script = """if True:
        import importlib.util as util, json, pathlib, sysconfig
        modules = [*pathlib.Path(sysconfig.get_path("purelib")).rglob("*.py"), json.__file__]
        lacking = [str(path) for path in modules if not pathlib.Path(util.cache_from_source(path)).exists()]
        print(json.dumps([lacking, [name for name in ("falcon", "pytest", "kubernetes") if util.find_spec(name)]]))
    """
    assert json.loads(output(image.run("python", "-c", script))) == [[], ["falcon", "kubernetes"]]
    assert image.config["User"] == f"{USER}:{USER}"


def test_the_api_listens_on_ipv4_and_on_ipv6_if_there_is_one(image):
    hosts = ["127.0.0.1", *(["[::1]"] if socket.has_dualstack_ipv6() else [])]
    inside = image.run("python", "-c", ASK_EACH_ADDRESS, *hosts, SHIM_PORT="tcp://10.0.0.1:80")  # A Service link.
    assert output(["unshare", "--net", sys.executable, "-c", ALONE, *inside]).split() == ["200"] * len(hosts)


def test_the_default_command_serves_in_the_go_apis_pod(image, kube, tmp_path):
    with serving(image, tmp_path, **pod(kube, tmp_path, kube.account("lieutenant-api", STOCK_SERVICE))) as api:
        api.token = kube.account("api-user", API_USER)
        cluster = api.add_fleet()
        kube.account("c-moss")
        kube.token_secret("c-moss")
        assert api.ok("GET", cluster["installURL"], token=None)["kind"] == "List"  # Done as the pod's account.
        assert api.get("/docs").ok
        assert api.process.stop() == 0


def test_the_default_command_keeps_the_embedded_store_on_a_volume(image, tmp_path):
    (tmp_path / "data").mkdir()
    shutil.chown(tmp_path / "data", USER, USER)
    options = {"volumes": [f"{tmp_path / 'data'}:/data"], "SHIM_TOKEN": "secret"}
    with serving(image, tmp_path, **options) as api:
        tenant = api.ok("POST", "/tenants", {"displayName": "Acme"}, token="secret")
    with serving(image, tmp_path, **options) as api:
        assert api.ok("GET", "/tenants", token="secret") == [tenant]


def test_the_controller_fills_a_tenant(image, kube, tmp_path):
    controller.install(kube, "deploy/controller")
    eventually(lambda: kube.allows(controller.ACCOUNT, rule("clusters", "watch")))
    kube.apply(template("default", displayName="Filled"), manifest("Tenant", "t-acme", {}))
    options = pod(kube, tmp_path, kube.account(controller.ACCOUNT))
    with serving(image, tmp_path, command=deployed_command("controller"), **options) as running:
        eventually(lambda: kube.get("Tenant", "t-acme")["spec"].get("displayName") == "Filled")
        assert running.process.stop() == 0


def test_the_webhook_completes_a_tenant_before_it_is_stored(image, kube, tmp_path):
    class Contained(webhook.Webhook):
        def replica(self):
            own = {name: self.variables[name] for name in ("SHIM_PORT", "SHIM_CONFIGURATION")}
            options = pod(kube, tmp_path, kube.account(webhook.ACCOUNT)) | own
            return Container(image, tmp_path, command=deployed_command("webhook"), **options)

    kube.apply(template("default", displayName="Filled"))
    with Contained(tmp_path, kube) as running:
        assert kube.apply(webhook.tenant())["spec"]["displayName"] == "Filled"
        assert running.process.stop() == 0
