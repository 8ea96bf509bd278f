"""The kustomize folders, on an API server of their own, because the installs hold cluster-wide objects."""

import base64
import json
import os
import re
import shlex

import pytest
import yaml
from cryptography import x509

from lieutenant_shim import errors
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.webhook import tls
from tests.support import policy, tools
from tests.support.kube import STOCK_SERVICE, Kube, manifest, rule, template
from tests.support.plane import ControlPlane
from tests.support.processes import eventually
from tests.support.service import KubernetesService, warnings_of

DEPLOY = tools.ROOT / "deploy"
RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
UNMANAGED = {"repoType": "unmanaged"}
OBJECTS = ("/clusters/c-one", "/tenants/t-one")


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    """The namespace `lieutenant`, after the standalone install on an empty cluster."""
    with ControlPlane(tmp_path_factory.mktemp("deploy")) as plane:
        apply(plane, DEPLOY / "standalone")
        eventually(lambda: plane.kubectl("wait", "--for=condition=Established", "crd", "--all"))
        without_webhook(plane)
        yield Kube(plane, "lieutenant")


def without_webhook(plane):
    """Let writes through, since no pod runs here. tests/webhook has the webhook at work."""
    plane.kubectl("delete", "mutatingwebhookconfiguration", "lieutenant-shim-webhook")


def apply(plane, folder, *flags):
    """Return what was applied. A warning, such as Pod Security's, is a failure."""
    done = plane.kubectl("apply", "--warnings-as-errors", "--output=json", "--kustomize", folder, *flags)
    assert done.stderr == ""
    return json.loads(done.stdout)["items"]


def overlay(folder, base, **settings):
    kustomization = {"resources": [os.path.relpath(DEPLOY / base, folder)], **settings}
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
    return folder


def serve(kube, account, folder):
    return KubernetesService(folder, kube, KUBECONFIG=kube.plane.kubeconfig(kube.account(account)))


def install_steward(api, cluster):
    api.kube.account(cluster["id"])
    api.kube.token_secret(cluster["id"])
    return api.ok("GET", cluster["installURL"], token=None)


def assert_nothing_is_missing(api):
    """Check that templates apply for a caller who may not read them, that there is a key, and that watches run."""
    api.add_templates(template("default", gitRepoURL="ssh://git@git.example.com/syn/{{ .Name }}.git"))
    assert api.ok("POST", "/tenants", {"id": "t-one"})["gitRepo"]["url"].endswith("/t-one.git")
    cluster = api.ok("POST", "/clusters", {"tenant": "t-one"})
    assert api.kube.get("Cluster", cluster["id"])["status"]["bootstrapToken"]["token"] not in cluster["installURL"]
    assert install_steward(api, cluster)["kind"] == "List"

    def lists_come_from_memory():
        before = api.kube.requests_made("list", "tenants|clusters")
        assert len(api.ok("GET", "/tenants")) == len(api.ok("GET", "/clusters")) == 1
        return api.kube.requests_made("list", "tenants|clusters") == before

    eventually(lists_come_from_memory)


@pytest.mark.parametrize("name", ["lieutenant-shim", "lieutenant-shim-controller", "lieutenant-shim-webhook"])
def test_each_pod_is_admitted_to_the_restricted_namespace(standalone, name):
    labels = standalone.get("Namespace", "lieutenant", api_version="v1", namespace="")["metadata"]["labels"]
    assert RESTRICTED.items() <= labels.items()
    pod = standalone.get("Deployment", name, api_version="apps/v1")["spec"]["template"]
    standalone.apply(manifest("Pod", name, pod["spec"], api_version="v1", labels=pod["metadata"]["labels"]))
    selector = standalone.get("Service", "lieutenant-shim", api_version="v1")["spec"]["selector"]
    assert (selector.items() <= pod["metadata"]["labels"].items()) == (name == "lieutenant-shim")


def test_the_service_needs_no_more_than_its_role_and_answers_its_probes(standalone, tmp_path):
    with serve(standalone, "lieutenant-shim", tmp_path) as api:
        assert_nothing_is_missing(api)
        assert "forbidden" not in api.process.output
        pod = standalone.get("Deployment", "lieutenant-shim", api_version="apps/v1")["spec"]["template"]["spec"]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert api.get(pod["containers"][0][probe]["httpGet"]["path"], token=None).text == "ok"


def test_beside_the_operator_an_overlay_sets_namespace_and_image_and_no_syn_crd_is_touched(standalone, tmp_path):
    standalone.apply(manifest("Namespace", "syn-api", api_version="v1", labels=RESTRICTED), namespace="")
    images = [{"name": "lieutenant-shim", "newName": "registry.example.com/shim", "newTag": "1"}]
    applied = apply(standalone.plane, overlay(tmp_path, "beside-operator", namespace="syn-api", images=images))

    def of_kind(kind):
        return [item for item in applied if item["kind"] == kind]

    assert {item["spec"]["group"] for item in of_kind("CustomResourceDefinition")} == {"lieutenant-shim.dev"}
    assert not of_kind("Namespace")
    pods = [item["spec"]["template"]["spec"] for item in of_kind("Deployment")]
    assert [pod["containers"][0]["image"] for pod in pods] == ["registry.example.com/shim:1"] * 3
    without_webhook(standalone.plane)
    eventually(lambda: Kube(standalone.plane, "syn-api").allows("lieutenant-shim", rule("tenanttemplates", "list")))


def test_the_overlay_in_the_docs_sets_the_image_and_the_variables_of_all_three_programs(standalone, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (tools.ROOT / "docs/deploying.md").read_text(), re.S)[1]
    (tmp_path / "kustomization.yaml").write_text(example.replace("../deploy", os.path.relpath(DEPLOY, tmp_path)))
    applied = apply(standalone.plane, tmp_path, "--dry-run=server")
    [shared] = [item for item in applied if item["kind"] == "ConfigMap"]
    pods = [item["spec"]["template"]["spec"] for item in applied if item["kind"] == "Deployment"]
    assert len(pods) == 3
    for [container] in (pod["containers"] for pod in pods):
        assert container["image"].startswith("registry.example.com/lieutenant-shim:")
        assert container["envFrom"][0]["configMapRef"]["name"] == shared["metadata"]["name"]
        assert shared["data"].keys().isdisjoint(variable["name"] for variable in container["env"])


@pytest.mark.parametrize(("given", "instance"), [(None, "lieutenant"), ("prod", "prod"), ("", "")])
def test_the_instance_is_the_namespace_unless_the_site_gives_another(monkeypatch, given, instance):
    monkeypatch.setenv("SHIM_DEFAULT_INSTANCE", "lieutenant")
    monkeypatch.delenv("LIEUTENANT_INSTANCE", raising=False)
    if given is not None:
        monkeypatch.setenv("LIEUTENANT_INSTANCE", given)
    assert Settings().instance == instance


@pytest.mark.parametrize("folder", ["standalone", "beside-operator", "api", "controller", "policy"])
def test_each_install_holds_the_policy_once(standalone, folder):
    built = list(yaml.safe_load_all(standalone.kubectl("kustomize", DEPLOY / folder).stdout))
    held, binding = (each for each in built if "self-edits" in each["metadata"]["name"])
    assert binding["spec"]["policyName"] == held["metadata"]["name"]


def test_an_overlay_may_list_the_parts_itself(standalone, tmp_path):
    parts = [os.path.relpath(DEPLOY / part, tmp_path) for part in ("crds", "api", "controller", "webhook")]
    built = standalone.kubectl("kustomize", overlay(tmp_path, "api", resources=parts)).stdout
    assert [each["kind"] for each in yaml.safe_load_all(built)].count("Deployment") == 3


def test_the_webhook_follows_an_overlays_namespace_and_an_apply_keeps_its_certificate_and_key(standalone, tmp_path):
    kube = Kube(standalone.plane, "syn-webhook")
    kube.apply(manifest("Namespace", kube.namespace, api_version="v1", labels=RESTRICTED), namespace="")
    site = overlay(tmp_path, "webhook", namespace=kube.namespace)
    assert not re.search(r"caBundle|/admit|\n *data:", kube.kubectl("kustomize", site).stdout)
    applied = {item["kind"]: item for item in apply(kube.plane, site)}
    entries = applied["MutatingWebhookConfiguration"]["webhooks"]
    for entry in entries:
        assert entry["namespaceSelector"] == {"matchLabels": {"kubernetes.io/metadata.name": kube.namespace}}
    assert [entry["failurePolicy"] for entry in entries] == ["Fail", "Ignore", "Ignore"]
    labels = applied["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert applied["Service"]["spec"]["selector"] == labels
    assert applied["PodDisruptionBudget"]["spec"]["selector"] == {"matchLabels": labels}

    settings = Settings(kubeconfig=kube.plane.kubeconfig(kube.account("lieutenant-shim-webhook")))
    client = KubernetesBackend(settings).client
    eventually(lambda: kube.allows("lieutenant-shim-webhook", rule("clusters", "list")))
    tls.Managed(client, kube.namespace, "lieutenant-shim-webhook").check()
    with pytest.raises(errors.BadSetting, match=f"that of the namespace {kube.namespace}"):
        tls.Managed(client, "another", "lieutenant-shim-webhook").check()

    for flags in ([], ["--server-side", "--force-conflicts", "--field-manager=gitops", "--dry-run=server"]):
        applied = {item["kind"]: item for item in apply(kube.plane, site, *flags)}
        data = applied["Secret"]["data"]
        for entry in applied["MutatingWebhookConfiguration"]["webhooks"]:
            assert entry["clientConfig"]["caBundle"] == data["ca.crt"]
            assert entry["clientConfig"]["service"]["path"] == f"/admit/{base64.b64decode(data['admit.key']).decode()}"
    certificate = x509.load_pem_x509_certificate(base64.b64decode(data["tls.crt"]))
    named = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert named.get_values_for_type(x509.DNSName) == [f"lieutenant-shim-webhook.{kube.namespace}.svc"]
    without_webhook(kube.plane)


def test_the_overlays_on_the_webhooks_page_do_what_it_says(standalone, tmp_path):
    Kube(standalone.plane, "lieutenant-int")
    built = []
    for example in re.findall(r"```yaml\n(.*?)```", (tools.ROOT / "docs/webhook.md").read_text(), re.S):
        example = example.replace("YOUR-KEY", "a1" * 16)
        (tmp_path / "kustomization.yaml").write_text(example.replace("../deploy", os.path.relpath(DEPLOY, tmp_path)))
        built.append({item["kind"]: item for item in apply(standalone.plane, tmp_path, "--dry-run=server")})
    cert_manager, second = built
    assert "ClusterRole" not in cert_manager
    assert all("/admit/" in str(each) for each in cert_manager["MutatingWebhookConfiguration"]["webhooks"])
    name = second["MutatingWebhookConfiguration"]["metadata"]["name"]
    assert second["ClusterRole"]["rules"][0]["resourceNames"] == [name] != ["lieutenant-shim-webhook"]
    assert second["ClusterRoleBinding"]["roleRef"]["name"] == second["ClusterRole"]["metadata"]["name"] == name
    assert second["ConfigMap"]["data"]["SHIM_CONFIGURATION"] == name


def test_the_extra_role_completes_a_running_installation(standalone, tmp_path):
    kube = Kube(standalone.plane)
    with KubernetesService(tmp_path, kube, STOCK_SERVICE) as api:
        eventually(lambda: "lieutenant-shim-extra" in api.process.output)
        applied = apply(kube.plane, DEPLOY / "extra-role", "--namespace", kube.namespace)
        assert sorted(item["kind"] for item in applied) == ["Role", "RoleBinding", "Secret"]
        eventually(lambda: kube.allows("lieutenant-api", rule("secrets", "watch", group="")))
        assert_nothing_is_missing(api)


def test_the_user_role_opens_every_route(standalone, tmp_path):
    kube = Kube(standalone.plane)
    apply(kube.plane, overlay(tmp_path, "api", namespace=kube.namespace))
    token = kube.account("ci")
    kube.kubectl("create", "rolebinding", "ci", "--role=lieutenant-shim-user", f"--serviceaccount={kube.namespace}:ci")
    eventually(lambda: kube.allows("ci", rule("tenants", "create")))
    with serve(kube, "lieutenant-shim", tmp_path) as api:
        api.add_templates(template("default", gitRepoURL="https://example.com/a/b", gitRepoTemplate=UNMANAGED))
        for method, path, body in (
            ("POST", "/tenants", {"id": "t-one"}),
            ("POST", "/clusters", {"id": "c-one", "tenant": "t-one", "dynamicFacts": {"a": 1}}),
            *(("GET", path, None) for path in ("/tenants", "/clusters", "/templates", "/templates/default")),
            *((method, path, {"displayName": method}) for method in ("PATCH", "PUT") for path in OBJECTS),
            ("POST", "/clusters/c-one/compileMeta", {"global": {"version": "main"}}),
            ("POST", "/clusters/c-one/bootstrapToken", None),
            *((method, path, None) for method in ("GET", "DELETE") for path in OBJECTS),
        ):
            answer = api.request(method, path, json=body, token=token)
            assert (answer.ok, warnings_of(answer)) == (True, []), f"{method} {path}: {answer.text}"


def test_an_uninstall_leaves_the_fleet_however_often_it_runs_and_the_docs_remove_everything(standalone):
    """This test comes last, since it leaves nothing."""
    kube = standalone
    kube.apply(manifest("Tenant", "t-kept", {}), manifest("Cluster", "c-kept", {}), template("kept"))
    steward = kube.account("c-kept", [rule("clusters", "patch")])
    for kept in json.loads(kube.kubectl("get", "-ojson", "crd,namespace", "-l", "lieutenant-shim.dev/keep").stdout)[
        "items"
    ]:
        assert kept["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"] == "disabled"
        assert "Prune=false" in kept["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]
    defined = kube.kubectl("get", "crd", "-oname").stdout.split()
    for _ in range(3):
        done = kube.plane.kubectl("delete", "--ignore-not-found", "-k", DEPLOY / "standalone", check=False)
        assert done.stderr.count("first remove its label lieutenant-shim.dev/keep") == len(defined) + 1, done.stderr
        assert not kube.list("Deployment", api_version="apps/v1")
    assert kube.get("Tenant", "t-kept")
    assert policy.patch_as(kube, steward, "c-kept", {"spec": {"deletionPolicy": "Delete"}}).status_code == 403
    assert policy.patch_as(kube, steward, "c-kept", {"spec": {"facts": {"cloud": "x"}}}).ok
    assert kube.get("TenantTemplate", "kept")

    kube.plane.kubectl("apply", "-k", DEPLOY / "standalone")
    section = (tools.ROOT / "docs/deploying.md").read_text().partition("## Uninstalling")[2]
    for line in re.search(r"```sh\n(.*?)```", section, re.S)[1].replace("\\\n", "").splitlines():
        kube.plane.kubectl(*(DEPLOY / "standalone" if word == "site" else word for word in shlex.split(line)[1:]))
    assert kube.kubectl("get", "crd,mutatingwebhookconfigurations", "-oname").stdout == ""
    assert "guard" not in kube.kubectl("get", "validatingadmissionpolicies,validatingadmissionpolicybindings").stdout
    assert not kube.get("Namespace", "lieutenant", api_version="v1", namespace="")
