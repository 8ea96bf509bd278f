"""What the webhook answers to each kind of write, through a real API server."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lieutenant_shim.webhook import app
from tests.support import policy
from tests.support.kube import Kube, manifest, rule, template
from tests.support.processes import eventually, shim
from tests.support.service import KubernetesService, warnings_of
from tests.support.webhook import SOURCES, TEMPLATE, Webhook, cluster, tenant
from tests.webhook.conftest import VARIABLES

PROTECTED = {"syn.tools/protected-delete": "true"}
ZONED = cluster("c-moss", "zoned", {"owner": "ops"}, facts={"zone": "a"})


def create(kube, body, **params):
    return kube.plane.http.post(kube.url(body["kind"]), json=body, params=params)


def patch(kube, kind, name, body):
    headers = {"Content-Type": "application/merge-patch+json"}
    return kube.plane.http.patch(kube.url(kind, name), json=body, headers=headers)


def delete(kube, kind, name):
    return kube.plane.http.delete(kube.url(kind, name))


def content(stored):
    return {"spec": stored["spec"]} | {key: stored["metadata"].get(key) for key in ("labels", "annotations")}


def review(webhook, operation, new=None, old=None, **fields):
    kind = {"group": "syn.tools", "version": "v1alpha1", "kind": (new or old)["kind"]}
    request = {"uid": "1", "kind": kind, "operation": operation, "namespace": webhook.kube.namespace}
    body = {"kind": "AdmissionReview", "request": request | {"object": new, "oldObject": old} | fields}
    answer = webhook.request("POST", webhook.path(), json=body)
    assert answer.ok, answer.text
    return answer.json()["response"]


def patches(webhook):
    lines = webhook.request("GET", "/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if "admissions_total" in line and "patched" in line)


@pytest.fixture(scope="module")
def api(running, tmp_path_factory):
    with KubernetesService(tmp_path_factory.mktemp("api"), running.kube, **VARIABLES) as started:
        yield started


def test_a_new_object_is_stored_as_the_api_would_have_made_it(webhook, api):
    kube = webhook.kube
    expected = api.ok("POST", "/tenants?dryRun=All&view=manifest", {"id": "t-acme", "template": "gold"})
    assert content(kube.apply(tenant(named="gold"))) == content(expected)
    body = {"id": "c-moss", "tenant": "t-acme", "template": "silver", "facts": {"sla": "none"}}
    expected = api.ok("POST", "/clusters?dryRun=All&view=manifest", body)
    stored = kube.apply(cluster(named="silver", facts={"sla": "none"}))
    assert content(stored) == content(expected)
    assert stored["spec"]["facts"] == {"tier": "silver", "sla": "none", "lieutenant-instance": "prod"}
    assert stored["metadata"]["generation"] == 1


def test_the_patch_only_adds_and_is_the_same_on_every_call(webhook):
    webhook.kube.apply(tenant(named="gold"))
    given = cluster(annotations={"a/b~c": "x"}, facts={"tier": "mine"}, gitRepoTemplate={"repoName": "mine"})
    first, second = (review(webhook, "CREATE", given) for _ in range(2))
    assert first == second
    assert sorted((step["op"], step["path"]) for step in json.loads(base64.b64decode(first["patch"]))) == [
        ("add", "/metadata/annotations/lieutenant-shim.dev~1sources"),
        ("add", "/metadata/labels"),
        ("add", "/spec/facts/lieutenant-instance"),
        ("add", "/spec/facts/sla"),
        *(("add", f"/spec/gitRepoTemplate/{key}") for key in ("apiSecretRef", "ciVariables", "path")),
    ]


def test_a_template_and_a_tenant_that_were_applied_a_moment_ago_count(webhook):
    def round_(n):
        webhook.kube.apply(template(f"new-{n}", clusterTemplate={"facts": {"n": str(n)}}), tenant(f"t-{n}", f"new-{n}"))
        return webhook.kube.apply(cluster(f"c-{n}", of=f"t-{n}"))["spec"]["facts"]["n"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_, range(12))) == list(map(str, range(12)))


def test_an_edit_of_a_template_or_tenant_a_moment_ago_counts(webhook):
    kube = webhook.kube
    kube.apply(tenant(named="gold"))
    for n in map(str, range(5)):
        kube.patch("TenantTemplate", "silver", {"spec": {"clusterTemplate": {"facts": {"tier": n}}}})
        kube.patch("Tenant", "t-acme", {"spec": {"clusterTemplate": {"facts": {"sla": n}}}})
        facts = create(kube, cluster(named="silver"), dryRun="All").json()["spec"]["facts"]
        assert (facts["tier"], facts["sla"]) == (n, n)


def test_a_parent_that_was_swapped_or_deleted_a_moment_ago_counts(webhook):
    kube = webhook.kube
    kube.apply(template("old", displayName="Old"), template("new", displayName="New"))
    for parent in ("old", "new", "old", "new"):
        kube.apply(template("heir", parent))
        assert create(kube, tenant(named="heir"), dryRun="All").json()["spec"]["displayName"] == parent.title()
    kube.apply(template("heir", "old"))
    kube.delete("TenantTemplate", "new")
    answer = create(kube, tenant(named="heir"), dryRun="All")
    assert answer.json()["spec"]["displayName"] == "Old"
    assert "unknown" not in answer.headers.get("Warning", "")


def test_a_long_line_of_parents_counts_to_its_end(webhook):
    line = [template(f"p{n}", f"p{n + 1}") for n in range(25)]
    webhook.kube.apply(*line, template("p25", displayName="Eldest"))
    for name in ("p0", "p20"):
        assert webhook.kube.apply(tenant(f"t-{name}", name))["spec"]["displayName"] == "Eldest"


def test_a_missing_tenant_or_template_is_a_warning_and_the_rest_is_filled(webhook):
    early = create(webhook.kube, cluster(named="silver"))
    assert (early.status_code, early.json()["spec"]["facts"]["tier"]) == (201, "silver")
    assert "t-acme does not exist" in warnings_of(early)[0]
    unknown = create(webhook.kube, tenant(named="glod"))
    assert (unknown.status_code, "unknown template 'glod'" in warnings_of(unknown)[0]) == (201, True)
    assert "gold" in warnings_of(unknown)[0]


def test_all_broken_inputs_are_refused_at_once_in_the_words_of_the_api(webhook, api):
    webhook.kube.apply(tenant())
    answer = create(webhook.kube, cluster(named="zoned", facts={"zone": "z"}))
    body = {"id": "c-moss", "tenant": "t-acme", "template": "zoned", "facts": {"zone": "z"}}
    status, reason = api.refusal("POST", "/clusters", body)
    assert (answer.status_code, reason.partition(":")[0] in answer.json()["message"]) == (status, True), answer.text
    assert ("facts.zone" in reason, "annotations.owner" in reason) == (True, True)
    assert webhook.kube.list("Cluster") == []


def test_a_template_that_cannot_render_is_refused_with_its_place(webhook):
    webhook.kube.apply(template("broken", displayName="{{ .Nope }}"))
    answer = create(webhook.kube, tenant(named="broken"))
    assert answer.status_code == 422
    assert "TenantTemplate broken, spec.displayName, line 1" in answer.json()["message"]


def test_a_generated_name_is_refused_only_where_a_template_needs_the_name(webhook):
    nameless = tenant() | {"metadata": {"generateName": "t-"}}
    answer = create(webhook.kube, nameless)
    assert (answer.status_code, "generateName" in answer.text) == (422, True), answer.text
    webhook.kube.apply(
        template("default", gitRepoURL="https://example.com/a/b", gitRepoTemplate={"repoType": "unmanaged"})
    )
    answer = create(webhook.kube, nameless)
    assert answer.json()["spec"]["gitRepoURL"] == "https://example.com/a/b", answer.text


def test_a_value_of_the_wrong_type_or_too_many_facts_are_refused_by_name(webhook):
    for body, status, cause in (
        (cluster(facts=["a"]), 422, "spec.facts"),
        (cluster(of=5), 422, "spec.tenantRef"),
        (cluster() | {"spec": "x"}, 422, "spec"),
        (cluster(facts={f"k{n}": "x" for n in range(501)}), 413, "spec.facts: 501 entries"),
    ):
        answer = create(webhook.kube, body)
        assert (answer.status_code, cause in answer.json()["message"]) == (status, True), answer.text


def test_naming_another_template_makes_the_whole_move_but_keeps_the_repository(webhook):
    webhook.kube.apply(tenant(), cluster(named="gold", facts={"own": "x"}))
    answer = patch(webhook.kube, "Cluster", "c-moss", {"metadata": {"labels": {TEMPLATE: "silver"}}})
    spec = answer.json()["spec"]
    assert spec["facts"] == {"tier": "silver", "own": "x", "lieutenant-instance": "prod"}
    assert (spec["gitRepoTemplate"]["path"], "ciVariables" in spec["gitRepoTemplate"]) == ("gold/catalogs", False)
    assert any("spec.gitRepoTemplate.path" in warning for warning in warnings_of(answer))
    refused = patch(webhook.kube, "Cluster", "c-moss", {"metadata": {"labels": {TEMPLATE: "zoned"}}})
    assert (refused.status_code, "facts.zone" in refused.text) == (403, True)


def test_a_changed_input_is_checked_but_a_clusters_own_report_lands_without_it(webhook):
    kube = webhook.kube
    regional = manifest(
        "TenantTemplate",
        "eu",
        {},
        annotations={"lieutenant-shim.dev/inputs": "cluster: {facts.region: {enum: [a, b]}}"},
    )
    before = kube.apply(regional, tenant(), cluster(named="eu", facts={"region": "a"}))
    assert patch(kube, "Cluster", "c-moss", {"spec": {"facts": {"region": "z"}}}).status_code == 403
    token = kube.account("c-moss", [rule("clusters", "patch")])
    key = {"deployKeys": {"steward": {"type": "ssh-rsa", "key": "AAAA"}}}
    report = {"spec": {"facts": {"region": "z", "cloud": "x"}, "gitRepoTemplate": key}}
    answer = policy.patch_as(kube, token, "c-moss", report, dry_run=False)
    assert answer.ok, answer.text
    assert answer.json()["spec"]["facts"] == before["spec"]["facts"] | {"cloud": "x"}
    assert answer.json()["spec"]["gitRepoTemplate"]["deployKeys"] == key["deployKeys"]
    assert answer.json()["metadata"]["annotations"] == before["metadata"]["annotations"]
    assert patch(kube, "Cluster", "c-moss", {"spec": {"facts": {"region": "b"}}}).ok


def test_a_cluster_that_waits_for_its_tenant_can_report_under_the_policy(webhook):
    webhook.kube.apply(cluster(), tenant(named="gold"))
    token = webhook.kube.account("c-moss", [rule("clusters", "patch")])
    answer = policy.patch_as(webhook.kube, token, "c-moss", {"spec": {"facts": {"cloud": "x"}}})
    assert answer.ok, answer.text


def test_a_new_repository_identity_is_admitted_with_a_warning(webhook):
    webhook.kube.apply(tenant())
    answer = patch(webhook.kube, "Tenant", "t-acme", {"spec": {"gitRepoTemplate": {"repoName": "other"}}})
    assert answer.json()["spec"]["gitRepoTemplate"]["repoName"] == "other"
    assert "another repository" in warnings_of(answer)[0]


def test_other_updates_are_untouched_and_those_that_no_template_can_see_ask_kubernetes_nothing(webhook):
    kube = webhook.kube
    stored = kube.apply(tenant(), cluster(named="gold"))
    reads, before = kube.requests_made("get|list", "tenants|tenanttemplates"), patches(webhook)
    assert patch(kube, "Cluster", "c-moss", {"metadata": {"finalizers": ["example.com/stay"]}}).ok
    assert kube.requests_made("get|list", "tenants|tenanttemplates") == reads
    kube.patch("Cluster", "c-moss", {"spec": {"gitHostKeys": "x"}})
    kube.patch("Cluster", "c-moss/status", {"status": {"facts": {"a": "1"}}})
    kube.delete("Cluster", "c-moss")
    going = kube.patch("Cluster", "c-moss", {"metadata": {"labels": {TEMPLATE: "zoned"}}})
    kube.patch("Cluster", "c-moss", {"metadata": {"finalizers": None}})
    assert patches(webhook) == before
    assert going["metadata"]["annotations"] == stored["metadata"]["annotations"]
    assert review(webhook, "UPDATE", cluster(named="zoned"), going) == {"uid": "1", "allowed": True}


def test_an_edit_of_a_filled_field_is_recorded_and_dropping_it_brings_the_templates_value_back(webhook):
    stored = webhook.kube.apply(tenant(), cluster(named="gold"))
    edited = webhook.kube.patch("Cluster", "c-moss", {"spec": {"facts": {"tier": "mine"}}})
    assert json.loads(edited["metadata"]["annotations"][SOURCES])["own"] == {"/spec/facts/tier": ""}
    assert webhook.kube.patch("Cluster", "c-moss", {"spec": {"facts": {"tier": None}}})["spec"] == stored["spec"]


def test_what_the_api_and_rollout_write_passes_unchanged(webhook, api):
    kube, before = webhook.kube, patches(webhook)
    api.ok("POST", "/tenants", {"id": "t-acme", "template": "gold"})
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme", "facts": {"tier": "mine"}})
    api.ok("POST", "/clusters", {"id": "c-early", "tenant": "t-later"})
    api.ok("PATCH", "/clusters/c-moss", {"facts": {"sla": None, "own": "x"}, "displayName": "Moss"})
    api.ok("PUT", "/clusters/c-moss", {"displayName": "Fern"})
    api.ok("PATCH", "/clusters/c-moss", {"template": "silver"})
    kube.apply(template("silver", clusterTemplate={"facts": {"tier": "platinum"}}))
    done = shim("rollout", "--apply", "--tenant=t-acme", KUBECONFIG=kube.plane.kubeconfig(), NAMESPACE=kube.namespace)
    assert kube.get("Cluster", "c-moss")["spec"]["facts"] == {"tier": "platinum", "lieutenant-instance": "prod"}, done
    assert patches(webhook) == before


def test_a_protected_object_and_its_tenant_cannot_be_deleted_as_through_the_api(webhook, api):
    kube = webhook.kube
    kube.apply(tenant(), cluster(annotations=PROTECTED))
    for kind, name in (("Cluster", "c-moss"), ("Tenant", "t-acme")):
        status, reason = api.refusal("DELETE", f"/{kind.lower()}s/{name}")
        answer = delete(kube, kind, name)
        assert (answer.status_code, reason.partition(":")[0] in answer.json()["message"]) == (status, True), answer.text
    assert delete(kube, "Cluster", "").status_code == 403
    kube.patch("Cluster", "c-moss", {"metadata": {"annotations": {"syn.tools/protected-delete": "false"}}})
    assert (delete(kube, "Cluster", "c-moss").ok, delete(kube, "Tenant", "t-acme").ok) == (True, True)


def test_protection_does_not_hold_up_a_namespace_that_is_going(kube, tmp_path):
    with Webhook(tmp_path, kube, KUBECONFIG=kube.plane.kubeconfig()):  # Its account would go with the namespace.
        kube.apply(cluster(annotations=PROTECTED))
        assert delete(kube, "Cluster", "c-moss").status_code == 403
        kube.delete("Namespace", kube.namespace, api_version="v1", namespace="")
        assert delete(kube, "Cluster", "c-moss").status_code in (200, 404)


def test_a_template_is_admitted_with_lints_findings_and_deleted_with_its_users(webhook):
    kube = webhook.kube
    faulty = create(kube, template("faulty", "glod", clusterTemplate={"tokenLifeTime": "2w", "displayName": "{{ x"}))
    assert faulty.status_code == 201
    for cause in ("spec.clusterTemplate.tokenLifeTime", "spec.clusterTemplate.displayName", "'glod'"):
        assert any(cause in warning for warning in warnings_of(faulty)), warnings_of(faulty)
    assert warnings_of(create(kube, template("heir", "gold"))) == []
    kube.apply(tenant(), cluster(named="heir"))
    assert warnings_of(delete(kube, "TenantTemplate", "silver")) == []
    assert warnings_of(delete(kube, "TenantTemplate", "gold")) == [
        "TenantTemplate gold is in use by TenantTemplate heir, Cluster c-moss; what it has filled stays"
    ]


def test_another_namespace_is_left_alone(webhook):
    assert "annotations" not in Kube(webhook.kube.plane).apply(tenant())["metadata"]
    assert "patch" not in review(webhook, "CREATE", tenant(), namespace="other")


def test_text_from_a_manifest_is_spelt_out_in_a_warning(webhook):
    answer = create(webhook.kube, cluster(of="t-\x1b[2J\u202e/.."))
    assert "\x1b" not in answer.text + str(answer.headers)
    assert "\u202e" not in str(review(webhook, "CREATE", cluster(of="t-\u202e")).get("warnings"))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not a JSON object"),
        (b"[1]", 400, "not a JSON object"),
        (b'{"request": {"uid": "1"}}', 400, "request.kind"),
        (b" " * (app.MAX_BYTES + 1), 413, "4 MiB"),
        (b"[" + b"[]," * app.MAX_VALUES + b"1]", 413, "values"),
    ],
    ids=["empty", "list", "incomplete", "large", "dense"],
)
def test_what_is_no_review_is_refused_with_its_cause(running, body, status, cause):
    answer = running.request("POST", running.path(), data=body)
    assert (answer.status_code, cause in answer.text) == (status, True), answer.text


def test_an_object_with_deeply_nested_managed_fields_can_be_edited_and_deleted(webhook):
    kube = webhook.kube
    kube.apply(tenant(), cluster())
    entry = '{"manager": "x", "operation": "Update", "apiVersion": "syn.tools/v1alpha1", "fieldsType": "FieldsV1"'
    nested = '{"f:a":' * 2000 + "{}" + "}" * 2000
    for body in (
        f'{{"metadata": {{"managedFields": [{entry}, "fieldsV1": {nested}}}]}}}}',
        '{"spec": {"facts": null}}',
    ):
        headers = {"Content-Type": "application/merge-patch+json"}
        answer = kube.plane.http.patch(kube.url("Cluster", "c-moss"), data=body, headers=headers)
        assert answer.ok, answer.text[:500]
    assert delete(kube, "Cluster", "c-moss").ok


def test_while_it_is_away_writes_wait_but_reports_templates_and_finalizers_go_on(kube, tmp_path):
    with Webhook(tmp_path, kube) as webhook:
        held = manifest("Cluster", "c-going", {})
        held["metadata"]["finalizers"] = ["example.com/stay"]
        kube.apply(cluster(), held)
        kube.delete("Cluster", "c-going")
        token = kube.account("c-moss", [rule("clusters", "patch")])
        assert webhook.process.terminate() == 0
        assert create(kube, tenant()).status_code == delete(kube, "Cluster", "c-moss").status_code == 500
        kube.apply(manifest("TenantTemplate", "default", {}))
        assert policy.patch_as(kube, token, "c-moss", {"spec": {"facts": {"cloud": "x"}}}).ok
        kube.patch("Cluster", "c-going", {"metadata": {"finalizers": None}})
        eventually(lambda: not kube.get("Cluster", "c-going"))
