"""What declared inputs and groups do to a fleet: defaults, refusals, hints and moves."""

import re

import pytest

from lieutenant_shim.model import names
from tests.support.commands import run, run_json
from tests.support.kube import template
from tests.support.library import DEFAULT, facts, marked
from tests.support.service import warnings_of

MOSS, ACME = "/clusters/c-moss", "/tenants/t-acme"
CLUSTER = {"id": "c-moss", "tenant": "t-acme"}
NODES = '{{ if eq .Spec.Facts.size "small" }}1{{ else }}9{{ end }}'


def asking(manifest, **rules):
    return marked(manifest, inputs={"cluster": {f"facts.{name}": rule for name, rule in rules.items()}})


def fleet(api, *templates, **tenant):
    api.add_templates(DEFAULT, *templates)
    api.ok("POST", "/tenants", {"id": "t-acme"} | tenant)


def states(api):
    return {each["id"]: each["state"] for each in run_json(api, "status")["objects"]}


@pytest.mark.parametrize("named_by", ["tenant", "cluster"])
@pytest.mark.parametrize(("given", "rule"), [({"size": "small"}, {}), ({}, {"default": "small"})])
def test_a_template_prints_and_branches_on_its_own_input(embedded, named_by, given, rule):
    spec = {"displayName": "A {{ .Spec.Facts.size }} one", "facts": given | {"nodes": NODES}}
    naming = {named_by: {"template": "sized"}}
    fleet(embedded, asking(template("sized", clusterTemplate=spec), size=rule), **naming.get("tenant", {}))
    created = embedded.ok("POST", "/clusters", CLUSTER | naming.get("cluster", {}))
    assert (created["displayName"], created["facts"]["nodes"]) == ("A small one", "1")
    assert embedded.ok("PATCH", MOSS, {"facts": {"size": "big"}})["facts"]["nodes"] == "9"


def test_a_number_out_of_range_is_refused_in_words_and_a_good_one_is_stored_as_text(embedded):
    fleet(embedded, asking(facts("pool"), workers={"type": "integer", "minimum": 3, "maximum": 50}), template="pool")
    refusal = embedded.refusal("POST", "/clusters", CLUSTER | {"facts": {"workers": 2}})
    assert refusal == (422, "spec.facts.workers: should be between 3 and 50, not 2")
    assert embedded.ok("POST", "/clusters", CLUSTER | {"facts": {"workers": 3}})["facts"]["workers"] == "3"


def test_a_default_has_an_origin_follows_a_rollout_and_can_be_omitted(api):
    def waved(wave, size):
        rules = {"labels.wave": {"default": wave}, "facts.size": {"default": size}, "displayName": {"default": size}}
        return marked(facts("waved"), inputs={"cluster": rules, "tenant": {"labels.wave": {"default": wave}}})

    def values(path):
        shown = api.ok("GET", path)
        return shown.get("labels", {}).get("wave"), shown.get("facts", {}).get("size"), shown["displayName"]

    fleet(api, waved(1, "s"), template="waved")
    api.ok("POST", "/clusters", CLUSTER)
    api.ok("POST", "/clusters", CLUSTER | {"id": "c-own", "labels": {"wave": "1"}, "facts": {"size": "s"}})
    api.ok("POST", "/clusters", CLUSTER | {"id": "c-bare", "annotations": {names.OMIT: "labels.wave, facts.size"}})
    assert values(MOSS) == ("1", "s", "s")
    lines = run(api, "status", "--cluster", "c-moss").stdout.splitlines()
    assert ["waved" in line for line in lines if "labels.wave" in line] == [True]

    api.add_templates(waved(2, "m"))
    assert states(api)["c-moss"] == "behind"
    run(api, "rollout", "--apply")
    assert [values(path) for path in (ACME, MOSS, "/clusters/c-own", "/clusters/c-bare")] == [
        ("2", None, ""),
        ("2", "m", "m"),
        ("1", "s", "m"),
        (None, None, "m"),
    ]


def test_a_layers_value_beats_any_default_and_the_earliest_default_wins(embedded):
    first = asking(facts("first"), size={"default": "s"}, zone={"default": "a"})
    fleet(embedded, first, asking(facts("second"), size={"default": "m"}), facts("site", zone="b"), template="site")
    created = embedded.ok("POST", "/clusters", CLUSTER | {"templates": ["first", "second"]})
    assert (created["facts"]["size"], created["facts"]["zone"]) == ("s", "b")


@pytest.mark.parametrize("later", [{}, {"default": False}])
def test_a_template_gives_protection_and_never_takes_it_away(embedded, later):
    def guarding(name, rule):
        return marked(facts(name), inputs={"cluster": {f"annotations.{names.PROTECTED}": rule}})

    fleet(embedded, guarding("kept", {"default": True}), guarding("loose", later))
    embedded.ok("POST", "/clusters", CLUSTER | {"template": "kept"})
    embedded.add_templates(guarding("kept", later))
    run(embedded, "rollout", "--apply")
    embedded.ok("PATCH", MOSS, {"template": "loose"})
    assert embedded.refusal("DELETE", MOSS)[0] == 403
    embedded.ok("PATCH", MOSS, {"annotations": {names.PROTECTED: "false"}})
    embedded.ok("DELETE", MOSS)


def test_two_templates_of_a_group_refuse_a_create_and_a_move_but_no_edit_of_a_stored_object(embedded):
    fleet(embedded, facts("aws", cloud="aws"), facts("gcp", cloud="gcp"), facts("gke", "gcp"))
    embedded.ok("POST", "/clusters", CLUSTER | {"templates": ["aws", "gcp"]})
    embedded.add_templates(*(marked(facts(name, cloud=name), group="cloud") for name in ("aws", "gcp")))

    refused = (422, "the templates aws and gke are both of the group cloud, so name only one of them")
    assert embedded.refusal("POST", "/clusters", {"tenant": "t-acme", "templates": ["aws", "gke"]}) == refused
    assert embedded.refusal("PATCH", MOSS, {"templates": ["aws", "gke"]}) == refused
    embedded.ok("PATCH", MOSS, {"facts": {"team": "blue"}})
    assert states(embedded)["c-moss"] == "invalid"
    embedded.ok("PATCH", MOSS, {"templates": ["gke", "gcp"]})
    assert states(embedded)["c-moss"] == "current"


def test_a_name_that_nearly_spells_an_input_is_asked_about(embedded):
    north = asking(facts("north", region="north", regions="2"), region={"enum": ["north", "south"]})
    owned = marked(facts("owned"), inputs={"cluster": {"annotations.team": {"required": True}}})
    fleet(embedded, north, owned, template="north")

    def warnings(**given):
        return warnings_of(embedded.post("/clusters?dryRun=All", json=CLUSTER | {"facts": given}))

    hint = "spec.facts.regoin: is no input of the templates; did you mean region?"
    assert warnings(regoin="south") == [hint]
    assert warnings(regoin="a", region="south") == warnings(regions="3") == warnings(legal="a") == []
    for section, key in [("annotations", "taem"), ("labels", "team")]:
        reason = embedded.refusal("POST", "/clusters", CLUSTER | {"template": "owned", section: {key: "a"}})[1]
        assert f"{section}.{key} is no input, did you mean annotations.team?" in reason
    embedded.ok("POST", "/clusters", CLUSTER)
    assert warnings_of(embedded.patch(MOSS, json={"facts": {"regoin": "south"}})) == [hint]


@pytest.mark.parametrize("before", [{"size": "s"}, {}])
def test_a_refusal_that_comes_from_the_tenants_outdated_copy_says_so(embedded, before):
    fleet(embedded, facts("sized", **before), template="sized")
    embedded.ok("POST", "/clusters", CLUSTER | {"id": "c-old"})
    embedded.add_templates(asking(facts("sized", size="small"), size={"required": True, "enum": ["small"]}))
    assert "rollout --tenant t-acme --apply` renews" in embedded.refusal("POST", "/clusters", CLUSTER)[1]
    assert "outdated" not in embedded.refusal("POST", "/clusters", CLUSTER | {"facts": {"size": "s"}})[1]
    embedded.ok("PATCH", "/clusters/c-old", {"facts": {"team": "blue"}})
    run(embedded, "rollout", "--tenant", "t-acme", "--apply")
    assert embedded.ok("POST", "/clusters", CLUSTER)["facts"]["size"] == "small"


@pytest.mark.parametrize(
    "zoned", [asking(facts("zoned"), zone={"required": True}), facts("zoned", host="{{ .Spec.Facts.zone }}")]
)
def test_a_tenants_move_that_would_leave_clusters_invalid_is_refused_and_names_them(api, zoned):
    fleet(api, facts("plain", tier="a"), zoned, template="plain")
    for name, given in (("c-moss", {}), ("c-fern", {"template": "plain"}), ("c-good", {"facts": {"zone": "a"}})):
        api.ok("POST", "/clusters", CLUSTER | {"id": name} | given)

    status, reason = api.refusal("PATCH", ACME, {"template": "zoned"})
    assert (status, "zone" in reason, reason.endswith("these clusters invalid: c-fern, c-moss")) == (422, True, True)
    for flags in ([], ["--apply"]):
        done = run(api, "rollout", "--template", "plain", "--to", "zoned", *flags, status=1)
        named = re.findall(r"these clusters invalid: (c-\w+(?:, c-\w+)*)", done.stdout)
        assert set(", ".join(named).split(", ")) == {"c-fern", "c-moss"}
    assert api.ok("GET", ACME)["template"] == "plain"

    for name in ("c-moss", "c-fern"):
        api.ok("PATCH", f"/clusters/{name}", {"facts": {"zone": "b"}})
    run(api, "rollout", "--template", "plain", "--to", "zoned", "--apply")
    assert set(states(api).values()) == {"current"}


def test_a_tenant_moves_if_its_clusters_move_along_or_were_invalid_already(embedded):
    old, new = (asking(facts(name, size=name), size={"enum": [name]}) for name in ("old", "new"))
    fleet(embedded, old, new, facts("zoned"), template="old")
    embedded.ok("POST", "/clusters", CLUSTER | {"template": "old"})
    embedded.ok("POST", "/clusters", CLUSTER | {"id": "c-fern", "template": "zoned"})
    embedded.add_templates(asking(facts("zoned"), zone={"required": True}))
    run(embedded, "rollout", "--template", "old", "--to", "new", "--apply")
    assert (embedded.ok("GET", ACME)["template"], embedded.ok("GET", MOSS)["facts"]["size"]) == ("new", "new")
