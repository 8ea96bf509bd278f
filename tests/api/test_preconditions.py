"""A write that is refused, for whatever reason, changes nothing."""

import pytest

from tests.api.test_changing import concurrently
from tests.support.kube import rule, template
from tests.support.processes import eventually

MOSS = "/clusters/c-moss"


def if_match(tag):
    return {"headers": {"If-Match": tag}}


def test_every_answer_with_one_object_has_the_etag_of_its_state(api):
    created = api.post("/clusters", json={"id": "moss", "tenant": "t-acme"})
    changed = api.patch(MOSS, json={"displayName": "Moss"})
    eventually(lambda: api.ok("GET", "/clusters")[0]["displayName"] == "Moss")
    same = [api.get(MOSS), api.get(f"{MOSS}?view=manifest"), api.put(MOSS, json=changed.json())]
    assert {answer.headers["ETag"] for answer in same} == {changed.headers["ETag"]} != {created.headers["ETag"]}


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PATCH", MOSS, {"facts": {"a": "1"}, "dynamicFacts": {"b": 1}}),
        ("PATCH", MOSS, {}),
        ("PUT", MOSS, {}),
        ("POST", f"{MOSS}/compileMeta", {"tenant": {"version": "v1"}}),
        ("DELETE", MOSS, None),
        ("DELETE", "/tenants/t-acme?cascade=true", None),
    ],
)
def test_a_stale_etag_stores_nothing_and_the_current_one_passes(api, method, path, body):
    api.add_fleet()
    subject = "/tenants/t-acme" if "tenants" in path else MOSS
    stale = api.get(subject).headers["ETag"]
    current = api.patch(subject, json={"displayName": "Edited"}).headers["ETag"]
    before = api.manifest(MOSS)
    for tag in (stale, "", "nonsense", '""'):
        assert api.refusal(method, path, body, **if_match(tag))[0] == 412
    assert api.manifest(MOSS) == before
    api.ok(method, path, body, **if_match(f"{stale}, W/{current}"))


def test_a_put_with_a_precondition_creates_nothing(embedded):
    assert embedded.refusal("PUT", MOSS, {"tenant": "t-acme"}, **if_match("*"))[0] == 412
    embedded.add_fleet()
    assert embedded.ok("PUT", MOSS, {"displayName": "Moss"}, **if_match("*"))["displayName"] == "Moss"
    assert embedded.refusal("PUT", MOSS, {}, headers={"If-None-Match": "*"})[0] == 400


def test_of_concurrent_patches_with_one_etag_exactly_one_lands(api):
    api.add_fleet()
    condition = if_match(api.get(MOSS).headers["ETag"])
    statuses = concurrently(api, 8, lambda own, n: own.patch(MOSS, json={"facts": {f"f{n}": "x"}}, **condition))
    assert sorted(statuses) == [200] + [412] * 7
    assert len(api.ok("GET", MOSS)["facts"]) == 2


def test_a_patch_that_lacks_the_right_to_one_half_stores_neither(k8s):
    k8s.add_fleet()
    before, body = k8s.manifest(MOSS), {"displayName": "Moss", "dynamicFacts": {"nodes": 3}}
    for name, resource in (("spec-only", "clusters"), ("status-only", "clusters/status")):
        token = k8s.kube.account(name, [rule("clusters", "get"), rule(resource, "patch")])
        assert k8s.refusal("PATCH", MOSS, body, token=token)[0] == 403
    assert k8s.manifest(MOSS) == before


def test_a_create_that_lacks_the_right_to_its_dynamic_facts_stores_nothing(k8s):
    token = k8s.kube.account("no-status", [rule("clusters", "create")])
    assert k8s.refusal("POST", "/clusters", {"tenant": "t-acme", "dynamicFacts": {"nodes": 3}}, token=token)[0] == 403
    assert k8s.kube.list("Cluster") == []


@pytest.mark.parametrize("given", [{"facts": {f"f{n}": "x" for n in range(501)}}, {"displayName": "x" * 5000}])
def test_a_template_cannot_take_an_object_past_a_limit(embedded, given):
    embedded.add_templates(template("big", clusterTemplate=given))
    embedded.add_fleet()
    before = embedded.ok("GET", "/clusters")
    assert embedded.refusal("POST", "/clusters", {"tenant": "t-acme", "template": "big"})[0] == 413
    assert embedded.refusal("PATCH", MOSS, {"template": "big"})[0] == 413
    assert embedded.ok("GET", "/clusters") == before
