"""What earlier releases stored still opens whole. Each folder in stored/ is a format version, and never changes.

A folder holds a database with the templates that filled it, resources as Kubernetes held them, and the API's answers.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.controller import EVERYTHING, Controller
from tests.support.kube import Kube
from tests.support.processes import shim
from tests.support.service import EmbeddedService, KubernetesService

pytestmark = pytest.mark.parametrize(
    "version",
    sorted(path.parent for path in Path(__file__).with_name("stored").glob("*/answers.json")),
    ids=lambda path: path.name,
)


def check_answers(api, version):
    for path, expected in json.loads((version / "answers.json").read_text()).items():
        # A later release may answer with more.
        assert [
            {key: got.get(key) for key in item} for got, item in zip(api.ok("GET", path), expected, strict=True)
        ] == expected


def check_rollout(api, version, **variables):
    """The record of sources is understood if exactly the fields that a template filled follow it."""
    assert "0 to change, 3 unchanged, 0 failed" in shim("rollout", **variables).stdout
    api.add_templates(yaml.safe_load((version / "templates/base.yaml").read_text().replace("silver", "gold")))
    assert shim("rollout", "--apply", **variables).returncode == 0
    assert {item["id"]: item["facts"]["tier"] for item in api.each("/clusters")} == {
        "c-edited": "mine",
        "c-moss": "gold",
    }


def test_the_database_opens(version, tmp_path):
    shutil.copytree(version / "templates", tmp_path / "templates")
    (tmp_path / "data").mkdir()
    shutil.copyfile(version / "store.sqlite3", tmp_path / "data/store.sqlite3")
    with EmbeddedService(tmp_path) as api:
        check_answers(api, version)
        check_rollout(api, version, SHIM_DATA_DIR=api.data_dir)


def test_the_resources_open(version, plane, tmp_path):
    kube = Kube(plane, f"stored-{version.name}")  # The labels on what the controller made depend on the namespace.
    for resource in yaml.safe_load_all((version / "resources.yaml").read_text()):
        stored = kube.apply(resource)
        if "status" in resource and "status" not in stored:
            stored = kube.patch(
                resource["kind"],
                f"{stored['metadata']['name']}/status",
                {"status": resource["status"]},
                api_version=resource["apiVersion"],
            )
        assert {key: stored[key] for key in resource if key != "metadata"} | {
            "metadata": resource["metadata"]
        } == resource
    with KubernetesService(tmp_path, kube) as api:
        check_answers(api, version)
        check_rollout(api, version, KUBECONFIG=plane.kubeconfig(), NAMESPACE=kube.namespace)

    def made():
        return {item["metadata"]["name"] for item in kube.list("ConfigMap", api_version="v1")}

    kube.account("provisioner", EVERYTHING)
    with Controller(tmp_path, kube) as controller:
        controller.catch_up()
        controller.settle("settings")
        assert made() == {"t-acme-always", "t-acme-kept"}  # Not the `Once` object, which somebody had deleted.
        controller.delete_template("settings")
        assert made() == {"t-acme-kept"}
