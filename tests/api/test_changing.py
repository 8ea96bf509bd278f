from concurrent.futures import ThreadPoolExecutor

import pytest

from lieutenant_shim.model import names
from tests.support.kube import manifest, template
from tests.support.service import Api

MOSS = "/clusters/c-moss"
REPORT = {
    "gitRepo": {"deployKey": "ssh-rsa AAAA\n"},
    "facts": {"cloud": "exoscale"},
    "dynamicFacts": {"version": {"minor": "34", "major": "1"}, "nodes": "123"},
}


def concurrently(api, count, request):
    def alone(number):
        with Api(api.url, api.token) as own:
            return request(own, number).status_code

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(alone, range(count)))


def test_stewards_report_is_stored_and_the_same_again_writes_nothing(api):
    api.add_fleet()
    answer = api.ok("PATCH", MOSS, REPORT)
    assert (answer["gitRepo"], answer["dynamicFacts"]) == ({"deployKey": "ssh-rsa AAAA"}, REPORT["dynamicFacts"])
    stored = api.manifest(MOSS)
    assert stored["spec"]["gitRepoTemplate"]["deployKeys"] == {"steward": {"type": "ssh-rsa", "key": "AAAA"}}
    assert stored["status"]["facts"] == {"version": '{"major":"1","minor":"34"}', "nodes": '"123"'}

    def writes():
        return api.kube and api.kube.requests_made("update|patch", "clusters")

    before = writes()
    assert api.ok("PATCH", MOSS, REPORT) == answer
    assert (api.manifest(MOSS), writes()) == (stored, before)


def test_null_removes_a_key_and_a_dynamic_fact_is_replaced_whole(api):
    api.add_fleet(displayName="Moss", facts={"a": "1", "b": "2"}, dynamicFacts={"x": {"k": 1}, "y": 1, "z": 1})
    change = {"displayName": None, "facts": {"a": None}, "dynamicFacts": {"x": {"n": None}, "y": None, "z": True}}
    answer = api.ok("PATCH", MOSS, change)
    assert (answer["displayName"], answer["facts"]) == ("", {"b": "2", "lieutenant-instance": "prod"})
    assert api.manifest(MOSS)["status"]["facts"] == {"x": '{"n":null}', "z": "true"}
    assert api.ok("PATCH", MOSS, {"facts": None, "dynamicFacts": None}).keys().isdisjoint({"facts", "dynamicFacts"})


def test_a_patch_of_a_tenants_url_moves_the_location(api):
    api.add_fleet()
    change = {"gitRepo": {"url": "ssh://new.example.com/x/y.git", "type": "auto", "revision": "v2"}}
    spec = api.ok("PATCH", "/tenants/t-acme?view=manifest", change)["spec"]
    assert (spec["gitRepoURL"], spec["gitRepoRevision"]) == ("ssh://new.example.com/x/y.git", "v2")
    assert (spec["gitRepoTemplate"]["repoType"], spec["gitRepoTemplate"]["path"]) == ("auto", "x")


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_id_and_tenant_are_fixed(api, method):
    api.add_fleet()
    assert api.ok(method, MOSS, {"id": None, "tenant": None, "template": None})["tenant"] == "t-acme"
    for field in ("id", "tenant"):
        status, reason = api.refusal(method, MOSS, {field: "other"})
        assert (status, reason.split()[0]) == (400, field)


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_an_object_sent_back_whole_changes_nothing(api, method):
    api.add_templates(template("default", clusterTemplate={"deletionPolicy": "Retain", "facts": {"empty": ""}}))
    api.add_fleet(annotations={"a": "b"}, compileMeta={"lastCompile": "2026-01-02T03:04:05.678+02:00"}, **REPORT)
    for path in (MOSS, "/tenants/t-acme"):
        before = api.manifest(path)
        api.ok(method, path, api.ok("GET", path))
        assert api.manifest(path) == before


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_so_does_one_that_others_wrote_their_own_way(k8s, method):
    key = {"type": "ssh-rsa", "key": "AAAA\n", "writeAccess": True}
    spec = {"displayName": "", "gitRepoURL": "odd", "gitRepoTemplate": {"deployKeys": {"steward": key}}}
    k8s.kube.apply(manifest("Cluster", "odd.name", spec))
    before = k8s.kube.patch(
        "Cluster", "odd.name/status", {"status": {"facts": {"a": "raw", "b": "null", "c": "[ 1 ]"}}}
    )
    shown = k8s.ok("GET", "/clusters/odd.name")
    assert shown["dynamicFacts"] == {"a": "raw", "c": [1]}
    k8s.ok(method, "/clusters/odd.name", shown)
    assert k8s.kube.get("Cluster", "odd.name") == before


def test_put_replaces_what_the_api_shows_and_keeps_the_rest(api):
    api.add_templates(template("default", clusterTemplate={"displayName": "filled", "deletionPolicy": "Retain"}))
    api.add_fleet(annotations={"a": "b", names.PROTECTED: "true"}, **REPORT)
    before = api.manifest(MOSS)
    answer = api.ok(
        "PUT", "/clusters/moss", {"facts": {"region": "gva"}, "dynamicFacts": {"nodes": 0}, "gitRepo": None}
    )
    assert answer["annotations"] == {names.PROTECTED: "true"}
    assert (answer["displayName"], answer["facts"]) == ("filled", {"region": "gva", "lieutenant-instance": "prod"})
    after = api.manifest(MOSS)
    assert (after["status"], after["metadata"]["labels"]) == (before["status"], before["metadata"]["labels"])
    assert after["spec"]["gitRepoTemplate"] == before["spec"]["gitRepoTemplate"]
    assert after["spec"]["deletionPolicy"] == "Retain"
    assert names.SOURCES in after["metadata"]["annotations"]


def test_put_creates_and_then_the_location_follows_a_changed_url(api):
    assert api.put("/tenants/acme", json={"gitRepo": {"url": "git@example.com:a/b.git"}}).status_code == 201
    answer = api.put("/tenants/acme?view=manifest", json={"gitRepo": {"url": "git@example.com:c/d.git"}})
    repository = answer.json()["spec"]["gitRepoTemplate"]
    assert (answer.status_code, repository["path"], repository["repoName"]) == (200, "c", "d")


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_a_dry_run_shows_the_change_and_stores_nothing(api, method):
    api.add_fleet()
    before = api.manifest(MOSS)
    dry = api.ok(method, f"{MOSS}?dryRun=All", REPORT)
    api.ok("DELETE", f"{MOSS}?dryRun=All")
    api.ok("POST", f"{MOSS}/compileMeta?dryRun=All", {"tenant": {"version": "v1"}})
    assert api.manifest(MOSS) == before
    assert api.ok(method, MOSS, REPORT) == dry


def test_fifty_concurrent_patches_all_land(api):
    api.add_fleet()

    def patch(own, n):
        return own.patch(MOSS, json={"facts": {f"f{n}": "x"}, "dynamicFacts": {f"f{n}": n}})

    assert concurrently(api, 50, patch) == [200] * 50
    answer = api.ok("GET", MOSS)
    assert (len(answer["facts"]), answer["dynamicFacts"]) == (51, {f"f{n}": n for n in range(50)})


def test_concurrent_puts_create_once_and_never_mix(api):
    statuses = concurrently(api, 12, lambda own, n: own.put(MOSS, json={"tenant": "t-acme", "facts": {f"f{n}": "x"}}))
    assert sorted(statuses) == [200] * 11 + [201]
    assert len(api.ok("GET", MOSS)["facts"]) == 2


def test_compile_meta_is_replaced_whole(api):
    api.ok("POST", "/clusters", {"id": "moss", "tenant": "t-acme"})
    assert api.post(f"{MOSS}/compileMeta", json={"packages": {"old": {"version": "v1"}}}).status_code == 204
    api.ok("POST", f"{MOSS}/compileMeta", {"lastCompile": "2026-01-02T03:04:05.678+02:00", "packages": {"new": {}}})
    assert api.ok("GET", MOSS)["compileMeta"] == {"lastCompile": "2026-01-02T01:04:05Z", "packages": {"new": {}}}
    assert api.refusal("POST", f"{MOSS}/compileMeta", {"lastCompile": "yesterday"})[0] == 400


@pytest.mark.parametrize("value", ["true", "yes", ""])
def test_a_protected_cluster_and_its_tenant_cannot_be_deleted_until_that_is_lifted(api, value):
    api.add_fleet(annotations={names.PROTECTED: value})
    for path in (MOSS, "/tenants/t-acme"):
        status, reason = api.refusal("DELETE", path)
        assert (status, f"PATCH {MOSS}" in reason) == (403, True)
    api.ok("PATCH", MOSS, {"annotations": {names.PROTECTED: False}})
    assert [api.delete(MOSS).status_code for _ in range(2)] == [204, 404]


def test_fields_that_the_models_lack_survive_writes(embedded):
    embedded.add_templates(template("default", clusterTemplate={"somethingNew": {"id": "{{ .Name }}"}}))
    embedded.add_fleet()
    embedded.ok("PATCH", MOSS, REPORT)
    assert embedded.ok("PUT", f"{MOSS}?view=manifest", {})["spec"]["somethingNew"] == {"id": "c-moss"}
