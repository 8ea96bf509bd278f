"""Each workload gives about `count` requests for one turn of a contender, or None if that cannot do the work."""

import itertools
import json
import re
import secrets
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks import fleet
from benchmarks.load import Request
from tests.support.processes import Process

_serial = itertools.count(100)


class Contender(NamedTuple):
    name: str
    url: str
    token: str
    namespace: fleet.Namespace | None
    process: Process | None = None
    filled: dict | None = None
    """For the API server: a new object of each kind, as our API stores it."""

    @property
    def direct(self):
        """Tell whether this is the API server itself, which gets the calls that are nearest to the work."""
        return self.process is None

    def request(self, method, path, body=None, token=None):
        return Request(method, (self.namespace.root if self.direct else "") + path, token or self.token, body)


class Workload(NamedTuple):
    title: str
    connections: int
    requests: Callable


def list_all(who, count):
    return [who.request("GET", "/clusters")]


def list_tenant(who, count):
    query = "labelSelector=syn.tools/tenant%3D" if who.direct else "tenant="
    return [who.request("GET", f"/clusters?{query}{fleet.tenant_id(0)}")] * max(1, count // 5)


def lists_at_once(who, count):
    """Return four lists to send at once, which shows the memory that they take."""
    return None if who.direct else [who.request("GET", "/clusters")] * 4


def _paths(count, tenant=0):
    """Return the paths of one tenant's clusters, round and round. Workloads that must not meet take another."""
    return [f"/clusters/{fleet.cluster_id(tenant * fleet.PER_TENANT + n % fleet.PER_TENANT)}" for n in range(count)]


def get(who, count):
    return [who.request("GET", path) for path in _paths(2 * count)]


def report_unchanged(who, count):
    if who.direct:
        return [who.request("GET", path) for path in _paths(count)]
    return [who.request("PATCH", path, fleet.report()) for path in _paths(count)]


def report_changed(who, count):
    def report(path, nodes):
        if who.direct:
            return who.request("PATCH", f"{path}/status", {"status": {"facts": {"nodes": json.dumps(str(nodes))}}})
        return who.request("PATCH", path, fleet.report(nodes))

    return [report(path, next(_serial)) for path in _paths(count, tenant=1)]


def new_tokens(who, count):
    path = f"/clusters/{fleet.cluster_id(0)}"
    return who.namespace and [who.request("GET", path, token=who.namespace.fresh_token()) for _ in range(count)]


def redeem(who, count):
    """Return requests that redeem new tokens, which are issued behind the service's back as the operator does."""
    if who.direct or not who.namespace:
        return None
    tokens = [secrets.token_urlsafe(16) for _ in range(4)]
    issued = ({"token": token, "tokenValid": True, "validUntil": "2999-01-01T00:00:00Z"} for token in tokens)
    who.namespace.set_status((2 * fleet.PER_TENANT + n, {"bootstrapToken": token}) for n, token in enumerate(issued))
    return [who.request("GET", f"/install/steward.json?token={token}") for token in tokens]


def new_object(kind, templates=True):
    """Return the body of a create without an id, as the Go API's clients send it."""
    body = {"displayName": "New", "gitRepo": fleet.repository(f"new-{next(_serial)}")}
    if kind == "tenants":
        return body | ({"template": "customer"} if templates else {})
    return body | {"tenant": fleet.tenant_id(0)} | ({"template": "eks"} if templates else {})


def create(kind, who, count):
    """Return creates, without templates for the Go API and for the stock role, which cannot read them."""
    if not who.direct:
        return [
            who.request("POST", f"/{kind}", new_object(kind, who.name not in ("go", "stock"))) for _ in range(count)
        ]
    filled, creates = who.filled[kind], []
    kept = {key: filled["metadata"].get(key) for key in ("labels", "annotations")}
    for _ in range(count):
        name = f"{kind[0]}-new-{next(_serial)}"
        spec = json.loads(re.sub(r"\bnew-\d+", name, json.dumps(filled["spec"])))  # A repository has one owner.
        body = filled | {"metadata": kept | {"name": name}, "spec": spec, "status": None}
        steps = [who.request("POST", f"/{kind}", body)]
        if filled.get("status"):  # The bootstrap token, which no create can store.
            steps.append(who.request("PATCH", f"/{kind}/{name}/status", {"status": filled["status"]}))
        creates.append(steps)
    return creates


WORKLOADS = {
    "list": Workload("List all clusters", 1, list_all),
    "list-tenant": Workload("List one tenant's 20", 1, list_tenant),
    "lists": Workload("Four lists at once", 4, lists_at_once),
    "report": Workload("Steward's report, unchanged", 8, report_unchanged),
    "report-changed": Workload("Steward's report, changed", 8, report_changed),
    "get": Workload("Get one cluster", 8, get),
    "tokens": Workload("First request with a new token", 8, new_tokens),
    "redeem": Workload("Redeem a bootstrap token", 1, redeem),
    # Last, since they make the fleet larger.
    "create-tenant": Workload("Create a tenant", 8, partial(create, "tenants")),
    "create-cluster": Workload("Create a cluster", 8, partial(create, "clusters")),
}
