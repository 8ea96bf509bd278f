"""This part times ordinary requests while the store holds huge objects and clients do their worst.

An administrator stores the objects before the admission policy is in force, as if they were older than it. The API and
the controller then start, each under its shipped role.
"""

import http.client
import itertools
import json
import socket
import statistics
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

from benchmarks import etcd, fleet, load, tables
from benchmarks.load import Request
from tests.support import policy
from tests.support.controller import Controller
from tests.support.kube import SYN, manifest, template
from tests.support.service import KubernetesService

TENANT = "t-hostile"
_serial = itertools.count()


def measure(plane, folder, options):
    share = min(options.clusters / 1000, 1)  # A smaller fleet has fewer hostile objects and readers.
    kube = fleet.Namespace(plane, options.clusters)
    _store_objects(kube, share)
    policy.enforce(plane)
    with KubernetesService(folder, kube) as api, Controller(folder, kube) as controller:
        fleet.await_cache(api)
        controller.catch_up()
        calm, _ = _run(api, [], options.seconds / 3)
        beset, answers = _run(api, _hostile_clients(api, share), options.seconds)
        tables.head("Ordinary request, ms", "Calm: median", "Beset: median", "95th percentile", "Slowest", "Failed")
        for title, results in beset.items():
            times = sorted(seconds for seconds, _ in results)
            tables.row(
                title,
                tables.milliseconds([seconds for seconds, _ in calm[title]]),
                *(1000 * seconds for seconds in (statistics.median(times), times[len(times) * 95 // 100], times[-1])),
                f"{sum(not ok for _, ok in results + calm[title])} of {len(results + calm[title])}",
            )
        peaks = api.process.peak_mib(), controller.process.peak_mib()
        print("\nPeak memory: the API {:.0f} MiB, the controller {:.0f} MiB.".format(*peaks))
        tables.head("Hostile client", "Its answers")
        for title, statuses in answers.items():
            tables.row(title, ", ".join(f"{count:,} times {status}" for status, count in statuses.most_common()))


def _many_keys():
    return {f"{number:x}": "1" for number in range(60_000)}


def _store_objects(kube, share):
    def add(name, spec=None, status=None, copies=1):
        draft = manifest("Cluster", f"{name}-00", {"tenantRef": {"name": TENANT}} | (spec or {}))
        kube.send([("POST", f"{kube.root}/clusters", draft)])
        if status:
            kube.send([("PATCH", f"{kube.root}/clusters/{name}-00/status", {"status": status})])
        first = etcd.read(kube, f"{name}-00")
        uid = json.loads(first)["metadata"]["uid"].encode()
        etcd.write(
            kube,
            (
                (other, first.replace(f"{name}-00".encode(), other.encode()).replace(uid, str(uuid.uuid4()).encode()))
                for other in (f"{name}-{number:02}" for number in range(1, round(copies * share)))
            ),
        )

    dense = "{{if false}}" + "{{.Name}}" * 29_000 + "{{end}}x"
    kube.apply(fleet.tenant(TENANT), template("dense", clusterTemplate={"facts": {"dense": dense}}))
    add("c-keys", status={"facts": _many_keys()}, copies=14)
    add("c-compiled", status={"compileMeta": {"global": {"url": "x" * 1_000_000}}}, copies=20)
    add("c-lifetime", {"tokenLifeTime": "1m" * 400_000})
    add("c-text", {"displayName": "\x1b[2J\x07\x85\x9b\u2028\u202e"})
    add("c-deep")
    entry = {"manager": "x", "operation": "Update", "apiVersion": SYN, "fieldsType": "FieldsV1", "fieldsV1": "DEEP"}
    patch = json.dumps({"metadata": {"managedFields": [entry]}}).replace('"DEEP"', '{"f:a":' * 2000 + "{}" + "}" * 2000)
    kube.send([("PATCH", f"{kube.root}/clusters/c-deep-00", patch.encode())])


def _ordinary(api):
    path = f"/clusters/{fleet.cluster_id(0)}"
    return {
        "`/healthz`": lambda: Request("GET", "/healthz", api.token),
        "Get one cluster": lambda: Request("GET", path, api.token),
        "List one tenant's 20": lambda: Request("GET", f"/clusters?tenant={fleet.tenant_id(0)}", api.token),
        "Steward's report, changed": lambda: Request("PATCH", path, api.token, fleet.report(next(_serial))),
        "Create a cluster": lambda: Request("POST", "/clusters", api.token, {"tenant": fleet.tenant_id(20)}),
    }


def _hostile_clients(api, share):
    """Return pairs of a title and a function, which takes the event that ends the run and returns a status."""

    def sends(method, path, body=None, token=api.token):
        compact = body and json.dumps(body, separators=(",", ":")).encode()
        prepared = load.prepare(Request(method, path, token, compact))
        return lambda over: _status(api.url, prepared)

    target = "/clusters/c-text-00"
    bodies = [{"dynamicFacts": _many_keys()}, {"annotations": _many_keys()}, {"dynamicFacts": {"a": [[]] * 240_000}}]
    return [
        *(("A dense body with an unknown token", sends("PATCH", target, body, "unknown")) for body in bodies),
        *(("A dense body with a valid token", sends("PATCH", target, body)) for body in bodies),
        *[("Gets a cluster with 60,000 facts", sends("GET", "/clusters/c-keys-00"))] * 4,
        ("Gets the deeply nested cluster", sends("GET", "/clusters/c-deep-00")),
        ("Renews the token with the huge lifetime", sends("POST", "/clusters/c-lifetime-00/bootstrapToken")),
        *[("Creates from the dense template", sends("POST", "/clusters", {"tenant": TENANT, "template": "dense"}))] * 4,
        *[("Reads the list at 64 kB/s", lambda over: _read_slowly(api, over))] * round(100 * share),
        ("Sends a byte every 2 s", lambda over: _send_slowly(api, over)),
    ]


def _run(api, hostile_clients, seconds):
    """Return each ordinary request's seconds and success, and how often the hostile clients got each status."""
    over, ordinary = threading.Event(), _ordinary(api)

    def behave(request):
        results = []
        while not (results and over.wait(0.2)):
            prepared, started = load.prepare(request()), time.perf_counter()
            status = _status(api.url, prepared)
            results.append((time.perf_counter() - started, status in (200, 201)))
        return results

    def misbehave(client):
        statuses = Counter()
        while not (statuses and over.wait(1)):
            statuses[client(over)] += 1
        return statuses

    with ThreadPoolExecutor(len(ordinary) + len(hostile_clients)) as threads:
        try:
            hostile = [(title, threads.submit(misbehave, client)) for title, client in hostile_clients]
            timed = {title: threads.submit(behave, request) for title, request in ordinary.items()}
            time.sleep(seconds)
        finally:
            over.set()
    answers = {}
    for title, statuses in hostile:
        answers.setdefault(title, Counter()).update(statuses.result())
    return {title: results.result() for title, results in timed.items()}, answers


def _status(url, prepared):
    try:
        with closing(load.connect(url, timeout=60)) as connection:
            return load.exchange(connection, prepared)[0]
    except (OSError, http.client.HTTPException):
        return "cut off"


def _read_slowly(api, over):
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)  # Or the kernel would do the reading.
        client.settimeout(60)
        try:
            client.connect(("127.0.0.1", urlsplit(api.url).port))
            head = (
                f"GET /clusters HTTP/1.1\r\nHost: a\r\nConnection: close\r\nAuthorization: Bearer {api.token}\r\n\r\n"
            )
            client.sendall(head.encode())
            status = client.recv(12, socket.MSG_WAITALL)[9:].decode()
            while client.recv(6400) and not over.wait(0.1):
                pass
        except OSError:
            return "cut off"
    return status or "cut off"


def _send_slowly(api, over):
    with closing(load.connect(api.url, timeout=60)) as connection:
        try:
            headers = {"Authorization": "Bearer unknown", "Content-Length": "200000"}
            connection.request("PATCH", "/clusters/c-text-00", b" " * 70_000, headers)
            while not over.wait(2):
                connection.send(b" ")
        except OSError:
            return "cut off"
    return "still sending at the end"
