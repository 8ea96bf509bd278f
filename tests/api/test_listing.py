import pytest

from tests.support.kube import API_USER, FULL_SERVICE, RBAC, STOCK_SERVICE, manifest
from tests.support.processes import eventually
from tests.support.service import KubernetesService


def ids(api, query="", **options):
    return [item["id"] for item in api.ok("GET", f"/clusters{query}", **options)]


def lists_during(api, action):
    before = api.kube.requests_made("list", "clusters")
    action()
    return api.kube.requests_made("list", "clusters") - before


def test_sorts_and_filters_and_shows_what_get_shows(api):
    for name, tenant, shown in (("b", "t-1", "Z"), ("c", "t-1", ""), ("a", "t-2", "M")):
        api.ok("POST", "/clusters", {"id": name, "tenant": tenant, "displayName": shown})
    assert api.ok("GET", "/clusters/") == [api.ok("GET", f"/clusters/c-{name}") for name in "abc"]
    assert ids(api, "?sort_by=tenant") == ["c-b", "c-c", "c-a"]
    assert ids(api, "?sort_by=displayName&tenant=") == ["c-c", "c-a", "c-b"]
    assert (ids(api, "?tenant=t-1"), ids(api, "?tenant=t-1,x=y")) == (["c-b", "c-c"], [])


@pytest.mark.parametrize(("rules", "cached"), [(FULL_SERVICE, True), (STOCK_SERVICE, False)])
def test_lists_are_the_same_with_and_without_the_cache(kube, tmp_path, rules, cached):
    kube.apply(*(manifest("Cluster", f"c-{n:03}", {"tenantRef": {"name": f"t-{n % 2}"}}) for n in range(120)))
    with KubernetesService(tmp_path, kube, rules) as api:
        eventually(lambda: (lists_during(api, lambda: ids(api)) == 0) == cached)
        assert ids(api) == [f"c-{n:03}" for n in range(120)]
        assert ids(api, "?tenant=t-1") == [f"c-{n:03}" for n in range(1, 120, 2)]
        for _ in range(10):
            api.ok("POST", "/clusters", {"id": "c-new", "tenant": "t-new"})
            assert "installURL" in api.ok("GET", "/clusters?tenant=t-new")[0]
            api.ok("DELETE", "/clusters/c-new")
            assert ids(api, "?tenant=t-new") == []
        kube.delete("Cluster", "c-000")
        assert eventually(lambda: "c-000" not in ids(api))


def test_no_decision_is_remembered(k8s):
    k8s.add_fleet()
    token = k8s.kube.account("leaver", API_USER)
    assert ids(k8s, token=token) == ["c-moss"]
    k8s.kube.delete("RoleBinding", "leaver", api_version=RBAC)
    eventually(lambda: not k8s.kube.allows("leaver", API_USER[0]))
    assert k8s.refusal("GET", "/clusters", token=token)[0] == 403


def test_a_cached_install_url_depends_on_the_request_and_the_clock(k8s):
    k8s.ok("POST", "/tenants", {"id": "acme", "gitRepo": {"url": "ssh://x/y/z"}})
    k8s.kube.patch("Tenant", "t-acme", {"spec": {"clusterTemplate": {"tokenLifeTime": "4s"}}})
    k8s.ok("POST", "/clusters", {"tenant": "t-acme"})
    (shown,) = k8s.ok("GET", "/clusters", headers={"Host": 'api.example.com"', "X-Forwarded-Proto": "https"})
    assert shown["installURL"].startswith('https://api.example.com"/install/steward.json?token=')
    assert eventually(lambda: "installURL" not in k8s.ok("GET", "/clusters")[0])


def test_a_get_is_never_older_than_kubernetes_and_remembers_no_decision(k8s):
    k8s.add_fleet()
    token = k8s.kube.account("visitor", API_USER)
    for number in range(20):
        k8s.kube.patch("Cluster", "c-moss", {"spec": {"displayName": str(number)}})
        assert k8s.ok("GET", "/clusters/c-moss", token=token)["displayName"] == str(number)
    k8s.kube.delete("RoleBinding", "visitor", api_version=RBAC)
    eventually(lambda: not k8s.kube.allows("visitor", API_USER[0]))
    assert [k8s.refusal("GET", "/clusters/c-moss", token=each)[0] for each in (token, "unknown")] == [403, 401]


def test_a_view_that_is_kept_compressed_is_listed_whole(api):
    facts = {f"fact-{number}": "ü" * 100 for number in range(200)}
    created = api.add_fleet(facts=facts)
    assert facts.items() <= created["facts"].items()
    assert api.ok("GET", "/clusters") == [api.ok("GET", "/clusters/c-moss")] == [created]
