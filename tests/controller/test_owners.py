import itertools
import json
import subprocess

import pytest
import yaml

from tests.support import tools
from tests.support.controller import entry, install, resource_template
from tests.support.kube import manifest, template
from tests.support.processes import environment, eventually, shim

TEMPLATE = "lieutenant-shim.dev/template"


def family(name):
    """A cluster, its tenant, the tenant's template and a ResourceTemplate whose object is made only once."""
    facts = {"cloud": "exoscale", "id": "{{ .Name }}"}
    data = {"cloud": '{{ index .Spec.Facts "cloud" }}', "tenant": "{{ .Tenant.Spec.DisplayName }}"}
    return [
        manifest("Cluster", f"c-{name}", {"tenantRef": {"name": f"t-{name}"}}),
        manifest("Tenant", f"t-{name}", {}, labels={TEMPLATE: name}),
        template(name, displayName="Filled", clusterTemplate={"facts": facts, "tokenLifeTime": "1h"}),
        resource_template(
            name,
            entry("facts", applyPolicy="Once", body={"data": data}),
            kind="Cluster",
            owners={"selector": {"matchLabels": {"syn.tools/tenant": f"t-{name}"}}},
        ),
    ]


def end_state(controller, name):
    kube = controller.kube
    controller.reaches(name, f"c-{name}", "Ready")
    eventually(lambda: kube.get("Cluster", f"c-{name}").get("status", {}).get("bootstrapToken"))
    eventually(lambda: kube.get("Tenant", f"t-{name}")["spec"])
    cluster, tenant = kube.get("Cluster", f"c-{name}"), kube.get("Tenant", f"t-{name}")
    assert not {"ownerReferences", "finalizers"} & {*cluster["metadata"], *tenant["metadata"]}
    state = {
        "cluster": cluster["spec"],
        "labels": cluster["metadata"]["labels"]["syn.tools/tenant"],
        "tenant": tenant["spec"]["displayName"],
        "made": kube.get("ConfigMap", f"c-{name}-facts", api_version="v1")["data"],
    }
    return json.loads(json.dumps(state).replace(name, "NAME"))


EXPECTED = {
    "cluster": {
        "tenantRef": {"name": "t-NAME"},
        "facts": {"cloud": "exoscale", "id": "c-NAME"},
        "tokenLifeTime": "1h",
    },
    "labels": "t-NAME",
    "tenant": "Filled",
    "made": {"cloud": "exoscale", "tenant": "Filled"},
}


def test_all_24_orders_of_arrival_end_in_the_same_state(controller):
    orders = {f"order{number:02}": order for number, order in enumerate(itertools.permutations(range(4)))}
    for turn in range(4):
        for name, order in orders.items():
            controller.kube.apply(family(name)[order[turn]])
        controller.catch_up()
    assert [end_state(controller, name) for name in orders] == [EXPECTED] * 24


def test_a_helm_chart_installs_and_uninstalls_without_hooks(controller, tmp_path):
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: fleet, version: 1.0.0}")
    (tmp_path / "chart/fleet.yaml").write_text(yaml.safe_dump_all(family("helmed")))
    (tmp_path / "chart/templates/all.yaml").write_text('{{ .Files.Get "fleet.yaml" }}')

    def helm(*arguments):
        kube = controller.kube
        env = environment(KUBECONFIG=kube.plane.kubeconfig(), HOME=tmp_path)
        command = [tools.find("helm"), *arguments, "--namespace", kube.namespace, "--no-hooks"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr

    helm("install", "fleet", tmp_path / "chart")
    assert end_state(controller, "helmed") == EXPECTED
    helm("uninstall", "fleet")
    eventually(lambda: not controller.template("helmed"))
    assert not controller.kube.get("ConfigMap", "c-helmed-facts", api_version="v1")


def test_events_say_what_an_object_waits_for_and_why_it_failed(controller):
    kube = controller.kube
    kube.apply(manifest("Cluster", "c-early", {"tenantRef": {"name": "t-late"}}))
    eventually(lambda: controller.events("c-early"))
    assert controller.events("c-early") == [("Waiting", "waits to be filled: its tenant t-late does not exist")]
    assert kube.get("Cluster", "c-early")["metadata"]["labels"] == {"syn.tools/tenant": "t-late"}

    kube.apply(manifest("Tenant", "t-late", {}, labels={TEMPLATE: "later"}))
    assert "unknown template 'later'" in eventually(lambda: controller.events("t-late"))[0][1]

    kube.apply(template("later", clusterTemplate={"displayName": "{{ .Spec.Facts.region }}"}))
    failure = eventually(lambda: dict(controller.events("c-early")).get("Failed"))
    assert "region is missing" in failure
    assert "status" not in kube.get("Cluster", "c-early")


def test_a_used_token_and_an_emptied_field_are_left_alone(controller):
    kube = controller.kube
    kube.apply(*family("edited"))
    end_state(controller, "edited")
    used = kube.patch("Cluster", "c-edited/status", {"status": {"bootstrapToken": {"tokenValid": False}}})
    kube.patch("Cluster", "c-edited", {"spec": {"facts": {"cloud": None}}})
    kube.patch("TenantTemplate", "edited", {"spec": {"clusterTemplate": {"facts": {"tier": "gold"}}}})
    variables = {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace}
    assert shim("rollout", "--tenant", "t-edited", "--apply", **variables).returncode == 0
    eventually(lambda: "tier" in kube.get("Cluster", "c-edited")["spec"]["facts"])
    cluster = kube.get("Cluster", "c-edited")
    assert (cluster["spec"]["facts"], cluster["status"]) == ({"id": "c-edited", "tier": "gold"}, used["status"])


@pytest.fixture(scope="module")
def access(controller):
    install(controller.kube, "templates/access")


def test_a_deleted_tenant_takes_its_clusters_resources_in_reverse_order_and_brings_them_back(controller, access):
    kube, tenant = controller.kube, manifest("Tenant", "t-gone", {})
    held = {"metadata": {"finalizers": ["example.com/hold"]}}
    chain = [entry("a", applyPolicy="Once"), entry("b", dependsOn=["a"], body=held), entry("c", dependsOn=["b"])]
    kube.apply(
        tenant,
        manifest("Cluster", "c-stays", {"tenantRef": {"name": "t-gone"}}),
        resource_template("chain", *chain, kind="Cluster", owners=["c-stays"]),
    )
    for name in ("chain", "cluster-access"):
        controller.reaches(name, "c-stays", "Ready")
    controller.reaches("tenant-access", "t-gone", "Ready")
    token = kube.get("Secret", "c-stays", api_version="v1")

    def present():
        return [name for name in "abc" if kube.get("ConfigMap", f"c-stays-{name}", api_version="v1")]

    kube.delete("Tenant", "t-gone")
    controller.reaches("chain", "c-stays", "Removing", "c-stays-b is being deleted")
    assert present() == ["a", "b"]
    kube.patch("ConfigMap", "c-stays-b", {"metadata": {"finalizers": None}}, api_version="v1")
    eventually(lambda: not controller.instance("chain", "c-stays"))
    assert present() == []
    assert kube.get("Cluster", "c-stays")
    eventually(lambda: not kube.get("ServiceAccount", "t-gone", api_version="v1"))

    kube.delete("Role", "c-stays", api_version="rbac.authorization.k8s.io/v1")
    eventually(lambda: kube.get("Role", "c-stays", api_version="rbac.authorization.k8s.io/v1"))

    kube.apply(tenant)
    controller.reaches("chain", "c-stays", "Ready")
    assert present() == ["a", "b", "c"]
    assert kube.get("Secret", "c-stays", api_version="v1") == token


def test_a_cluster_that_is_only_marked_for_deletion_keeps_its_resources(controller):
    kube = controller.kube
    kube.apply(*family("marked"))
    end_state(controller, "marked")
    kube.patch("Cluster", "c-marked", {"metadata": {"finalizers": ["example.com/protect"]}})
    kube.delete("Cluster", "c-marked")
    controller.catch_up()
    assert controller.instance("marked", "c-marked")["status"]["state"] == "Ready"
    kube.patch("Cluster", "c-marked", {"metadata": {"finalizers": None}})
    eventually(lambda: not kube.get("ConfigMap", "c-marked-facts", api_version="v1"))
