"""What our commands make the real Lieutenant Operator do to Git, which is a stand-in for GitLab on loopback."""

from contextlib import contextmanager

import pytest

from tests.support import peers
from tests.support.gitlab import GitLab
from tests.support.kube import Kube, manifest
from tests.support.processes import eventually, shim

CONFIGURATION = "parameters: {precious: true}\n"


@pytest.fixture
def gitlab():
    with GitLab() as started:
        yield started


@pytest.fixture
def operated(peer, syn_plane, gitlab, tmp_path):
    """Gives a new namespace, which an operator watches until the block ends."""

    @contextmanager
    def namespace():
        kube = Kube(syn_plane)
        kube.apply(gitlab.secret("git"))
        (tmp_path / kube.namespace).mkdir()
        with peers.operator(peer("--operator"), kube, tmp_path / kube.namespace):
            yield kube

    return namespace


def run(kube, *arguments, stdin=None):
    done = shim(*arguments, "-n", kube.namespace, stdin=stdin, KUBECONFIG=kube.plane.kubeconfig())
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository(name, path):
    return {"path": path, "repoName": name, "apiSecretRef": {"name": "git"}, "creationPolicy": "Adopt"}


def at_rest(kube, gitlab, count):
    """Whether every repository is there, and each cluster has its file in that of its tenant."""
    repositories = {each["metadata"]["name"]: each for each in kube.list("GitRepo")}
    assert [each.get("status", {}).get("phase") for each in repositories.values()] == ["created"] * count
    for cluster in kube.list("Cluster"):
        file, tenant = f"{cluster['metadata']['name']}.yml", cluster["spec"]["tenantRef"]["name"]
        assert repositories[tenant]["spec"]["templateFiles"].get(file, "").startswith("classes:")
        assert file in gitlab.projects[f"tenants/{tenant}"].files
        assert cluster["spec"].get("gitRepoURL")
    return True


def test_import_and_migrate_delete_nothing_in_git(operated, gitlab, tmp_path):
    with operated() as kube:
        for number in range(30):
            tenant, cluster = f"t-{number}", f"c-{number}"
            spec = {"tenantRef": {"name": tenant}, "gitRepoTemplate": repository(cluster, "catalogs")}
            kube.apply(manifest("Tenant", tenant, {"gitRepoTemplate": repository(tenant, "tenants")}))
            kube.apply(manifest("Cluster", cluster, spec))
        eventually(lambda: at_rest(kube, gitlab, 60), 180)
        exported = run(kube, "export")
    for number in range(30):
        gitlab.projects[f"tenants/t-{number}"].files[f"c-{number}.yml"] = CONFIGURATION
    gitlab.events.clear()
    (tmp_path / "templates").mkdir()
    embedded = ("--data-dir", tmp_path / "data", "--templates", tmp_path / "templates")
    assert shim("import", "-f", "-", "--apply", *embedded, stdin=exported).returncode == 0

    for command in (("import", "-f", "-"), ("migrate", "--data-dir", tmp_path / "data")):
        with operated() as kube:
            assert "60 copied" in run(kube, *command, "--apply", stdin=exported)
            eventually(lambda kube=kube: at_rest(kube, gitlab, 60), 180)
            again = run(kube, *command, stdin=exported)
        assert gitlab.events == []
        assert again.startswith("0 to copy")
