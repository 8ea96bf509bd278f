import getpass
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import commands
from tests.support.knowledge import ACTIVITY, AUDITOR, audit_trail
from tests.support.kube import STOCK_SERVICE, Kube, template
from tests.support.library import facts
from tests.support.processes import eventually
from tests.support.service import KubernetesService, warnings_of

MOSS = "/clusters/c-moss"
REPOSITORY = {"url": "ssh://git@git.example.com/acme/moss.git"}


@pytest.fixture
def history(api):
    """Return a function that waits for a history whose newest entry ends with this value."""
    token = api.kube.account("auditor", AUDITOR) if api.kube else api.token

    def read(newest=None, path=MOSS):
        def attempt():
            entries = api.ok("GET", f"{path}/history", token=token)
            return entries and newest in (None, entries[0]["changes"][-1].get("new")) and entries

        return eventually(attempt)

    return read


def user_of(api):
    return f"system:serviceaccount:{api.kube.namespace}:api-user" if api.kube else "token"


def test_each_write_makes_one_entry_and_a_dry_run_a_repeat_or_a_report_none(api, history):
    api.add_templates(facts("prod", tier="gold"))
    api.add_fleet(templates=["prod"], facts={"workers": "3"}, gitRepo=REPOSITORY)
    api.ok("PATCH", f"{MOSS}?dryRun=All", {"facts": {"workers": "99"}})
    for _ in range(2):
        api.ok("PATCH", MOSS, {"facts": {"workers": "7"}, "dynamicFacts": {"nodes": 7}})
    api.ok("PATCH", MOSS, {"dynamicFacts": {"nodes": 8}})
    api.add_templates(facts("prod", tier="silver"))
    commands.run(api, "rollout", "--apply")

    eventually(lambda: len(history("silver")) == 3)
    rolled, patched, created = entries = history("silver")
    assert (rolled["via"], rolled["user"]) == ("rollout", "admin" if api.kube else getpass.getuser())
    assert patched | {"time": ""} == {"time": "", "user": user_of(api), "via": "api"} | {
        "changes": [{"field": "spec.facts.workers", "old": "3", "new": "7"}]
    }
    assert {"field": "spec.facts.tier", "new": "gold"} in created["changes"]
    assert len(history(path="/tenants/acme")) == 1
    assert commands.run_json(api, "history", "moss") == entries
    assert "  spec.facts.workers: 3 -> 7\n" in commands.run(api, "history", "cluster/c-moss").stdout
    assert "no tenant or cluster 'c-gone'" in commands.run(api, "history", "c-gone", status=1).stderr

    api.ok("DELETE", MOSS)
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme", "gitRepo": REPOSITORY})
    eventually(lambda: len(history()) == 1)


def test_the_history_keeps_the_last_twenty_within_its_size_and_blames_nobody_for_a_concurrent_write(api, history):
    api.add_fleet(gitRepo=REPOSITORY)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: api.ok("PATCH", MOSS, {"labels": {f"n{number}": "x"}}), range(22)))
    api.ok("PATCH", MOSS, {"displayName": "ü" * 200})
    eventually(lambda: [len(entry["changes"]) for entry in history("ü" * 97 + "...")] == [1] * 20)
    assert history()[0]["changes"][0]["shortened"]

    for turn in "abc":
        api.ok("PATCH", MOSS, {"facts": {f"fact{number:02}": turn * 90 for number in range(60)}})
    entries = history("c" * 90)
    assert len(entries[0]["changes"]) + entries[0]["omitted"] == 60
    assert len(json.dumps(entries, separators=(",", ":"), ensure_ascii=False).encode()) <= 8192


def test_the_audit_trail_has_every_write_and_neither_it_nor_the_history_has_a_secret(api, history):
    before = len(audit_trail(api.process))
    variables = [{"name": "KEY", "value": "hunter2", "gitlabOptions": {"masked": True}}]
    api.add_templates(template("ci", clusterTemplate={"gitRepoTemplate": {"ciVariables": variables}}))
    api.add_fleet(templates=["ci"], gitRepo={"url": "https://bot:hunter2@git.example.com/acme/moss.git"})
    stored = api.manifest(MOSS)
    assert stored["spec"]["gitRepoTemplate"]["ciVariables"][0]["value"] == "hunter2"
    told = json.dumps(history())
    api.ok("PATCH", f"{MOSS}?dryRun=All", {"facts": {"workers": "7"}})
    api.ok("DELETE", "/tenants/t-acme?cascade=true")

    lines = audit_trail(api.process)[before:]
    assert {line["user"] for line in lines} == {user_of(api)}
    assert [(line["verb"], line["object"]) for line in lines if not line["dryRun"]] == [
        ("create", "Tenant t-acme"),
        ("create", "Cluster c-moss"),
        ("delete", "Cluster c-moss"),
        ("delete", "Tenant t-acme"),
    ]
    assert (lines[2]["dryRun"], lines[2]["changes"]) == (True, [{"field": "spec.facts.workers", "new": "7"}])
    told += json.dumps(lines)
    assert "https://<masked>@git.example.com" in told
    assert "hunter2" not in told
    if api.kube:
        assert stored["status"]["bootstrapToken"]["token"] not in told


def test_an_activity_goes_with_its_owner_and_is_not_for_those_without_the_right(k8s):
    k8s.add_fleet(gitRepo=REPOSITORY)
    uid = k8s.manifest(MOSS)["metadata"]["uid"]
    eventually(lambda: uid in json.dumps(k8s.kube.get("Activity", "cluster.c-moss", **ACTIVITY)))
    answer = k8s.get(f"{MOSS}/history")
    assert answer.json() == []
    assert 'cannot get resource \\"activities\\"' in warnings_of(answer)[0]
    k8s.ok("DELETE", MOSS)
    eventually(lambda: not k8s.kube.get("Activity", "cluster.c-moss", **ACTIVITY))


@pytest.mark.parametrize(("which", "why"), [("plane", "no change was recorded"), ("syn_plane", "CRD")])
def test_without_the_rights_or_the_crd_all_else_works_and_the_history_says_why(request, tmp_path, which, why):
    kube = Kube(request.getfixturevalue(which))
    with KubernetesService(tmp_path, kube, STOCK_SERVICE) as api:
        api.add_fleet(gitRepo=REPOSITORY)
        answer = api.get(f"{MOSS}/history", token=kube.account("auditor", AUDITOR))
        assert answer.json() == []
        assert why in warnings_of(answer)[0]
        answer = api.get("/fleet")
        assert answer.json()[0]["phase"] == "awaiting-install"
        assert "no time of a report is known" in warnings_of(answer)[0]
