"""Who owns a field, and what that means for a PUT, a PATCH and the order of arrival."""

from datetime import timedelta

import pytest

from lieutenant_shim.model import names, times
from tests.support.kube import rule, template
from tests.support.library import DEFAULT, facts
from tests.support.service import warnings_of

MOSS = "/clusters/c-moss"
EKS = facts("eks", cloud="aws", region="eu")
BODY = {"tenant": "t-acme", "template": "eks"}
FILLED = {"cloud": "aws", "region": "eu", "lieutenant-instance": "prod"}


@pytest.fixture
def fleet(api):
    api.add_templates(DEFAULT, EKS)
    api.ok("POST", "/tenants", {"id": "t-acme"})
    return api


def test_the_same_put_again_writes_nothing_and_says_how_to_remove_a_filled_field(fleet):
    body = BODY | {"facts": {"own": "1"}}
    assert fleet.ok("PUT", MOSS, body)["facts"] == FILLED | {"own": "1"}
    before = fleet.manifest(MOSS)
    (warning,) = warnings_of(fleet.put(MOSS, json=body))
    assert fleet.manifest(MOSS) == before
    assert "PATCH it to null" in warning
    assert warning.endswith("spec.facts.cloud, spec.facts.region")


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_put_that_drops_an_override_gives_the_templates_value_back(fleet, from_the_start):
    if not from_the_start:
        fleet.ok("PUT", MOSS, BODY)
    assert fleet.ok("PUT", MOSS, BODY | {"facts": {"region": "us", "own": "1"}})["facts"]["region"] == "us"
    assert fleet.ok("PUT", MOSS, BODY)["facts"] == FILLED


def test_a_put_refills_only_what_it_drops(fleet):
    fleet.ok("PUT", MOSS, BODY | {"facts": {"region": "us"}})
    fleet.add_templates(facts("eks", cloud="edited", region="edited", added="new"))
    assert fleet.ok("PUT", MOSS, BODY)["facts"] == FILLED | {"region": "edited"}


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
@pytest.mark.parametrize("own", [{}, {"region": "us"}])
def test_null_removes_a_fact_for_good_until_it_is_given_again(fleet, method, own):
    fleet.ok("PUT", MOSS, BODY | {"facts": own})
    assert "region" not in fleet.ok(method, MOSS, {"facts": {"region": None}})["facts"]
    assert "region" not in fleet.ok("PUT", MOSS, BODY)["facts"]
    assert fleet.ok("PATCH", MOSS, {"facts": {"region": "ap"}})["facts"]["region"] == "ap"
    assert fleet.ok("PUT", MOSS, BODY)["facts"] == FILLED


def test_a_put_that_sends_a_null_deploy_key_does_not_get_the_templates(api):
    keys = {"deployKeys": {"steward": {"type": "ssh-rsa", "key": "TEMPLATE"}}}
    api.add_templates(DEFAULT, template("keyed", clusterTemplate={"gitRepoTemplate": keys}))
    api.add_fleet(template="keyed", gitRepo={"deployKey": "ssh-rsa OWN"})
    assert api.ok("PUT", MOSS, {"gitRepo": {"deployKey": None}})["gitRepo"] == {}


@pytest.mark.parametrize(
    "body",
    [
        {"facts": {"region": None}},
        {"facts": {"region": ""}},
        {"gitRepo": {"url": None}},
        {"gitRepo": {"url": "ssh://git@example.com/a/b.git", "type": None}},
    ],
    ids=str,
)
def test_a_put_that_creates_means_the_same_when_it_is_sent_again(fleet, body):
    first = fleet.ok("PUT", f"{MOSS}?view=manifest", BODY | body)
    assert first["spec"]["facts"].get("region") == body.get("facts", FILLED)["region"]
    assert fleet.ok("PUT", f"{MOSS}?view=manifest", BODY | body)["spec"] == first["spec"]


def test_a_null_in_a_move_keeps_out_what_the_new_template_gives(fleet):
    fleet.add_templates(template("pinned", clusterTemplate={"tenantGitRepoRevision": "v1"}))
    fleet.ok("PUT", MOSS, BODY)
    for _ in range(2):
        moved = fleet.ok("PATCH", MOSS, {"templates": ["pinned"], "tenantGitRepoRevision": None})
        assert "tenantGitRepoRevision" not in moved


def test_a_patch_carries_what_derives_from_it(fleet):
    fleet.add_templates(facts("numbered", host="k{{ .Spec.Facts.number }}.example"))
    fleet.ok("PUT", MOSS, BODY | {"template": "numbered", "facts": {"number": "1"}})
    assert fleet.ok("PATCH", MOSS, {"facts": {"number": "2"}})["facts"]["host"] == "k2.example"


def test_an_empty_value_in_a_post_warns_and_omit_keeps_it(fleet):
    answer = fleet.post("/clusters", json=BODY | {"facts": {"region": ""}})
    (warning,) = warnings_of(answer)
    assert answer.json()["facts"] == FILLED
    assert warning.startswith("spec.facts.region: is empty")
    assert names.OMIT in warning

    omit = {"annotations": {names.OMIT: "spec.facts.region"}}
    assert "region" not in fleet.ok("PUT", MOSS, BODY | omit)["facts"]
    assert fleet.ok("PUT", MOSS, BODY)["annotations"] == omit["annotations"]
    assert fleet.ok("PATCH", MOSS, {"annotations": {names.OMIT: None}})["facts"] == FILLED


@pytest.mark.parametrize("query", ["dry-run=All", "dry_run=All", "DRYRUN=all", "?dryRun=All"])
def test_a_dry_run_in_another_spelling_is_one(fleet, query):
    assert fleet.delete(f"/tenants/t-acme?{query}").status_code == 204
    assert fleet.post(f"/tenants?{query}", json={}).status_code == 201
    assert [tenant["id"] for tenant in fleet.ok("GET", "/tenants")] == ["t-acme"]


@pytest.mark.parametrize("query", ["dry=1", "dryrn=All", "drryRun=All", "dyrRun=All", "dry-run=client", "dryRun"])
def test_what_only_resembles_a_dry_run_is_refused(embedded, query):
    embedded.add_fleet()
    status, reason = embedded.refusal("DELETE", f"{MOSS}?{query}")
    assert (status, "dryRun" in reason) == (400, True)
    assert embedded.ok("GET", MOSS)


def test_a_bare_id_finds_the_tenant_that_comes_later(api):
    api.add_templates(DEFAULT)
    assert api.ok("POST", "/clusters", {"id": "moss", "tenant": "newco"})["tenant"] == "t-newco"
    api.ok("POST", "/tenants", {"id": "newco"})
    assert api.manifest(MOSS)["spec"]["gitRepoTemplate"]["repoName"] == "c-moss"


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_the_tenant_of_a_waiting_cluster_can_be_corrected(fleet, method):
    direct = fleet.ok("PUT", f"{MOSS}?view=manifest&dryRun=All", BODY)
    fleet.ok("PUT", MOSS, BODY | {"tenant": "t-acem"})
    corrected = fleet.ok(method, f"{MOSS}?view=manifest", {"tenant": "acme"})
    assert (corrected["spec"], corrected["metadata"]["labels"]) == (direct["spec"], direct["metadata"]["labels"])
    assert fleet.refusal(method, MOSS, {"tenant": "t-other"})[0] == 400


def test_a_clusters_own_account_cannot_choose_its_tenant(k8s):
    k8s.ok("PUT", MOSS, {"tenant": "t-later"})
    own = k8s.kube.account("c-moss", [rule("clusters", "get patch", "c-moss")])
    assert k8s.refusal("PATCH", MOSS, {"tenant": "t-acme"}, token=own)[0] == 403


@pytest.mark.parametrize("repository", [{"repoType": "unmanaged"}, {"path": "catalogs"}])
def test_a_cluster_before_its_tenant_ends_as_in_the_other_order(api, repository):
    own = template("own", clusterTemplate={"facts": {"cloud": "aws", "owner": "{{ .Tenant.Spec.DisplayName }}"}})
    api.add_templates(
        DEFAULT, own, template("t", clusterTemplate={"gitRepoTemplate": repository, "tokenLifeTime": "2h"})
    )
    body = {"id": "c-moss", "tenant": "t-acme", "template": "own", "gitRepo": {"url": "ssh://git@example.com/a/b.git"}}
    assert api.ok("POST", "/clusters", body)["facts"] == {"cloud": "aws", "lieutenant-instance": "prod"}
    assert warnings_of(api.post("/tenants", json={"id": "t-acme", "template": "t", "displayName": "Acme"})) == []
    early = api.manifest(MOSS)
    api.ok("DELETE", MOSS)
    late = api.ok("POST", "/clusters?view=manifest", body)

    assert early["spec"] == late["spec"]
    assert early["metadata"]["annotations"] == late["metadata"]["annotations"]
    assert late["spec"]["gitRepoTemplate"]["repoType"] == repository.get("repoType", "auto")
    if api.kube:
        left = times.parse(early["status"]["bootstrapToken"]["validUntil"]) - times.now()
        assert timedelta(hours=1) < left <= timedelta(hours=2)


def test_a_patch_that_gives_a_waiting_cluster_what_it_lacked_completes_it(api):
    api.add_templates(DEFAULT, facts("gold", domain="{{ .Spec.Facts.region }}.example.org"))
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme"})
    assert "cannot fill" in warnings_of(api.post("/tenants", json={"id": "t-acme", "template": "gold"}))[0]
    unrelated = api.patch(MOSS, json={"displayName": "Moss"})
    assert unrelated.json()["displayName"] == "Moss"
    assert "region is missing" in warnings_of(unrelated)[0]
    assert api.ok("PATCH", MOSS, {"facts": {"region": "eu"}})["facts"]["domain"] == "eu.example.org"


def test_an_id_finds_the_object_that_got_a_prefix_but_a_delete_never_guesses(fleet):
    body = {"id": "short", "tenant": "acme"}
    assert fleet.ok("POST", "/clusters", body)["tenant"] == "t-acme"
    assert fleet.ok("GET", "/clusters/short")["id"] == "c-short"
    assert fleet.ok("PATCH", "/clusters/short", body | {"displayName": "x"})["displayName"] == "x"
    assert fleet.ok("PUT", "/clusters/short", body)["id"] == "c-short"
    assert fleet.post("/clusters/short/compileMeta", json={}).status_code == 204
    assert fleet.refusal("DELETE", "/clusters/short")[0] == 404
    assert fleet.refusal("DELETE", "/tenants/acme?cascade=true")[0] == 404
    (warning,) = warnings_of(fleet.post("/clusters", json={"tenant": "t-amce"}))
    assert warning.endswith("does not exist yet; did you mean t-acme?")


def test_the_exact_name_wins(k8s):
    k8s.add_fleet()
    k8s.kube.apply({"apiVersion": "syn.tools/v1alpha1", "kind": "Tenant", "metadata": {"name": "acme"}})
    assert k8s.ok("GET", "/tenants/acme")["id"] == "acme"
    assert k8s.ok("POST", "/clusters", {"tenant": "acme"})["tenant"] == "acme"


def test_an_error_from_a_tenants_outdated_copy_names_the_cure(fleet):
    fleet.add_templates(facts("gold", dc="{{ .Spec.Facts.regoin }}"))
    fleet.ok("POST", "/tenants", {"id": "t-gold", "template": "gold"})
    assert "rollout" not in fleet.refusal("POST", "/clusters", {"tenant": "t-gold"})[1]
    fleet.add_templates(facts("gold", dc="mended"))
    (problem,) = fleet.post("/clusters", json={"tenant": "t-gold"}).json()["problems"]
    assert "rollout --tenant t-gold --apply" in problem.pop("reason")
    place = {"field": "spec.clusterTemplate.facts.dc", "line": 1, "column": 4}
    assert problem == {"code": "no-value", "template": "gold"} | place


def test_a_template_shows_what_lint_shows(api):
    api.add_templates(template("slow", clusterTemplate={"tokenLifeTime": "2w"}))
    shown = api.ok("GET", "/templates/slow", token=api.kube.plane.admin_token if api.kube else api.token)
    assert "should be a Go duration" in shown["problems"][0]
    assert shown["findings"][0]["field"] == "spec.clusterTemplate.tokenLifeTime"


def test_the_stores_refusal_names_its_fields(api):
    answer = api.post("/clusters", json={"tenant": "t-acme", "labels": {"a": "no spaces"}})
    assert answer.status_code == 422
    assert answer.json()["problems"][0]["field"].startswith("metadata.labels")
