"""One object or caller that Kubernetes accepts harms nobody else."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from math import inf

import pytest

from lieutenant_shim import errors, gotemplate, logs
from lieutenant_shim.gotemplate import parser
from lieutenant_shim.kube import client
from lieutenant_shim.kube.informer import Informer, Key
from lieutenant_shim.model import names, times
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from tests.gotemplate.helpers import data
from tests.support.kube import Kube, manifest, rule
from tests.support.processes import eventually, shim
from tests.support.proxy import FaultProxy
from tests.support.service import Api, KubernetesService, warnings_of

OF_ACME = {"tenantRef": {"name": "t-acme"}}


@pytest.fixture(scope="module")
def service(plane, tmp_path_factory):
    with KubernetesService(tmp_path_factory.mktemp("api"), Kube(plane)) as started:
        yield started


@pytest.fixture
def api(service):
    service.empty()
    service.add_fleet()
    return service


@pytest.fixture
def proxy(plane):
    with FaultProxy(plane) as started:
        yield started


@pytest.fixture
def backend(kube, proxy):
    kubeconfig = kube.plane.kubeconfig(kube.plane.admin_token, server=proxy.url)
    return KubernetesBackend(Settings(namespace=kube.namespace, kubeconfig=kubeconfig))


def add_deep_cluster(kube, name, depth):
    """The API server keeps the managedFields of a patch that changes nothing else."""
    kube.apply(manifest("Cluster", name, OF_ACME))
    entry = {"manager": "deep", "operation": "Update", "apiVersion": "syn.tools/v1alpha1", "fieldsType": "FieldsV1"}
    patch = json.dumps({"metadata": {"managedFields": [entry | {"fieldsV1": "FIELDS"}]}})
    patch = patch.replace('"FIELDS"', '{"f:a":' * depth + "{}" + "}" * depth)
    headers = {"Content-Type": "application/merge-patch+json"}
    assert kube.plane.http.patch(kube.url("Cluster", name), data=patch, headers=headers).text.count('"f:a"') == depth


def test_a_deeply_nested_cluster_is_named_stops_nothing_and_can_be_deleted(api):
    add_deep_cluster(api.kube, "c-deep", 2000)
    add_deep_cluster(api.kube, "c-less", 300)
    assert eventually(lambda: len(api.ok("GET", "/clusters")) == 3)
    assert eventually(lambda: all(f"c-{name} is nested too deeply" in api.process.output for name in ("deep", "less")))

    rollout = shim("rollout", "--apply", KUBECONFIG=api.kube.plane.kubeconfig(), NAMESPACE=api.kube.namespace)
    assert rollout.returncode == 0, rollout.stderr
    for name in ("c-deep", "c-less"):
        assert api.ok("PUT", f"/clusters/{name}", {"displayName": "Deep"})["displayName"] == "Deep"
        api.ok("PATCH", f"/clusters/{name}", {"annotations": {"syn.tools/protected-delete": "false"}})
        api.ok("DELETE", f"/clusters/{name}")
    assert eventually(lambda: len(api.ok("GET", "/clusters")) == 1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_clusters_stored_past_the_limits_open_within_the_pods_memory(api):
    facts = {"dense": json.dumps([[]] * 240_000, separators=(",", ":"))} | {f"k{n}": "1" for n in range(2000)}
    for number in range(4):
        api.kube.apply(manifest("Cluster", f"c-big-{number}", OF_ACME))
        api.kube.patch("Cluster", f"c-big-{number}/status", {"status": {"facts": facts}})

    def get(number):
        with Api(api.url, api.token) as own:
            return own.get(f"/clusters/c-big-{number % 4}").content.count(b"[]")

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(get, range(12))) == [240_000] * 12
    assert eventually(lambda: len(warnings_of(api.get("/clusters"))) == 4)
    metrics = api.get("/metrics").text
    assert ('bad_object{resource="clusters"} 4' in metrics, "c-big" in metrics) == (True, False)
    assert '"object":"c-big-0"' in api.process.output
    assert api.ok("PATCH", "/clusters/c-big-0", {"dynamicFacts": {"dense": None}})["dynamicFacts"]["k1"] == 1
    assert api.process.peak_mib() < 256


def start_large_patch(api, token, stack):
    sender = stack.enter_context(socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2])), 60))
    head = f"PATCH /clusters/c-moss HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 200000"
    sender.sendall(f"{head}\r\n\r\n".encode() + b" " * 70_000)
    return sender


def test_a_large_body_is_refused_before_it_has_arrived_unless_its_sender_has_rights(api):
    with ExitStack() as stack:
        for token, status in (("unknown", b" 401 "), (api.kube.plane.nobody_token, b" 403 ")):
            assert status in start_large_patch(api, token, stack).recv(4096)


def test_a_slow_sender_keeps_nobody_else_from_sending_a_large_body(api):
    token = api.kube.account("c-moss", [rule("clusters", "get patch", "c-moss")])
    with ExitStack() as stack:
        senders = [start_large_patch(api, token, stack) for _ in range(20)]
        assert api.ok("PATCH", "/clusters/c-moss", {"facts": {"long": "x" * 70_000}})
        for sender in senders:  # All still wait, so it was not their timeout that made room.
            sender.setblocking(False)
            with pytest.raises(BlockingIOError):
                sender.recv(1)


def test_the_right_to_the_status_is_enough_for_a_large_compile_meta(api):
    token = api.kube.account("t-acme", [rule("clusters/status", "get patch", "c-moss")])
    api.ok("POST", "/clusters/c-moss/compileMeta", {"global": {"url": "x" * 70_000}}, token=token)
    assert len(api.ok("GET", "/clusters/c-moss")["compileMeta"]["global"]["url"]) == 70_000


@pytest.mark.parametrize("size", [65_000, 200_000])
def test_a_list_of_large_clusters_shows_each_as_a_get_does(api, size):
    for name in ("c-first", "c-last", "c-zenith"):
        api.ok("POST", "/clusters", {"id": name, "tenant": "t-acme"})
        api.ok("POST", f"/clusters/{name}/compileMeta", {"global": {"url": "é" * (size // 2)}})
    api.kube.patch("Cluster", "c-last/status", {"status": {"bootstrapToken": {"tokenValid": False}}})
    each = [api.ok("GET", f"/clusters/c-{name}") for name in ("first", "last", "moss", "zenith")]
    assert ["installURL" in cluster for cluster in each] == [True, False, True, True]
    assert eventually(lambda: api.ok("GET", "/clusters") == each)


@pytest.mark.parametrize("action", ["drop", "cut"])
def test_a_page_that_broke_is_asked_for_again(kube, backend, proxy, monkeypatch, action):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    kube.apply(*(manifest("Cluster", f"c-{number}", {}) for number in range(5)))
    fault = proxy.inject(action, "continue=")
    assert [names.name_of(found) for found in backend.as_service().scan(names.CLUSTER)] == [f"c-{n}" for n in range(5)]
    assert fault.hits == 1


def test_objects_that_are_read_together_are_all_asked_for_before_the_first_answers(kube, backend, proxy):
    kube.apply(*(manifest("Tenant", name, {}) for name in ("t-a", "t-c")))
    proxy.inject("hold", "tenants/t-a")
    last = proxy.inject("drop", "tenants/t-c")
    with ThreadPoolExecutor(1) as beside:
        reading = beside.submit(backend.as_service().get_each, names.TENANT, ["t-a", "t-b", "t-c"])
        eventually(lambda: last.hits)
        proxy.heal()
        assert [names.name_of(found) for found in reading.result()] == ["t-a", "t-c"]


def test_a_command_waits_for_retry_after_and_tries_again(kube, backend, proxy, monkeypatch):
    monkeypatch.setattr(client, "MAX_RETRY_SECONDS", 0.01)
    store = backend.as_service()
    faults = [proxy.inject(429, f"{method} ", 2) for method in ("POST", "GET")]
    store.create(names.TENANT, manifest("Tenant", "t-a", {}))
    assert ([names.name_of(found) for found in store.scan(names.TENANT)], [f.hits for f in faults]) == (["t-a"], [2, 2])
    fault = proxy.inject(429, "GET ", inf)
    with pytest.raises(errors.Throttled):
        store.get(names.TENANT, "t-a")
    assert fault.hits == 11


def test_an_informer_names_what_it_cannot_project_and_goes_on(kube, backend):
    kube.apply(manifest("Tenant", "t-bad", {}), manifest("Tenant", "t-good", {"displayName": "Good"}))
    path = client.url(names.TENANT, kube.namespace)
    informer = Informer(backend.client, path, lambda tenant: tenant["spec"]["displayName"]).start()
    try:
        assert eventually(informer.current) == ["Good"]
        assert list(informer.problems) == [Key(kube.namespace, "t-bad")]
        kube.patch("Tenant", "t-bad", {"spec": {"displayName": "Mended"}})
        assert eventually(lambda: not informer.problems and sorted(informer.items())) == ["Good", "Mended"]
    finally:
        informer.stop()


def test_every_character_arrives_through_server_side_apply(kube, backend):
    codes = [*range(0xD800), *range(0xE000, 0x10100), 0x1F600, 0x10FFFF]
    text = {"all": "".join(f" {chr(code)} " for code in codes)}
    path = client.url(names.Kind("v1", "ConfigMap", "configmaps"), kube.namespace, "text")
    body = manifest("ConfigMap", "text", api_version="v1", data=text)
    backend.client.call("PATCH", path, body, query={"fieldManager": "test"}, content_type=client.APPLY_PATCH)
    assert kube.get("ConfigMap", "text", api_version="v1")["data"] == text


def test_the_log_spells_out_control_and_direction_characters(service):
    odd = "\x1b\x7f\x9b\u202e\u2028\U000e0041"
    service.get(f"/clusters/é{odd}", token=None)
    line = eventually(lambda: next((each for each in service.process.output.split("\n") if "/é" in each), None))
    assert line.isprintable()
    assert json.loads(line)["path"] == f"/clusters/é{odd}"
    assert logs.printable(f"é{odd}") == r"é\x1b\x7f\x9b\u202e\u2028\U000e0041"


def test_a_duration_has_a_longest_length():
    assert times.duration("1m" * 50) == timedelta(minutes=50)
    with pytest.raises(ValueError, match=r"^.{,40} is longer than the limit of 100 characters"):
        times.duration("1m" * 400_000)


def test_huge_templates_are_parsed_once_and_only_one_stays_compiled(monkeypatch):
    parsed, parse = [], parser.parse
    monkeypatch.setattr(parser, "parse", lambda source, functions: parsed.append(source[0]) or parse(source, functions))

    def render(mark):
        return gotemplate.parse(mark + "{{.Name}}" * 3000).render(data(Name="x"), gotemplate.Budget()).text

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(render, "aaaa")) == {"a" + "x" * 3000}
    assert parsed == ["a"]
    assert [render(mark)[0] for mark in "bba"] == ["b", "b", "a"]
    assert parsed == ["a", "b", "a"]
