"""GET /inputs, and the functions from which a form is drawn."""

import random

import jsonschema
import pytest

from lieutenant_shim import bundled
from lieutenant_shim.fleet import catalog
from lieutenant_shim.model import names
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded.backend import EmbeddedBackend
from tests.support.kube import rule, template
from tests.support.library import DEFAULT, facts, marked

WORKERS = {"type": "integer", "minimum": 3, "maximum": 50, "default": 3, "title": "Workers", "required": True}
POOL = marked(
    facts("pool", zone="a", host="{{ .Name }}.example.org"),
    group="size",
    inputs={
        "cluster": {
            "facts.workers": WORKERS,
            "facts.zone": {"enum": ["a", "b"], "required": True},
            "facts.host": {"required": True, "maxLength": 40},
            "facts.team": {"required": True, "pattern": "(?i)a|bb+", "description": "Who is paged."},
            "facts.ha": {"type": "boolean"},
        }
    },
)
SMALL = marked(
    facts("small"),
    inputs={
        "cluster": {
            "facts.workers": {"maximum": 5},
            "facts.team": {"pattern": "[a-z]*", "minLength": 2},
            "facts.share": {"type": "number", "minimum": 0.5, "maximum": 3},
            "labels.wave": {"type": "integer", "enum": [1, 3], "default": 1},
        }
    },
)
LARGE = marked(facts("large"), inputs={"cluster": {"facts.workers": {"minimum": 5}, "facts.zone": {"enum": ["b"]}}})
CUSTOMER = marked(
    facts("customer", team="bb", share="7"),
    inputs={
        "tenant": {"displayName": {"required": True, "minLength": 2}, "annotations.a.org/plan": {"enum": ["a"]}},
        "cluster": {"facts.ha": {"enum": ["true"], "default": "true"}, "annotations.owner": {"required": True}},
    },
)
VALUES = {
    "string": ["a", "A", "b", "bb", "BB", "abb", "bba", "x" * 41],
    "integer": [-1, 0, 1, 2, 3, 5, 6, 50, 51],
    "number": [0, 0.25, 0.5, 1e-7, 3, 3.0, 3.5],
    "boolean": [True, False],
}


@pytest.fixture
def fleet(api):
    api.add_templates(DEFAULT, POOL, SMALL, LARGE, CUSTOMER)
    api.ok("POST", "/tenants", {"id": "t-plain"})
    api.ok("POST", "/tenants", {"id": "t-acme", "template": "customer", "displayName": "Acme"})
    return api


def schema_of(api, query):
    return api.ok("GET", f"/inputs?{query}", token=api.kube.plane.admin_token if api.kube else api.token)


def test_the_schema_has_every_rule_and_requires_only_what_nothing_gives(fleet):
    schema = schema_of(fleet, "kind=cluster&tenant=plain&templates=pool")
    jsonschema.Draft202012Validator.check_schema(schema)
    assert (schema["required"], schema["properties"]["tenant"]["default"]) == (["tenant", "facts"], "t-plain")
    assert schema["properties"]["facts"] == {
        "type": "object",
        "required": ["team"],
        "properties": {
            "workers": {"title": "Workers", "type": "integer", "minimum": 3, "maximum": 50, "default": 3},
            "zone": {"title": "zone", "type": "string", "enum": ["a", "b"], "default": "a"},
            "host": {"title": "host", "type": "string", "maxLength": 40},
            "team": {
                "title": "team",
                "description": "Who is paged.",
                "type": "string",
                "pattern": "^(?i:a|bb+)$",
                "minLength": 1,
            },
            "ha": {"title": "ha", "type": "boolean"},
        },
    }
    of_acme = schema_of(fleet, "kind=Cluster&tenant=t-acme&template=pool")["properties"]
    assert (of_acme["facts"]["properties"]["team"]["default"], of_acme["annotations"]["required"]) == ("bb", ["owner"])


def random_body(schema, chance):
    if schema["type"] != "object":
        return chance.choice([*VALUES[schema["type"]], *schema.get("enum", ())])
    return {
        name: random_body(inner, chance)
        for name, inner in schema["properties"].items()
        if name not in ("tenant", "templates") and (inner["type"] == "object" or chance.random() < 0.6)
    }


def broken_by_schema(schema, body):
    for error in jsonschema.Draft202012Validator(schema).iter_errors(body):
        missing = (
            [name for name in error.validator_value if name not in error.instance]
            if error.validator == "required"
            else ()
        )
        yield from [(*error.path, name) for name in missing] or [tuple(error.path)]


@pytest.mark.parametrize("api", ["embedded"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_the_schema_finds_the_same_broken_inputs_as_a_dry_run(fleet, seed):
    chance, verdicts = random.Random(seed), set()
    for _ in range(60):
        kind, tenant = chance.choice([("tenant", ""), *[("cluster", "t-plain"), ("cluster", "t-acme")] * 2])
        named = chance.sample(["pool", "small", "large", "customer"], chance.randint(0, 3))
        schema = schema_of(fleet, f"kind={kind}&tenant={tenant}&templates={','.join(named)}")
        body = random_body(schema, chance) | {"templates": named} | ({"tenant": tenant} if tenant else {})
        answer = fleet.post(f"/{kind}s?dryRun=All", json=body)
        refused = {problem["field"].partition(".")[2] for problem in answer.json().get("problems", ())}
        found = {".".join(path) for path in broken_by_schema(schema, body)}
        assert {field.replace('["', ".").replace('"]', "") for field in refused} == found, body
        verdicts.add(answer.status_code)
    assert verdicts == {201, 422}


@pytest.mark.parametrize("api", ["embedded"], indirect=True)
def test_a_combination_that_no_request_could_use_is_refused(fleet):
    fleet.add_templates(marked(template("tiny"), group="size", for_="cluster"), marked(template("bad"), inputs="a: b"))
    for query, status, words in [
        ("templates=pool", 400, "kind is required"),
        ("kind=node", 400, "tenant or cluster"),
        ("kind=tenant&tenant=t-acme", 400, "only a cluster"),
        ("kind=cluster&tenant=t-gone", 404, "t-gone"),
        ("kind=cluster&templates=poool", 422, "did you mean pool?"),
        ("kind=cluster&templates=pool,tiny", 422, "both of the group size"),
        ("kind=tenant&templates=tiny", 422, "for clusters only"),
        ("kind=tenant&templates=bad", 422, "should be tenant or cluster"),
    ]:
        code, reason = fleet.refusal("GET", f"/inputs?{query}")
        assert (code, words in reason) == (status, True), query


@pytest.mark.parametrize("api", ["plane"], indirect=True)
def test_it_needs_the_rights_to_list_templates_and_to_read_the_tenant(fleet):
    library, tenant = rule("tenanttemplates", "list"), rule("tenants", "get", "t-acme")
    statuses = [
        fleet.get("/inputs?kind=cluster&tenant=t-acme", token=fleet.kube.account(f"asker-{number}", rules)).status_code
        for number, rules in enumerate([[library], [tenant], [library, tenant]])
    ]
    assert statuses == [403, 403, 200]


def test_a_template_shows_its_groups_and_the_new_keywords(embedded):
    embedded.add_templates(POOL, marked(template("gpu", "pool"), group="hardware"))
    shown = embedded.ok("GET", "/templates/gpu")
    assert shown["groups"] == ["hardware", "size"]
    assert shown["inputs"]["cluster"]["facts.workers"] == WORKERS | {"default": "3", "templates": ["pool"]}


def test_the_shipped_library_offers_each_kind_its_groups(tmp_path):
    settings = Settings(store="embedded", data_dir=tmp_path, templates=bundled.TEMPLATES, token="a")
    store = EmbeddedBackend(settings, serving=True).as_service()
    for_tenants, for_clusters = (
        {group: [choice.name for choice in choices] for group, choices in catalog.by_group(store, kind).items()}
        for kind in (names.TENANT, names.CLUSTER)
    )
    assert list(for_clusters) == ["channel", "cloud", "distribution", "maintenance", "service-level", "stage", ""]
    assert (for_clusters["stage"], for_clusters[""]) == (["production", "sandbox"], ["unmanaged"])
    assert {"gke", "eks", "k3s"} <= set(for_clusters["distribution"])
    assert (for_tenants["stage"], "cloud" in for_tenants) == (["customer", "production", "sandbox"], False)
