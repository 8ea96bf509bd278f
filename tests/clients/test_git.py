"""What our commands make the real Lieutenant Operator do to Git, which is a stand-in for GitLab on loopback."""

from contextlib import contextmanager

import pytest

from tests.support import peers
from tests.support.gitlab import GitLab
from tests.support.kube import Kube, manifest, rule, template
from tests.support.processes import eventually, shim
from tests.support.service import KubernetesService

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
        assert again.startswith("0 to copy"), again


def test_a_rotation_and_a_move_neither_make_nor_delete_a_repository(operated, gitlab, tmp_path):
    def default(secret):
        repositories = [{"path": path, "repoName": "{{ .Name }}"} for path in ("tenants", "catalogs")]
        tenants, catalogs = (each | {"apiSecretRef": {"name": secret}} for each in repositories)
        return template("default", gitRepoTemplate=tenants, clusterTemplate={"gitRepoTemplate": catalogs})

    with operated() as kube, KubernetesService(tmp_path, kube, DEFAULT_API_SECRET_REF_NAME="git") as api:
        kube.apply(default("git"), template("careful", clusterTemplate={"deletionPolicy": "Retain"}))
        api.ok("POST", "/tenants", {"id": "t-old", "template": "careful"})
        api.ok("POST", "/tenants", {"id": "t-new"})
        api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-old"})
        eventually(lambda: at_rest(kube, gitlab, 3))
        url = kube.get("Cluster", "c-moss")["spec"]["gitRepoURL"]
        gitlab.events.clear()

        kube.apply(gitlab.secret("git-2"), default("git-2"))
        run(kube, "rollout", "--rotate-secret", "git=git-2", "--apply")
        kube.delete("Secret", "git", api_version="v1")
        gitlab.tokens.remove("git")
        eventually(lambda: {each["spec"]["apiSecretRef"]["name"] for each in kube.list("GitRepo")} == {"git-2"})

        access = rule("clusters", "get", "c-moss")
        eventually(lambda: kube.allows("t-old", access))
        assert "c-moss.yml from ssh://" in run(kube, "rollout", "--cluster", "c-moss", "--to-tenant", "t-new")
        gitlab.projects["tenants/t-new"].files["c-moss.yml"] = CONFIGURATION
        run(kube, "rollout", "--cluster", "c-moss", "--to-tenant", "t-new", "--apply")
        eventually(lambda: kube.allows("t-new", access) and not kube.allows("t-old", access))
        api.ok("POST", "/clusters", {"id": "c-later", "tenant": "t-old"})
        eventually(lambda: at_rest(kube, gitlab, 4) and gitlab.happened("delete file"))

        moved = kube.get("Cluster", "c-moss")
        assert [owner["name"] for owner in moved["metadata"]["ownerReferences"]] == ["t-new"]
        assert (moved["spec"]["gitRepoURL"], kube.get("GitRepo", "c-moss")["spec"]["deletionPolicy"]) == (url, "Retain")
        run(kube, "status", "--check")
    assert gitlab.projects["tenants/t-new"].files["c-moss.yml"] == CONFIGURATION
    assert sorted(gitlab.events) == [
        ("create file", "tenants/t-old", "c-later.yml"),
        ("create project", "catalogs/c-later"),
        ("delete file", "tenants/t-old", "c-moss.yml"),
    ]
