"""The process as a whole: crashes, a second controller, restarts of Kubernetes, and keeping quiet."""

import random
import signal
import socket
import time

import pytest

from tests.support.controller import (
    ACCOUNT,
    EVERYTHING,
    OURS,
    Controller,
    entry,
    grant_everywhere,
    install,
    resource_template,
)
from tests.support.kube import Kube, manifest, rule, template
from tests.support.plane import ControlPlane
from tests.support.processes import eventually, free_port, shim

CHAIN = [entry("a", applyPolicy="Once"), entry("b", dependsOn=["a"]), entry("c", dependsOn=["b"])]


@pytest.fixture(scope="module")
def own_plane(tmp_path_factory):
    """No other test's requests are counted here, and none is disturbed by a restart."""
    with ControlPlane(tmp_path_factory.mktemp("plane")) as started:
        started.install_crds("-", shim("crds").stdout)
        yield started


def fleet(kube, size):
    grant_everywhere(kube, "provisioner", EVERYTHING)
    kube.apply(*(manifest("Tenant", f"t-{number}", {}) for number in range(size)))


def made(kube):
    return {each["metadata"]["name"]: each["metadata"]["uid"] for each in kube.list("ConfigMap", api_version="v1")}


def test_kill_9_at_random_moments_of_applying_and_teardown_leaks_nothing(kube, tmp_path):
    chance = random.Random(5)
    fleet(kube, 40)

    def crash_while(verb):
        before, more = controller.process.output.count(verb), chance.randint(1, 20)
        deadline = time.monotonic() + 60
        while controller.process.output.count(verb) < before + more:
            assert time.monotonic() < deadline
            time.sleep(0.002)
        controller.process.kill()

    with Controller(tmp_path, kube) as controller:
        for turn in range(3):
            # New names each time, so that only the inventory can know of what the last process made.
            names = [entry(each["name"], called=f"{{{{ .Name }}}}-{each['name']}{turn}") for each in CHAIN]
            kube.apply(resource_template("chain", *(old | new for old, new in zip(CHAIN, names, strict=True))))
            if turn:
                controller.restart()
            crash_while('"created"')
            records = kube.list("ResourceTemplateInstance", api_version=OURS)
            recorded = {item["name"] for record in records for item in record["status"].get("inventory", ())}
            assert made(kube).keys() <= recorded
        controller.restart()
        controller.settle("chain", 40)
        assert made(kube).keys() == {f"t-{number}-{name}2" for number in range(40) for name in "abc"}

        kube.delete("ResourceTemplate", "chain", api_version=OURS)
        for _ in range(2):
            crash_while('"deleted"')
            controller.restart()
        eventually(lambda: not controller.template("chain"))
        assert (made(kube), kube.list("ResourceTemplateInstance", api_version=OURS)) == ({}, [])


def test_of_two_controllers_one_works_and_the_other_takes_over(kube, tmp_path):
    fleet(kube, 1)
    with Controller(tmp_path, kube) as first:
        eventually(lambda: first.metric("leader"))
        with Controller(tmp_path, kube) as second:
            kube.apply(resource_template("one", entry("a")))
            first.settle("one")
            assert (second.metric("leader"), second.metric("reconciles_total")) == (0, 0)

            first.process.popen.send_signal(signal.SIGSTOP)  # Like a crash, but it comes back to be checked.
            kube.apply(resource_template("two", entry("b")))
            second.settle("two")
            first.process.popen.send_signal(signal.SIGCONT)
            eventually(lambda: "standing by" in first.process.output)
            assert "t-0-b" not in first.process.output

            assert second.process.terminate() == 0
            lease = kube.get("Lease", "lieutenant-shim-controller", api_version="coordination.k8s.io/v1")
            assert lease["spec"]["holderIdentity"] not in second.process.output or not lease["spec"]["holderIdentity"]
            kube.apply(resource_template("three", entry("c")))
            first.settle("three")
            lease = kube.get("Lease", "lieutenant-shim-controller", api_version="coordination.k8s.io/v1")
            assert lease["spec"]["leaseTransitions"] >= 2


def test_a_settled_fleet_makes_no_writes_and_a_restart_of_kubernetes_removes_nothing(own_plane, tmp_path):
    kube = Kube(own_plane)
    fleet(kube, 3)
    source = {"apiVersion": "v1", "kind": "Secret", "namespace": {"template": "{{ .Namespace }}"}, "ifMissing": "Skip"}
    respelt = {"spec": {"hard": {"cpu": 0.5, "memory": "1024Mi"}, "scopes": []}}
    kube.apply(
        template("default", clusterTemplate={"displayName": "{{ .Name }}"}),
        manifest("Cluster", "c-filled", {"tenantRef": {"name": "t-0"}}),
        manifest("Cluster", "c-waiting", {"tenantRef": {"name": "t-absent"}}),
        manifest("Secret", "source", api_version="v1", stringData={"a": "b"}),
        manifest("ConfigMap", "t-0-taken", api_version="v1"),
        resource_template(
            "fine",
            *CHAIN,
            entry("quota", "ResourceQuota", body=respelt),
            entry("copy", related=source | {"name": {"template": "source"}}, body={"data": "{{ .Item.data | typed }}"}),
        ),
        resource_template(
            "stuck",
            entry("taken"),
            entry("homeless", within="absent"),
            entry("unknown", "Unknown"),
            entry("unready", readyWhen="{{ false }}"),
            owners=["t-0"],
        ),
        resource_template("invalid", entry("a", dependsOn=["a"])),
    )
    with Controller(tmp_path, kube, SHIM_RESYNC=1) as controller:
        install(kube, "templates/access")
        for name in ("fine", "tenant-access"):
            controller.settle(name, 3)
        controller.reaches("cluster-access", "c-filled", "Ready")
        controller.reaches("stuck", "t-0", "Failed")

        def writes_over_resyncs():
            def count():
                ours = "configmaps|secrets|serviceaccounts|role.*|resource.*|events|tenant.*|clusters|namespaces"
                return kube.requests_made("create|update|patch|delete.*", ours)

            before, resyncs, reconciles = (
                count(),
                controller.metric("resyncs_total"),
                controller.metric("reconciles_total"),
            )
            eventually(lambda: controller.metric("resyncs_total") >= resyncs + 2 and not controller.metric("backlog"))
            assert controller.metric("reconciles_total") > reconciles + 20
            return count() - before

        writes_over_resyncs()  # The summaries in the templates' status come a moment after the instances.
        assert writes_over_resyncs() == 0

        before = made(kube)
        own_plane.restart()
        controller.wait()
        kube.apply(manifest("Tenant", "t-new", {}))
        controller.settle("fine", 4)
        assert before.items() <= made(kube).items()
        assert '"deleted"' not in controller.process.output


def test_a_rotated_token_is_picked_up(kube, tmp_path):
    def token_bound_to(secret):
        kube.apply(manifest("Secret", secret, api_version="v1"))
        spec = {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": secret}}
        url = kube.url("ServiceAccount", f"{ACCOUNT}/token", api_version="v1")
        return kube.plane.http.post(url, json={"spec": spec}).json()["status"]["token"]

    fleet(kube, 1)
    install(kube, "deploy/controller")
    token_file, old = tmp_path / "token", token_bound_to("old")
    token_file.write_text(old)
    with Controller(tmp_path, kube, KUBECONFIG=kube.plane.kubeconfig(token_file)) as controller:
        kube.delete("Secret", "old", api_version="v1")
        eventually(lambda: "Unauthorized" in controller.get("/readyz").text)
        token_file.write_text(token_bound_to("new"))
        kube.apply(resource_template("later", entry("a")))
        controller.settle("later")
        assert made(kube).keys() == {"t-0-a"}


def test_what_cannot_be_watched_is_repaired_at_the_resync(kube, tmp_path):
    kube.account("provisioner", [rule("configmaps", "get create patch", group="")])
    kube.apply(manifest("Tenant", "t-0", {}), resource_template("blind", entry("a")))
    with Controller(tmp_path, kube, SHIM_RESYNC=1) as controller:
        controller.settle("blind")
        kube.delete("ConfigMap", "t-0-a", api_version="v1")
        eventually(lambda: made(kube))
        assert "cannot watch" not in controller.process.output


def test_an_event_that_has_gone_is_told_again_while_its_cause_stands(kube, tmp_path):
    kube.apply(manifest("Cluster", "c-early", {"tenantRef": {"name": "t-late"}}))
    with Controller(tmp_path, kube, SHIM_RESYNC=1) as controller:
        told = eventually(lambda: controller.events("c-early"))
        kube.delete("Event", "", api_version="v1")
        assert eventually(lambda: controller.events("c-early")) == told
        assert 'lieutenant_shim_reconciles_total{kind="Tenant",result="error"} 0.0' in controller.get("/metrics").text


def test_without_its_role_it_is_alive_and_says_why_it_is_not_ready(kube, tmp_path):
    kube.account("lieutenant-shim-controller")
    controller = Controller(tmp_path, kube)
    try:
        eventually(lambda: "is forbidden" in controller.get("/readyz").text)
        assert (controller.get("/readyz").status_code, controller.get("/healthz").text) == (503, "ok")
        assert controller.process.terminate() == 0
    finally:
        controller.process.kill()


def test_a_bad_setting_stops_the_start_with_one_line(plane, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for cause, variables in {
            "SHIM_RESYNC": {"SHIM_RESYNC": "soon"},
            "KUBECONFIG=": {"KUBECONFIG": tmp_path / "absent"},
            "cannot listen": {"SHIM_PORT": taken.getsockname()[1]},
        }.items():
            done = shim("controller", **{"KUBECONFIG": plane.kubeconfig(), "SHIM_PORT": free_port()} | variables)
            assert (done.returncode > 0, cause in done.stderr, done.stderr.count("\n")) == (True, True, 1), done.stderr
