"""A command says where it works, and takes kubectl's flags to be told."""

import json

import pytest

from tests.support.kube import manifest
from tests.support.processes import eventually, shim
from tests.support.service import EmbeddedService


@pytest.fixture
def home(tmp_path):
    """A laptop's variables, without KUBECONFIG."""
    return {"HOME": tmp_path, "XDG_DATA_HOME": ""}


def test_the_flags_beat_the_variables_and_the_command_names_its_target(kube, tmp_path):
    kube.apply(manifest("Tenant", "t-acme", {}))
    config = json.loads(kube.plane.kubeconfig().read_text()) | {"current-context": "gone"}
    (tmp_path / "config").write_text(json.dumps(config))
    flags = ["--kubeconfig", tmp_path / "config", "--context", "test", "-n", kube.namespace]
    done = shim("export", *flags, KUBECONFIG=tmp_path / "absent", NAMESPACE="other")
    assert done.stderr.splitlines()[0] == f"Using the namespace {kube.namespace} on {kube.plane.url}."
    assert "Warning" not in done.stderr
    assert "t-acme" in done.stdout


def test_a_namespace_flag_alone_chooses_the_cluster_in_the_home_folder(kube, tmp_path, home):
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/config").write_text(kube.plane.kubeconfig().read_text())
    assert kube.plane.url in shim("rollout", "-n", kube.namespace, **home).stderr
    refused = shim("rollout", **home)
    assert refused.returncode == 1
    assert "there is no embedded store" in refused.stderr
    assert "--store kubernetes" in refused.stderr


def test_the_contexts_namespace_is_used_unless_another_is_named(kube):
    kubeconfig = kube.plane.kubeconfig(namespace=kube.namespace)
    kube.apply(manifest("Tenant", "t-acme", {}))
    assert "t-acme" in shim("export", KUBECONFIG=kubeconfig, NAMESPACE=" ").stdout
    for flags, variables in ((["-n", "default"], {}), ([], {"NAMESPACE": "default"})):
        assert shim("status", *flags, KUBECONFIG=kubeconfig, **variables).stderr.startswith(
            "Using the namespace default "
        )
    assert shim("status", KUBECONFIG=kube.plane.kubeconfig()).stderr.startswith("Using the namespace default ")


@pytest.mark.parametrize("command", [["rollout", "--apply"], ["serve", "--port=0"]])
def test_a_namespace_that_does_not_exist_is_an_error(plane, command):
    done = shim(*command, "-n", "misspelt", KUBECONFIG=plane.kubeconfig())
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"there is no namespace misspelt on {plane.url}" in line


def test_a_data_folder_that_has_no_effect_is_pointed_out(kube, tmp_path):
    done = shim("rollout", "--data-dir", tmp_path, "-n", kube.namespace, KUBECONFIG=kube.plane.kubeconfig())
    assert "--data-dir has no effect on Kubernetes" in done.stderr


def test_a_context_contradicts_the_embedded_store(home):
    done = shim("rollout", "--store", "embedded", "--context", "prod", **home)
    assert done.returncode == 1
    assert "--context" in done.stderr


def test_the_embedded_store_is_named(tmp_path):
    with EmbeddedService(tmp_path) as api:
        done = shim("rollout", "--data-dir", api.data_dir)
    assert done.stderr.splitlines()[0] == f"Using the embedded store in {api.data_dir}."


def test_the_api_servers_warnings_are_shown_once(kube, tmp_path):
    where = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": kube.namespace}}}
    rules = [{"apiGroups": ["syn.tools"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["tenants"]}]
    parts = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {"resourceRules": rules},
            "validations": [{"expression": "false", "message": "ask sales first"}],
        },
        "ValidatingAdmissionPolicyBinding": {
            "policyName": kube.namespace,
            "validationActions": ["Warn"],
            "matchResources": where,
        },
    }
    for kind, spec in parts.items():
        kube.apply(manifest(kind, kube.namespace, spec, api_version="admissionregistration.k8s.io/v1"), namespace="")
    probe = {"json": manifest("Tenant", "t-probe", {}), "params": {"dryRun": "All"}}
    eventually(lambda: "Warning" in kube.plane.http.post(kube.url("Tenant"), **probe).headers)

    tenants = json.dumps([manifest("Tenant", name, {}) for name in ("t-a", "t-b")])
    done = shim("import", "-f", "-", "--apply", "-n", kube.namespace, stdin=tenants, KUBECONFIG=kube.plane.kubeconfig())
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("ask sales first") == 1


def test_serve_refuses_to_send_callers_tokens_over_a_network_in_clear_text(tmp_path):
    cluster = {"name": "a", "cluster": {"server": "http://kubernetes.invalid"}}
    config = {"clusters": [cluster], "contexts": [{"name": "a", "context": {"cluster": "a"}}]}
    (tmp_path / "config").write_text(json.dumps(config))
    (line,) = shim("serve", "--port=0", "--kubeconfig", tmp_path / "config", "--context=a").stderr.splitlines()
    assert "plain HTTP" in line
