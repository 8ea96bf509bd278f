"""What an instance stores of Jobs, patches, lineage, the Fleet, leftovers and owners keeps its meaning."""

import json

import yaml

from tests.support import tools
from tests.support.controller import EVERYTHING, Controller, grant_everywhere
from tests.support.kube import Kube, manifest
from tests.support.processes import eventually


def test_stored_outcomes_patches_and_lineage_are_understood(plane, tmp_path):
    kube = Kube(plane, "stored-provisioning")  # Labels and field managers depend on the namespace.
    *stored, patched = yaml.safe_load_all((tools.ROOT / "tests/stored/v1.1/provisioning.yaml").read_text())
    kube.kubectl("create", "-f", "-", stdin="\n".join(map(json.dumps, stored)))
    (patcher,) = patched["metadata"].pop("managedFields")
    kube.kubectl("apply", "--server-side", "--field-manager", patcher["manager"], "-f", "-", stdin=json.dumps(patched))
    kube.account("provisioner", EVERYTHING)

    def config_maps():
        return {each["metadata"]["name"] for each in kube.list("ConfigMap", api_version="v1")}

    with Controller(tmp_path, kube) as controller:
        controller.catch_up()
        entries = controller.reaches("jobs", "t-acme", "Failed", "has failed and is gone")["entries"]
        assert [each["name"] for each in entries if each["state"] != "Ready"] == ["failed"]
        assert kube.list("Job", api_version="batch/v1") == []
        assert config_maps() == {"source", "copy-source", "env-dev"}
        owner = kube.get("Tenant", "t-acme")["metadata"]["uid"]
        marks = kube.get("ConfigMap", "copy-source", api_version="v1")["metadata"]["annotations"]
        assert controller.instance("jobs", "t-acme")["spec"]["owner"]["uid"] == owner
        assert marks["lieutenant-shim.dev/owner-uid"] == owner

        for template in ("jobs", "shared"):
            controller.delete_template(template)
        assert config_maps() == {"source"}
        assert "imagePullSecrets" not in kube.get("ServiceAccount", "t-acme-theirs", api_version="v1")


def test_stored_leftovers_adoptions_and_owners_are_understood(plane, tmp_path):
    kube = Kube(plane, "stored-leftovers")
    uid = kube.apply(manifest("Tenant", "t-acme", {}))["metadata"]["uid"]
    text = (tools.ROOT / "tests/stored/v2/provisioning.yaml").read_text()
    kube.kubectl("create", "-f", "-", stdin=text.replace("11111111-1111-4111-8111-111111111111", uid))
    grant_everywhere(kube, "provisioner", EVERYTHING)

    def made():
        found = (each for kind in ("ConfigMap", "ServiceAccount") for each in kube.list(kind, api_version="v1"))
        return {each["metadata"]["name"] for each in found} & {"adopted", "left", "pruned", "earlier", "restored"}

    with Controller(tmp_path, kube) as controller:
        controller.settle("home")
        eventually(lambda: made() == {"adopted", "left", "restored"})
        kube.delete("Tenant", "t-acme")
        eventually(lambda: "takes its token" in controller.instance("deleted", "t-acme")["status"]["message"])
        eventually(lambda: not controller.instance("home", "t-acme"))
        assert made() == {"adopted", "restored"}
        space = kube.get("Namespace", "stored-leftovers-acme", api_version="v1", namespace="")
        assert space["status"]["phase"] == "Active"
