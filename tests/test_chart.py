"""The Helm charts, with the real helm. Installs hold cluster-wide objects, so they get their own API server."""

import json
import re
import shlex
import subprocess
from importlib import metadata

import pytest
import yaml

from lieutenant_shim.model import paths
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.webhook import tls
from tests.support import generate, tools
from tests.support.kube import Kube, manifest, rule, template
from tests.support.plane import ControlPlane
from tests.support.processes import environment, eventually, shim

pytestmark = pytest.mark.slow

CHART, CRDS = tools.ROOT / "deploy/chart", tools.ROOT / "deploy/chart-crds"
BRACES = {"gitRepoTemplate": {"repoName": '{{ .Name }}{{ if eq .Name "<no value>" }}é{{ end }}'}}


@pytest.fixture
def helm(tmp_path):
    def run(*arguments, values=None, kubeconfig=tmp_path / "no-cluster", check=True):
        command = [tools.find("helm"), *map(str, arguments), *(["--values=-"] if values else [])]
        homes = {f"HELM_{kind}_HOME": tmp_path / kind for kind in ("CACHE", "CONFIG", "DATA")}
        env = environment(KUBECONFIG=kubeconfig, **homes)
        done = subprocess.run(
            command, input=json.dumps(values), env=env, cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode == 0) == check, done.stdout[-2000:] + done.stderr
        return done.stdout if check else done.stderr

    return run


@pytest.fixture
def rendered(helm):
    def render(*flags, chart=CHART, **values):
        text = helm("template", "shim", chart, "--namespace=lieutenant", *flags, values=values)
        return by_name(filter(None, yaml.safe_load_all(text)))

    return render


@pytest.fixture
def own_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("chart")) as plane:
        yield plane


def by_name(objects):
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in objects}


def without_additions(objects):
    """Return the objects without what a chart adds to them by convention."""
    labels = dict.fromkeys(
        ["helm.sh/chart", *(f"app.kubernetes.io/{each}" for each in ("name", "instance", "version", "managed-by"))]
    )
    added = {"metadata": {"labels": labels, "annotations": {"helm.sh/resource-policy": None, "checksum/env": None}}}
    found = {name: paths.patched(each, added) for name, each in objects.items()}
    for deployment in (each for each in found.values() if each["kind"] == "Deployment"):
        deployment["spec"] = {"replicas": 1} | paths.patched(deployment["spec"], {"template": added})
        deployment["spec"]["template"]["spec"]["containers"][0] |= {"image": None, "imagePullPolicy": None}
    return found


@pytest.mark.parametrize("step", [generate.definitions, generate.charts])
def test_the_generated_files_are_current(step):
    assert list(generate.stale(step())) == [], "run ./dev generate"


@pytest.mark.parametrize("chart", [CHART, CRDS], ids=["chart", "crds"])
def test_each_chart_passes_lint_and_has_the_version_of_the_program(helm, chart):
    helm("lint", "--strict", chart)
    described = yaml.safe_load((chart / "Chart.yaml").read_text())
    assert described["version"] == described["appVersion"] == metadata.version("lieutenant-shim")


def test_by_default_the_two_charts_are_the_install_beside_the_operator(rendered):
    kustomized = by_name(generate.built("deploy/beside-operator", namespace="lieutenant"))
    assert without_additions(rendered() | rendered(chart=CRDS)) == without_additions(kustomized)


def test_the_switches_add_the_folders_of_their_names(rendered):
    on = {"enabled": True}
    charted = rendered(access=on, library=on, serviceMonitor=on, alerts=on) | rendered(chart=CRDS, syn=on)
    folders = ("deploy/crds", "deploy/beside-operator", "deploy/monitoring", "templates", "templates/access")
    kustomized = by_name(each for folder in folders for each in generate.built(folder, namespace="lieutenant"))
    assert without_additions(charted) == without_additions(kustomized)


def test_the_values_reach_the_pods(rendered):
    webhook = {
        "replicaCount": 3,
        "resources": {"limits": {"memory": "1Gi"}},
        "extraEnv": [{"name": "A", "value": "b"}],
        "podLabels": {"team": "syn", "app.kubernetes.io/component": "other"},
        "nodeSelector": {"role": "infra"},
    }
    image, secrets = {"repository": "registry.example.com/shim", "tag": "1.10"}, [{"name": "pull"}]
    found = rendered(
        image=image, imagePullSecrets=secrets, env={"API_HOST": "x"}, webhook=webhook, rbac={"create": False}
    )
    deployment, api = (found[f"Deployment/lieutenant-shim{end}"]["spec"] for end in ("-webhook", ""))
    pod, [container] = deployment["template"], deployment["template"]["spec"]["containers"]
    assert (deployment["replicas"], container["image"]) == (3, "registry.example.com/shim:1.10")
    assert (container["resources"]["limits"], container["env"][-1]) == ({"memory": "1Gi"}, webhook["extraEnv"][0])
    assert "cpu" in container["resources"]["requests"]
    assert (deployment["selector"]["matchLabels"] | {"team": "syn"}).items() <= pod["metadata"]["labels"].items()
    assert (pod["spec"]["nodeSelector"], "nodeSelector" in api["template"]["spec"]) == ({"role": "infra"}, False)
    assert api["template"]["spec"]["imagePullSecrets"] == secrets
    assert found["ConfigMap/lieutenant-shim"]["data"] == {"API_HOST": "x"}
    assert not [name for name in found if "Role" in name]
    before = rendered()["Deployment/lieutenant-shim"]["spec"]["template"]["metadata"]["annotations"]
    assert api["template"]["metadata"]["annotations"] != before  # So a changed variable restarts the pods.


def test_the_service_monitor_finds_one_port_of_each_program(rendered):
    found = rendered(serviceMonitor={"enabled": True, "labels": {"release": "prometheus"}})
    monitor = found["ServiceMonitor/lieutenant-shim"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    for pod in (each["spec"]["template"] for each in found.values() if each["kind"] == "Deployment"):
        service = found[f"Service/{pod['spec']['serviceAccountName']}"]
        assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
        [port], [listening] = service["spec"]["ports"], pod["spec"]["containers"][0]["ports"]
        assert port["targetPort"] == listening["name"]
        assert [endpoint["port"] for endpoint in monitor["spec"]["endpoints"]].count(port["name"]) == 1


def test_the_ingress_leads_metrics_nowhere(rendered):
    found = rendered(ingress={"enabled": True, "host": "syn.example.com"})
    [route] = found["Ingress/lieutenant-shim"]["spec"]["rules"]
    services = {each["path"]: found[f"Service/{each['backend']['service']['name']}"] for each in route["http"]["paths"]}
    assert {path: "selector" in service["spec"] for path, service in services.items()} == {"/": True, "/metrics": False}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("# Ours.\n--- # One.\n", "\n")])
def test_a_file_of_templates_arrives_whole_and_replaces_a_shipped_one(rendered, tmp_path, start, newline):
    text = start + yaml.safe_dump_all([template("default", **BRACES), template("aws", displayName="Ours")]) + "---\n"
    (tmp_path / "ours.yaml").write_text(text, newline=newline)
    found = rendered(f"--set-file=library.extra.ours={tmp_path / 'ours.yaml'}", library={"enabled": True})
    assert [found[f"TenantTemplate/{name}"]["spec"] for name in ("default", "aws")] == [BRACES, {"displayName": "Ours"}]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"image": {"tga": "1"}}, "tga"),
        ({"image": {"tag": 1.1}}, "/image/tag"),
        ({"webhook": {"replicas": 3}}, "replicas"),
        ({"ingress": {"enabled": True}}, "ingress.host"),
        ({"library": {"extra": {"ours": "kind: [TenantTemplate"}}}, "library.extra.ours: error converting YAML"),
        ({"library": {"extra": {"ours": {"spec": {}}}}}, "library.extra.ours: it should be a TenantTemplate"),
    ],
)
def test_a_wrong_value_is_refused_and_named(helm, values, cause):
    assert cause in helm("template", CHART, values=values, check=False)


def test_neither_an_upgrade_nor_an_uninstall_loses_a_key_a_template_or_the_fleet(helm, own_plane):
    """The namespace is not `lieutenant`, and that one has a release too."""

    def run(*arguments, namespace="syn", **values):
        helm(*arguments, f"--namespace={namespace}", values=values, kubeconfig=own_plane.kubeconfig())

    run("install", "crds", CRDS, "--create-namespace", "--wait", syn={"enabled": True})
    kube, on = Kube(own_plane, "syn"), {"enabled": True}
    kube.apply(manifest("Tenant", "t-acme", {}), manifest("Cluster", "c-moss", {}))
    library = on | {"extra": {"default": template("default", **BRACES)}}
    run("install", "shim", CHART, access=on, library=library, ingress=on | {"host": "syn.example.com"})
    run("install", "shim", CHART, "--create-namespace", namespace="lieutenant")
    assert kube.get("TenantTemplate", "default")["spec"] == BRACES

    def backend(account):
        return KubernetesBackend(Settings(kubeconfig=own_plane.kubeconfig(kube.account(account)), namespace="syn"))

    # No pod runs here, so this does what the programs do when they start, under their accounts.
    eventually(lambda: kube.allows("lieutenant-shim-webhook", rule("clusters", "list")))
    pod = kube.get("Deployment", "lieutenant-shim-webhook", api_version="apps/v1")["spec"]["template"]["spec"]
    [configuration] = (each["value"] for each in pod["containers"][0]["env"] if each["name"] == "SHIM_CONFIGURATION")
    tls.Managed(backend("lieutenant-shim-webhook").client, "syn", configuration).check()
    assert backend("lieutenant-shim").as_service().install_key()

    def stored(*what):
        items = json.loads(kube.kubectl("get", "-ojson", *what).stdout)["items"]
        return {
            name: (each["metadata"]["uid"], each.get("data"), each.get("webhooks"))
            for name, each in by_name(items).items()
        }

    lasting = (
        "crds,namespaces,tenants,clusters,tenanttemplates,resourcetemplates,secrets,validatingadmissionpolicies",
        "--selector=owner!=helm",
    )
    before, called = stored(*lasting), stored("mutatingwebhookconfigurations")
    assert {"ResourceTemplate/cluster-access", "TenantTemplate/aws", "Secret/lieutenant-shim-install-key"} <= {*before}
    assert len(called) == 2

    run("upgrade", "crds", CRDS, syn={"enabled": False})
    run("upgrade", "shim", CHART, image={"tag": "next"})
    assert "lieutenant-shim:next" in kube.kubectl("get", "deployments", "-owide").stdout
    assert (stored(*lasting), stored("mutatingwebhookconfigurations")) == (before, called)

    run("uninstall", "shim", "crds")
    assert (stored("deployments"), len(stored("mutatingwebhookconfigurations"))) == ({}, 1)
    assert stored(*lasting) == before
    assert "first remove its label" in kube.kubectl("delete", "crd", "clusters.syn.tools", check=False).stderr

    run("install", "crds", CRDS, syn=on)
    run("install", "shim", CHART, access=on, library=library)
    assert stored(*lasting) == before


def test_the_commands_in_the_docs_take_over_what_kustomize_installed(helm, own_plane, tmp_path):
    page = (tools.ROOT / "docs/helm.md").read_text().replace("\\\n", "")
    (tmp_path / "values.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    site = [f"--{each}-url=ssh://git@git.example.com/syn/{each}" for each in ("global", "tenants", "catalogs")]
    assert shim("init", "library", *site, cwd=tmp_path).returncode == 0
    own_plane.kubectl("apply", "--kustomize", tools.ROOT / "deploy/standalone")
    for command in re.findall(r"^helm (.*)", page, re.M):
        flags = ["--take-ownership", "--force-conflicts"] if "--install" in command else []
        helm(
            *shlex.split(command.replace("deploy/", f"{tools.ROOT}/deploy/")), *flags, kubeconfig=own_plane.kubeconfig()
        )
    kube, written = Kube(own_plane, "lieutenant"), yaml.safe_load((tmp_path / "library/default.yaml").read_text())
    assert kube.get("TenantTemplate", "default")["spec"] == written["spec"]
    assert kube.kubectl("get", "deployments", "-owide").stdout.count("registry.example.com/lieutenant-shim:") == 3
