import base64
import re
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from lieutenant_shim.fleet import bootstrap
from lieutenant_shim.model import times
from tests.support.kube import FULL_SERVICE, STOCK_SERVICE, manifest, rule
from tests.support.processes import eventually
from tests.support.service import KubernetesService

MOSS = "/clusters/c-moss"
INSTALL = "/install/steward.json"


@pytest.fixture(params=[FULL_SERVICE, STOCK_SERVICE], ids=["watching", "stock"])
def service(request, kube, tmp_path):
    with KubernetesService(tmp_path, kube, request.param, STEWARD_IMAGE='steward:"1"', API_HOST="https://syn") as api:
        kube.account("c-moss", [rule("clusters clusters/status", "get update patch", "c-moss")])
        yield api


def statuses(urls):
    with ThreadPoolExecutor(20) as pool:
        return sorted(pool.map(lambda url: requests.get(url, timeout=60).status_code, urls))


def test_a_new_cluster_has_a_token_for_a_day(k8s):
    url = k8s.add_fleet()["installURL"]
    token = k8s.kube.get("Cluster", "c-moss")["status"]["bootstrapToken"]
    assert url == f"{k8s.url}{INSTALL}?token={token['token']}"
    assert re.fullmatch(r"[\w-]{22}==", token["token"])
    assert round((times.parse(token["validUntil"]) - times.now()).total_seconds() / 3600) == 24


def test_kubectl_installs_steward_from_the_url_and_its_token_can_report(service, kube):
    url = service.add_fleet(dynamicFacts={"kept": 1})["installURL"]
    assert service.refusal("GET", url, token=None)[0] == 503
    kube.token_secret("c-moss", "z-oldest")
    time.sleep(1)  # Creation times count whole seconds.
    kube.token_secret("c-moss", "a-younger")

    applied = kube.plane.kubectl("apply", "-f", url).stdout
    assert [line.partition("/")[0].partition(".")[0] for line in applied.splitlines()] == [
        *("namespace", "clusterrole", "clusterrolebinding", "serviceaccount", "deployment", "secret"),
    ]
    pod = kube.get("Deployment", "steward", api_version="apps/v1", namespace="syn")["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["image"] == 'steward:"1"'
    assert [variable.get("value") for variable in container["env"]] == ["https://syn", "c-moss", None, None]
    token = kube.get("Secret", "steward", api_version="v1", namespace="syn")["data"]["token"]
    assert token == kube.token_secret("c-moss", "z-oldest")

    reported = service.ok("PATCH", MOSS, {"dynamicFacts": {"nodes": 3}}, token=base64.b64decode(token).decode())
    assert (reported["dynamicFacts"], "installURL" in reported) == ({"kept": 1, "nodes": 3}, False)
    assert service.refusal("GET", url, token=None)[0] == 401
    assert url.partition("=")[2] not in service.process.output


def test_of_twenty_concurrent_uses_one_wins_and_a_reset_gives_one_more(service, kube):
    kube.token_secret("c-moss")
    assert statuses([service.add_fleet()["installURL"]] * 20) == [200] + [401] * 19
    replaced, fresh = (service.ok("POST", f"{MOSS}/bootstrapToken")["installURL"] for _ in range(2))
    assert (statuses([replaced]), statuses([fresh.rstrip("=")])) == ([401], [200])


def test_a_token_that_was_issued_elsewhere_works_until_it_expires(service, kube):
    kube.token_secret("c-moss")
    kube.apply(manifest("Cluster", "c-moss", {}))
    for until, status in (("2020-01-01T00:00:00Z", 401), ("2999-01-01T00:00:00Z", 200)):
        token = {"token": secrets.token_hex(), "tokenValid": True, "validUntil": until}
        kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": token}})
        assert service.get(f"{INSTALL}?token={token['token']}", token=None).status_code == status
    assert service.refusal("GET", INSTALL, token=None)[0] == 400


def test_good_tokens_from_elsewhere_in_quick_succession_do_not_count_as_a_flood(service, kube):
    kube.token_secret("c-moss")
    kube.apply(manifest("Cluster", "c-moss", {}))
    for _ in range(3 * bootstrap.SEARCH_BURST):
        token = {"token": secrets.token_hex(), "tokenValid": True, "validUntil": "2999-01-01T00:00:00Z"}
        kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": token}})
        assert service.get(f"{INSTALL}?token={token['token']}", token=None).status_code == 200


def test_a_flood_of_wrong_tokens_does_not_multiply_lists(service, kube):
    kube.token_secret("c-moss")
    eventually(lambda: service.ok("GET", "/clusters") == [])
    before, started = kube.requests_made("list", "clusters"), time.monotonic()
    assert statuses(f"{service.url}{INSTALL}?token={secrets.token_urlsafe(16)}==" for _ in range(300)) == [401] * 300
    allowed = bootstrap.SEARCH_BURST + 1 + (time.monotonic() - started) / bootstrap.SEARCH_SECONDS
    assert kube.requests_made("list", "clusters") - before <= allowed
    assert statuses([service.add_fleet()["installURL"]]) == [200]


def test_the_embedded_store_says_why_it_cannot_bootstrap(embedded):
    assert "installURL" not in embedded.add_fleet()
    for method, path in (("GET", f"{INSTALL}?token=x"), ("POST", f"{MOSS}/bootstrapToken")):
        status, reason = embedded.refusal(method, path)
        assert (status, "Kubernetes" in reason) == (501, True)
