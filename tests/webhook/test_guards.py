"""kubectl is held to the API's rules on deleting, on ids and on repositories."""

import json
import shlex

import pytest

from lieutenant_shim.model import names
from tests.support.controller import Controller, entry, resource_template
from tests.support.kube import SYN, rule, template
from tests.support.service import KubernetesService
from tests.support.webhook import cluster, tenant

CASCADE = "/tenants/t-acme?cascade=true"


def send(kube, method, kind, name="", body=None):
    """Return the status and the message of Kubernetes' answer."""
    headers = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
    answer = kube.plane.http.request(method, kube.url(kind, name), json=body, headers=headers)
    return answer.status_code, answer.json().get("message", "")


@pytest.fixture(scope="module")
def api(running, tmp_path_factory):
    with KubernetesService(tmp_path_factory.mktemp("api"), running.kube) as service:
        yield service


def test_a_tenant_stays_until_its_last_cluster_is_gone(webhook):
    kube = webhook.kube
    kube.apply(tenant(), cluster())
    kube.patch("Cluster", "c-moss", {"metadata": {"finalizers": ["example.com/hold"]}})
    kube.delete("Cluster", "c-moss")
    status, message = send(kube, "DELETE", "Tenant", "t-acme")
    kube.patch("Cluster", "c-moss", {"metadata": {"finalizers": None}})
    assert (status, "still has clusters: c-moss" in message, "cascade" in message) == (403, True, False)
    assert send(kube, "DELETE", "Tenant", "t-acme")[0] == 200


def test_the_advice_for_a_protected_cluster_is_a_kubectl_command_that_works(webhook):
    kube = webhook.kube
    kube.apply(tenant(), cluster(annotations={names.PROTECTED: "true"}))
    program, *arguments = shlex.split(send(kube, "DELETE", "Cluster", "c-moss")[1].split("`")[1])
    kube.plane.kubectl(*arguments)
    assert (program, send(kube, "DELETE", "Cluster", "c-moss")[0]) == ("kubectl", 200)


def test_a_deletion_waits_for_the_rollout_that_makes_its_policy_milder(webhook):
    kube = webhook.kube
    kube.apply(template("tier", clusterTemplate={"deletionPolicy": "Delete"}), tenant(), cluster(named="tier"))
    kube.apply(template("tier", clusterTemplate={"deletionPolicy": "Archive"}))
    status, message = send(kube, "DELETE", "Cluster", "c-moss")
    kube.delete("TenantTemplate", "tier")
    assert (status, "rollout --cluster c-moss" in message) == (403, True)


def test_only_the_operator_may_give_a_cluster_the_repository_of_another(webhook):
    kube, url = webhook.kube, {"gitRepoURL": "git@git.example.com:catalogs/c-moss.git"}
    kube.apply(tenant(), cluster(), cluster("c-fern"))
    status, message = send(kube, "POST", "Cluster", body=cluster("c-copy", gitRepoTemplate={"repoName": "c-moss"}))
    assert (status, "Cluster c-moss" in message) == (409, True)
    assert send(kube, "PATCH", "Cluster", "c-fern", {"spec": url})[0] == 403
    kube.patch("Cluster", "c-fern?fieldManager=lieutenant-operator", {"spec": url})
    kube.patch("Cluster", "c-fern", {"spec": {"displayName": "Still writable"}})


def test_a_forced_apply_of_a_typo_leaves_the_cluster_alone(webhook):
    kube = webhook.kube
    kube.apply(tenant())
    good, typo = (cluster(named="zoned", annotations={"owner": "me"}, facts={"zone": zone}) for zone in "az")
    kube.kubectl("apply", "-f", "-", stdin=json.dumps(good))
    before = kube.get("Cluster", "c-moss")
    assert "Forbidden" in kube.kubectl("apply", "--force", "-f", "-", stdin=json.dumps(typo), check=False).stderr
    assert kube.get("Cluster", "c-moss") == before


def test_a_cascade_and_its_dry_run_expect_the_refusal_of_the_tenant(webhook, api):
    webhook.kube.apply(tenant(), cluster())
    planned = api.ok("DELETE", f"{CASCADE}&dryRun=All")
    assert [each["id"] for each in planned["objects"]] == ["c-moss", "t-acme"]
    assert api.ok("DELETE", CASCADE) == planned
    assert webhook.kube.list("Tenant") == []


def test_a_cascade_finishes_though_a_resource_template_made_a_cluster(webhook, api, tmp_path):
    kube = webhook.kube
    made = entry("lab", "Cluster", "c-lab", api_version=SYN, body={"spec": {"tenantRef": {"name": "{{ .Name }}"}}})
    kube.account("provisioner", [rule("clusters", "*")])
    with Controller(tmp_path, kube) as controller:
        kube.apply(tenant(), cluster(), resource_template("lab", made))
        controller.reaches("lab", "t-acme", "Ready")
        assert "cascade=true" in send(kube, "DELETE", "Tenant", "t-acme")[1]
        assert {each["id"] for each in api.ok("DELETE", CASCADE)["objects"]} == {"c-lab", "c-moss", "t-acme"}
        controller.delete_template("lab")
    assert kube.list("Tenant") == kube.list("Cluster") == []


def test_a_new_tenant_gets_complete_clusters_only_if_it_says_so(webhook):
    kube = webhook.kube
    kube.apply(tenant(), cluster())
    left = kube.get("Cluster", "c-moss")
    kube.delete("Cluster", "c-moss")
    kube.delete("Tenant", "t-acme")
    kube.apply(cluster(annotations=left["metadata"]["annotations"], **left["spec"]))
    status, message = send(kube, "POST", "Tenant", body=tenant())
    assert (status, "c-moss" in message, names.TAKE_OVER in message) == (409, True, True)
    assert send(kube, "POST", "Tenant", body=tenant(annotations={names.TAKE_OVER: "true"}))[0] == 201
