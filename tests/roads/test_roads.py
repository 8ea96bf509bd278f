"""The same manifests and templates give the same object, or the same problems, by every road."""

from contextlib import ExitStack

import pytest
import yaml

from lieutenant_shim.model import names
from tests.support import roads
from tests.support.controller import OURS, Controller
from tests.support.draws import Draw, naming
from tests.support.kube import Kube, manifest, template
from tests.support.library import DEFAULT, facts, marked
from tests.support.processes import shim
from tests.support.roads import VARIABLES, Refused, comparable
from tests.support.service import EmbeddedService, KubernetesService
from tests.support.webhook import Webhook

QUICK = ["python", "embedded POST", "embedded PUT"]
ON_KUBERNETES = ["kubernetes POST", "kubernetes PUT", "controller", "webhook"]


@pytest.fixture(scope="module")
def started(request, tmp_path_factory):
    """`started(name)` is that road, with nothing stored."""
    found = {}

    def start(name):
        folder, (store, _, method) = tmp_path_factory.mktemp("road"), name.partition(" ")
        if store in ("python", "render"):
            return {"python": roads.Python, "render": roads.Render}[store](folder)
        if store == "embedded":
            return roads.Api(stack.enter_context(EmbeddedService(folder, **VARIABLES)), method)
        kube = Kube(request.getfixturevalue("plane"))
        if store == "kubernetes":
            return roads.Api(stack.enter_context(KubernetesService(folder, kube, **VARIABLES)), method)
        if store == "webhook":
            stack.enter_context(Webhook(folder, kube, **VARIABLES))
            return roads.Kubectl(kube)
        return roads.Kubectl(kube, stack.enter_context(Controller(folder, kube, SHIM_RESYNC=86400, **VARIABLES)))

    def emptied(name):
        if name not in found:
            found[name] = start(name)
        found[name].clear()
        return found[name]

    with ExitStack() as stack:
        yield emptied


def every_road(quick, on_kubernetes):
    """Each with its own share of cases."""
    slow = [pytest.param(name, case, marks=pytest.mark.plane) for name in ON_KUBERNETES for case in on_kubernetes]
    return [(name, case) for name in QUICK for case in quick] + slow


def outcome(road, manifests, **options):
    for each in manifests:
        road.send(each)
    return {name: comparable(each, **options) for name, each in road.objects().items()}


@pytest.mark.parametrize(("name", "seed"), every_road(range(12), range(12, 18)))
def test_any_library_manifests_order_and_edits_end_in_what_render_prints(started, name, seed):
    draw, road, render = Draw(seed), started(name), started("render")
    templates, fleet = draw.library(), draw.fleet()
    assert outcome(road, draw.order(road, templates, fleet)) == outcome(render, templates + fleet)
    for edits_templates in (False, True):
        templates, fleet = draw.library() if edits_templates else templates, draw.fleet()
        outcome(road, draw.order(road, templates if edits_templates else [], fleet))
        stored = road.objects()
        outcome(road, fleet)
        assert road.objects() == stored, "a second send wrote something"

        road.roll_out()
        assert outcome(road, [], record=False) == outcome(render, templates + fleet, record=False)
        stored = road.objects()
        road.roll_out()
        assert road.objects() == stored, "a second rollout wrote something"


ZONE = {"facts.zone": {"required": True, "enum": ["a", "b"], "description": "Where it runs."}}
TEAM = {"annotations.example.org/team": {"required": True, "pattern": "[a-z]+"}}
CONTRACT = [
    DEFAULT,
    marked(facts("gke", cloud="gcp", host="{{ .Spec.Facts.zone }}.example.org"), inputs={"cluster": ZONE}),
    marked(facts("owned", sla="99"), inputs={"cluster": TEAM}),
    marked(template("customer", displayName="Customer"), for_="tenant"),
    facts("broken", dc="{{ .Spec.Facts.regoin }}"),
    manifest("Tenant", "t-acme", {}),
]
NO_ZONE = "is required, as one of a, b (Where it runs.)"
CASES = {
    "sound": (["gke", "owned"], {"zone": "a"}, "ops", {"cloud": "gcp", "host": "a.example.org", "sla": "99"}),
    "missing": (["gke"], {}, "ops", [NO_ZONE]),
    "two-broken": (["gke", "owned"], {"zone": "z"}, "OPS", ["should be one of a, b, not 'z'", "should match [a-z]+"]),
    "wrong-kind": (["customer"], {}, "ops", ["the template customer is for tenants only"]),
    "unrenderable": (["broken"], {}, "ops", [".Spec.Facts.regoin is missing"]),
}


def case_of(key):
    named, own, team, expected = CASES[key]
    spec = {"tenantRef": {"name": "t-acme"}} | ({"facts": own} if own else {})
    return naming("Cluster", "c-moss", named, spec, annotations={"example.org/team": team}), own, expected


@pytest.mark.parametrize(("name", "key"), [*every_road(CASES, CASES), *(("render", key) for key in CASES)])
def test_the_same_inputs_give_the_same_object_or_the_same_problems(started, name, key):
    cluster, own, expected = case_of(key)
    if isinstance(expected, dict):
        filled = outcome(started(name), [*CONTRACT, cluster])["c-moss"]["spec"]["facts"]
        assert filled == expected | own | {names.INSTANCE_FACT: "prod"}
        return
    with pytest.raises(Refused) as refusal:
        outcome(started(name), [*CONTRACT, cluster])
    assert [reason for reason in expected if reason not in str(refusal.value)] == []
    assert ("<no value>" in str(refusal.value)) == (key == "unrenderable")


@pytest.mark.parametrize("key", CASES)
def test_and_so_says_a_template_test(tmp_path, key):
    cluster, _, expected = case_of(key)
    if isinstance(expected, dict):
        claim = {"expect": [{"kind": "Cluster", "metadata": {"name": "c-moss"}, "spec": {"facts": expected}}]}
    else:
        claim = {"refused": [{"kind": "Cluster", "name": "c-moss", "reason": reason} for reason in expected]}
    test = manifest("TemplateTest", key, {"given": [CONTRACT[-1], cluster]} | claim, api_version=OURS)
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([*CONTRACT[:-1], test]))
    done = shim("test", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
