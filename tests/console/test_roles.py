"""Each shipped Role gets the pages and the actions that it should, and only one leads to a cluster's token."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.console import add_cluster, check_usable, press, role, sign_in, token_with
from tests.support.controller import Controller
from tests.support.kube import FULL_SERVICE, manifest, rule
from tests.support.processes import eventually
from tests.support.service import KubernetesService

OFFERS = {
    "viewer": set(),
    "orderer": {"Order a cluster"},
    "user": {"Order a cluster", "Add a tenant", "Change", "Delete", "Show the install command"},
}


@pytest.mark.parametrize("name", OFFERS)
def test_a_role_sees_every_page_and_is_offered_only_what_it_may_do(page, k8s, name):
    sign_in(page, k8s, token=token_with(k8s.kube, name))
    expect(page.get_by_role("banner")).to_contain_text(f"system:serviceaccount:{k8s.kube.namespace}:{name}")
    offered = set()
    for path in ("", "tenants", "tenants/t-acme", "clusters/c-moss", "templates", "templates/sized"):
        assert page.goto(f"{k8s.url}/ui/{path}").status == 200
        assert not re.search("forbidden|may not", page.locator("main").inner_text())
        offered.update(page.locator(".heading .button").all_inner_texts())
    assert offered - {"Download CSV"} == OFFERS[name]
    if name != "user":
        for path, verb in (("change", "patch"), ("delete", "delete"), ("install", "update")):
            assert page.goto(f"{k8s.url}/ui/clusters/c-moss/{path}").status == 403
            expect(page.locator("main")).to_contain_text(f"may not {verb} clusters")


def test_a_missing_right_is_named_and_the_rest_of_a_page_still_shows(page, k8s):
    sign_in(page, k8s, token=k8s.kube.account("clusters-only", [rule("clusters", "get list")]))
    press(page, "c-moss")
    expect(page.locator("main")).to_contain_text('cannot get resource "activities"')
    press(page, "Templates")
    expect(page.locator("main")).to_contain_text('cannot list resource "tenanttemplates"')
    check_usable(page)


def test_a_user_sees_the_install_command_only_on_request_and_can_issue_a_new_one(page, k8s):
    url = add_cluster(k8s, "c-fresh")["installURL"]
    sign_in(page, k8s, "/ui/clusters/c-fresh")
    assert url.partition("token=")[2] not in page.content()
    press(page, "Show the install command")
    expect(page.locator(".command")).to_have_text(f"kubectl apply -f '{url}'")
    check_usable(page)
    press(page, "Issue a new command")
    new = k8s.ok("GET", "/clusters/c-fresh")["installURL"]
    assert new != url
    expect(page.locator(".command")).to_contain_text(new)


def test_an_orderer_creates_a_cluster_and_neither_new_role_reaches_its_token(page, kube, tmp_path):
    key = "lieutenant-shim-install-key"
    kube.apply(manifest("Tenant", "t-acme", {}))
    kube.apply(manifest("Secret", key, api_version="v1"))
    rules = [*FULL_SERVICE, rule("secrets", "update", key, group="")]
    tokens = {name: token_with(kube, name) for name in ("viewer", "orderer")}
    with KubernetesService(tmp_path, kube, rules) as api, Controller(tmp_path, kube):
        sign_in(page, api, "/ui/order?tenant=t-acme&id=c-new&step=preview", tokens["orderer"])
        press(page, "Create the cluster")
        expect(page.get_by_role("status")).to_have_text("It has been created.")
        url = eventually(lambda: api.ok("GET", "/clusters/c-new").get("installURL"))
        assert "installURL" not in api.ok("POST", "/clusters", {"tenant": "t-acme"}, token=tokens["orderer"])

        for name, token in tokens.items():
            assert not any("status" in resource for each in role(name) for resource in each["resources"])
            for path in ("/clusters", "/clusters/c-new", "/ui/clusters/c-new", "/ui/clusters/c-new/install"):
                assert url.partition("token=")[2] not in api.get(path, token=token).text
            assert api.post("/clusters/c-new/bootstrapToken", token=token).status_code == 403
            assert api.post("/ui/clusters/c-new/install", data={"confirm": "yes"}, token=token).status_code == 403
            readable = api.ok("GET", "/clusters/c-new?view=manifest", token=token)["status"]["bootstrapToken"]["token"]
            assert api.get(f"/install/steward.json?token={quote(readable)}", token=None).status_code == 401
            with kube.plane.session(token) as session:
                assert session.get(kube.url("Secret", key, api_version="v1")).status_code == 403
