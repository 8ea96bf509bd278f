"""Removal beside the real Lieutenant Operator, which holds each cluster and each GitRepo with a finalizer."""

import shlex

from tests.support import peers
from tests.support.kube import FULL_SERVICE, rule
from tests.support.processes import eventually
from tests.support.service import KubernetesService
from tests.support.webhook import Webhook, cluster, tenant

CASCADE = "/tenants/t-acme?cascade=true"


def unmanaged(name):
    return {"gitRepoURL": f"ssh://git@git.example.com/acme/{name}.git", "gitRepoTemplate": {"repoType": "unmanaged"}}


def add_customer(kube):
    """Store a tenant with two clusters, and wait until the operator holds them."""
    kube.apply(tenant(**unmanaged("config")), *(cluster(name, **unmanaged(name)) for name in ("c-fern", "c-moss")))

    def held():
        return [each for each in kube.list("Cluster") + kube.list("GitRepo") if each["metadata"].get("finalizers")]

    eventually(lambda: len(held()) == 5)


def everything(kube):
    return [each for kind in ("Tenant", "Cluster", "GitRepo") for each in kube.list(kind)]


def test_a_cascade_leaves_nothing_stuck_once_its_refusals_are_heeded(peer, syn_kube, tmp_path):
    with (
        peers.operator(peer("--operator"), syn_kube, tmp_path, "--lieutenant-delete-protection"),
        KubernetesService(tmp_path, syn_kube, [*FULL_SERVICE, rule("gitrepos", "get")]) as api,
    ):
        add_customer(syn_kube)
        eventually(lambda: all("protected-delete" in str(each["metadata"]) for each in everything(syn_kube)))
        syn_kube.kubectl("annotate", "tenants,clusters", "--all", "--overwrite", "syn.tools/protected-delete=false")
        for _ in range(3):
            status, reason = api.refusal("DELETE", CASCADE)
            assert (status, len(everything(syn_kube))) == (403, 6)
            syn_kube.plane.kubectl(*shlex.split(reason.split("`")[1])[1:])

        assert eventually(lambda: api.delete(CASCADE).status_code == 200)
        assert eventually(lambda: everything(syn_kube) == [])


def test_a_prune_is_refused_until_it_can_finish(peer, syn_kube, tmp_path):
    def prune(*arguments):
        return syn_kube.kubectl("delete", "--wait=false", *arguments, check=False).stderr

    with Webhook(tmp_path, syn_kube), peers.operator(peer("--operator"), syn_kube, tmp_path):
        add_customer(syn_kube)
        assert "still has clusters: c-fern, c-moss" in prune("tenant", "t-acme")
        assert "PrunePropagationPolicy=background" in prune("cluster", "c-moss", "--cascade=foreground")
        assert prune("cluster", "c-moss", "c-fern") == ""
        eventually(lambda: prune("tenant", "t-acme") == "")
        assert eventually(lambda: everything(syn_kube) == [])
