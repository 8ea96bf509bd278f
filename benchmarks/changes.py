"""This part measures what a change that no template reads costs the controller, in a small and a large fleet.

All clusters have one tenant, and one ResourceTemplate gives each a ConfigMap. Reports come ten in a second, so that the
controller meets each by itself. Requests are the API server's own count, less the changes themselves.
"""

import time

from benchmarks import fleet, provisioning, tables
from tests.support.controller import Controller, entry, resource_template
from tests.support.processes import eventually

TEMPLATE = resource_template(
    "fleet", entry("facts", body={"data": {"cloud": "{{ .Spec.Facts.cloud }}"}}), kind="Cluster"
)
_RESOURCES = "clusters|tenants|tenanttemplates|resourcetemplates|resourcetemplateinstances|configmaps|events"


def measure(plane, folder, options):
    kube = fleet.Namespace(plane, 1, one_tenant=True)
    kube.account("provisioner", provisioning.RIGHTS)
    kube.apply(TEMPLATE)
    count = min(options.requests, 100)
    tables.head(
        "Clusters",
        "A report: CPU, ms",
        f"{count} reports: requests",
        "The tenant's status: CPU, ms",
        "The tenant's status: requests",
    )
    with Controller(folder, kube, SHIM_RESYNC=86400) as controller:
        for size in (options.clusters // 10, options.clusters):
            kube.grow(size)
            provisioning.await_ready(kube, size)
            reports = [
                ("Cluster", fleet.cluster_id(n % size), {"facts": {"nodes": f"{size + n}"}}) for n in range(count)
            ]
            tenant = [("Tenant", fleet.tenant_id(0), {"compilePipeline": {"clusters": [f"c-{size}"]}})]
            tables.row(size, *_cost(controller, reports), *_cost(controller, tenant))


def _cost(controller, changes):
    """Return the controller's milliseconds of CPU for each change of a status, and its requests for them all."""
    kube = controller.kube

    def requests():
        return kube.plane.requests_made(resource=_RESOURCES, verb="(?!WATCH).*")

    _await_rest(controller)
    requests_before, cpu_before = requests(), controller.process.cpu_seconds()
    for kind, name, status in changes:
        kube.patch(kind, f"{name}/status", {"status": status})
        time.sleep(0.1)
    cpu = _await_rest(controller) - cpu_before
    return cpu * 1000 / len(changes), requests() - requests_before - len(changes)


def _await_rest(controller):
    """Return the controller's CPU seconds once it has rested for a second. Asking it would cost some."""

    def rests():
        before = controller.process.cpu_seconds()
        time.sleep(1)
        after = controller.process.cpu_seconds()
        return after - before < 0.015 and after

    return eventually(rests, provisioning.PATIENCE)
