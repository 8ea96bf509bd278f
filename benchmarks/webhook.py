"""This part creates the same manifest in a namespace with the webhook and in one without.

A third contender shows the least that any webhook could take: the object is sent already filled, so the webhook is
called, reads nothing and changes nothing.
"""

import itertools
import json
from collections import defaultdict

from benchmarks import fleet, load, tables
from benchmarks.load import Request
from tests.support import webhook

_serial = itertools.count()
_DRAFTS = {
    "tenants": webhook.tenant("t-new", "customer"),
    "clusters": webhook.cluster("c-new", "eks", of=fleet.tenant_id(0)),
}


def measure(plane, folder, options):
    plain, admitted = fleet.Namespace(plane, 1), fleet.Namespace(plane, options.clusters)
    with webhook.Webhook(folder, admitted) as running:
        tables.head(
            "Create", "Plain, ms", "Through the webhook, ms", "Times as long", "The same, if sent filled", "Reads"
        )
        for (kind, draft), connections in itertools.product(_DRAFTS.items(), (1, 8)):
            filled = plane.http.post(f"{plane.url}{admitted.root}/{kind}?dryRun=All", json=draft).json()
            contenders = {"plain": (plain, draft), "webhook": (admitted, draft), "filled": (admitted, filled)}
            times, before = defaultdict(list), _reads(plane)
            for number, (name, (kube, body)) in itertools.product(range(options.rounds + 1), contenders.items()):
                requests = [
                    Request("POST", f"{kube.root}/{kind}", kube.user, _renamed(body)) for _ in range(options.requests)
                ]
                seconds = load.send(plane.url, requests, connections, plane.ca)
                if number:  # The first round warms up.
                    times[name].append(seconds / len(requests))
            tables.row(
                f"A {kind[:-1]}, {connections} at a time",
                *(tables.milliseconds(times[name]) for name in ("plain", "webhook")),
                *(tables.ratios(times[name], times["plain"]) for name in ("webhook", "filled")),
                (_reads(plane) - before) / ((options.rounds + 1) * options.requests),
            )
        print(f"\nThe webhook's peak memory: {running.process.peak_mib():.0f} MiB.")


def _renamed(body):
    kept = {key: value for key, value in body["metadata"].items() if key in ("labels", "annotations")}
    name = body["metadata"]["name"]
    text = json.dumps(body | {"metadata": kept | {"name": name}})
    return json.loads(text.replace(name, f"{name}-{next(_serial)}"))  # In its record and its repository too.


def _reads(plane):
    return plane.requests_made(resource="tenants|tenanttemplates", verb="GET|LIST")
