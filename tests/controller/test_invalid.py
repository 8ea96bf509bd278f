"""Under the default rollout, a template's edit that makes objects invalid is told of, and not once for each object."""

import json
import secrets

import pytest

from lieutenant_shim.controller.invalid import MOST_EVENTS
from tests.support.kube import manifest
from tests.support.processes import eventually
from tests.support.webhook import cluster, tenant

URL = "ssh://git@git.example.com/syn/{{ .Name }}.git"
READS_ZONE = {"spec": {"clusterTemplate": {"facts": {"dns": "{{ .Spec.Facts.zone }}"}}}}
NEEDS_ZONE = {"metadata": {"annotations": {"lieutenant-shim.dev/inputs": "cluster: {facts.zone: {required: true}}"}}}


@pytest.mark.parametrize(
    ("named_by", "edit"), [("tenant", READS_ZONE), ("cluster", READS_ZONE), ("cluster", NEEDS_ZONE)]
)
def test_the_template_and_a_few_objects_get_an_event_and_the_log_one_line(controller, named_by, edit):
    kube, name = controller.kube, f"x{secrets.token_hex(4)}"
    ids = [f"c-{name}-{number}" for number in range(MOST_EVENTS + 3)]
    spec = {"clusterTemplate": {"gitRepoURL": URL, "facts": {"dns": "{{ .Name }}.example.com"}}}
    kube.apply(manifest("TenantTemplate", name, spec))
    kube.apply(tenant(f"t-{name}", name if named_by == "tenant" else None, gitRepoURL=f"ssh://git@git/syn/{name}.git"))
    kube.apply(*(cluster(each, name if named_by == "cluster" else None, of=f"t-{name}") for each in ids))
    eventually(lambda: all("status" in kube.get("Cluster", each) for each in ids))

    def warned():
        events = [each for each in kube.list("Event", api_version="v1") if each["type"] == "Warning"]
        return [each["involvedObject"]["name"] for each in events if "zone" in each["message"]]

    def logged():
        lines = [json.loads(line) for line in controller.process.output.splitlines() if "makes objects" in line]
        return [line["reason"] for line in lines if line["object"] == f"TenantTemplate {name}"]

    invalid = f'objects{{state="invalid",template="{name}"}}'
    kube.patch("TenantTemplate", name, edit)
    eventually(lambda: controller.metric(invalid) == len(ids))
    controller.catch_up()
    [(reason, message)], [line] = controller.events(name), logged()
    assert (reason, "zone" in message, "zone" in line) == ("Invalid", True, True)
    assert len([each for each in warned() if each in ids]) == MOST_EVENTS

    # Mending them one by one gives the template no further Event, and breaking one again does.
    for each in ids:
        kube.patch("Cluster", each, {"spec": {"facts": {"zone": "a"}}})
    eventually(lambda: controller.metric(invalid) == 0)
    controller.catch_up()
    assert (len(controller.events(name)), len(logged())) == (1, 1)
    kube.patch("Cluster", ids[0], {"spec": {"facts": {"zone": None}}})
    eventually(lambda: len(controller.events(name)) == len(logged()) == 2)
    for each in ids:
        kube.delete("Cluster", each)


def test_a_value_that_renders_but_is_wrong_is_blamed_on_its_template(controller):
    kube = controller.kube
    kube.apply(manifest("TenantTemplate", "timed", {"clusterTemplate": {"tokenLifeTime": "1h"}}))
    kube.apply(tenant("t-timed", "timed"), cluster("c-timed", of="t-timed"))
    eventually(lambda: "status" in kube.get("Cluster", "c-timed"))
    kube.patch("TenantTemplate", "timed", {"spec": {"clusterTemplate": {"tokenLifeTime": "{{ .Name }}"}}})
    [(reason, message)] = eventually(lambda: controller.events("timed"))
    assert (reason, "spec.tokenLifeTime" in message) == ("Invalid", True)


def test_an_invalid_object_without_a_template_is_counted_and_told_of(controller):
    kube, url = controller.kube, "ssh://git@git.example.com/syn/shared.git"
    kube.apply(tenant(), cluster("c-first", gitRepoURL=url))
    eventually(lambda: "status" in kube.get("Cluster", "c-first"))
    kube.apply(cluster("c-second", gitRepoURL=url))
    eventually(lambda: any("c-first" in message for _, message in controller.events("c-second")))
    assert controller.metric('objects{state="invalid",template=""}') >= 1
    assert '"is invalid"' in controller.process.output
