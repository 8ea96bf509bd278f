"""A repository has one owner."""

import pytest
import yaml

from tests.api.test_changing import concurrently
from tests.support.commands import shim
from tests.support.controller import Controller
from tests.support.kube import STOCK_SERVICE, manifest, rule, template
from tests.support.processes import eventually
from tests.support.service import KubernetesService

URL = "ssh://git@git.example.com/acme/moss.git"
OWN = {"gitRepo": {"url": URL, "type": "unmanaged"}}
RESPELT = {"gitRepo": {"url": "git@GIT.example.com:acme/moss"}}


def stored(name, **spec):
    return manifest("Cluster", name, {"tenantRef": {"name": "t-acme"}, **(spec or {"gitRepoURL": URL})})


@pytest.mark.parametrize(
    "request_",
    ["POST /clusters", "POST /clusters?dryRun=All", "PUT /clusters/c-fern", "PATCH /clusters/c-fern", "POST /tenants"],
)
def test_no_request_takes_another_objects_repository(api, request_):
    api.add_fleet(**OWN)
    api.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme"})
    before = api.ok("GET", "/clusters")
    status, reason = api.refusal(*request_.split(), RESPELT | ({} if "tenants" in request_ else {"tenant": "t-acme"}))
    assert (status, "Cluster c-moss" in reason) == (409, True), reason
    assert api.ok("GET", "/clusters") == before


def test_nor_does_a_template_and_a_repository_is_free_once_its_owner_is_gone(api):
    api.add_templates(template("default", clusterTemplate={"gitRepoTemplate": {"path": "all", "repoName": "same"}}))
    api.add_fleet()
    assert api.refusal("POST", "/clusters", {"tenant": "t-acme"})[0] == 409
    api.ok("DELETE", "/clusters/c-moss")
    api.ok("POST", "/clusters?dryRun=All", {"tenant": "t-acme"})
    api.ok("POST", "/clusters", {"tenant": "t-acme"})


def test_a_patch_of_the_url_moves_a_managed_repository_and_no_other(api):
    def repository(name, url):
        spec = api.ok("PATCH", f"/clusters/{name}?view=manifest", {"gitRepo": {"url": url}})["spec"]
        return {key: value for key, value in spec["gitRepoTemplate"].items() if key != "apiSecretRef"}

    api.add_fleet(**OWN)
    api.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme", "gitRepo": {"url": URL.replace("moss", "fern")}})
    assert repository("c-fern", "git@example.com:new/oak.git") == {"repoType": "auto", "path": "new", "repoName": "oak"}
    assert repository("c-moss", "git@example.com:new/elm.git") == {"repoType": "unmanaged", "repoName": "c-moss"}
    assert api.refusal("PATCH", "/clusters/c-fern", {"gitRepo": {"url": "oak"}})[0] == 400


def test_unmanaged_tenants_may_share_one(embedded):
    for name in ("a", "b"):
        embedded.ok("POST", "/tenants", OWN | {"id": name})
    assert embedded.refusal("PUT", "/tenants/t-b", {"gitRepo": {"url": URL, "type": "auto"}})[0] == 409


def test_of_concurrent_claims_one_wins(api):
    statuses = concurrently(api, 8, lambda own, n: own.post("/clusters", json=OWN | {"tenant": "t-acme"}))
    assert sorted(statuses) == [201] + [409] * 7


def test_reports_and_creates_do_not_block_each_other(embedded):
    def work(own, n):
        for turn in range(10):
            body = {"tenant": "t-acme", "gitRepo": {"url": f"{URL}-{n}-{turn}"}}
            answer = own.post("/clusters", json=body) if n % 2 else own.get("/status")
        return answer

    assert concurrently(embedded, 4, work) == [200, 201] * 2


def test_the_server_knows_what_a_command_has_imported(embedded, tmp_path):
    embedded.add_fleet()
    (tmp_path / "pair.yaml").write_text(yaml.safe_dump_all([stored("c-a"), stored("c-b")]))
    shim("import", "-f", tmp_path / "pair.yaml", "--apply", "--store=embedded", "--data-dir", embedded.data_dir)
    assert embedded.refusal("PATCH", "/clusters/c-moss", RESPELT)[0] == 409
    assert len(embedded.ok("GET", "/clusters")) == 3


def test_a_pair_that_exists_stays_writable_and_is_invalid_as_is_unrendered_text(k8s):
    k8s.add_fleet()
    raw = stored("c-raw", gitRepoTemplate={"path": "acme", "repoName": "{{ .Name }}"})
    k8s.kube.apply(stored("c-a"), stored("c-b"), raw)
    k8s.ok("PATCH", "/clusters/c-a", {"displayName": "A", "gitRepo": {"url": URL.removesuffix(".git")}})

    def invalid(query=""):
        found = k8s.ok("GET", f"/status{query}", token=k8s.kube.plane.admin_token)["objects"]
        return {each["id"]: " ".join(each["reasons"]) for each in found if each["state"] == "invalid"}

    eventually(lambda: invalid().keys() == {"c-a", "c-b", "c-raw"})
    assert ("Cluster c-b" in invalid("?cluster=c-a")["c-a"], "unrendered" in invalid()["c-raw"]) == (True, True)
    k8s.ok("PATCH", "/clusters/c-b", {"gitRepo": {"url": URL.replace("moss", "b")}})
    assert invalid().keys() == {"c-raw"}


def test_the_owner_is_named_only_to_a_caller_who_may_list_it(k8s):
    k8s.add_fleet(**OWN)
    body = OWN | {"tenant": "t-acme"}
    status, reason = k8s.refusal(
        "POST", "/clusters", body, token=k8s.kube.account("maker", [rule("clusters", "create")])
    )
    assert (status, "another cluster" in reason) == (409, True)
    assert k8s.refusal("POST", "/clusters", body, token=k8s.kube.plane.nobody_token)[0] == 403


def test_with_a_watch_the_check_lists_nothing(k8s):
    k8s.add_fleet(**OWN)
    before = k8s.kube.requests_made("list", "clusters")
    k8s.ok("POST", "/clusters", {"tenant": "t-acme", "gitRepo": {"url": URL.replace("moss", "fern")}})
    assert k8s.kube.requests_made("list", "clusters") == before


def test_without_a_watch_the_fleet_is_read(kube, tmp_path):
    with KubernetesService(tmp_path, kube, STOCK_SERVICE) as api:
        api.add_fleet()
        kube.apply(stored("c-a"))
        assert api.refusal("PATCH", "/clusters/c-moss", RESPELT)[0] == 409

        def lists_for_a_report():
            before = kube.requests_made("list", "clusters")
            api.ok("GET", "/status", token=reader)
            return kube.requests_made("list", "clusters") - before

        reader = kube.account("reader", [rule("tenants clusters tenanttemplates", "list")])
        kube.apply(*(stored(f"c-{n}", gitRepoURL=f"{URL}{n}") for n in range(10)))
        assert lists_for_a_report() < 5


def test_the_controller_fills_no_second_cluster_with_one_repository(kube, tmp_path):
    same = template("default", clusterTemplate={"gitRepoTemplate": {"path": "all", "repoName": "same"}})
    kube.apply(same, manifest("Tenant", "t-acme", {}), stored("c-a", displayName="A"), stored("c-b", displayName="B"))
    with Controller(tmp_path, kube):
        eventually(lambda: "also that of Cluster" in str(kube.list("Event", api_version="v1")))
    assert sorted("gitRepoTemplate" in each["spec"] for each in kube.list("Cluster")) == [False, True]
