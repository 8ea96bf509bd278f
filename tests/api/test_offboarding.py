from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from lieutenant_shim.model import names
from tests.support.commands import shim
from tests.support.kube import rule, template
from tests.support.processes import eventually

CASCADE = "/tenants/t-acme?cascade=true"
PROTECTED = {"annotations": {"syn.tools/protected-delete": "true"}}
EVERYBODY = ["c-fern", "c-moss", "c-other", "t-acme", "t-other"]


def add_customers(api):
    catalog = {"path": "catalogs", "repoName": "{{ .Name }}"}
    api.add_templates(template("default", clusterTemplate={"deletionPolicy": "Delete", "gitRepoTemplate": catalog}))
    api.add_fleet()
    api.ok("POST", "/tenants", {"id": "t-other", "gitRepo": {"url": "ssh://git@git.example.com/other/config.git"}})
    api.ok("POST", "/clusters", {"id": "c-other", "tenant": "t-other"})
    own = {"type": "unmanaged", "url": "ssh://git@git.example.com/acme/fern.git"}
    api.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme", "gitRepo": own})


def ids(api):
    return [item["id"] for path in ("/clusters", "/tenants") for item in api.ok("GET", path)]


def test_a_cascade_deletes_what_its_dry_run_named_and_nothing_else(api):
    add_customers(api)
    planned = api.ok("DELETE", f"{CASCADE}&dryRun=All")
    assert [item["id"] for item in planned["objects"]] == ["c-fern", "c-moss", "t-acme"]
    assert ids(api) == EVERYBODY

    assert api.ok("DELETE", CASCADE) == planned
    assert ids(api) == ["c-other", "t-other"]
    assert api.refusal("DELETE", CASCADE)[0] == 404


def test_a_dry_run_says_what_an_operator_would_do_to_each_managed_repository(k8s):
    add_customers(k8s)
    fern, moss, acme = k8s.ok("DELETE", f"{CASCADE}&dryRun=All")["objects"]
    assert "repository" not in fern
    assert moss["repository"] == {"path": "catalogs/c-moss", "deletionPolicy": "Delete"}
    assert acme["repository"]["deletionPolicy"] == "OperatorDefault"


@pytest.mark.parametrize("path", ["/clusters/c-moss", "/tenants/t-acme"])
def test_one_protected_object_keeps_all_of_them(api, path):
    add_customers(api)
    api.ok("PATCH", path, PROTECTED)
    status, reason = api.refusal("DELETE", CASCADE)
    assert status == 403
    assert f"PATCH {path}" in reason
    assert ids(api) == EVERYBODY


@pytest.mark.parametrize("allowed", [("c-fern", "t-acme"), ("c-fern", "c-moss")])
def test_one_missing_right_keeps_all_of_them(k8s, allowed):
    add_customers(k8s)
    rules = [rule("clusters tenants", "get list"), rule("clusters tenants", "delete", *allowed)]
    token = k8s.kube.account(f"deleter-{allowed[1]}", rules)
    assert k8s.refusal("DELETE", CASCADE, token=token)[0] == 403
    assert ids(k8s) == EVERYBODY


@pytest.mark.parametrize("query", ["", "?cascade=false", "?dryRun=All"])
def test_a_tenant_that_has_clusters_goes_only_in_a_cascade(api, query):
    add_customers(api)
    status, reason = api.refusal("DELETE", f"/tenants/t-acme{query}")
    assert (status, "c-fern, c-moss" in reason, "cascade=true" in reason) == (409, True, True)
    assert ids(api) == EVERYBODY


def test_a_deletion_waits_for_the_rollout_that_makes_its_policy_milder(embedded):
    policies = {"sandbox": "Delete", "production": "Retain"}
    embedded.add_templates(*(template(name, clusterTemplate={"deletionPolicy": it}) for name, it in policies.items()))
    embedded.add_fleet()
    store = ("--store=embedded", "--data-dir", embedded.data_dir)
    embedded.ok("PATCH", "/tenants/t-acme", {"template": "sandbox"})
    embedded.ok("DELETE", "/clusters/c-moss?dryRun=All")
    shim("rollout", "--apply", *store)
    embedded.ok("PATCH", "/tenants/t-acme", {"template": "production"})
    for path in ("/clusters/c-moss", CASCADE):
        status, reason = embedded.refusal("DELETE", path)
        assert (status, "policy Delete, but its templates now give Retain" in reason) == (409, True)
    shim(*reason.split("`")[1].split()[1:], *store)
    embedded.ok("DELETE", CASCADE)


def test_a_cascade_also_clears_what_an_earlier_tenant_left(k8s):
    add_customers(k8s)
    k8s.kube.delete("Tenant", "t-acme")
    assert [item["id"] for item in k8s.ok("DELETE", CASCADE)["objects"]] == ["c-fern", "c-moss"]
    eventually(lambda: ids(k8s) == ["c-other", "t-other"])


def test_a_new_tenant_gets_what_an_earlier_one_left_only_if_it_says_so(k8s):
    add_customers(k8s)
    again = {"id": "acme", "gitRepo": {"url": "ssh://git@git.example.com/new/config.git"}}
    assert "already exists" in k8s.refusal("POST", "/tenants", again)[1]
    k8s.kube.delete("Tenant", "t-acme")
    for request in ("POST /tenants", "PUT /tenants/acme"):
        status, reason = k8s.refusal(*request.split(), again)
        assert (status, "c-fern, c-moss" in reason, names.TAKE_OVER in reason) == (409, True, True)
    assert "c-moss" not in k8s.refusal("POST", "/tenants", again, token=k8s.kube.plane.nobody_token)[1]
    k8s.ok("POST", "/tenants", again | {"annotations": {names.TAKE_OVER: True}})


def test_the_tenant_stays_until_a_finalizer_has_let_go_of_its_cluster(k8s):
    add_customers(k8s)
    k8s.kube.patch("Cluster", "c-moss", {"metadata": {"finalizers": ["example.com/hold"]}})
    with ThreadPoolExecutor(1) as beside:
        answer = beside.submit(k8s.delete, CASCADE)
        try:
            eventually(lambda: k8s.kube.get("Cluster", "c-moss")["metadata"].get("deletionTimestamp"))
            assert not wait([answer], timeout=0.3).done
            assert k8s.kube.get("Tenant", "t-acme")
        finally:
            k8s.kube.patch("Cluster", "c-moss", {"metadata": {"finalizers": None}})
        assert answer.result().status_code == 200
    assert k8s.kube.get("Tenant", "t-acme") is None
