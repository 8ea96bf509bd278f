"""Kubernetes decides, for the caller, under the roles that existing installations have."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.kube import API_USER, STOCK_SERVICE, manifest, rule, template
from tests.support.processes import eventually
from tests.support.service import Api, KubernetesService, warnings_of

TENANT = {"id": "t-acme", "gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}}
MOSS = "/clusters/c-moss"


@pytest.fixture
def stock(kube, tmp_path):
    with KubernetesService(tmp_path, kube, STOCK_SERVICE, DEFAULT_API_SECRET_REF_NAME="git-api") as api:
        yield api


def test_an_admin_certificate_in_the_kubeconfig_gives_callers_nothing(kube, tmp_path):
    kube.apply(
        template("default", "canary-parent", displayName="{{ .Canary }}"),
        manifest("Tenant", "t-canary", {"displayName": "canary"}),
        manifest("Cluster", "c-canary", {"tenantRef": {"name": "t-canary"}}),
    )
    requests = [
        ("GET", "/tenants", None),
        ("GET", "/clusters?tenant=t-acme", None),
        ("GET", "/tenants/t-acme", None),
        ("GET", "/templates", None),
        ("POST", "/tenants", TENANT),
        ("POST", "/tenants?dryRun=All", {"template": "nope"}),
        ("POST", "/clusters", {"tenant": "t-canary"}),
        ("POST", "/clusters", {"tenant": "t-canary", "template": "nope"}),
        ("PUT", "/tenants/t-acme", TENANT),
        ("PATCH", MOSS, {}),
        ("DELETE", MOSS, None),
        ("POST", f"{MOSS}/compileMeta", {}),
        ("POST", f"{MOSS}/bootstrapToken", None),
    ]
    with KubernetesService(tmp_path, kube, KUBECONFIG=kube.plane.kubeconfig()) as api:
        assert len(api.ok("GET", "/tenants")) == 1
        for token, status in ((kube.plane.nobody_token, 403), ("bogus", 401)):
            for method, path, body in requests:
                answer = api.request(method, path, json=body, token=token)
                assert answer.status_code == status, (method, path, answer.text)
                assert "canary" not in f"{answer.text}{answer.headers}".lower()
        assert "canary-parent" in api.refusal("POST", "/tenants", TENANT)[1]


def test_each_stock_identity_can_do_what_it_could(stock, kube):
    install_url = stock.add_fleet(gitRepo={"url": "ssh://git@git.example.com/acme/moss.git"})["installURL"]
    kube.account("c-moss", [rule("clusters clusters/status", "get update patch", "c-moss")])
    kube.token_secret("c-moss")
    steward = stock.ok("GET", install_url, token=None)["items"][-1]["stringData"]["token"]
    report = {"gitRepo": {"deployKey": "ssh-rsa AAAA\n"}, "facts": {"cloud": "x"}, "dynamicFacts": {"nodes": "3"}}
    assert stock.ok("PATCH", MOSS, report, token=steward)["dynamicFacts"] == {"nodes": "3"}
    assert stock.refusal("GET", "/tenants/t-acme", token=steward)[0] == 403

    own = [
        rule("tenants", "get", "t-acme"),
        rule("clusters", "get", "c-moss"),
        rule("clusters/status", "get update patch", "c-moss"),
    ]
    tenant = kube.account("t-acme", own)
    stock.ok("POST", f"{MOSS}/compileMeta", {"tenant": {"version": "v1"}}, token=tenant)
    assert stock.ok("GET", MOSS, token=tenant)["compileMeta"] == {"tenant": {"version": "v1"}}
    assert stock.refusal("PATCH", MOSS, {"displayName": "x"}, token=tenant)[0] == 403
    assert stock.refusal("POST", f"{MOSS}/bootstrapToken", token=tenant)[0] == 403
    assert stock.refusal("GET", "/clusters", token=tenant)[0] == 403
    assert steward == base64.b64decode(kube.token_secret("c-moss")).decode()


def test_where_nobody_may_read_templates_tenants_are_made_as_the_go_api_makes_them(stock, kube):
    kube.apply(template("default", displayName="from default"))
    answer = stock.post("/tenants?view=manifest", json=TENANT)
    assert answer.json()["spec"].keys() == {"gitRepoURL", "gitRepoTemplate"}
    assert answer.json()["spec"]["gitRepoTemplate"]["apiSecretRef"] == {"name": "git-api"}
    assert "lieutenant-shim-extra" in warnings_of(answer)[0]
    assert stock.refusal("POST", "/clusters", {"tenant": "t-acme", "template": "default"})[0] == 422
    assert eventually(lambda: "lieutenant-shim-extra" in stock.process.output)

    named = {"lieutenant-shim.dev/template": "unseen"}
    kube.patch("Tenant", "t-acme", {"metadata": {"labels": named}, "spec": {"clusterTemplate": {"displayName": "x"}}})
    assert stock.ok("POST", "/clusters", {"tenant": "t-acme"})["displayName"] == "x"

    reader = kube.account("reader", [*API_USER, rule("tenanttemplates", "list")])
    assert (
        stock.ok(
            "POST",
            "/tenants",
            {"id": "t-b", "gitRepo": {"url": "ssh://git@git.example.com/b/config.git"}},
            token=reader,
        )["displayName"]
        == "from default"
    )


def test_without_templates_an_early_cluster_still_follows_its_url_and_its_tenant(stock):
    for group in ("first", "second"):
        body = {"tenant": "t-acme", "gitRepo": {"url": f"ssh://git@git.example.com/{group}/moss.git"}}
        assert stock.ok("PUT", f"{MOSS}?view=manifest", body)["spec"]["gitRepoTemplate"]["path"] == group
    stock.ok("POST", "/tenants", TENANT)
    assert "waiting" not in stock.manifest(MOSS)["metadata"]["annotations"]["lieutenant-shim.dev/sources"]


def test_a_cluster_whose_tenant_the_caller_may_not_read_is_stored_unfilled(k8s):
    k8s.kube.apply(manifest("Tenant", "t-acme", {"clusterTemplate": {"displayName": "canary"}}))
    answer = k8s.post(
        "/clusters", json={"tenant": "t-acme"}, token=k8s.kube.account("maker", [rule("clusters", "create")])
    )
    assert (answer.status_code, answer.json()["displayName"]) == (201, "")
    assert [warning.partition(":")[0] for warning in warnings_of(answer)] == [
        "created, but without its status (bootstrap token, dynamicFacts, compileMeta)",
        "stored unfilled",
    ]


def test_creates_that_wait_together_for_a_tenant_each_read_it_with_their_own_token(kube, tmp_path):
    kube.apply(manifest("Tenant", "t-acme", {"clusterTemplate": {"facts": {"canary": "seen"}}}))
    blind = kube.account("blind", [rule("clusters clusters/status", "*")])
    with KubernetesService(tmp_path, kube) as api:

        def sees_the_tenant(token):
            with Api(api.url, token) as own:
                return "canary" in own.ok("POST", "/clusters?dryRun=All", {"tenant": "t-acme"}).get("facts", {})

        with ThreadPoolExecutor(8) as threads:
            assert list(threads.map(sees_the_tenant, [api.token, blind] * 40)) == [True, False] * 40
