"""Beside the real Lieutenant Operator, it does not matter who fills a new field first."""

from contextlib import ExitStack

import pytest

from lieutenant_shim.model import paths
from tests.support import peers, tools
from tests.support.controller import Controller
from tests.support.kube import Kube, template
from tests.support.processes import eventually, shim
from tests.support.service import KubernetesService

CLUSTERS = 100


def default(**facts):
    return template("default", clusterTemplate={"facts": {"cloud": "aws", **facts}})


@pytest.mark.parametrize("mode", ["no controller", "manual", "additions"])
def test_all_clusters_follow_a_fact_that_was_added_to_default_and_then_changed(peer, syn_plane, tmp_path, mode):
    kube = Kube(syn_plane)
    variables = {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace}
    unmanaged = {"url": "ssh://git@git.example.com/acme/config.git", "type": "unmanaged"}

    def values():
        return [paths.get(cluster, "spec", "facts", "backup") for cluster in kube.list("Cluster")]

    kube.apply(default())
    with KubernetesService(tmp_path, kube) as api:
        for tenant in range(5):
            api.ok("POST", "/tenants", {"id": f"t-{tenant}", "gitRepo": unmanaged})
        for number in range(CLUSTERS):
            api.ok("POST", "/clusters", {"id": f"c-{number}", "tenant": f"t-{number % 5}"})
    with ExitStack() as stack:
        stack.enter_context(peers.operator(peer("--operator"), kube, tmp_path))
        if mode != "no controller":
            syn_plane.install_crds(tools.ROOT / "deploy/controller/crds.yaml")
            stack.enter_context(Controller(tmp_path, kube, SHIM_ROLLOUT=mode))
        eventually(lambda: all(cluster["metadata"].get("finalizers") for cluster in kube.list("Cluster")), 180)
        kube.apply(default(backup="daily"))
        eventually(lambda: values() == ["daily"] * CLUSTERS, 180)

        kube.apply(default(backup="hourly"))
        done = shim("rollout", "--apply", **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        assert values() == ["hourly"] * CLUSTERS
        assert shim("status", "--check", **variables).returncode == 0
