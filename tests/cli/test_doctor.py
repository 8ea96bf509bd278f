"""`lieutenant-shim doctor` on real installations that are whole, partial and broken."""

import json
import shutil
from unittest.mock import ANY

import pytest
import yaml

from tests.support import tools
from tests.support.commands import run, run_json
from tests.support.controller import OURS, Controller, entry, install, resource_template
from tests.support.kube import API_USER, RBAC, STOCK_SERVICE, Kube, manifest, rule, template
from tests.support.plane import ControlPlane
from tests.support.processes import eventually, shim
from tests.support.webhook import Webhook, cluster, tenant

URL = "ssh://git@git.example.com/syn/%s.git"
DROP_A_RULE = '[{"op": "remove", "path": "/spec/validations/0"}]'
OWN = {"gitRepoTemplate": {"repoType": "unmanaged"}}


def examine(kube, token=None):
    """Return the findings by their check, having seen that the exit status agrees and that each says what to do."""
    kubeconfig = kube.plane.kubeconfig(token or kube.plane.admin_token)
    done = shim("doctor", "-o", "json", KUBECONFIG=kubeconfig, NAMESPACE=kube.namespace)
    assert done.stdout, done.stderr
    findings, by_check = json.loads(done.stdout)["findings"], {}
    assert done.returncode == any(each["severity"] == "error" for each in findings)
    for each in findings:
        assert each["advice"] or each["severity"] == "ok"
        by_check.setdefault(each["check"], []).append(each)
    return by_check


def troubles(by_check):
    return {check: found for check, listed in by_check.items() if (found := {e["severity"] for e in listed} - {"ok"})}


def versions(kube):
    stored = [*kube.list("Tenant"), *kube.list("Cluster"), *kube.list("Secret", api_version="v1")]
    return {each["metadata"]["uid"]: each["metadata"]["resourceVersion"] for each in stored}


def test_a_whole_installation_passes_and_each_fault_is_then_named(kube, tmp_path):
    install(kube, "deploy/api")
    with Controller(tmp_path, kube) as controller, Webhook(tmp_path, kube) as webhook:
        install(kube, "templates/access")
        kube.apply(tenant(gitRepoURL=URL % "acme"), cluster(gitRepoURL=URL % "moss"))
        for name in ("cluster-access", "tenant-access"):
            controller.settle(name)
        before = versions(kube)
        found = examine(kube)
        assert troubles(found) == {"git-secrets": {"note"}}, found
        assert versions(kube) == before

        # A user who may see little gets notes, and no error.
        found = examine(kube, kube.account("reader", [rule("tenants clusters", "get list")]))
        assert set().union(*troubles(found).values()) == {"note"}
        assert found["repositories"][0]["severity"] == "ok"

        kube.apply(resource_template("dns", entry("records"), owners=["t-acme"], account="nobody"))
        controller.reaches("dns", "t-acme", "Failed")
        controller.process.kill()
        stale = {"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}}
        kube.patch("Lease", "lieutenant-shim-controller", stale, api_version="coordination.k8s.io/v1")
        kube.apply(cluster("c-bare"), template("broken", displayName="{{ .Nmae }}"))
        kube.patch("Role", "lieutenant-shim", {"rules": [rule("tenants clusters", "list")]}, api_version=RBAC)
        instance = controller.instance("tenant-access", "t-acme")
        instance["status"]["inventory"][0]["leftover"] = True
        kube.patch(instance["kind"], instance["metadata"]["name"], {"status": instance["status"]}, api_version=OURS)
        key = webhook.path().rpartition("/")[2]
        webhook.process.kill()

        found = examine(kube)
        broken = {check for check, severities in troubles(found).items() if "error" in severities}
        assert broken == {"rights", "webhook", "controller", "templates", "instances", "repositories", "accounts"}
        assert "watch clusters" in found["rights"][0]["subjects"]
        assert "list clusters" not in found["rights"][0]["subjects"]
        assert "/admit/KEY" in found["webhook"][0]["message"]
        assert key not in json.dumps(found)
        assert "TenantTemplate broken" in found["templates"][0]["message"]
        assert [(each["severity"], each["subjects"]) for each in found["instances"]] == [
            ("error", ["dns.tenant.t-acme"]),
            ("warning", ["tenant-access.tenant.t-acme"]),
        ]
        assert found["repositories"][0]["subjects"] == found["accounts"][0]["subjects"] == ["c-bare"]

    kube.delete("Lease", "lieutenant-shim-controller", api_version="coordination.k8s.io/v1")
    found = examine(kube)
    assert "a write passes without it" in found["webhook"][0]["message"]
    assert "none holds the Lease" in found["controller"][0]["message"]


def test_before_a_switch_it_names_the_rights_and_callers_that_need_more(kube):
    kube.account("lieutenant-api", STOCK_SERVICE)
    kube.account("admin", API_USER)
    kube.account("c-moss", [rule("clusters clusters/status", "get update patch", "c-moss")])
    kube.account("portal", [rule("clusters", "get update"), rule("clusters", "patch", "c-moss")])
    kube.account("janitor", [rule("tenants", "delete", "t-old"), rule("clusters", "list", "t-old")])
    found = examine(kube)
    assert "error" not in set().union(*troubles(found).values())
    assert {
        each["subjects"][0].rpartition("/")[2]: each["advice"].rpartition(": ")[2] for each in found["callers"]
    } == {
        "portal": "patch clusters.",
        "janitor": "get tenants, list clusters.",
    }
    assert "list tenanttemplates" in found["rights"][0]["subjects"]
    kube.kubectl("apply", "-k", tools.ROOT / "deploy/extra-role")
    eventually(lambda: "rights" not in troubles(examine(kube)))


def test_beside_the_operator_it_names_git_secrets_that_do_not_exist(syn_kube):
    def managed(name, secret, **more):
        return {"path": "syn", "repoName": name, "apiSecretRef": {"name": secret}, **more}

    syn_kube.apply(
        manifest("Secret", "gitlab", api_version="v1"),
        tenant(
            gitRepoTemplate=managed("acme", "gitlab"),
            clusterTemplate={"gitRepoTemplate": {"apiSecretRef": {"name": "next"}}},
        ),
        cluster(gitRepoTemplate=managed("moss", "gitlba")),
        cluster("c-own", gitRepoURL=URL % "own", gitRepoTemplate=managed("own", "unused", repoType="unmanaged")),
    )
    found = examine(syn_kube)
    assert [(each["severity"], each["subjects"]) for each in found["git-secrets"]] == [
        ("error", ["Cluster c-moss"]),
        ("warning", ["Tenant t-acme"]),
    ]
    assert troubles(found)["repositories"] == {"warning"}  # The operator may still make it.
    assert troubles(found).get("crds", {"note"}) == {"note"}, found["crds"]


@pytest.mark.plane
def test_it_names_crds_and_a_policy_that_are_missing_or_outdated(tmp_path):
    def said(check):
        return [(each["severity"], each["message"]) for each in examine(kube)[check]]

    with ControlPlane(tmp_path) as plane:
        kube = Kube(plane)
        found = examine(kube)
        assert [each["severity"] for each in found["crds"]] == ["error"] * 2 + ["note"] * 4
        assert set().union(*troubles(found | {"crds": []}).values()) == {"note"}

        definitions = list(yaml.safe_load_all(shim("crds").stdout))
        [instance] = (each for each in definitions if each["spec"]["names"]["kind"] == "ResourceTemplateInstance")
        status = instance["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]
        del status["properties"]["inventory"]["items"]["properties"]["leftover"]
        plane.install_crds("-", yaml.safe_dump_all(definitions))
        [outdated] = examine(kube)["crds"]
        assert (outdated["severity"], outdated["subjects"]) == ("error", ["status.inventory.leftover"])

        name = "lieutenant-shim-cluster-self-edits-api"
        install(kube, "deploy/api")
        assert said("policy") == [("ok", ANY)]
        for change, severity, words in (
            (["patch", "validatingadmissionpolicy", name, "--type=json", "-p", DROP_A_RULE], "warning", "differs"),
            (["delete", "validatingadmissionpolicybinding", name], "error", "No binding"),
            (["delete", "validatingadmissionpolicy", name], "error", "is not installed"),
        ):
            plane.kubectl(*change)
            [found] = said("policy")
            assert (found[0], words in found[1]) == (severity, True)


def test_it_checks_the_embedded_store_of_a_running_server(embedded):
    embedded.add_templates(template("eks", clusterTemplate={"gitRepoURL": URL % "{{ .Name }}"} | OWN))
    embedded.add_fleet(template="eks")
    assert run(embedded, "doctor").stdout.endswith("0 errors, 0 warnings, 0 notes.\n")

    embedded.add_templates(template("eks", clusterTemplate={"gitRepoURL": URL % "{{ .Spec.Facts.zone }}"} | OWN))
    embedded.ok("POST", "/clusters", {"id": "c-bare", "tenant": "t-acme"})
    found = {each["check"]: each for each in run_json(embedded, "doctor", status=1)["findings"]}
    assert (found["objects"]["subjects"], found["repositories"]["subjects"]) == (["Cluster c-moss"], ["c-bare"])
    assert "zone" in found["objects"]["message"]

    (embedded.templates / "eks.yaml").write_text("spec: [")
    [only] = run_json(embedded, "doctor", status=1)["findings"]
    assert (only["check"], "eks.yaml" in only["message"]) == ("store", True)


def test_it_leaves_an_older_database_as_it_is(tmp_path):
    path, stored = tmp_path / "store.sqlite3", tools.ROOT / "tests/stored/v1"
    shutil.copyfile(stored / path.name, path)
    before = path.read_bytes()
    assert "ok       store:" in shim("doctor", SHIM_DATA_DIR=tmp_path, SHIM_TEMPLATES=stored / "templates").stdout
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)

    path.write_bytes(b"no database" * 100)
    done = shim("doctor", SHIM_DATA_DIR=tmp_path)
    assert (done.returncode, f"{path}: the file is damaged" in done.stdout) == (1, True)
