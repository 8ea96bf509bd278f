"""An object belongs to one owner, known by its UID, so a new owner with an old id inherits nothing by itself."""

import base64

import pytest

from lieutenant_shim.model import names
from tests.support.controller import entry, install, resource_template
from tests.support.kube import manifest
from tests.support.processes import eventually
from tests.support.service import KubernetesService

TAKE_OVER = {names.TAKE_OVER: "true"}


@pytest.fixture(scope="module", autouse=True)
def access(controller):
    install(controller.kube, "templates/access")


def token_of(kube, name):
    return base64.b64decode(kube.get("Secret", name, api_version="v1")["data"]["token"]).decode()


def is_ready_for(controller, template, owner):
    instance = controller.instance(template, owner["metadata"]["name"])
    return instance and (instance["spec"]["owner"]["uid"], instance["status"]["state"]) == (
        owner["metadata"]["uid"],
        "Ready",
    )


def test_an_earlier_token_is_never_handed_out_and_stops_before_the_new_owner_gets_a_right(case, tmp_path):
    controller, kube, name = case.controller, case.kube, f"c-{case.name}"
    cluster = manifest("Cluster", name, {"tenantRef": {"name": case.tenant}})
    kube.apply(cluster)
    controller.reaches("cluster-access", name, "Ready")
    old = token_of(kube, name)

    controller.process.kill()
    kube.delete("Cluster", name)
    kube.apply(resource_template(case.name, entry("right"), kind="Cluster", owners=[name]))
    with KubernetesService(tmp_path, kube) as api, kube.plane.session(old) as theirs:
        url = api.ok("PUT", f"/clusters/{name}", {"tenant": case.tenant})["installURL"]
        assert api.get(url, token=None).status_code == 503
        controller.restart()

        def has_a_right():
            granted = kube.get("ConfigMap", f"{name}-right", api_version="v1")
            refused = theirs.get(kube.url("Cluster", name)).status_code == 401  # Keeps it in the server's cache.
            return granted and [refused]

        assert eventually(has_a_right) == [True]
        eventually(lambda: is_ready_for(controller, "cluster-access", kube.get("Cluster", name)))
        handed_out = eventually(lambda: api.ok("GET", url, token=None))
    assert token_of(kube, name) != old
    assert token_of(kube, name) in str(handed_out)


def test_an_owner_that_is_restored_with_the_annotation_keeps_its_token(case):
    controller, kube = case.controller, case.kube
    controller.reaches("tenant-access", case.tenant, "Ready")
    before = token_of(kube, case.tenant)
    controller.process.kill()
    kube.delete("Tenant", case.tenant)
    restored = kube.apply(manifest("Tenant", case.tenant, {}, annotations=TAKE_OVER))
    controller.restart()
    eventually(lambda: is_ready_for(controller, "tenant-access", restored))
    assert token_of(kube, case.tenant) == before
    kube.delete("Tenant", case.tenant)
    eventually(lambda: not kube.get("ServiceAccount", case.tenant, api_version="v1"))
