"""What the tokens of a cluster and of its tenant may change, with the accounts of templates/access."""

import copy
import re
import shlex
from typing import NamedTuple

import pytest
import yaml

from lieutenant_shim.model import limits, paths
from tests.support import policy, tools
from tests.support.controller import Controller, install
from tests.support.kube import Kube, manifest, rule
from tests.support.policy import token_of
from tests.support.processes import eventually
from tests.support.service import KubernetesService

PROTECTED = "syn.tools/protected-delete"
REPOSITORY = {
    "path": "acme",
    "repoName": "moss",
    "displayName": "Moss",
    "deployKeys": {"steward": {"type": "ssh-rsa", "key": "AAAA"}, "ci": {"type": "ssh-rsa", "key": "CCCC"}},
}
SPEC = {
    "displayName": "Moss",
    "tenantRef": {"name": "t-acme"},
    "facts": {"cloud": "x", "stage": "production", "lieutenant-instance": "prod"},
    "gitRepoTemplate": REPOSITORY,
}


def metadata(**fields):
    return {"metadata": fields}


def spec(**fields):
    return {"spec": fields}


def repository(**fields):
    return spec(gitRepoTemplate=fields)


def status(**fields):
    return {"status": fields}


def managed(fields):
    entry = {"manager": "x", "operation": "Update", "apiVersion": "syn.tools/v1alpha1", "fieldsType": "FieldsV1"}
    return metadata(managedFields=[entry | {"fieldsV1": fields}])


def nested(depth):
    return {"f:a": nested(depth - 1)} if depth else {}


REPORTS = [
    status(facts={"nodes": "3"}),
    status(facts=None),
    status(compileMeta={"global": {"gitSha": "abc"}, "instances": {"argocd": {"component": "argocd"}}}),
]
OWN_CHANGES = [
    spec(facts={"cloud": "y", "region": "y", "distribution": "y"}),
    repository(deployKeys={"steward": {"type": "ssh-ed25519", "key": "BBBB", "writeAccess": False}}),
    repository(deployKeys={"steward": None}),
    # What a Go client adds when it writes an object back.
    repository(apiSecretRef={}, accessToken={}, deployKeys={"ci": {"writeAccess": False}}),
]
REFUSED = [
    ("status.bootstrapToken", status(bootstrapToken=None)),
    ("status.bootstrapToken.token", status(bootstrapToken={"token": "mine"})),
    ("status.bootstrapToken.tokenValid", status(bootstrapToken={"tokenValid": False})),
    ("status.bootstrapToken.validUntil", status(bootstrapToken={"validUntil": "2999-01-01T00:00:00Z"})),
    ("metadata.labels", metadata(labels={"stage": ""})),
    ("metadata.labels", metadata(labels=None)),
    ("metadata.finalizers", metadata(finalizers=["example.com/stay"])),
    ("ownerReferences", metadata(ownerReferences=[{"apiVersion": "v1", "kind": "Pod", "name": "no", "uid": "1"}])),
    ("annotation", metadata(annotations=None)),
    (PROTECTED, metadata(annotations={PROTECTED: "false"})),
    (PROTECTED, metadata(annotations={PROTECTED: None})),
    ("lieutenant-shim.dev/omit", metadata(annotations={"lieutenant-shim.dev/omit": ""})),
    ("argocd.argoproj.io/sync-options", metadata(annotations={"argocd.argoproj.io/sync-options": "Prune=false"})),
    ("metadata.managedFields", managed(nested(50))),
    ("metadata.managedFields", managed({"f:" + "a" * 1100 * 1024: {}})),
    ("spec.tenantRef", spec(tenantRef={"name": "t-other"})),
    ("spec.tenantRef", spec(tenantRef=None)),
    ("spec.tenantRef", {"spec": None}),
    ("lieutenant-instance", spec(facts={"lieutenant-instance": "other"})),
    ("the fact", spec(facts=None)),
    ("change the fact stage", spec(facts={"stage": "sandbox"})),
    ("change the fact stage", spec(facts={"stage": None})),
    ("change the fact service_level", spec(facts={"service_level": "gold"})),
    ("remove the fact cloud", spec(facts={"cloud": None})),
    ("remove the fact cloud", spec(facts={"cloud": ""})),
    ("the annotation note", metadata(annotations={"note": "x"})),
    *(
        (f"spec.{field}", spec(**{field: value}))
        for field, value in {
            "gitRepoURL": "ssh://git@git.example.com/other/fern.git",
            "displayName": "Fern",
            "gitHostKeys": "x",
            "tenantGitRepoRevision": "x",
            "globalGitRepoRevision": "x",
            "tokenLifeTime": "9h",
            "deletionPolicy": "Delete",
            "creationPolicy": "Adopt",
            "enableCompilePipeline": True,
            "gitRepoTemplate": None,
        }.items()
    ),
    *(
        (f"spec.gitRepoTemplate.{field}", repository(**{field: value}))
        for field, value in {
            "path": "other",
            "repoName": "",
            "repoType": "unmanaged",
            "displayName": "Not the cluster's",
            "creationPolicy": "Adopt",
            "deletionPolicy": "Delete",
            "apiSecretRef": {"name": "git", "namespace": "other"},
            "accessToken": {"secretRef": "c-other"},
            "ciVariables": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "c-other", "key": "token"}}}],
            "templateFiles": {"a": ""},
            "generatedDeployKeys": {"mine": {}},
            "deployKeys": None,
        }.items()
    ),
    ("but steward", repository(deployKeys={"mine": {}})),
    ("but steward", repository(deployKeys={"ci": {"key": "BBBB"}})),
    ("but steward", repository(deployKeys={"ci": {"key": None}})),
    ("but steward", repository(deployKeys={"ci": {"writeAccess": True}})),
    ("read-only", repository(deployKeys={"steward": {"writeAccess": True}})),
    ("16384 characters", repository(deployKeys={"steward": {"key": "A" * 16385}})),
]


class Fleet(NamedTuple):
    kube: Kube
    api: KubernetesService
    cluster: str
    """The token of c-moss."""
    tenant: str
    """The token of its tenant."""

    def patch(self, token, patch, **options):
        return policy.patch_as(self.kube, token, "c-moss", patch, **options)


@pytest.fixture(scope="module")
def fleet(plane, tmp_path_factory):
    kube, folder = Kube(plane), tmp_path_factory.mktemp("trust")
    policy.enforce(plane)
    install(kube, "templates/access")
    for shipped in ("rbac.yaml", "install-key/secret.yaml"):
        kube.apply(*yaml.safe_load_all((tools.ROOT / "deploy/api" / shipped).read_text()))
    with (
        Controller(folder, kube),
        KubernetesService(folder, kube, KUBECONFIG=plane.kubeconfig(kube.account("lieutenant-shim"))) as api,
    ):
        kube.apply(
            manifest("Tenant", "t-acme", {}), manifest("Cluster", "c-moss", SPEC, annotations={PROTECTED: "true"})
        )
        eventually(lambda: kube.get("Cluster", "c-moss").get("status"))
        for account in ("c-moss", "t-acme"):
            eventually(lambda account=account: kube.allows(account, rule("clusters/status", "patch", "c-moss")))
        yield Fleet(kube, api, token_of(kube, "c-moss"), token_of(kube, "t-acme"))


@pytest.mark.parametrize("patch", REPORTS + OWN_CHANGES)
def test_a_cluster_may_report_about_itself(fleet, patch):
    answer = fleet.patch(fleet.cluster, patch)
    assert answer.ok, answer.text


@pytest.mark.parametrize("patch", REPORTS)
def test_a_tenant_may_report_about_its_cluster(fleet, patch):
    answer = fleet.patch(fleet.tenant, patch)
    assert answer.ok, answer.text


@pytest.mark.parametrize(("cause", "patch"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_any_other_change_is_refused_and_named_though_an_admin_may_make_it(fleet, cause, patch):
    answer = fleet.patch(fleet.cluster, patch)
    assert answer.status_code == 403, answer.text[:500]
    assert "a cluster's own account may" in answer.json()["message"]
    assert cause in answer.json()["message"]
    assert fleet.patch(fleet.tenant, patch).status_code == 403
    assert fleet.patch(fleet.kube.plane.admin_token, patch).ok


@pytest.mark.parametrize("patch", [repository(), status(bootstrapToken={})])
def test_a_cluster_may_not_add_even_an_empty_repository_or_token(kube, patch):
    policy.enforce(kube.plane)
    kube.apply(manifest("Cluster", "c-bare", {}))
    token = kube.account("c-bare", [rule("clusters clusters/status", "patch")])
    assert policy.patch_as(kube, token, "c-bare", patch).status_code == 403


def test_a_former_tenant_that_still_has_its_right_is_held_to_the_same_list(fleet):
    former = fleet.kube.account("t-former", [rule("clusters/status", "patch", "c-moss")])
    assert fleet.patch(former, status(bootstrapToken={"tokenValid": False})).status_code == 403


def test_through_the_api_the_same_rules_hold(fleet):
    api, moss = fleet.api, "/clusters/c-moss"
    report = {"displayName": "Moss", "gitRepo": {"deployKey": "ssh-rsa AAAA"}, "dynamicFacts": {"nodes": 3}}
    assert api.ok("PATCH", moss, report, token=fleet.cluster)["dynamicFacts"] == {"nodes": 3}
    api.ok("POST", f"{moss}/compileMeta", {"global": {"version": "v1"}}, token=fleet.tenant)
    for method, path, body, cause in (
        ("PATCH", moss, {"facts": {"stage": "sandbox"}, "dynamicFacts": {}}, "the fact stage"),
        ("PATCH", moss, {"facts": {"cloud": None}}, "the fact cloud"),
        ("PATCH", moss, {"displayName": "Fern"}, "displayName"),
        ("PATCH", moss, {"annotations": {PROTECTED: "false"}}, PROTECTED),
        ("PATCH", moss, {"gitRepo": {"url": "ssh://git@git.example.com/other/fern.git"}}, "spec.gitRepo"),
        ("POST", f"{moss}/bootstrapToken", None, "status.bootstrapToken"),
    ):
        code, reason = api.refusal(method, path, body, token=fleet.cluster)
        assert (code, cause in reason) == (403, True), reason


def test_the_example_in_the_docs_is_refused_as_shown(fleet):
    page = (tools.ROOT / "docs/trust.md").read_text().replace("\\\n", "")
    command, shown = re.search(r"\$ kubectl (.*)\nError .* \.\.\. (.*)", page).groups()
    done = fleet.kube.kubectl(*shlex.split(command.replace("lieutenant", fleet.kube.namespace)), check=False)
    assert shown in done.stderr


def writable(table):
    return [path for path in table if path[0] == "status" or path == ("spec", "facts")]


def test_the_policy_has_the_numbers_of_the_api():
    shipped = next(yaml.safe_load_all((tools.ROOT / "deploy/policy/policy.yaml").read_text()))
    variables = {each["name"]: each["expression"] for each in shipped["spec"]["variables"]}
    for name, table in (("maxEntries", limits.ENTRIES), ("maxBytes", limits.BYTES)):
        assert yaml.safe_load(variables[name]) == {".".join(path): table[path] for path in writable(table)}


def filled(fleet, path, value):
    """A patch that replaces the value at `path`, and the cluster before and after it."""
    old = fleet.kube.get("Cluster", "c-moss")
    new = copy.deepcopy(old)
    if isinstance(value, dict) and path[0] != "status":
        value = paths.get(old, *path) | value
    paths.put(new, path, value)
    return paths.diff(old, new), old, new


def entries(path, count):
    return {f"k{n}": {"url": "x"} if path[-1] in ("packages", "instances") else "x" for n in range(count)}


@pytest.mark.parametrize("path", [path for path in limits.ENTRIES if path[0] == "status"], ids=".".join)
def test_the_policy_and_the_api_count_entries_alike(fleet, path):
    for extra, expected in ((0, 200), (1, 403)):
        patch, old, new = filled(fleet, path, entries(path, limits.ENTRIES[path] + extra))
        answer = fleet.patch(fleet.cluster, patch)
        assert answer.status_code == expected, answer.text[:500]
        assert len(limits.problems(new, old)) == extra
    assert f"{'.'.join(path)} may have at most {limits.ENTRIES[path]} entries" in answer.text


@pytest.mark.parametrize(
    ("path", "holding"),
    [
        (("spec", "facts"), lambda text: {"region": text}),
        (("status", "facts"), lambda text: {"a": text}),
        (("status", "compileMeta"), lambda text: {"instances": {"a": {"url": text}}, "global": {"path": "b"}}),
    ],
)
def test_the_policy_and_the_api_count_bytes_alike(fleet, path, holding):
    def size(value):
        return len(value.encode()) if isinstance(value, str) else sum(size(k) + size(v) for k, v in value.items())

    room = limits.BYTES[path] - size(paths.get(filled(fleet, path, holding("é"))[2], *path))
    for extra, expected in ((0, 200), (1, 403)):
        patch, old, new = filled(fleet, path, holding("é" + "x" * (room + extra)))
        answer = fleet.patch(fleet.cluster, patch)
        assert answer.status_code == expected, answer.text[:500]
        assert len(limits.problems(new, old)) == extra


def test_a_cluster_that_is_past_a_limit_already_may_still_report_but_not_grow(kube):
    policy.enforce(kube.plane)
    kube.apply(manifest("Cluster", "c-big", {}))
    kube.patch("Cluster", "c-big/status", status(facts=entries(("facts",), 600)))
    token = kube.account("c-big", [rule("clusters/status", "patch")])
    assert policy.patch_as(kube, token, "c-big", status(facts={"k0": "y", "k1": None})).ok
    assert policy.patch_as(kube, token, "c-big", status(facts={"more": "y"})).status_code == 403


def install_url(fleet, name):
    fleet.kube.apply(manifest("Cluster", name, {"tenantRef": {"name": "t-acme"}}))
    return eventually(lambda: fleet.api.ok("GET", f"/clusters/{name}").get("installURL"))


def installed_token(fleet, url):
    return eventually(lambda: fleet.api.ok("GET", url, token=None))["items"][-1]["stringData"]["token"]


def test_an_account_from_templates_access_is_handed_out_whatever_the_clusters_name(fleet):
    assert installed_token(fleet, install_url(fleet, "plain.name")) == token_of(fleet.kube, "plain.name")


def test_an_account_that_was_there_before_is_handed_out_only_once_it_is_marked(fleet):
    fleet.kube.account("deployer")
    fleet.kube.token_secret("deployer")
    url = install_url(fleet, "deployer")
    assert "lieutenant-shim.dev/cluster=deployer" in fleet.api.refusal("GET", url, token=None)[1]
    fleet.kube.kubectl("annotate", "serviceaccount", "deployer", "lieutenant-shim.dev/cluster=deployer")
    assert installed_token(fleet, url) == token_of(fleet.kube, "deployer")


def test_a_cluster_does_not_get_the_token_of_a_tenant_with_its_name(fleet):
    fleet.kube.apply(manifest("Tenant", "c-same", {}))
    token_of(fleet.kube, "c-same")
    assert "not made for this cluster" in fleet.api.refusal("GET", install_url(fleet, "c-same"), token=None)[1]


def test_a_cluster_does_not_get_the_account_that_the_controller_may_impersonate(fleet):
    url = install_url(fleet, "provisioner")
    token_of(fleet.kube, "provisioner")
    assert "not made for this cluster" in fleet.api.refusal("GET", url, token=None)[1]


def test_a_role_that_may_not_read_accounts_hands_out_no_token_and_the_url_stays_good(kube, tmp_path):
    rules = [rule("clusters", "list"), rule("clusters/status", "update"), rule("secrets", "get list", group="")]
    with KubernetesService(tmp_path, kube, rules) as api:
        kube.account("c-moss")
        kube.token_secret("c-moss")
        url = api.add_fleet()["installURL"]
        code, reason = api.refusal("GET", url, token=None)
        assert (code, "may not get ServiceAccounts" in reason) == (503, True)
        kube.account("lieutenant-api", [*rules, rule("serviceaccounts", "get", group="")])
        assert api.get(url, token=None).ok
