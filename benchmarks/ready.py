"""This part times a cluster from its POST until it is filled and has the token for its install URL.

The Go API leaves both to the operator. Each API has a namespace with an operator of its own, since ours too runs beside
one. The clock stops when a watch at the API server has shown every new cluster in that state.
"""

import itertools
import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks import fleet, load, tables
from benchmarks.load import Request
from tests.support import peers
from tests.support.kube import API_USER, Kube
from tests.support.processes import eventually
from tests.support.service import KubernetesService

_serial = itertools.count()


def measure(plane, folder, options):
    with ExitStack() as stack:
        theirs, ours, operators = Kube(plane), Kube(plane), []
        for kube in (theirs, ours):
            kube.apply(*fleet.TEMPLATES)
            (folder / kube.namespace).mkdir()
            operators.append(stack.enter_context(peers.operator(options.operator, kube, folder / kube.namespace)))
        go = stack.enter_context(peers.go_api(options.go_api, theirs, folder))
        sides = {theirs: go.url, ours: stack.enter_context(KubernetesService(folder, ours)).url}
        tokens = {kube: kube.account("api-user", API_USER) for kube in sides}

        def turn(kube, count):
            tenant = f"t-ready-{next(_serial)}"
            kube.apply(fleet.tenant(tenant))
            eventually(lambda: kube.get("GitRepo", tenant))
            _await_rest([operator.process for operator in operators])
            return _create(kube, sides[kube], tokens[kube], tenant, count)

        for kube in sides:
            turn(kube, 1)
        tables.head("Clusters created", "Go API and operator, ms", "Ours, ms", "Times as quick")
        for title, count, turns in (
            ("One", 1, 3 * options.rounds),
            (f"{options.burst} at once", options.burst, options.rounds),
        ):
            times = defaultdict(list)
            for _, kube in itertools.product(range(turns), sides):
                times[kube].append(turn(kube, count))
            both = times[theirs], times[ours]
            tables.row(title, *map(tables.milliseconds, both), tables.ratios(*both))


def _create(kube, url, token, tenant, count):
    requests = [Request("POST", "/clusters", token, {"displayName": "New", "tenant": tenant})] * count
    version = kube.get("Tenant", tenant)["metadata"]["resourceVersion"]
    query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": 600}
    with kube.plane.http.get(kube.url("Cluster"), params=query, stream=True) as watch, ThreadPoolExecutor(1) as sender:
        started, ready = time.perf_counter(), set()
        # The Go API answers 409 if the operator writes the new cluster first. It has been created all the same.
        sent = sender.submit(load.send, url, requests, count, also=[409])
        for line in watch.iter_lines(chunk_size=None):
            cluster = json.loads(line)["object"]
            if cluster["spec"]["tenantRef"]["name"] == tenant and _is_ready(cluster):
                ready.add(cluster["metadata"]["name"])
            if len(ready) == count:
                break
        seconds = time.perf_counter() - started
        sent.result()
    assert len(ready) == count, f"only {len(ready)} of {count} clusters became ready"
    return seconds


def _is_ready(cluster):
    repository = cluster["spec"].get("gitRepoTemplate", {}).get("repoName")
    return repository == cluster["metadata"]["name"] and cluster.get("status", {}).get("bootstrapToken")


def _await_rest(processes):
    """Wait until the operators have done what the last turn left. Without a Git server they never rest entirely."""
    for _ in range(120):
        before = sum(process.cpu_seconds() for process in processes)
        time.sleep(0.5)
        if sum(process.cpu_seconds() for process in processes) - before < 0.035:
            return
