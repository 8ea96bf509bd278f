"""The contenders do each workload in turns: the API server alone, the Go API, and ours in its three set-ups."""

import statistics
import time
import timeit
from collections import defaultdict
from contextlib import ExitStack

from benchmarks import baseline, fleet, load, tables, workloads
from benchmarks.workloads import WORKLOADS, Contender
from lieutenant_shim import bundled, fill_cluster
from tests.support import peers
from tests.support.kube import STOCK_SERVICE, manifest
from tests.support.service import EmbeddedService, KubernetesService

NAMES = {
    "go": "Go API",
    "shim": "Ours",
    "stock": "Stock role",
    "embedded": "Embedded",
    "direct": "API server",
    "baseline": "Baseline",
}


def measure(plane, folder, options):
    chosen = options.only or [*WORKLOADS, "fill"]
    with ExitStack() as stack:
        contenders = _start(plane, folder, options, stack, accounts="redeem" in chosen)
        direct = contenders["direct"]
        print(f"\n{options.clusters:,} clusters of {direct.namespace.cluster_bytes():,} bytes each.")
        tables.head("Milliseconds for each request", *(NAMES[name] for name in contenders))
        times, cpu, writes = {}, {}, {}
        for name, workload in WORKLOADS.items():
            if name in chosen:
                times[name], cpu[name] = _take_turns(plane, contenders.values(), workload, options)
                tables.row(workload.title, *(tables.milliseconds(times[name][who]) for who in contenders))
            if name == "report" and name in chosen:
                writes = {who: _writes(plane, contenders[who], options) for who in ("shim", "go") if who in contenders}
        tables.row("Peak MiB", *(who.process.peak_mib() if who.process else "" for who in contenders.values()))

        tables.head("Our speed as a multiple of", "The Go API's", "The same, under the stock role", "The API server's")
        for name, of in times.items():
            pairs = (("go", "shim"), ("go", "stock"), ("direct", "shim"))
            tables.row(WORKLOADS[name].title, *(tables.ratios(of[theirs], of[ours]) for theirs, ours in pairs))

        if options.baseline:
            _compare_with_baseline(times, cpu)

        shown = [who for who in ("go", "shim") if who in contenders]
        columns = [(who, part) for who in shown for part in ("process", "Kubernetes")] + [("direct", "Kubernetes")]
        tables.head("CPU ms for each request", *(f"{NAMES[who]}: {part}" for who, part in columns))
        for name, of in cpu.items():
            means = ([statistics.mean(of[column])] if of[column] else [] for column in columns)
            tables.row(WORKLOADS[name].title, *map(tables.milliseconds, means))
        print()
        for who, count in writes.items():
            print(f"{NAMES[who]}: {count:,} writes for {options.requests:,} unchanged reports.")
        if "fill" in chosen:
            _fill(plane, direct, options)


def _compare_with_baseline(times, cpu):
    """Print ours as a multiple of the baseline's. CPU time is summed over the rounds, since it comes in ticks."""
    tables.head("Ours as a multiple of the baseline's", "Speed", "CPU of the service", "CPU in all, with Kubernetes")
    for name, of in times.items():
        cells = [tables.ratios(of["baseline"], of["shim"])]
        for parts in (["process"], ["process", "Kubernetes"]):
            ours, theirs = (sum(sum(cpu[name][who, part]) for part in parts) for who in ("shim", "baseline"))
            cells.append(ours / theirs if theirs else "")
        tables.row(WORKLOADS[name].title, *cells)


def _start(plane, folder, options, stack, accounts):
    watched = fleet.Namespace(plane, options.clusters)
    # Otherwise our watch would take CPU time from the Go API's turns.
    other = fleet.Namespace(plane, options.clusters) if options.go_api else watched
    for namespace in {watched, other} if accounts else ():
        namespace.add_accounts()

    contenders = {}
    if options.go_api:
        go = stack.enter_context(peers.go_api(options.go_api, other, folder))
        contenders["go"] = Contender("go", go.url, other.user, other, go.process)
    stock_identity = plane.kubeconfig(other.account("stock", STOCK_SERVICE))
    services = {
        "shim": stack.enter_context(KubernetesService(folder, watched)),
        "stock": stack.enter_context(KubernetesService(folder, other, KUBECONFIG=stock_identity)),
        "embedded": stack.enter_context(EmbeddedService(folder, bundled.TEMPLATES)),
    }
    if options.baseline:
        with baseline.Filler(options.baseline) as fill:
            its_own = fleet.Namespace(plane, options.clusters, fill=fill, templates=fill.templates)
        if accounts:
            its_own.add_accounts()
        services["baseline"] = stack.enter_context(KubernetesService(folder, its_own, program=options.baseline))
        fleet.await_cache(services["baseline"])
    fleet.seed_embedded(services["embedded"], options.clusters)
    fleet.await_cache(services["shim"])
    for name, service in services.items():
        contenders[name] = Contender(name, service.url, service.token, service.kube, service.process)

    filled = {}
    for kind in ("tenants", "clusters"):
        filled[kind] = services["shim"].ok("POST", f"/{kind}?view=manifest", workloads.new_object(kind))
        services["shim"].ok("DELETE", f"/{kind}/{filled[kind]['metadata']['name']}")
    return contenders | {"direct": Contender("direct", plane.url, other.user, other, filled=filled)}


def _take_turns(plane, contenders, workload, options):
    """Return each contender's seconds and CPU seconds per request, in each round. A shorter round warms up."""
    times, cpu = defaultdict(list), defaultdict(list)
    for number in range(options.rounds + 1):
        count = options.requests if number else min(options.requests, fleet.PER_TENANT)
        for who in list(contenders)[:: -1 if number % 2 else 1]:
            if requests := workload.requests(who, count):
                time.sleep(0.1)  # Lets the last turn's garbage be collected.
                parts = {"Kubernetes": plane} | ({"process": who.process} if who.process else {})
                before = {name: part.cpu_seconds() for name, part in parts.items()}
                seconds = load.send(who.url, requests, workload.connections, plane.ca)
                if number:
                    times[who.name].append(seconds / len(requests))
                    for name, part in parts.items():
                        cpu[who.name, name].append((part.cpu_seconds() - before[name]) / len(requests))
    return times, cpu


def _writes(plane, who, options):
    """Return how many writes the API server counts for unchanged reports."""
    before = plane.requests_made(resource="clusters", verb="PUT|PATCH")
    load.send(who.url, workloads.report_unchanged(who, options.requests), 8)
    return plane.requests_made(resource="clusters", verb="PUT|PATCH") - before


def _fill(plane, direct, options):
    tenant, count = fleet.tenant(fleet.tenant_id(0)), options.requests
    spec = {"tenantRef": {"name": fleet.tenant_id(0)}}
    cluster = manifest("Cluster", "c-new", spec, labels={"lieutenant-shim.dev/template": "eks"})
    fills, creates = [], []
    for _ in range(options.rounds):
        fills.append(timeit.timeit(lambda: fill_cluster(cluster, tenant, fleet.TEMPLATES), number=count) / count)
        posts = [steps[0] for steps in workloads.create("clusters", direct, count)]
        creates.append(load.send(direct.url, posts, 1, plane.ca) / count)
    print(f"`fill_cluster` takes {tables.milliseconds(fills)} ms, which is {tables.ratios(fills, creates)} of one POST")
    print(f"at the API server, of {tables.milliseconds(creates)} ms.")
