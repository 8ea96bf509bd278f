"""What the controller does to tenants and clusters after they are complete, in each mode of `--rollout`."""

import json

import pytest

from lieutenant_shim.model import names
from tests.support.controller import Controller
from tests.support.kube import Kube, manifest, template
from tests.support.library import DEFAULT, facts, marked
from tests.support.processes import eventually, shim
from tests.support.service import KubernetesService


@pytest.fixture(scope="module", params=["additions", "manual", "auto"])
def running(request, plane, tmp_path_factory):
    kube = Kube(plane)
    variables = {"LIEUTENANT_INSTANCE": "prod", "SHIM_RESYNC": 86400}
    variables |= {} if request.param == "manual" else {"SHIM_ROLLOUT": request.param}  # Manual is the default.
    with Controller(tmp_path_factory.mktemp("controller"), kube, **variables) as controller:
        controller.mode = request.param
        kube.apply(manifest("Tenant", "t-acme", {"gitRepoURL": "ssh://git@example.com/a/b.git"}))
        yield controller


def cluster(name, named, tenant="t-acme", **spec):
    return manifest("Cluster", name, {"tenantRef": {"name": tenant}} | spec, labels={names.TEMPLATE_LABEL: named})


def becomes(controller, name, expected):
    """Waits for these facts, and for the controller to have seen what it wrote."""

    def check():
        assert controller.kube.get("Cluster", name)["spec"].get("facts") == expected | {names.INSTANCE_FACT: "prod"}
        return True

    eventually(check)
    controller.catch_up()
    check()


def test_an_edited_template_spreads_as_far_as_the_mode_says_and_an_event_tells(running):
    running.kube.apply(facts("edited", kept="1", changed="1", dropped="1"), cluster("c-edited", "edited"))
    before = {"kept": "1", "changed": "1", "dropped": "1"}
    becomes(running, "c-edited", before)
    after = {"kept": "1", "changed": "2", "added": "2"}
    running.kube.apply(facts("edited", **after))
    expected, fields = {
        "manual": (before, []),
        "additions": (before | {"added": "2"}, ["added"]),
        "auto": (after, ["added", "changed", "dropped"]),
    }[running.mode]
    becomes(running, "c-edited", expected)
    told = [message for reason, message in running.events("c-edited") if reason == "Updated"]
    listed = ", ".join(f"spec.facts.{field}" for field in fields)
    assert told == ([f"followed its templates: {listed}"] if fields else [])
    state = "current" if running.mode == "auto" else "behind"
    counts = {each: running.metric(f'objects{{state="{each}",template="edited"}}') for each in ("current", "behind")}
    assert counts == {"current": 0, "behind": 0} | {state: 1}


def test_a_dropped_override_returns_and_a_changed_label_is_a_whole_move(running):
    kube = running.kube
    kube.apply(facts("one", region="eu", old="1"), facts("two", region="us"), cluster("c-moved", "one"))
    becomes(running, "c-moved", {"region": "eu", "old": "1"})
    kube.apply(cluster("c-moved", "one", facts={"region": "mine"}))
    becomes(running, "c-moved", {"region": "mine", "old": "1"})
    kube.apply(cluster("c-moved", "one"))
    becomes(running, "c-moved", {"region": "eu", "old": "1"})
    kube.apply(cluster("c-moved", "two"))
    becomes(running, "c-moved", {"region": "us"})


def test_a_client_side_apply_that_drops_its_last_fact_loses_none_of_the_filled_ones(running):
    kube = running.kube
    kube.apply(facts("whole", region="eu", cloud="aws"))
    for own in ({"facts": {"region": "mine"}}, {}):
        kube.kubectl("apply", "-f", "-", stdin=json.dumps(cluster("c-whole", "whole", **own)))
        becomes(running, "c-whole", {"region": "eu", "cloud": "aws"} | own.get("facts", {}))


def test_an_object_that_came_before_default_gets_it(running):
    kube = running.kube
    kube.apply(facts("plain", a="1"), manifest("Tenant", "t-early", {}), cluster("c-early", "plain", "t-early"))
    becomes(running, "c-early", {"a": "1"})
    kube.apply(DEFAULT)
    repository = eventually(lambda: kube.get("Cluster", "c-early")["spec"].get("gitRepoTemplate"))
    assert repository == {"path": "repos", "repoName": "c-early"}


only_by_default = pytest.mark.parametrize("running", ["manual"], indirect=True)


@only_by_default
def test_a_fact_that_was_patched_to_null_stays_removed(running, tmp_path):
    running.kube.apply(facts("giving", region="eu"))
    with KubernetesService(tmp_path, running.kube, LIEUTENANT_INSTANCE="prod") as api:
        api.ok("PUT", "/clusters/c-null", {"tenant": "t-acme", "template": "giving", "facts": {"region": "us"}})
        api.ok("PATCH", "/clusters/c-null", {"facts": {"region": None}})
    becomes(running, "c-null", {})


@only_by_default
def test_an_applied_false_stays_and_a_created_one_is_filled_with_a_warning_unless_it_is_omitted(running):
    kube = running.kube
    kube.apply(template("compiled", clusterTemplate={"enableCompilePipeline": True}))
    kube.apply(cluster("c-applied", "compiled", enableCompilePipeline=False))
    omitting = marked(cluster("c-omit", "compiled", enableCompilePipeline=False), omit="spec.enableCompilePipeline")
    for created in (cluster("c-false", "compiled", enableCompilePipeline=False), omitting):
        assert kube.plane.http.post(kube.url("Cluster"), json=created).ok
    eventually(lambda: any(names.OMIT in message for _, message in running.events("c-false")))
    for name, expected in {"c-applied": False, "c-false": True, "c-omit": False}.items():
        becomes(running, name, {})
        assert kube.get("Cluster", name)["spec"]["enableCompilePipeline"] is expected


@only_by_default
def test_an_object_that_lacks_an_input_waits_and_an_event_names_it(running):
    kube = running.kube
    kube.apply(marked(facts("zoned", cloud="gcp"), inputs={"cluster": {"facts.zone": {"required": True}}}))
    kube.apply(cluster("c-zoned", "zoned"))
    eventually(lambda: any("spec.facts.zone: is required" in message for _, message in running.events("c-zoned")))
    becomes(running, "c-zoned", {})
    assert "status" not in kube.get("Cluster", "c-zoned")
    kube.apply(cluster("c-zoned", "zoned", facts={"zone": "a"}))
    becomes(running, "c-zoned", {"zone": "a", "cloud": "gcp"})


@only_by_default
def test_a_cluster_with_a_vast_report_is_left_alone_by_the_controller_and_by_rollout(running):
    kube = running.kube
    kube.apply(cluster("c-vast", "later"))
    kube.patch("Cluster", "c-vast/status", {"status": {"facts": dict.fromkeys(map(str, range(10_001)), "1")}})
    eventually(lambda: any("left alone until it shrinks" in message for _, message in running.events("c-vast")))
    kube.apply(facts("later", a="1"))
    variables = {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace}
    done = shim("rollout", "--cluster", "c-vast", "--apply", **variables)
    assert (done.returncode, "10,001 entries" in done.stdout) == (1, True)
    becomes(running, "c-vast", {})
    kube.delete("Cluster", "c-vast")


@pytest.mark.parametrize("running", ["auto"], indirect=True)
@pytest.mark.parametrize("field", ["Generation", "ResourceVersion"])
def test_a_value_that_each_write_would_change_is_refused_and_never_written(running, field):
    kube, name = running.kube, field.lower()
    kube.apply(facts(name, a="1"), cluster(f"c-{name}", name))
    becomes(running, f"c-{name}", {"a": "1"})
    kube.apply(facts(name, a=f"{{{{ .{field} }}}}"))
    eventually(lambda: any(f".{field} is not known yet" in text for _, text in running.events(f"c-{name}")), 15)
    becomes(running, f"c-{name}", {"a": "1"})
