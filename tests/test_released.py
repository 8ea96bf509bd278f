"""Today's code opens what a real earlier release has stored.

test_stored.py opens fixed samples. Here the release itself runs, with the templates that it shipped.
"""

import shutil
from typing import NamedTuple

import pytest
import yaml

from tests.support import released
from tests.support.controller import OURS, Controller, install
from tests.support.kube import manifest
from tests.support.processes import SHIM, Process, environment, eventually, free_port, shim
from tests.support.service import EmbeddedService, KubernetesService

VARIABLES = {"DEFAULT_API_SECRET_REF_NAME": "git-api", "LIEUTENANT_INSTANCE": "prod"}
REPORT = {
    "gitRepo": {"deployKey": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "k" * 43},
    "dynamicFacts": {"kubernetesVersion": {"major": "1", "minor": "34"}, "nodes": 3},
}
COMPILED = {"lastCompile": "2026-01-02T03:04:05Z", "instances": {"argocd": {"component": "argocd", "version": "v1"}}}


class Store(NamedTuple):
    """`serve(program)` starts that program's API, and `variables` lead a command to the same objects."""

    serve: object
    variables: dict


@pytest.fixture(scope="module", params=released.COMMITS)
def release(request):
    return released.Release(request.param)


@pytest.fixture(params=["embedded", "kubernetes"])
def store(request, release, tmp_path):
    library = shutil.copytree(release.source / "templates", tmp_path / "templates")
    if request.param == "embedded":
        return Store(
            lambda program: EmbeddedService(tmp_path, program=program, **VARIABLES),
            {"SHIM_DATA_DIR": tmp_path / "data"} | VARIABLES,
        )
    kube = request.getfixturevalue("kube")
    kube.apply(*(yaml.safe_load(path.read_text()) for path in library.glob("*.yaml") if path.stem != "kustomization"))
    return Store(
        lambda program: KubernetesService(tmp_path, kube, program=program, **VARIABLES),
        {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace} | VARIABLES,
    )


def add_fleet(api):
    api.ok("POST", "/tenants", {"id": "t-acme", "displayName": "Äcme <&> 株式会社", "template": "customer"})
    api.ok("POST", "/tenants", {"id": "t-own", "gitRepo": {"url": "ssh://git@git.example.com/own/config.git"}})
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme", "template": "eks", "annotations": {"a": "b"}})
    api.ok("POST", "/clusters", {"id": "c-mine", "tenant": "t-own", "template": "eks", "facts": {"region": "given"}})
    api.ok("POST", "/clusters", {"id": "c-edited", "tenant": "t-acme", "template": "eks"})
    api.ok("PATCH", "/clusters/c-edited", {"facts": {"region": "patched"}})
    api.ok("PATCH", "/clusters/c-moss", REPORT)
    api.ok("POST", "/clusters/c-moss/compileMeta", COMPILED)


def answers(api):
    """Each object's view and manifest, and whether it has an install URL, whose secret is each version's own."""
    found = {}
    for kind in ("tenants", "clusters"):
        for view in api.each(f"/{kind}"):
            view["installURL"] = "installURL" in view
            found[view["id"]] = view | {"manifest": api.manifest(f"/{kind}/{view['id']}")}
    return found


def assert_same_objects(by_release, by_today):
    """Today's code may answer with more members."""
    assert by_release.keys() == by_today.keys()
    for name, expected in by_release.items():
        assert {key: by_today[name].get(key) for key in expected} == expected


def test_an_upgrade_gives_the_same_objects_and_knows_which_fields_follow_a_template(release, store):
    with store.serve(release.program) as api:
        add_fleet(api)
        by_release = answers(api)
    assert len(by_release) == 5

    with store.serve(SHIM) as api:
        by_today = answers(api)
        assert_same_objects(by_release, by_today)

        done = shim("rollout", "--apply", **store.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        assert answers(api) == by_today

        eks = (release.source / "templates/eks.yaml").read_text()
        api.add_templates(yaml.safe_load(eks.replace("eu-central-1", "eu-north-1")))
        done = shim("rollout", "--apply", **store.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        regions = {name: view["facts"]["region"] for name, view in answers(api).items() if "tenant" in view}
        assert regions == {"c-moss": "eu-north-1", "c-mine": "given", "c-edited": "patched"}


def test_todays_controller_takes_over_from_the_releases_and_locks_no_steward_out(release, kube, tmp_path):
    def made():
        """What an installed Steward depends on."""
        found = [kube.get(kind, "c-moss", api_version="v1") for kind in ("ServiceAccount", "Secret")]
        cluster = kube.get("Cluster", "c-moss")
        return [(each["metadata"]["uid"], each.get("data")) for each in found], cluster["spec"], cluster["status"]

    def is_ready():
        instance = kube.get("ResourceTemplateInstance", "cluster-access.cluster.c-moss", api_version=OURS)
        token = kube.get("Cluster", "c-moss").get("status", {}).get("bootstrapToken")
        return token and (instance or {}).get("status", {}).get("state") == "Ready"

    kube.kubectl("apply", "--kustomize", release.source / "templates")
    install(kube, release.source / "templates/access")
    kube.apply(
        manifest("Tenant", "t-acme", {}, labels={"lieutenant-shim.dev/template": "customer"}),
        manifest(
            "Cluster", "c-moss", {"tenantRef": {"name": "t-acme"}}, labels={"lieutenant-shim.dev/template": "eks"}
        ),
    )
    env = environment(KUBECONFIG=kube.plane.kubeconfig(), NAMESPACE=kube.namespace, SHIM_PORT=free_port())
    old = Process([release.program, "controller"], tmp_path / "released.log", env)
    try:
        old.wait_until(is_ready)
        assert old.terminate() == 0
    finally:
        old.kill()
    before = made()

    with Controller(tmp_path, kube) as controller:
        controller.catch_up()
        controller.settle("cluster-access")
        assert made() == before

        install(kube, "templates/access")
        controller.catch_up()
        controller.settle("cluster-access")
        assert made() == before

    with KubernetesService(tmp_path, kube) as api:
        url = eventually(lambda: api.ok("GET", "/clusters/c-moss").get("installURL"))
        assert api.get(url, token=None).ok
