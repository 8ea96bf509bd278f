"""The fleet is like a real one: tenants of 20 clusters, each filled and with 40 components in its compileMeta."""

import hashlib
import json
import uuid
from functools import cache

import lieutenant_shim
from benchmarks import etcd, load
from benchmarks.load import Request
from lieutenant_shim import bundled, yamlfiles
from tests.support.kube import API_USER, SYN, Kube, manifest
from tests.support.processes import eventually

PER_TENANT = 20
TEMPLATES = yamlfiles.load_templates(bundled.TEMPLATES)
KEY = "AAAAC3NzaC1lZDI1NTE5AAAAI" + "k" * 43
FACTS = {"cloud": "exoscale", "distribution": "openshift4", "region": "ch-gva-2"}
VERSION = {"major": "1", "minor": "34", "gitVersion": "v1.34.3", "platform": "linux/amd64", "compiler": "gc"}


def cluster_id(number):
    return f"c-fleet-{number:05}"


def tenant_id(number):
    """Return the id of the tenant that owns the cluster with this number."""
    return f"t-fleet-{number // PER_TENANT:03}"


def repository(name):
    return {"url": f"ssh://git@git.example.com/fleet/{name}.git"}


def report(nodes=3):
    """Return a report as Steward sends it."""
    dynamic = {"kubernetesVersion": VERSION, "nodes": str(nodes)}
    return {"gitRepo": {"deployKey": f"ssh-ed25519 {KEY}"}, "facts": FACTS, "dynamicFacts": dynamic}


def compile_meta(number):
    def checkout(name):
        sha = hashlib.sha1(f"{name}{number}".encode()).hexdigest()
        return {"url": f"https://git.example.com/syn/{name}.git", "version": "v1.2.3", "gitSha": sha}

    instances = {f"part-{n:02}": checkout(f"component-{n:02}") | {"component": f"part-{n:02}"} for n in range(40)}
    return {"lastCompile": "2026-01-02T03:04:05Z", "global": checkout("global"), "instances": instances}


def _fill(function, *manifests):
    return getattr(lieutenant_shim, function)(*manifests, TEMPLATES)


@cache
def tenant(name, fill=_fill):
    spec = {"displayName": name, "gitRepoURL": repository(name)["url"]}
    return fill("fill_tenant", manifest("Tenant", name, spec, labels={"lieutenant-shim.dev/template": "customer"}))


def cluster(number, owner, fill=_fill):
    keys = {"steward": {"type": "ssh-ed25519", "key": KEY}}
    spec = {
        "displayName": f"Cluster {number}",
        "tenantRef": {"name": owner},
        "facts": FACTS,
        "gitRepoURL": repository(cluster_id(number))["url"],
        "gitRepoTemplate": {"repoType": "auto", "deployKeys": keys},
    }
    draft = manifest("Cluster", cluster_id(number), spec, labels={"syn.tools/tenant": owner})
    return fill("fill_cluster", draft, tenant(owner, fill))


def status(number):
    """Return the status of a cluster whose Steward reports, and whose catalog has been compiled."""
    reported = report()["dynamicFacts"]
    return {
        "facts": {name: json.dumps(value, separators=(",", ":"), sort_keys=True) for name, value in reported.items()},
        "compileMeta": compile_meta(number),
        "bootstrapToken": {"token": f"used-{number}", "validUntil": "2026-01-01T00:00:00Z"},
    }


class Namespace(Kube):
    """This namespace has the library and a fleet. `one_tenant` gives all clusters to the first tenant."""

    def __init__(self, plane, size, one_tenant=False, fill=_fill, templates=TEMPLATES):
        super().__init__(plane)
        self.root = f"/apis/{SYN}/namespaces/{self.namespace}"
        self.user = self.account("api-user", API_USER)
        self.size, self._one_tenant, self._fill = 1, one_tenant, fill
        self.apply(*templates)
        self.send([("POST", f"{self.root}/tenants", tenant(tenant_id(0), fill))])
        self.send([("POST", f"{self.root}/clusters", cluster(0, tenant_id(0), fill))])
        self.set_status([(0, status(0))])
        self.grow(size)

    def grow(self, size):
        """Copy the first cluster as the API server stored it, each time with its own spec, record and status."""
        numbers = range(self.size, size)
        owners = {number: tenant_id(0 if self._one_tenant else number) for number in numbers}
        new_tenants = {owners[number] for number in numbers if number % PER_TENANT == 0} - {tenant_id(0)}
        self.send(("POST", f"{self.root}/tenants", tenant(name, self._fill)) for name in new_tenants)
        first = json.loads(etcd.read(self, cluster_id(0)))

        def stored(number):
            own = cluster(number, owners[number], self._fill)
            metadata = first["metadata"] | own["metadata"] | {"uid": str(uuid.uuid4())}
            return cluster_id(number), json.dumps(own | {"metadata": metadata, "status": status(number)}).encode()

        etcd.write(self, map(stored, numbers))
        self.size = size

    def cluster_bytes(self):
        return len(self.plane.http.get(self.url("Cluster", cluster_id(0))).content)

    def send(self, requests):
        admin = self.plane.admin_token
        load.send(
            self.plane.url, [Request(method, path, admin, body) for method, path, body in requests], 4, self.plane.ca
        )

    def set_status(self, changes):
        self.send(("PATCH", f"{self.root}/clusters/{cluster_id(n)}/status", {"status": new}) for n, new in changes)

    def fresh_token(self):
        url = self.url("ServiceAccount", "api-user/token", api_version="v1")
        return self.plane.http.post(url, json={"spec": {}}).json()["status"]["token"]

    def add_accounts(self):
        """Add every cluster's ServiceAccount and token Secret."""
        names = [cluster_id(number) for number in range(self.size)]
        core, type_ = f"/api/v1/namespaces/{self.namespace}", "kubernetes.io/service-account-token"
        self.send(("POST", f"{core}/serviceaccounts", {"metadata": {"name": name}}) for name in names)
        for_account = ({"name": name, "annotations": {"kubernetes.io/service-account.name": name}} for name in names)
        self.send(("POST", f"{core}/secrets", {"metadata": metadata, "type": type_}) for metadata in for_account)
        eventually(lambda: self.get("Secret", names[-1], api_version="v1").get("data"), 600)


def seed_embedded(api, size):
    tenants = [{"id": tenant_id(n), "template": "customer"} for n in range(0, size, PER_TENANT)]
    clusters = [
        report() | {"id": cluster_id(n), "tenant": tenant_id(n), "compileMeta": compile_meta(n)} for n in range(size)
    ]
    for path, bodies in (("/tenants", tenants), ("/clusters", clusters)):
        load.send(api.url, [Request("POST", path, api.token, body) for body in bodies], 2)


def await_cache(api):
    """Wait until the API answers lists from its cache, which it fills after its start."""
    plane = api.kube.plane

    def is_cached():
        before = plane.requests_made(resource="clusters", verb="LIST")
        api.get(f"/clusters?tenant={tenant_id(0)}", timeout=300)
        return plane.requests_made(resource="clusters", verb="LIST") == before

    eventually(is_cached, 600)
