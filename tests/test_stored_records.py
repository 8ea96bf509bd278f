"""Objects with every member of each version of the record keep their meaning. The files never change."""

from pathlib import Path

import pytest

from lieutenant_shim.model import paths
from tests.support.kube import Kube, template
from tests.support.library import DEFAULT, facts, marked
from tests.support.processes import shim
from tests.support.service import EmbeddedService, KubernetesService, warnings_of

STORED = Path(__file__).with_name("stored")
MOSS = "/clusters/c-moss"


@pytest.fixture(params=["embedded", "kubernetes"])
def restored(request, tmp_path, backup):
    if request.param == "embedded":
        api = EmbeddedService(tmp_path)
        api.command = {"SHIM_DATA_DIR": api.data_dir}
    else:
        api = KubernetesService(tmp_path, Kube(request.getfixturevalue("plane")))
        api.command = {"KUBECONFIG": api.kube.plane.kubeconfig(), "NAMESPACE": api.kube.namespace}
    with api:
        done = shim("import", "-f", STORED / backup, "--apply", **api.command)
        assert done.returncode == 0, done.stdout + done.stderr
        yield api


@pytest.mark.parametrize("backup", ["v1.1/export.yaml"])
def test_each_field_has_the_owner_that_it_had(restored):
    api = restored
    shown = api.ok("GET", MOSS)
    assert (shown["templates"], shown["labels"]) == (["gold", "gke"], {"wave": "1"})
    assert api.refusal("PATCH", MOSS, {"facts": {"zone": "z"}})[0] == 422
    assert api.refusal("POST", "/tenants", {"template": "gke"})[0] == 422
    assert (
        "use platinum"
        in warnings_of(api.post("/clusters?dryRun=All", json={"tenant": "t-acme", "template": "gold"}))[0]
    )

    api.add_templates(facts("gold", sla="new", oncall="new", support="new", backup="new"))
    assert shim("rollout", "--tenant", "t-acme", "--apply", **api.command).returncode == 0
    kept = {"zone": "a", "cloud": "gcp", "lieutenant-instance": "prod"}
    assert api.ok("GET", MOSS)["facts"] == kept | {"sla": "mine", "support": "new"}
    assert api.ok("PUT", MOSS, {"facts": {"zone": "a"}})["facts"] == kept | {"sla": "new", "support": "new"}
    assert api.manifest("/tenants/t-acme")["spec"]["gitRepoTemplate"]["apiSecretRef"] == {"name": "git-api"}

    api.ok("POST", "/tenants", {"id": "t-late"})
    repository = api.manifest("/clusters/c-early")["spec"]["gitRepoTemplate"]
    assert repository == {"repoType": "auto", "path": "own", "repoName": "early"}


@pytest.mark.parametrize("backup", ["v2/records.yaml"])
def test_labels_empty_values_and_a_manifests_url_keep_their_owners(restored):
    api, given = restored, dict.fromkeys(["pinned", "follows", "gone"], "2")
    gold = template("gold", clusterTemplate={"enableCompilePipeline": True, "facts": given})
    default = paths.patched(DEFAULT, {"spec": {"clusterTemplate": {"facts": {"old": "2"}}}})
    api.add_templates(default, marked(gold, inputs={"cluster": {"labels.wave": {"default": "2"}}}))
    assert shim("rollout", "--tenant", "t-acme", "--apply", **api.command).returncode == 0
    moss = api.manifest(MOSS)
    assert moss["spec"]["facts"] == {"old": "1", "pinned": "1", "follows": "2"}
    assert (moss["metadata"]["labels"]["wave"], moss["spec"]["enableCompilePipeline"]) == ("2", False)

    api.ok("POST", "/tenants", {"id": "t-late"})
    repository = api.manifest("/clusters/c-early")["spec"]["gitRepoTemplate"]
    assert repository.items() >= {"repoType": "auto", "path": "own", "repoName": "early"}.items()


@pytest.mark.parametrize(("backup", "removed"), [("v2/declined.yaml", "gone")])
def test_a_stored_removal_is_not_lost_when_its_fact_is_renamed(restored, removed):
    restored.add_templates(facts("gold", **dict.fromkeys(removed.split(), "1")))  # An apply drops only what it gave.
    restored.add_templates(facts("gold", sla="1", pinned="1", renamed="1"))
    done = shim("rollout", "--cluster", "c-moss", **restored.command)
    assert done.returncode == 1
    for fact in removed.split():
        assert f"spec.facts.{fact}: leaves out a value that the templates no longer give" in done.stdout
