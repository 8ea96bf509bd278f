"""The library as a contract: inputs, several templates, moves, labels and marks."""

import pytest

from lieutenant_shim.model import names
from tests.support import policy
from tests.support.kube import rule, template
from tests.support.library import DEFAULT, facts, marked
from tests.support.processes import eventually
from tests.support.service import warnings_of

MOSS = "/clusters/c-moss"
CLUSTER = {"id": "c-moss", "tenant": "t-acme"}
ZONE = {"facts.zone": {"required": True, "enum": ["a", "b"], "description": "Where it runs."}}
GKE = marked(facts("gke", cloud="gcp", host="{{ .Spec.Facts.zone }}.example.org"), inputs={"cluster": ZONE})
GOLD = template(
    "gold", clusterTemplate={"facts": {"sla": "99.9", "oncall": "yes"}, "gitRepoTemplate": {"path": "gold"}}
)
SILVER = facts("silver", sla="99", support="mail")


@pytest.fixture
def fleet(api):
    api.add_templates(DEFAULT, GKE, GOLD, SILVER)
    api.ok("POST", "/tenants", {"id": "t-acme"})
    return api


def own_facts(cluster):
    return {key: value for key, value in cluster["facts"].items() if key != names.INSTANCE_FACT}


def test_every_broken_input_is_reported_at_once_and_only_once(fleet):
    team = {"annotations.example.org/team": {"pattern": "[a-z]+"}}
    fleet.add_templates(marked(template("owned"), inputs={"cluster": team}))
    body = CLUSTER | {"templates": ["gke", "owned"], "annotations": {"example.org/team": "ops1"}}
    answer = fleet.post("/clusters", json=body)
    assert answer.status_code == 422
    zone, team = answer.json()["problems"]
    assert zone == {
        "code": "missing-input",
        "field": "spec.facts.zone",
        "reason": "is required, as one of a, b (Where it runs.)",
        "template": "gke",
        "description": "Where it runs.",
        "allowed": ["a", "b"],
    }
    assert (team["code"], team["field"]) == ("bad-input", 'metadata.annotations["example.org/team"]')
    assert fleet.ok("GET", "/clusters") == []


def test_a_tenants_templates_bind_its_clusters(fleet):
    fleet.add_templates(marked(template("zoned"), inputs={"cluster": ZONE}))
    fleet.ok("POST", "/tenants", {"id": "t-zoned", "template": "zoned"})
    assert fleet.refusal("POST", "/clusters", {"tenant": "t-zoned"})[0] == 422
    fleet.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-zoned", "facts": {"zone": "a"}})
    for method, change in (("PATCH", {"zone": "c"}), ("PATCH", {"zone": None}), ("PUT", {})):
        assert fleet.refusal(method, MOSS, {"facts": change})[0] == 422


def test_a_new_rule_never_blocks_an_old_object_but_a_move_checks_everything(fleet):
    fleet.ok("POST", "/clusters", CLUSTER | {"template": "gold", "facts": {"zone": "z"}})
    fleet.add_templates(marked(GOLD, inputs={"cluster": ZONE}))
    assert fleet.ok("PATCH", MOSS, {"facts": {"other": "1"}})["facts"]["zone"] == "z"
    assert fleet.refusal("PATCH", MOSS, {"facts": {"zone": "y"}})[0] == 422
    assert fleet.refusal("PATCH", MOSS, {"templates": ["gold", "silver"]})[0] == 422


def test_anybody_elses_broken_fact_is_refused_whatever_else_the_body_holds(fleet):
    shown = fleet.ok("POST", "/clusters", CLUSTER | {"template": "gke", "facts": {"zone": "a"}})
    assert fleet.refusal("PATCH", MOSS, shown | {"facts": {"zone": "z"}, "dynamicFacts": {"nodes": 3}})[0] == 422
    assert fleet.ok("GET", MOSS) == shown


def test_a_report_lands_without_the_fact_that_breaks_a_rule(k8s):
    k8s.add_templates(DEFAULT, marked(template("eu"), inputs={"cluster": {"facts.region": {"enum": ["a", "b"]}}}))
    k8s.add_fleet(template="eu", facts={"region": "a"})
    steward = k8s.kube.account("c-moss", [rule("clusters clusters/status", "get update patch", "c-moss")])
    answer = k8s.patch(MOSS, json={"facts": {"region": "z", "cloud": "x"}}, token=steward)
    assert own_facts(answer.json()) == {"region": "a", "cloud": "x"}
    assert warnings_of(answer)[0].startswith("spec.facts.region: left out, as it should be one of a, b")


def test_stewards_token_reports_under_the_policy_at_the_cost_of_one_read_and_cannot_move(k8s):
    policy.enforce(k8s.kube.plane)
    zoned = template("zoned", clusterTemplate={"facts": {"cloud": "theirs"}})
    k8s.add_templates(DEFAULT, GOLD, SILVER, marked(zoned, inputs={"cluster": {"facts.region": {"enum": ["a"]}}}))
    k8s.ok("POST", "/tenants", {"id": "t-acme", "template": "zoned"})
    k8s.ok("POST", "/clusters", CLUSTER | {"template": "gold", "facts": {"region": "a"}})
    k8s.kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": {"tokenValid": False}}})  # Installed.
    steward = k8s.kube.account("c-moss", [rule("clusters clusters/status", "get update patch", "c-moss")])
    record = k8s.manifest(MOSS)["metadata"]["annotations"]

    report = {"facts": {"cloud": "mine", "region": "z"}, "dynamicFacts": {"nodes": 3}}
    reported = k8s.ok("PATCH", MOSS, report, token=steward)["facts"]
    assert (reported["cloud"], reported["region"]) == ("mine", "a")
    assert k8s.manifest(MOSS)["metadata"]["annotations"] == record

    eventually(lambda: "lastSeen" in k8s.ok("GET", "/fleet")[0])
    before = k8s.kube.requests_made("(?!watch).*")
    k8s.ok("PATCH", MOSS, report | {"facts": {"cloud": "mine"}}, token=steward)
    assert k8s.kube.requests_made("(?!watch).*") - before == 1
    assert k8s.refusal("PATCH", MOSS, {"facts": {"sla": "mine"}}, token=steward)[0] == 403
    assert k8s.refusal("PATCH", MOSS, {"template": "silver"}, token=steward)[0] == 403


def test_a_template_shows_its_merged_inputs(api):
    narrower = marked(template("eu", "gke"), inputs={"cluster": {"facts.zone": {"enum": ["b", "c"], "pattern": "."}}})
    api.add_templates(GKE, narrower)
    shown = api.ok("GET", "/templates/eu", token=api.kube.plane.admin_token if api.kube else api.token)
    merged = {"enum": ["b"], "pattern": ".", "patterns": ["."], "templates": ["eu", "gke"]}
    assert shown["inputs"] == {"tenant": {}, "cluster": {"facts.zone": ZONE["facts.zone"] | merged}}


@pytest.mark.parametrize(
    "typed",
    [{"templates": ["gold", "silver"]}, {"templates": [" gold", "silver", "gold"]}, {"template": "gold, silver"}],
)
def test_of_several_templates_the_earliest_wins(fleet, typed):
    created = fleet.ok("POST", "/clusters", CLUSTER | typed)
    assert own_facts(created) == {"sla": "99.9", "oncall": "yes", "support": "mail"}
    assert (created["template"], created["templates"], "annotations" in created) == ("gold", ["gold", "silver"], False)
    assert fleet.manifest(MOSS)["metadata"]["annotations"][names.TEMPLATES] == "gold, silver"
    assert fleet.ok("PUT", MOSS, {"template": "gold"})["templates"] == ["gold", "silver"]


def test_template_and_templates_must_agree_so_that_a_repeat_never_undoes_a_move(fleet):
    shown = fleet.ok("POST", "/clusters", CLUSTER | {"templates": ["silver", "gold"]})
    for edit in ({"template": "gold"}, {"templates": ["gold"]}):
        assert "send only one of the two" in fleet.refusal("PUT", MOSS, shown | edit)[1]
    assert "would replace all of silver, gold" in fleet.refusal("PATCH", MOSS, {"template": "gold"})[1]
    assert fleet.ok("PATCH", MOSS, {"templates": ["gold"]})["templates"] == ["gold"]


def test_a_move_heeds_the_nulls_of_its_request_and_names_the_values_that_it_takes_along(fleet):
    fleet.ok("POST", "/clusters", CLUSTER | {"template": "gold"})
    answer = fleet.patch(MOSS, json=CLUSTER | {"template": "silver", "facts": {"support": None, "oncall": "yes"}})
    assert own_facts(answer.json()) == {"sla": "99"}
    assert warnings_of(answer)[-1].endswith("send them again to keep them: oncall")


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_a_move_keeps_what_it_spells_out_on_the_first_send_as_on_the_second(fleet, method):
    fleet.ok("POST", "/clusters", CLUSTER | {"template": "gold"})
    for _ in range(2):
        moved = fleet.ok(method, MOSS, {"template": "silver", "facts": {"sla": "99.9"}})
        assert own_facts(moved) == {"sla": "99.9", "support": "mail"}


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_a_move_swaps_what_the_templates_gave_keeps_edits_and_holds_the_repository(fleet, method):
    own = {"facts": {"own": "1"}}
    fleet.ok("POST", "/clusters", CLUSTER | own | {"template": "gold"})
    before = fleet.manifest(MOSS)
    dry = fleet.ok(method, f"{MOSS}?dryRun=All", own | {"template": "silver"})
    assert fleet.manifest(MOSS) == before

    moved = fleet.request(method, MOSS, json=own | {"template": "silver"})
    assert moved.json() == dry
    assert own_facts(dry) == {"own": "1", "sla": "99", "support": "mail"}
    assert warnings_of(moved) == [
        "not moved, since the operator would make another repository: spec.gitRepoTemplate.path"
    ]
    fleet.ok(method, MOSS, own | {"template": "gold"})
    assert fleet.manifest(MOSS)["spec"] == before["spec"]
    assert fleet.manifest(MOSS)["metadata"]["annotations"] == before["metadata"]["annotations"]


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("PATCH", {"template": None}),
        ("PATCH", {"templates": None}),
        ("PUT", {"templates": []}),
        ("PUT", {"template": ""}),
    ],
)
def test_templates_can_be_cleared(fleet, method, body):
    fleet.ok("POST", "/clusters", CLUSTER | {"template": "silver"})
    cleared = fleet.ok(method, MOSS, body)
    assert (own_facts(cleared), "template" in cleared) == ({}, False)


def test_a_moved_tenants_clusters_stay_until_a_rollout_and_the_answer_says_so(fleet):
    fleet.ok("POST", "/clusters", CLUSTER)
    assert fleet.refusal("PATCH", "/tenants/t-acme", {"template": "silvre"})[1].endswith("did you mean silver?")
    assert "rollout --tenant t-acme" in warnings_of(fleet.patch("/tenants/t-acme", json={"template": "silver"}))[0]
    assert own_facts(fleet.ok("GET", MOSS)) == {}


def test_labels_follow_the_rules_of_annotations_and_a_put_without_them_leaves_them(fleet):
    assert fleet.refusal("POST", "/clusters", CLUSTER | {"labels": {names.TENANT_LABEL: "t-other"}})[0] == 400
    created = fleet.ok("POST", "/clusters", CLUSTER | {"labels": {"stage": 1, "team": "ops"}})
    assert created["labels"] == {"stage": "1", "team": "ops"}
    assert fleet.ok("PUT", MOSS, {})["labels"] == {"stage": "1", "team": "ops"}
    assert fleet.ok("PATCH", MOSS, {"labels": {"stage": None}})["labels"] == {"team": "ops"}
    assert fleet.ok("PUT", MOSS, {"labels": {"wave": "2"}})["labels"] == {"wave": "2"}
    fleet.ok("PATCH", MOSS, {"labels": None})
    assert fleet.manifest(MOSS)["metadata"]["labels"] == {names.TENANT_LABEL: "t-acme"}


def test_marks_warn_and_refuse(fleet):
    tenants_only = template("named", displayName="x")
    fleet.add_templates(marked(SILVER, deprecated="use gold"), marked(GOLD, for_="cluster"), tenants_only)

    def warnings(**body):
        return warnings_of(fleet.post("/clusters", json={"tenant": "t-acme"} | body))

    assert warnings(template="silver") == ["the template silver is deprecated: use gold"]
    assert warnings(template="named") == ["the template named gives this cluster nothing"]
    misplaced = CLUSTER | {"annotations": {names.TEMPLATE_LABEL: "gold"}}
    assert "should be a label" in fleet.refusal("POST", "/clusters", misplaced)[1]
    assert fleet.refusal("POST", "/tenants", {"template": "gold"}) == (422, "the template gold is for clusters only")
