"""This part times a `rollout` preview of the whole fleet, in turns with two ways to list its clusters.

An edit of `default` changes every tenant and cluster. The commands' times include their start.
"""

import time
from collections import defaultdict

from benchmarks import fleet, load, tables
from benchmarks.load import Request
from tests.support.processes import shim_process


def measure(plane, folder, options):
    kube = fleet.Namespace(plane, options.clusters)
    kube.patch("TenantTemplate", "default", {"spec": {"clusterTemplate": {"facts": {"sla": "99.9"}}}})
    variables = {"KUBECONFIG": plane.kubeconfig(), "NAMESPACE": kube.namespace}

    def rollout(*arguments):
        done = shim_process("rollout", *arguments, **variables)
        assert done.returncode == 0, done.stderr

    request = Request("GET", f"{kube.root}/clusters", kube.user)
    works = {
        "One request for the list, not decoded": lambda: load.send(plane.url, [request], 1, plane.ca),
        "`kubectl get clusters -o json`": lambda: kube.kubectl("get", "clusters", "-o", "json"),
        "`rollout`": rollout,
        "`rollout --help`, which is its start": lambda: rollout("--help"),
    }
    times = defaultdict(list)
    for number in range(options.rounds + 1):  # The first round warms up.
        for title, work in works.items():
            started = time.perf_counter()
            work()
            if number:
                times[title].append(time.perf_counter() - started)
    bare, kubectl, *_ = times.values()
    tables.head(f"{options.clusters:,} clusters", "Seconds", "Times the one request", "Times kubectl")
    for title, own in times.items():
        tables.row(title, tables.seconds(own), tables.ratios(own, bare), tables.ratios(own, kubectl))
