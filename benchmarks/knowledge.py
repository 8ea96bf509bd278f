"""This part measures the table on both stores, and what keeping Activities costs the API.

Every cluster on Kubernetes has an Activity with a full history and the time of a report. With `--baseline`, a program
from before Activities serves the same fleet too, for its memory and for the time of a write.
"""

import itertools
import statistics
import time

from benchmarks import fleet, load, tables
from benchmarks.load import Request
from lieutenant_shim import bundled
from lieutenant_shim.model import activity, times
from tests.support.processes import eventually
from tests.support.service import EmbeddedService, KubernetesService

_serial = itertools.count()


def measure(plane, folder, options):
    sizes = (options.clusters, 10 * options.clusters)
    small, large = (_of_size(plane, folder / str(size), size, options) for size in sizes)
    tables.head("Clusters", *(f"{size:,}" for size in sizes))
    for title in small:
        tables.row(title, small[title], large[title])


def _of_size(plane, folder, size, options):
    folder.mkdir()
    kube = fleet.Namespace(plane, size)
    _add_activities(kube)

    def milliseconds(url, token, path):
        sent = [load.send(url, [Request("GET", path, token)], 1, plane.ca) for _ in range(options.rounds + 1)]
        return statistics.median(sent[1:]) * 1000

    direct = milliseconds(plane.url, kube.user, f"{kube.root}/clusters")
    with KubernetesService(folder, kube) as api:
        fleet.await_cache(api)
        eventually(lambda: "lieutenant_shim_clusters{" in api.get("/metrics").text, 600)
        table, listed = (milliseconds(api.url, api.token, path) for path in ("/fleet", "/clusters"))
        (write,), mib = _writes([api], options), api.process.peak_mib()
        compared = _compare(api, folder, options) if options.baseline else {}
    with EmbeddedService(folder, bundled.TEMPLATES) as api:
        fleet.seed_embedded(api, size)
        local_table, local_list = (milliseconds(api.url, api.token, path) for path in ("/fleet", "/clusters"))
    found = {
        "List all at the API server, ms": direct,
        "`GET /fleet`, ms": table,
        "Times as quick as the API server's list": direct / table,
        "`GET /fleet`, embedded, ms": local_table,
        "List all, embedded, as a multiple of the time on Kubernetes": local_list / listed,
        "Change a fact, ms": write,
        "The API's peak MiB": mib,
    }
    return found | compared


def _compare(ours, folder, options):
    with KubernetesService(folder, ours.kube, program=options.baseline) as theirs:
        fleet.await_cache(theirs)
        theirs.get("/clusters", timeout=300)
        new, old = _writes([ours, theirs], options)
        return {
            "Change a fact, as a multiple of the baseline's time": new / old,
            "MiB more than the baseline": ours.process.peak_mib() - theirs.process.peak_mib(),
        }


def _writes(services, options):
    """Return each service's milliseconds until a write's answer. They take turns, with a pause before each."""
    seconds = [[] for _ in services]
    for number in range(options.requests):
        path = f"/clusters/{fleet.cluster_id(number % fleet.PER_TENANT)}"
        for api, own in zip(services, seconds, strict=True):
            time.sleep(0.15)
            body = {"facts": {"workers": str(next(_serial))}}
            own.append(load.send(api.url, [Request("PATCH", path, api.token, body)], 1))
    return [statistics.median(own) * 1000 for own in seconds]


def _add_activities(kube):
    now, change = times.stamp(times.now()), {"field": "spec.facts.workers", "old": "3", "new": "7"}
    history = [
        {"time": now, "user": "alice", "via": "api", "version": str(20 - n), "changes": [change]} for n in range(20)
    ]
    path = f"/apis/{activity.KIND.api_version}/namespaces/{kube.namespace}/{activity.KIND.plural}"

    def of(cluster):
        owner = {"apiVersion": "syn.tools/v1alpha1", "kind": "Cluster", "name": cluster["name"], "uid": cluster["uid"]}
        name, seen = f"cluster.{cluster['name']}", {activity.LAST_SEEN: now}
        metadata = {"name": name, "ownerReferences": [owner], "annotations": seen}
        return {"apiVersion": activity.KIND.api_version, "kind": "Activity", "metadata": metadata, "history": history}

    accept = {"Accept": "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}
    listed = kube.plane.http.get(kube.url("Cluster"), headers=accept, timeout=300).json()["items"]
    kube.send(("POST", path, of(item["metadata"])) for item in listed)
