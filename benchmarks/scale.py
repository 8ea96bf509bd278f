"""This part shows how time and memory grow when the fleet grows tenfold. Every figure is from one run.

The API and the controller start anew at each size, and one after the other. A command's time includes its start.
"""

import time

from benchmarks import fleet, load, provisioning, tables, workloads
from benchmarks.workloads import Contender
from tests.support.controller import Controller
from tests.support.processes import eventually, shim_process
from tests.support.service import KubernetesService


def measure(plane, folder, options):
    kube, sizes, columns = fleet.Namespace(plane, 1), (options.clusters, 10 * options.clusters), []
    for size in sizes:
        kube.grow(size)
        columns.append(_api(kube, folder, options) | _controller(kube, folder) | _commands(kube))
    print(f"\nClusters of {kube.cluster_bytes():,} bytes each.")
    tables.head("Clusters", *(f"{size:,}" for size in sizes), "Growth")
    small, large = columns
    for title in small:
        tables.row(title, small[title], large[title], large[title] / small[title])


def _api(kube, folder, options):
    def milliseconds(who, name):
        workload = workloads.WORKLOADS[name]
        requests = workload.requests(who, options.requests)
        return load.send(who.url, requests, workload.connections, kube.plane.ca) * 1000 / len(requests)

    direct = Contender("direct", kube.plane.url, kube.user, kube)
    found = {"List all at the API server alone, ms": milliseconds(direct, "list")}
    with KubernetesService(folder, kube) as api:
        fleet.await_cache(api)
        ours = Contender("shim", api.url, api.token, kube, api.process)
        milliseconds(ours, "lists")
        for name in ("list", "list-tenant", "get"):
            found[f"{workloads.WORKLOADS[name].title}, ms"] = milliseconds(ours, name)
        return found | {"The API's peak MiB": api.process.peak_mib()}


def _controller(kube, folder):
    """Measure the controller until it has looked at every cluster once. There is no ResourceTemplate."""
    with Controller(folder, kube) as controller:
        eventually(lambda: controller.metric("leader") and not controller.metric("backlog"), provisioning.PATIENCE)
        controller.catch_up()
        return {"The controller's peak MiB": controller.process.peak_mib()}


def _commands(kube):
    """Time the commands after an edit of `default` that changes every object, and then take the edit back."""
    found = {}
    kube.patch("TenantTemplate", "default", {"spec": {"clusterTemplate": {"facts": {"sla": "99.9"}}}})
    for title, command in (("`status`, s", "status"), ("`rollout` preview, s", "rollout")):
        started = time.perf_counter()
        done = shim_process(command, KUBECONFIG=kube.plane.kubeconfig(), NAMESPACE=kube.namespace)
        assert done.returncode == 0, done.stderr
        found[title] = time.perf_counter() - started
    kube.patch("TenantTemplate", "default", {"spec": {"clusterTemplate": {"facts": {"sla": None}}}})
    return found
