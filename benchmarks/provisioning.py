"""This part times the controller as it provisions a fleet, against the plain creation of the same objects.

The clusters exist and the controller is idle. The clock runs from applying the ResourceTemplate until its
status says that all instances are ready. The plain side POSTs the same manifests as the same account, with
as many threads as the controller has workers. Each side of each round has a fresh namespace.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import urllib3

from benchmarks import tables
from lieutenant_shim import provisioning
from lieutenant_shim.controller.running import WORKERS
from tests.support.controller import OURS, Controller, entry, resource_template
from tests.support.kube import RBAC, Kube, manifest, rule
from tests.support.processes import eventually

PATIENCE = 1800  # Seconds.
RIGHTS = [
    rule("configmaps serviceaccounts", "*", group=""),
    rule("roles rolebindings", "*", group="rbac.authorization.k8s.io"),
]
BINDING = {
    "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "{{ .Name }}-role"},
    "subjects": [{"kind": "ServiceAccount", "name": "{{ .Name }}-account", "namespace": "{{ .Namespace }}"}],
}
READER = [rule("configmaps", "get", "{{ .Name }}-facts", group="")]
TEMPLATE = resource_template(
    "fleet",
    entry("account", "ServiceAccount"),
    entry("facts", body={"data": {"cloud": "{{ .Spec.Facts.cloud }}", "tenant": "{{ .Tenant.Name }}"}}),
    entry("role", "Role", api_version=RBAC, body={"rules": READER}),
    entry("binding", "RoleBinding", api_version=RBAC, body=BINDING, dependsOn=["account", "role"]),
    kind="Cluster",
)
TENANT = manifest("Tenant", "t-acme", {})


def measure(plane, folder, options):
    owners, ours, plain, peaks = options.owners, [], [], []
    for _ in range(options.rounds):
        seconds, mib = _controller(Kube(plane), folder, owners)
        ours.append(seconds)
        peaks.append(mib)
        plain.append(_plain(Kube(plane), owners))
    tables.head("Owners, with 4 resources each", "The controller, s", "Plain creation, s", "Times as long", "Peak MiB")
    tables.row(f"{owners:,}", tables.seconds(ours), tables.seconds(plain), tables.ratios(ours, plain), max(peaks))


def _clusters(kube, owners):
    spec = {"tenantRef": {"name": "t-acme"}, "facts": {"cloud": "exoscale"}}
    for number in range(owners):
        cluster = manifest("Cluster", f"c-{number:03}", spec)
        cluster["metadata"]["namespace"] = kube.namespace
        yield cluster


def _controller(kube, folder, owners):
    kube.account("provisioner", RIGHTS)
    kube.apply(TENANT, *_clusters(kube, owners))
    with Controller(folder, kube) as controller:
        eventually(lambda: controller.metric("leader") and not controller.metric("backlog"), PATIENCE)
        controller.catch_up()
        started = time.perf_counter()
        kube.apply(TEMPLATE)
        await_ready(kube, owners)
        return time.perf_counter() - started, controller.process.peak_mib()


def await_ready(kube, owners):
    """Wait until every instance is ready. It watches, as polling would take time from the controller."""
    url = kube.url("ResourceTemplate", api_version=OURS) + f"?watch=true&resourceVersion=0&timeoutSeconds={PATIENCE}"
    with kube.plane.http.get(url, stream=True, timeout=PATIENCE) as watch:
        statuses = (json.loads(line)["object"].get("status", {}) for line in watch.iter_lines())
        assert any(status.get("ready") == owners for status in statuses)


def _plain(kube, owners):
    headers = {"Authorization": f"Bearer {kube.account('provisioner', RIGHTS)}", "Content-Type": "application/json"}
    batches = [
        [
            (kube.url(each["kind"], api_version=each["apiVersion"]), json.dumps(each))
            for wave in provisioning.preview(TEMPLATE, cluster, TENANT, [])
            for step in wave
            for each in step.objects
        ]
        for cluster in _clusters(kube, owners)
    ]
    with urllib3.PoolManager(maxsize=WORKERS, ca_certs=kube.plane.ca) as pool, ThreadPoolExecutor(WORKERS) as threads:

        def create(batch):
            for url, body in batch:
                answer = pool.request("POST", url, body=body, headers=headers)
                assert answer.status == 201, answer.data

        started = time.perf_counter()
        list(threads.map(create, batches))
        return time.perf_counter() - started
