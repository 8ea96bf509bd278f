"""The shipped templates: what each gives, and that every way of using them gives the same."""

import itertools
import json
import re

import pytest
import yaml

from lieutenant_shim import bundled, yamlfiles
from lieutenant_shim.model import names, paths
from lieutenant_shim.templating.library import Library, named_by
from tests.support import released, tools
from tests.support.kube import manifest
from tests.support.library import apply_shipped
from tests.support.processes import Process, environment, shim
from tests.support.service import EmbeddedService, KubernetesService

LIBRARY = {names.name_of(template): template for template in yamlfiles.load_templates(bundled.TEMPLATES)}
INSTANCE = {"LIEUTENANT_INSTANCE": "main"}
PIPELINE = {"compilePipeline": LIBRARY["compile-pipeline"]["spec"]["compilePipeline"]}
RETAIN = {"deletionPolicy": "Retain"}


def additions(tenant, cluster):
    """What each template adds to `default`, for a tenant and a cluster of these ids."""
    unmanaged = {"gitRepoTemplate": {"repoType": "unmanaged"}}
    token = {"accessToken": {"secretRef": f"{cluster}-catalog-token"}}
    compiled = {"enableCompilePipeline": True, "gitRepoTemplate": token}
    production = RETAIN | {"tokenLifeTime": "2h", "facts": {"stage": "production"}}
    return {
        "default": ({}, {}),
        "unmanaged": (
            unmanaged | {"gitRepoURL": f"ssh://git@git.example.com/syn/{tenant}.git"},
            unmanaged | {"gitRepoURL": f"ssh://git@git.example.com/syn/{cluster}.git"},
        ),
        "compile-pipeline": (PIPELINE, compiled),
        "production": (RETAIN, production),
        "sandbox": (
            {"deletionPolicy": "Delete"},
            {"deletionPolicy": "Delete", "tokenLifeTime": "168h", "facts": {"stage": "sandbox"}},
        ),
        "customer": (RETAIN | PIPELINE, production | compiled),
        "eks": ({}, {"facts": {"cloud": "aws", "distribution": "eks", "region": "eu-central-1"}}),
        "openshift-exoscale": (
            {},
            {"facts": {"cloud": "exoscale", "distribution": "openshift4", "region": "ch-gva-2"}},
        ),
    }


def requests(name):
    """A tenant that names the template, its cluster, and a cluster of a plain tenant that names it."""
    return [
        ("Tenant", {"id": f"t-{name}", "template": name}),
        ("Cluster", {"id": f"c-of-{name}", "tenant": f"t-{name}"}),
        ("Cluster", {"id": f"c-{name}", "tenant": "t-default", "template": name}),
    ]


SELF_CONTAINED = list(additions("", ""))
"""The templates that ask for nothing. The library's own TemplateTests cover the others."""
REQUESTS = [request for name in SELF_CONTAINED for request in requests(name)]


def as_manifest(kind, body):
    spec = {"displayName": "Acme"} | ({"tenantRef": {"name": body["tenant"]}} if "tenant" in body else {})
    return manifest(kind, body["id"], spec, labels="template" in body and {names.TEMPLATE_LABEL: body["template"]})


def without_zeros(stored):
    return stored["spec"], stored["metadata"].get("labels"), stored["metadata"]["annotations"]


@pytest.fixture(scope="module")
def rendered():
    typed = yaml.safe_dump_all(as_manifest(*request) for request in REQUESTS)
    done = shim("render", "-f", "-", "--templates", bundled.TEMPLATES, "-o", "json", stdin=typed, **INSTANCE)
    assert done.returncode == 0, done.stderr
    return {names.name_of(item): item for item in json.loads(done.stdout)["items"]}


def test_the_library_lints_clean():
    done = shim("lint", bundled.TEMPLATES, "-o", "json")
    findings = [(finding["severity"], finding["rule"]) for finding in json.loads(done.stdout)["findings"]]
    assert (done.returncode, findings) == (0, [("note", "default-templated")])


def test_the_library_passes_its_own_tests():
    done = shim("test", bundled.TEMPLATES)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_template_is_named_by_a_test_and_in_the_docs():
    tests = [item.manifest for item in yamlfiles.load([bundled.TEMPLATES]) if item.kind == "TemplateTest"]
    named = [name for test in tests for given in test["spec"]["given"] for name in named_by(given)]
    assert Library(LIBRARY).ancestry([*named, "default"]) == set(LIBRARY)
    page = (tools.ROOT / "docs/writing-templates.md").read_text(encoding="utf-8")
    assert set(LIBRARY) <= set(re.findall(r"`([\w-]+)`", page.partition("## The library")[2].partition("\n## ")[0]))


@pytest.mark.slow
@pytest.mark.parametrize("commit", released.COMMITS)
def test_what_a_released_library_accepts_is_still_accepted_with_the_same_fields(commit, tmp_path):
    release = released.Release(commit)
    theirs = [names.name_of(template) for template in yamlfiles.load_templates(release.source / "templates")]
    odd = dict.fromkeys(
        ["cloud", "region", "distribution", "stage", "service_level", "maintenance_window"], "Any thing"
    )
    objects = [as_manifest("Tenant", {"id": f"t-{name}", "template": name}) for name in theirs]
    for number, (tenant, name, facts) in enumerate(itertools.product(theirs, theirs, [{}, odd])):
        cluster = as_manifest("Cluster", {"id": f"c-{number}", "tenant": f"t-{tenant}", "template": name})
        objects.append(paths.patched(cluster, {"spec": {"facts": facts}}))
    fleet = tmp_path / "fleet.json"
    fleet.write_text(json.dumps(objects))
    tried = release.shim("render", "-f", fleet, "--templates", release.source / "templates")
    refused = set(re.findall(r"error: (?:Tenant|Cluster) (\S+):", tried.stderr))
    accepted = [
        each
        for each in objects
        if refused.isdisjoint([names.name_of(each), paths.get(each, "spec", "tenantRef", "name")])
    ]
    assert len(accepted) > len(objects) / 4
    fleet.write_text(json.dumps(accepted))

    def specs(run, folder):
        done = run("render", "-f", fleet, "--templates", folder, "-o", "json")
        assert done.returncode == 0, re.findall(".*error: .*", done.stderr)
        return {names.name_of(item): item["spec"] for item in json.loads(done.stdout)["items"]}

    assert specs(shim, bundled.TEMPLATES) == specs(release.shim, release.source / "templates")


def test_every_template_is_described():
    assert all(paths.get(item, "metadata", "annotations", names.DESCRIPTION) for item in LIBRARY.values())


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_a_template_gives_a_tenant_its_fields_on_top_of_default(rendered, name):
    base = {
        "displayName": "Acme",
        "globalGitRepoURL": "https://gitlab.example.com/syn/commodore-defaults.git",
        "gitRepoTemplate": {"apiSecretRef": {"name": "gitlab"}, "path": "syn/tenants", "repoName": f"t-{name}"},
    }
    own_fields = paths.patched(rendered[f"t-{name}"]["spec"], {"clusterTemplate": None})
    assert own_fields == paths.patched(base, additions(f"t-{name}", "")[name][0])


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_a_template_gives_a_cluster_the_same_whether_it_or_its_tenant_names_it(rendered, name):
    for _, body in requests(name)[1:]:
        base = {
            "displayName": "Acme",
            "tenantRef": {"name": body["tenant"]},
            "facts": {"lieutenant-instance": "main"},
            "gitRepoTemplate": {"apiSecretRef": {"name": "gitlab"}, "path": "syn/catalogs", "repoName": body["id"]},
        }
        assert rendered[body["id"]]["spec"] == paths.patched(base, additions("", body["id"])[name][1])


def test_catalogs_use_the_secret_that_the_variable_gives_their_tenant():
    typed = yaml.safe_dump_all(as_manifest(*request) for request in requests("default")[:2])
    templates = bundled.TEMPLATES / "example/default.yaml"
    done = shim("render", "-f", "-", templates, stdin=typed, DEFAULT_API_SECRET_REF_NAME="ours")
    secrets = [item["spec"]["gitRepoTemplate"]["apiSecretRef"] for item in yaml.safe_load_all(done.stdout)]
    assert secrets == [{"name": "ours"}] * 2


def assert_api_gives(service, rendered):
    for kind, body in REQUESTS:
        route = f"/{kind.lower()}s"
        service.ok("POST", route, {"displayName": "Acme", **body})
        assert without_zeros(service.manifest(f"{route}/{body['id']}")) == without_zeros(rendered[body["id"]])


def test_the_embedded_store_gives_what_render_gives(tmp_path, rendered):
    with EmbeddedService(tmp_path, bundled.TEMPLATES, **INSTANCE) as service:
        assert_api_gives(service, rendered)


def test_kubectl_applies_the_library_and_kubernetes_gives_what_render_gives(tmp_path, either_kube, rendered):
    apply_shipped(either_kube)
    stored = {names.name_of(template): template["spec"] for template in either_kube.list("TenantTemplate")}
    assert stored == {name: template["spec"] for name, template in LIBRARY.items()}
    with KubernetesService(tmp_path, either_kube, **INSTANCE) as service:
        assert_api_gives(service, rendered)


def test_what_kubectl_applies_from_the_checkout_says_nothing_of_a_git_server(kube):
    kube.kubectl("apply", "-k", bundled.TEMPLATES)
    stored = {names.name_of(template): template["spec"] for template in kube.list("TenantTemplate")}
    assert stored.keys() == LIBRARY.keys() - {"default", "unmanaged"}
    assert not re.search("example|GitRepoURL|apiSecretRef|repoName", json.dumps(stored), re.IGNORECASE)


def test_the_operator_undoes_nothing_that_a_template_gave(tmp_path, syn_kube, peer, rendered):
    """No Secret names a Git server, so the operator contacts none."""
    apply_shipped(syn_kube)
    syn_kube.apply(*rendered.values())
    flags = ["--skip-vault-setup", "--metrics-bind-address=0", "--health-probe-bind-address=0"]
    command = [peer("--operator"), *flags, "--watch-namespace", syn_kube.namespace]
    operator = Process(command, tmp_path / "operator.log", environment(KUBECONFIG=syn_kube.plane.kubeconfig()))

    def reconciled():
        stored = syn_kube.list("Tenant") + syn_kube.list("Cluster")
        seen = all(paths.get(item, "spec", "gitRepoTemplate", "creationPolicy") for item in stored)
        return seen and stored

    try:
        stored = operator.wait_until(reconciled)
    finally:
        operator.kill()
    for item in stored:
        assert paths.patched(item["spec"], rendered[names.name_of(item)]["spec"]) == item["spec"]
        assert item["spec"]["gitRepoTemplate"]["deletionPolicy"] == item["spec"].get("deletionPolicy", "Archive")
