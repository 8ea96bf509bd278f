"""Beside the real Lieutenant Operator. No Secret names a Git server and Vault is off, so it contacts nothing."""

import base64
import re

import pytest

from tests.support import peers
from tests.support.kube import Kube
from tests.support.library import apply_shipped
from tests.support.processes import eventually, shim
from tests.support.service import Api, KubernetesService

# What the operator sets on its own account, whatever the templates say.
OWN_FIELDS = re.compile(r"gitRepoTemplate\.(\w+Policy|repoType|displayName|ciVariables|templateFiles\..*)")
UNMANAGED = {"url": "ssh://git@git.example.com/own/config.git", "type": "unmanaged"}
REQUESTS = {
    "default": ({}, {}),
    "url": (
        {"gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}},
        {"gitRepo": {"url": "ssh://git@git.example.com/acme/moss.git"}},
    ),
    "unmanaged-url": (
        {"gitRepo": UNMANAGED},
        {"gitRepo": UNMANAGED | {"url": "ssh://git@git.example.com/own/moss.git"}},
    ),
    "unmanaged": ({"template": "unmanaged"}, {"template": "eks"}),
    "customer": ({"template": "customer"}, {"template": "openshift-exoscale"}),
    "sandbox": ({"template": "sandbox"}, {"facts": {"stage": "mine"}}),
}


@pytest.fixture(scope="module")
def operator(peer, syn_plane, tmp_path_factory):
    kube = Kube(syn_plane)
    with peers.operator(peer("--operator"), kube, tmp_path_factory.mktemp("operator")) as started:
        yield kube, started


@pytest.fixture(scope="module")
def api(operator, tmp_path_factory):
    kube, _ = operator
    apply_shipped(kube)
    with KubernetesService(tmp_path_factory.mktemp("api"), kube, DEFAULT_API_SECRET_REF_NAME="absent") as api:
        yield api


def fields(value, path=""):
    """Each set field. The operator writes Go's zero values too, which mean nothing."""
    if isinstance(value, dict):
        return {name: leaf for key, item in value.items() for name, leaf in fields(item, f"{path}.{key}").items()}
    return {path[1:]: value} if value else {}


def passes(operator):
    with Api(operator[1].url, None) as client:
        found = re.findall(
            r'^controller_runtime_reconcile_total\{controller="cluster".* (\d+)$', client.get("").text, re.M
        )
    return sum(map(int, found))


def adopted(kube, name):
    """The tenant and the cluster, once the operator has been through all its steps for both."""
    tenant, cluster = kube.get("Tenant", f"t-{name}"), kube.get("Cluster", f"c-{name}")
    assert f"c-{name}.yml" in tenant["spec"]["gitRepoTemplate"].get("templateFiles", {})
    assert cluster["metadata"].get("finalizers")
    assert cluster["metadata"].get("ownerReferences")
    return tenant, cluster


def account_token(kube, name):
    secret = eventually(lambda: (kube.get("Secret", name, api_version="v1") or {}).get("data"))
    return base64.b64decode(secret["token"]).decode()


def create(api, name, tenant, cluster):
    return (
        api.ok("POST", "/tenants?view=manifest", {"id": name, "displayName": name} | tenant),
        api.ok("POST", "/clusters?view=manifest", {"id": name, "displayName": name, "tenant": f"t-{name}"} | cluster),
    )


@pytest.mark.parametrize("name", REQUESTS)
def test_the_operator_keeps_all_that_we_wrote_and_finds_nothing_left_to_fill(api, name):
    created = create(api, name, *REQUESTS[name])
    for before, after in zip(created, eventually(lambda: adopted(api.kube, name)), strict=True):
        ours, now = fields(before["spec"]), fields(after["spec"])
        if now["gitRepoTemplate.repoType"] == "auto":
            ours.pop("gitRepoURL", None)  # The operator takes it from the Git server, which it cannot ask here.
        assert {path: now.get(path) for path in ours} == ours
        assert [path for path in now.keys() - ours.keys() if not OWN_FIELDS.fullmatch(path)] == []
        assert before["metadata"]["annotations"].items() <= after["metadata"]["annotations"].items()
    assert after["status"]["bootstrapToken"] == before["status"]["bootstrapToken"]
    if (template := before["spec"]["gitRepoTemplate"]).get("repoType") != "unmanaged":
        repository = eventually(lambda: api.kube.get("GitRepo", f"c-{name}"))["spec"]
        assert (repository["path"], repository["repoName"]) == (template["path"], template["repoName"])


def test_the_operators_accounts_can_do_their_work_and_then_neither_side_rewrites_the_other(api, operator):
    kube = api.kube
    create(api, "work", {"template": "unmanaged"}, {})
    eventually(lambda: adopted(kube, "work"))
    steward, pipeline = account_token(kube, "c-work"), account_token(kube, "t-work")
    installed = api.ok("GET", api.ok("GET", "/clusters/c-work")["installURL"], token=None)
    assert installed["items"][-1]["stringData"]["token"] == steward
    report = {"gitRepo": {"deployKey": "ssh-rsa AAAA\n"}, "facts": {"cloud": "x"}, "dynamicFacts": {"os": {"a": "<"}}}
    compiled = {"lastCompile": "2026-03-01T12:00:00.123+02:00", "global": {"gitSha": "abc"}}
    eventually(lambda: api.ok("PATCH", "/clusters/c-work", report, token=steward))
    eventually(lambda: api.ok("POST", "/clusters/c-work/compileMeta", compiled, token=pipeline) is None)

    def provoke():
        """Make the operator go over both objects, without touching them: it owns the tenant's Role too."""
        before = passes(operator)
        for name in ("t-work", "c-work"):
            kube.delete("RoleBinding", name, api_version="rbac.authorization.k8s.io/v1")
            eventually(lambda name=name: kube.get("RoleBinding", name, api_version="rbac.authorization.k8s.io/v1"))
        eventually(lambda: passes(operator) >= before + 2)
        return adopted(kube, "work")

    provoke()
    settled = provoke()
    assert not settled[1]["status"]["bootstrapToken"].get("tokenValid")
    for _ in range(3):
        eventually(lambda: api.ok("PATCH", "/clusters/c-work", report, token=steward))
        for path in ("/tenants/t-work", "/clusters/c-work"):
            api.ok("PUT", path, api.ok("GET", path))
        assert provoke() == settled  # The resource versions too.


def test_a_cluster_that_came_first_is_filled_by_the_operator_as_we_would_have(api):
    api.ok("POST", "/clusters", {"id": "early", "tenant": "t-early"})
    api.ok("POST", "/tenants", {"id": "early"})
    _, early = eventually(lambda: adopted(api.kube, "early"))
    ours = api.ok("POST", "/clusters?dryRun=All&view=manifest", {"id": "later", "tenant": "t-early"})
    expected = fields(ours["spec"]) | {"gitRepoTemplate.repoName": "c-early"}
    assert {path: value for path, value in fields(early["spec"]).items() if not OWN_FIELDS.fullmatch(path)} == expected


def test_the_operator_lets_go_of_a_cluster_that_we_delete(api):
    create(api, "gone", {"template": "unmanaged"}, {})
    eventually(lambda: adopted(api.kube, "gone"))
    api.ok("DELETE", "/clusters/c-gone")
    eventually(lambda: api.get("/clusters/c-gone").status_code == 404)


def test_the_operators_copy_of_a_deletion_policy_follows_a_move_and_a_rollout(api):
    def policies():
        return [api.kube.get("GitRepo", name)["spec"].get("deletionPolicy") for name in ("t-policy", "c-policy")]

    create(api, "policy", {"templates": ["sandbox", "unmanaged"]}, {})
    eventually(lambda: adopted(api.kube, "policy"))
    # The operator also fills a GitRepo from its cache of the owner, which for a moment lacks the copy.
    eventually(lambda: policies() == ["Delete", "Delete"])
    api.ok("PATCH", "/tenants/t-policy", {"templates": ["production", "unmanaged"]})
    variables = {"KUBECONFIG": api.kube.plane.kubeconfig(), "NAMESPACE": api.kube.namespace}
    assert shim("rollout", "--tenant", "t-policy", "--apply", **variables).returncode == 0
    eventually(lambda: policies() == ["Retain", "Retain"])
