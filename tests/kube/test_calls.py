"""A call to Kubernetes ends within its deadline, and a write is sent once, whatever happens on the way."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lieutenant_shim import errors
from lieutenant_shim.kube import pools
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.connection import Connection
from lieutenant_shim.model import names
from lieutenant_shim.settings import Settings
from tests.support.kube import manifest
from tests.support.processes import SHIM, Process, environment, eventually
from tests.support.proxy import FaultProxy


@pytest.fixture
def proxy(plane):
    with FaultProxy(plane) as started:
        yield started


@pytest.fixture
def client(plane, proxy):
    return Client(Connection(Settings(kubeconfig=plane.kubeconfig(plane.admin_token, server=proxy.url))))


def create(client, kube, name, **options):
    return client.call("POST", url(names.TENANT, kube.namespace), manifest("Tenant", name, {}), **options)


def open_connections(client, proxy, count):
    held = proxy.inject("hold", "/version", count)
    with ThreadPoolExecutor(count) as crowd:
        calls = [crowd.submit(client.call, "GET", "/version") for _ in range(count)]
        eventually(lambda: held.hits == count)
        proxy.heal()
    assert all(call.result()["gitVersion"] for call in calls)


@pytest.mark.parametrize("action", ["hang", "dither", "trickle"])
def test_the_deadline_covers_the_whole_answer_and_a_write_is_not_sent_again(client, proxy, kube, action):
    fault = proxy.inject(action, "POST ", 2)
    with pytest.raises(errors.Unavailable, match="timed out"):
        create(client, kube, "t-a", seconds=1.5)
    assert fault.hits == 1


def test_bytes_after_an_answer_change_neither_it_nor_the_next(client, proxy, kube):
    proxy.inject("surplus", "POST ")
    assert names.name_of(create(client, kube, "t-a")) == "t-a"
    assert names.name_of(client.call("GET", url(names.TENANT, kube.namespace, "t-a"))) == "t-a"


def test_json_that_is_not_from_kubernetes_is_no_answer(client, proxy, kube):
    proxy.inject("empty", "POST ")
    with pytest.raises(errors.Unavailable, match="does not come from a Kubernetes API server"):
        create(client, kube, "t-a")


def test_calls_share_one_connection(client, proxy, kube):
    for name in ("t-a", "t-b", "t-c"):
        create(client, kube, name)
    assert client.connection.own_pool.num_connections == len(proxy.connections) == 1


def test_connections_that_died_silently_cost_one_failure_in_all(client, proxy, kube):
    open_connections(client, proxy, 6)
    proxy.lose_connections()
    with pytest.raises(errors.Unavailable):
        create(client, kube, "t-lost", seconds=1)
    assert [names.name_of(create(client, kube, f"t-{n}")) for n in range(6)] == [f"t-{n}" for n in range(6)]


def test_connections_that_died_while_idle_cost_nothing(client, proxy, kube, monkeypatch):
    open_connections(client, proxy, 2)
    proxy.lose_connections()
    monkeypatch.setattr(pools, "IDLE_SECONDS", 0)
    assert names.name_of(create(client, kube, "t-a")) == "t-a"


def test_managed_fields_arrive_in_reads_lists_and_watches(client, kube):
    path = url(names.TENANT, kube.namespace)
    before = {"resourceVersion": client.call("GET", path)["metadata"]["resourceVersion"]}
    kube.apply(manifest("Tenant", "t-a", {"displayName": "A"}))
    with client.watch(path, before, 30) as events:
        found = [client.call("GET", f"{path}/t-a"), *client.items(path), next(events)["object"]]
    assert [len(tenant["metadata"]["managedFields"]) for tenant in found] == [1, 1, 1]


def test_a_command_loads_none_of_the_packages_generated_models(kube, tmp_path):
    kube.apply(manifest("Tenant", "t-a", {}))
    command = [sys.executable, "-X", "importtime", SHIM, "export"]
    run = Process(command, tmp_path / "log", environment(KUBECONFIG=kube.plane.kubeconfig(), NAMESPACE=kube.namespace))
    assert run.popen.wait(60) == 0
    assert " kubernetes.config\n" in run.output
    assert "kubernetes.client.models." not in run.output
