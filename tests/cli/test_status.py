import json
from math import inf

import pytest

from lieutenant_shim.model import names
from tests.support.commands import run, run_json
from tests.support.kube import manifest, rule, template
from tests.support.proxy import FaultProxy

REPOSITORY = {"path": "git", "repoName": "{{ .Name }}"}
DEFAULT = template("default", gitRepoTemplate=REPOSITORY, clusterTemplate={"gitRepoTemplate": REPOSITORY})
LISTED = ("tenants", "clusters", "tenanttemplates")


def giving(name, annotations=None, **facts):
    return manifest("TenantTemplate", name, {"clusterTemplate": {"facts": facts}}, annotations=annotations)


def add_fleet(api):
    """A tenant and a cluster for every state."""
    others = (giving(name, cloud="aws") for name in ("eks", "gone", "typo", "asks", "unused"))
    api.add_templates(DEFAULT, giving("gold", sla="99", pager="yes"), *others)
    api.ok("POST", "/tenants", {"id": "t-acme", "template": "gold"})
    api.ok("POST", "/tenants", {"id": "t-beta"})
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme", "template": "eks", "facts": {"zone": "a"}})
    api.ok("PATCH", "/clusters/c-moss", {"facts": {"cloud": "mine", "pager": None}})
    for name in ("eks", "gone", "typo", "asks"):
        api.ok("POST", "/clusters", {"id": f"c-{name}", "tenant": "t-beta", "template": name})
    api.ok("POST", "/clusters", {"id": "c-early", "tenant": "t-later"})
    api.remove_template("gone")
    api.add_templates(
        giving("gold", sla="99.9", pager="yes"),
        giving("eks", {names.DEPRECATED: "use gke"}, cloud="aws"),
        giving("typo", cloud="{{ .Nmae }}"),
        giving("asks", {names.INPUTS: "cluster: {facts.zone: {required: true}}"}, cloud="aws"),
    )


def test_each_object_has_a_state_and_its_reason_and_the_route_gives_the_same(api):
    add_fleet(api)
    report = run_json(api, "status")
    objects = {each["id"]: each for each in report["objects"]}
    assert {name: each["state"] for name, each in objects.items()} == {
        "t-acme": "behind",
        "t-beta": "current",
        "c-asks": "invalid",
        "c-early": "waiting",
        "c-eks": "current",
        "c-gone": "waiting",
        "c-moss": "behind",
        "c-typo": "invalid",
    }
    assert objects["c-moss"]["changes"] == [{"field": "spec.facts.sla", "old": "99", "new": "99.9"}]
    assert [each["field"] for each in objects["c-moss"]["overrides"]] == ["spec.facts.cloud", "spec.facts.pager"]
    assert objects["c-eks"]["deprecated"] == ["eks"]
    assert [each["field"] for each in objects["c-asks"]["brokenInputs"]] == ["spec.facts.zone"]
    for name, cause in (("c-early", "t-later"), ("c-gone", "'gone'"), ("c-typo", "Nmae")):
        assert cause in objects[name]["reasons"][0]

    templates = {each.pop("name"): each for each in report["templates"]}
    assert {key: value for key, value in templates["gold"].items() if value} == {
        "tenants": 1,
        "clusters": 1,
        "behind": 2,
    }
    assert templates["gone"]["missing"]
    assert templates["eks"]["deprecated"] == "use gke"
    assert not any(templates["unused"].values())

    token = api.kube.plane.admin_token if api.kube else api.token
    for query, flags in (("", ()), ("?cluster=c-moss", ("--cluster", "c-moss")), ("?fact=a=b", ("--fact", "a=b"))):
        assert api.ok("GET", f"/status{query}", token=token) == run_json(api, "status", *flags)


def test_one_object_shows_the_source_of_each_field_and_its_state_in_the_whole_fleet(embedded):
    add_fleet(embedded)
    lines = [line.split() for line in run(embedded, "status", "--cluster", "c-moss").stdout.splitlines()]
    for expected in (
        "Cluster c-moss is behind (templates: eks)",
        "spec.facts.sla 99 to 99.9",
        "spec.facts.cloud mine override",
        "spec.facts.pager nothing removed",
        "spec.facts.sla 99 template gold, through the tenant",
        "spec.facts.zone a own",
    ):
        assert expected.split() in lines


def test_the_text_names_what_needs_attention_and_passes_over_the_rest(embedded):
    add_fleet(embedded)
    printed = run(embedded, "status").stdout
    assert "eks 0 2 1 1 0 0 deprecated: use gke" in " ".join(printed.split())
    assert "Cluster c-early: its tenant t-later does not exist" in printed
    assert "1 cluster: spec.facts.sla 99 to 99.9  (c-moss)" in printed
    assert "t-beta" not in printed
    assert printed.endswith("2 current, 2 behind, 2 waiting, 2 invalid.\n")


def test_check_fails_unless_all_that_are_selected_are_current(embedded):
    add_fleet(embedded)
    for name in ("c-asks", "c-early", "c-moss", "c-typo"):
        run(embedded, "status", "--check", "--cluster", f"{name},c-eks", status=1)
    run(embedded, "rollout", "--tenant", "t-acme", "--apply")
    run(embedded, "status", "--check", "--tenant", "t-acme")


def test_a_value_cannot_drive_the_terminal(embedded):
    embedded.add_templates(DEFAULT, giving("eks", {names.DEPRECATED: "\x1b[2J"}, cloud="aws"))
    embedded.add_fleet(template="eks", facts={"cloud": "\x1b]0;x\x07\u202e\x9b\u2028\x7f"})
    for arguments in (["status"], ["status", "--each"], ["rollout"], ["status", "-ojson"], ["rollout", "-ojson"]):
        assert run(embedded, *arguments).stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("lacking", LISTED)
def test_the_route_needs_the_right_to_list_all_three_kinds(k8s, lacking):
    token = k8s.kube.account(f"no-{lacking}", [rule(" ".join(set(LISTED) - {lacking}), "list")])
    status, reason = k8s.refusal("GET", "/status", token=token)
    assert status == 403
    assert lacking in reason


def test_no_report_shows_a_masked_value(api):
    def giving_variable(value, *, masked=True):
        variables = [{"name": "TOKEN", "value": value, "gitlabOptions": {"masked": masked}}]
        return {"gitRepoTemplate": REPOSITORY | {"ciVariables": variables}}

    api.add_templates(template("default", **giving_variable("s3cret-old", masked=False)))
    api.ok("POST", "/tenants", {"id": "t-follows"})
    own = manifest("Tenant", "t-own", giving_variable("s3cret-own"))
    own["spec"]["gitRepoTemplate"]["repoName"] = "own"
    run(api, "import", "-f", "-", "--apply", stdin=json.dumps(own))
    api.add_templates(template("default", **giving_variable("s3cret-new")))

    token = api.kube.plane.admin_token if api.kube else api.token
    shown = [api.get(f"/status{query}", token=token).text for query in ("", "?tenant=t-own", "?tenant=t-follows")]
    for command in ("status --each", "status --each -ojson", "rollout --each", "rollout -ojson", "rollout --apply"):
        done = run(api, *command.split())
        shown.append(done.stdout + done.stderr)
    for text in shown:
        assert "TOKEN" in text
        assert "s3cret" not in text


def test_a_few_clusters_are_read_by_name(k8s):
    k8s.add_templates(DEFAULT)
    k8s.add_fleet()
    k8s.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme"})
    with FaultProxy(k8s.kube.plane) as proxy:
        proxy.inject("drop", r"GET \S+/(clusters|tenants)\?(?!\S*fieldSelector)", inf)
        assert run_json(k8s, "rollout", "--cluster", "moss", server=proxy.url)["selected"] == 1
        run(k8s, "rollout", server=proxy.url, status=1)
