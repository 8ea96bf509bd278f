import re

import pytest

from lieutenant_shim.model import names
from tests.support.kube import manifest, template
from tests.support.service import warnings_of

URL = "ssh://git@git.example.com/acme/config.git"
TENANT = {"id": "t-acme", "gitRepo": {"url": URL}}
CLUSTER = {"id": "c-moss", "tenant": "t-acme"}
MANAGED = {"path": "tenants", "repoName": "{{ .Name }}"}


def test_with_only_the_variable_a_tenant_gets_the_fallback_and_its_cluster_a_repository(every_api):
    api = every_api
    api.ok("POST", "/tenants", TENANT)
    stored = api.kube.get("Tenant", "t-acme") if api.kube else api.manifest("/tenants/t-acme")
    assert stored["spec"] == {
        "gitRepoURL": URL,
        "gitRepoTemplate": {
            "repoType": "auto",
            "path": "acme",
            "repoName": "config",
            "apiSecretRef": {"name": "git-api"},
        },
        "clusterTemplate": {
            "gitRepoTemplate": {"apiSecretRef": {"name": "git-api"}, "path": "", "repoName": "{{ .Name }}"},
            "tenantRef": {"name": ""} if api.kube else {},
        },
    }
    answer = api.post("/clusters?view=manifest", json=CLUSTER)
    assert answer.status_code == 201
    assert answer.json()["spec"]["gitRepoTemplate"] == {"apiSecretRef": {"name": "git-api"}, "repoName": "c-moss"}
    assert answer.json()["metadata"]["labels"] == {"syn.tools/tenant": "t-acme"}
    assert "managedFields" not in answer.json()["metadata"]
    assert "path is empty" in warnings_of(answer)[0]


def test_the_next_tenant_follows_an_edited_template(every_api):
    for group in ("one", "two"):
        every_api.add_templates(template("default", gitRepoTemplate=MANAGED | {"path": group}))
        created = every_api.ok("POST", "/tenants?view=manifest", {"displayName": "Acme"})
        repository = created["spec"]["gitRepoTemplate"]
        assert (repository["path"], repository["repoName"]) == (group, created["metadata"]["name"])


def test_named_templates_fill_tenant_and_cluster_and_request_text_is_never_rendered(api):
    catalog = {"path": "{{ .Spec.Facts.cloud }}", "displayName": "{{ .Spec.DisplayName }}"}
    api.add_templates(
        template("customer", gitRepoTemplate=MANAGED, clusterTemplate={"gitRepoTemplate": catalog}),
        template("aws", clusterTemplate={"facts": {"cloud": "aws"}}),
    )
    assert api.ok("POST", "/tenants", {"id": "acme", "template": "customer"})["template"] == "customer"
    created = api.ok("POST", "/clusters", CLUSTER | {"template": "aws", "displayName": "{{ .Nope }} <ü>"})
    assert created["facts"] == {"cloud": "aws", "lieutenant-instance": "prod"}
    assert "annotations" not in created
    repository = api.manifest("/clusters/c-moss")["spec"]["gitRepoTemplate"]
    assert (repository["path"], repository["displayName"]) == ("aws", "{{ .Nope }} <ü>")


def test_ids_are_generated_or_prefixed_and_taken_once(api):
    nameless = {"gitRepo": {"url": "ssh://git@git.example.com/other/config.git"}}
    assert re.fullmatch(r"t-[a-z]+-[a-z]+-\d{4}", api.ok("POST", "/tenants", nameless)["id"])
    assert api.ok("POST", "/tenants", TENANT | {"id": "a" * 61})["id"] == "t-" + "a" * 61
    assert api.refusal("POST", "/tenants", TENANT | {"id": "a" * 61})[0] == 409


@pytest.mark.parametrize("bad", ["Acme", "a b", "../x", "a.b", "a-", "a" * 62, "t-a\n", "ü"])
def test_a_bad_id_is_refused(embedded, bad):
    status, reason = embedded.refusal("POST", "/tenants", TENANT | {"id": bad})
    assert (status, "lower-case" in reason) == (400, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ if }}", "TenantTemplate a, spec.displayName, line 1, column"),
        ("{{ .Labels.x }}", ".Labels.x is missing"),
        ("{{ range 1000000000 }}{{ end }}", "100,000 steps"),
        ('{{ define "r" }}{{ template "r" }}{{ end }}{{ template "r" }}', "100"),
        ('{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}', "1 MiB"),
    ],
)
def test_a_template_that_cannot_fill_is_refused_and_nothing_is_stored(api, text, cause):
    api.add_templates(template("a", displayName=text))
    status, reason = api.refusal("POST", "/tenants", TENANT | {"template": "a"})
    assert (status, cause in reason) == (422, True), reason
    assert api.ok("GET", "/tenants") == []


@pytest.mark.parametrize(("path", "body"), [("/tenants", TENANT), ("/clusters", CLUSTER)])
def test_an_unknown_template_is_refused_even_before_the_tenant_exists(api, path, body):
    assert api.refusal("POST", path, body | {"template": "nope"}) == (422, "unknown template 'nope' (there are: none)")
    assert api.ok("GET", path) == []


def test_a_tenant_without_a_repository_is_told_both_ways_out(api):
    status, reason = api.refusal("POST", "/tenants", {"displayName": "Acme"})
    assert (status, "gitRepo.url" in reason, "TenantTemplate" in reason) == (400, True, True)


def test_a_lifetime_that_go_cannot_read_is_refused(api):
    api.add_templates(template("a", clusterTemplate={"tokenLifeTime": "1d"}))
    api.ok("POST", "/tenants", TENANT)
    status, reason = api.refusal("POST", "/clusters", CLUSTER | {"template": "a"})
    assert (status, "tokenLifeTime" in reason, api.ok("GET", "/clusters")) == (422, True, [])


@pytest.mark.parametrize(
    ("in_request", "in_template", "expected"),
    [
        ({}, {}, ("auto", "acme", "config")),
        ({}, {"repoType": "unmanaged"}, ("unmanaged", "tenants", "t-acme")),
        ({"type": "auto"}, {"repoType": "unmanaged"}, ("auto", "acme", "config")),
        ({"type": "unmanaged"}, {"repoType": "auto"}, ("unmanaged", "tenants", "t-acme")),
    ],
)
def test_a_url_locates_the_repository_unless_that_is_unmanaged(embedded, in_request, in_template, expected):
    embedded.add_templates(template("default", gitRepoTemplate=MANAGED | in_template))
    created = embedded.ok("POST", "/tenants?view=manifest", {"id": "acme", "gitRepo": {"url": URL} | in_request})
    assert tuple(created["spec"]["gitRepoTemplate"][key] for key in ("repoType", "path", "repoName")) == expected


def test_a_cluster_that_nothing_gives_a_repository_has_none_and_takes_no_key(api):
    assert "gitRepoTemplate" not in api.ok("POST", "/clusters?view=manifest", CLUSTER)["spec"]
    key = {"gitRepo": {"deployKey": "ssh-rsa AAAA"}}
    assert api.refusal("PATCH", "/clusters/c-moss", key)[0] == 400
    assert api.refusal("POST", "/clusters", {"tenant": "t-acme"} | key)[0] == 400


def test_a_cluster_may_come_before_its_tenant(api):
    catalog = {"gitRepoTemplate": {"path": "{{ .Spec.Facts.cloud }}"}}
    api.add_templates(template("default", clusterTemplate=catalog))
    early = api.post("/clusters", json=CLUSTER | {"facts": {"cloud": "aws"}})
    assert warnings_of(early) == ["stored unfilled: the tenant t-acme does not exist yet"]
    api.ok("POST", "/clusters", CLUSTER | {"id": "c-factless"})

    (warning,) = warnings_of(api.post("/tenants", json=TENANT))
    assert "c-factless" in warning
    assert ".Spec.Facts.cloud" in warning
    assert api.manifest("/clusters/c-moss")["spec"]["gitRepoTemplate"]["path"] == "aws"


def test_what_only_go_can_render_is_left_to_the_operator_where_there_may_be_one(api):
    api.add_templates(template("default", clusterTemplate={"displayName": "{{ .UID }}"}))
    api.ok("POST", "/tenants", TENANT)
    answer = api.post("/clusters", json=CLUSTER)
    assert answer.status_code == (201 if api.kube else 422)
    assert "not known yet" in (warnings_of(answer)[0] if api.kube else answer.text)


def test_a_cluster_waits_with_a_tenant_that_kubectl_applied_ahead_of_its_template(k8s):
    k8s.kube.apply(manifest("Tenant", "t-acme", {}, labels={names.TEMPLATE_LABEL: "later"}))
    assert "waits for a template" in warnings_of(k8s.post("/clusters", json=CLUSTER))[0]


def test_a_dry_run_gives_the_same_answer_and_stores_nothing(api):
    api.ok("POST", "/tenants", TENANT)
    body = CLUSTER | {"dynamicFacts": {"nodes": 3}, "compileMeta": {"global": {"version": "v1"}}}
    dry = api.post("/clusters?dryrun=all", json=body)
    assert (dry.status_code, api.ok("GET", "/clusters")) == (201, [])
    real = api.ok("POST", "/clusters", body)
    assert dry.json() | {"installURL": ""} == real | {"installURL": ""}
    assert real["dynamicFacts"] == {"nodes": 3}
    assert api.refusal("POST", "/clusters?dryRun=All", body)[0] == 409
    assert api.refusal("POST", "/clusters?dryRun=true", CLUSTER | {"id": "c-b"})[0] == 400
