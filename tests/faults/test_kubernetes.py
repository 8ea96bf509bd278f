"""With Kubernetes failing, a caller gets a correct answer or a 503, and the service recovers by itself."""

import time
from concurrent.futures import ThreadPoolExecutor
from math import inf

import pytest
import requests

from tests.support import processes
from tests.support.kube import FULL_SERVICE, Kube, manifest, template
from tests.support.plane import ControlPlane
from tests.support.processes import eventually
from tests.support.proxy import FaultProxy
from tests.support.service import KubernetesService, warnings_of

MOSS = "/clusters/c-moss"
TENANT = {"gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}}
WATCH = r"GET \S+/clusters\?resourceVersion=\d+&watch"


@pytest.fixture(scope="module")
def behind_proxy(plane, tmp_path_factory):
    with (
        FaultProxy(plane) as proxy,
        KubernetesService(tmp_path_factory.mktemp("api"), Kube(plane), server=proxy.url) as api,
    ):
        yield proxy, api


@pytest.fixture
def proxy(behind_proxy):
    yield behind_proxy[0]
    behind_proxy[0].heal()


@pytest.fixture
def api(behind_proxy):
    behind_proxy[1].empty()
    return behind_proxy[1]


def listed(api):
    return [cluster["id"] for cluster in api.ok("GET", "/clusters")]


def is_cached(api):
    before = api.kube.requests_made("list", "clusters")
    listed(api)
    return api.kube.requests_made("list", "clusters") == before


@pytest.mark.parametrize(("action", "status", "stored"), [("drop", 503, 0), ("lose", 201, 1), ("cut", 201, 1)])
def test_a_create_is_never_doubled(api, proxy, action, status, stored):
    proxy.inject(action, r"POST \S+/tenants")
    assert api.post("/tenants", json=TENANT).status_code == status
    assert len(api.kube.list("Tenant")) == stored


def test_a_create_that_may_have_landed_names_the_id_to_retry_with(api, proxy):
    proxy.inject("lose", r"POST \S+/tenants")
    proxy.inject(503, r"GET \S+/tenants/")
    status, reason = api.refusal("POST", "/tenants", TENANT)
    (name,) = (tenant["metadata"]["name"] for tenant in api.kube.list("Tenant"))
    assert (status, f"{name} may have been created" in reason) == (503, True)
    assert api.refusal("POST", "/tenants", TENANT | {"id": name})[0] == 409


@pytest.mark.parametrize("action", ["drop", "lose", "500"])
def test_a_new_clusters_status_is_written_despite_a_fault(api, proxy, action):
    fault = proxy.inject(action, r"PATCH \S+/status")
    created = api.add_fleet(dynamicFacts={"nodes": 3})
    status = api.kube.get("Cluster", "c-moss")["status"]
    assert (fault.hits, status["facts"]) == (1, {"nodes": "3"})
    assert created["installURL"].endswith(status["bootstrapToken"]["token"])


def test_if_it_cannot_be_the_answer_says_so_and_a_reset_mends_it(api, proxy):
    proxy.inject(500, r"PATCH \S+/status", inf)
    answer = api.post("/clusters", json={"id": "moss", "tenant": "t-acme"})
    assert (answer.status_code, "installURL" in answer.json()) == (201, False)
    assert any("without its status" in warning for warning in warnings_of(answer))
    proxy.heal()
    assert "installURL" in api.ok("POST", f"{MOSS}/bootstrapToken")


@pytest.mark.parametrize(("action", "landed"), [("drop", False), ("lose", True), ("504", False)])
def test_a_patch_in_doubt_is_a_503_and_can_be_sent_again(api, proxy, action, landed):
    api.add_fleet()
    proxy.inject(action, r"PATCH \S+/c-moss$")
    assert api.refusal("PATCH", MOSS, {"displayName": "new"})[0] == 503
    assert ("displayName" in api.kube.get("Cluster", "c-moss")["spec"]) == landed
    assert api.ok("PATCH", MOSS, {"displayName": "new"})["displayName"] == "new"


@pytest.mark.parametrize("action", ["drop", "lose", "cut"])
def test_a_read_is_tried_twice(api, proxy, action):
    created = api.add_fleet()
    proxy.inject(action, r"GET \S+/c-moss", 3)
    assert api.refusal("GET", MOSS)[0] == 503
    assert api.ok("GET", MOSS) == created


@pytest.mark.parametrize(
    ("action", "status", "after"), [(429, 429, "7"), (500, 503, "7"), (502, 503, "7"), ("trickle", 503, "1")]
)
def test_a_struggling_server_gives_a_time_to_retry(api, proxy, action, status, after):
    api.add_fleet()
    proxy.inject(action, r"GET \S+/c-moss")
    answer = api.get(MOSS)
    assert (answer.status_code, answer.headers["Retry-After"], "reason" in answer.json()) == (status, after, True)


@pytest.mark.parametrize("action", [500, 429, 401])
def test_templates_that_cannot_be_read_are_not_taken_for_none(api, proxy, action):
    api.add_templates(template("default", displayName="filled"))
    proxy.inject(action, "tenanttemplates")
    assert (api.refusal("POST", "/tenants", TENANT)[0], api.kube.list("Tenant")) == (503, [])


@pytest.mark.parametrize("action", ["freeze", "drop", "expire"])
def test_lists_go_to_the_server_while_the_watch_is_broken(api, proxy, action):
    fault = proxy.inject(action, WATCH, inf)
    eventually(lambda: fault.hits)
    api.add_fleet()
    assert listed(api) == ["c-moss"]
    api.kube.apply(manifest("Cluster", "c-other", {}))
    eventually(lambda: listed(api) == ["c-moss", "c-other"])
    proxy.heal()
    eventually(lambda: is_cached(api))
    assert listed(api) == ["c-moss", "c-other"]


def test_a_get_is_fresh_while_the_watch_is_silent(api, proxy):
    api.add_fleet()
    fault = proxy.inject("freeze", WATCH, inf)
    proxy.hang_up()
    eventually(lambda: fault.hits)
    api.kube.patch("Cluster", "c-moss", {"spec": {"displayName": "new"}})
    assert api.ok("GET", MOSS)["displayName"] == "new"
    api.kube.delete("Cluster", "c-moss")
    assert api.refusal("GET", MOSS)[0] == 404


def test_a_list_that_breaks_between_pages_is_a_503_and_never_a_short_list(api, proxy):
    api.kube.apply(*(manifest("Cluster", f"c-{n}", {}) for n in range(101)))
    proxy.inject("drop", WATCH, inf)
    eventually(lambda: not is_cached(api))
    proxy.inject(410, r"GET \S+/clusters\?.*continue=", inf)
    assert api.refusal("GET", "/clusters")[0] == 503


def test_healthz_answers_while_200_requests_wait_on_a_hang(api, proxy):
    api.add_fleet()
    hang = proxy.inject("hang", r"GET \S+/c-moss|/version", inf)
    headers = {"Authorization": f"Bearer {api.token}"}
    with ThreadPoolExecutor(200) as pool:
        waiting = [pool.submit(requests.get, api.url + MOSS, headers=headers, timeout=60) for _ in range(200)]
        eventually(lambda: hang.hits >= 16)
        while not all(request.done() for request in waiting):
            assert requests.get(f"{api.url}/healthz", timeout=1).text == "ok"  # The kubelet's timeout.
            time.sleep(0.2)
    assert {request.result().status_code for request in waiting} == {503}
    assert api.refusal("GET", "/readyz")[0] == 503
    proxy.heal()
    assert api.get("/readyz").ok


def test_a_burst_of_100_creates_succeeds(kube, tmp_path):
    with KubernetesService(tmp_path, kube) as api, ThreadPoolExecutor(100) as pool:
        headers = {"Authorization": f"Bearer {api.token}"}
        bodies = ({"gitRepo": {"url": f"ssh://git@git.example.com/t{n}/config.git"}} for n in range(100))
        sent = [pool.submit(requests.post, f"{api.url}/tenants", json=body, headers=headers) for body in bodies]
        assert [request.result().status_code for request in sent] == [201] * 100
        assert len(kube.list("Tenant")) == 100


def test_a_rotated_service_token_is_picked_up(kube, tmp_path):
    token_file = tmp_path / "token"
    token_file.write_text("revoked")
    kube.apply(template("default", displayName="filled"))
    with KubernetesService(tmp_path, kube, KUBECONFIG=kube.plane.kubeconfig(token_file)) as api:
        assert api.refusal("POST", "/tenants", TENANT)[0] == 503
        token_file.write_text(kube.account("lieutenant-api", FULL_SERVICE) + "\n")
        assert api.ok("POST", "/tenants", TENANT)["displayName"] == "filled"
        assert eventually(lambda: is_cached(api))


def test_starts_before_its_crds_and_outlives_a_restart_of_the_api_server(tmp_path):
    with ControlPlane(tmp_path) as plane, KubernetesService(tmp_path, Kube(plane)) as api:
        assert api.refusal("GET", "/clusters") == (
            404,
            "Kubernetes does not know this kind of resource: is its CRD installed?",
        )
        plane.install_crds("-", processes.shim("crds").stdout)
        plane.kubectl("delete", "crd", "tenanttemplates.syn.tools")
        api.add_fleet()
        eventually(lambda: is_cached(api))

        plane.apiserver.kill()
        assert [api.get(path).status_code for path in ("/clusters", MOSS, "/readyz", "/healthz")] == [
            503,
            503,
            503,
            200,
        ]
        plane.restart()
        eventually(lambda: api.kube.apply(manifest("Cluster", "c-later", {})))
        eventually(lambda: is_cached(api) and listed(api) == ["c-later", "c-moss"])
