"""The console's first page of the fleet, and its page of one cluster, as the fleet grows. Both stores are measured."""

import statistics

from benchmarks import fleet, load, tables
from benchmarks.load import Request
from lieutenant_shim import bundled
from tests.support.service import EmbeddedService, KubernetesService

PAGES = {"The fleet": "/ui/", "One cluster": f"/ui/clusters/{fleet.cluster_id(0)}"}


def measure(plane, folder, options):
    sizes, kube, found = (10, options.clusters, 10 * options.clusters), fleet.Namespace(plane, 1), {}
    for size in sizes:
        kube.grow(size)
        with KubernetesService(folder, kube) as api:
            fleet.await_cache(api)
            _time(api, "Kubernetes", options, found)
        (folder / str(size)).mkdir()
        with EmbeddedService(folder / str(size), bundled.TEMPLATES) as api:
            fleet.seed_embedded(api, size)
            _time(api, "embedded", options, found)
    few, some, many = (f"{size:,}" for size in sizes)
    tables.head("Page", f"{few} clusters, ms", f"{some}, ms", f"{many}, ms", f"{many} to {some}", f"{many} to {few}")
    for title, (least, middle, most) in found.items():
        tables.row(title, least, middle, most, most / middle, most / least)


def _time(api, store, options, found):
    for title, path in PAGES.items():
        requests = [Request("GET", path, api.token)] * max(1, options.requests // 5)
        _warming, *rounds = (load.send(api.url, requests, 1) for _ in range(options.rounds + 1))
        found.setdefault(f"{title}, {store}", []).append(statistics.median(rounds) * 1000 / len(requests))
