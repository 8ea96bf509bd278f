"""What holds for every fleet and every edit, tried on seeded random ones."""

import copy
import random

import pytest

from lieutenant_shim.model import names, paths
from tests.support.commands import run_json, stored
from tests.support.kube import template

REPOSITORY = {"path": "git", "repoName": "{{ .Name }}"}
FACTS = ("a", "b", "c", "d")
VALUES = ("one", "two", "{{ .Name }}", "{{ .Tenant.Name }}-x", "line\nbreak")
NAMED = ("red", "green", "blue")
TENANTS = ("t-a", "t-b", "t-c")


@pytest.fixture(params=[*(f"embedded-{seed}" for seed in range(8)), pytest.param("plane-8", marks=pytest.mark.plane)])
def seeded(request, services):
    store, seed = request.param.split("-")
    api, chance = services(store), random.Random(int(seed))
    library = random_library(chance)
    api.add_templates(*library)
    add_random_fleet(api, chance)
    return api, chance, library


def random_library(chance):
    def spec():
        cluster = {"facts": {key: chance.choice(VALUES) for key in chance.sample(FACTS, chance.randint(0, 3))}}
        if chance.random() < 0.4:
            cluster["deletionPolicy"] = chance.choice(["Retain", "Delete"])
        return {"clusterTemplate": cluster} | chance.choice([{}, {"displayName": chance.choice(VALUES[:3])}])

    default = paths.patched(spec(), {"gitRepoTemplate": REPOSITORY, "clusterTemplate": {"gitRepoTemplate": REPOSITORY}})
    children = (template(name, chance.choice([None, "base"]), **spec()) for name in (*NAMED, "new"))
    return [template("default", **default), template("base", **spec()), *children]


def use_library(api, library):
    if api.kube:  # A server-side apply cannot empty a map.
        api.kube.delete("TenantTemplate", "")
    api.add_templates(*library)


def add_random_fleet(api, chance):
    def templates():
        return {"templates": chance.sample(NAMED, chance.randint(0, 2))}

    for name in TENANTS:
        api.ok("POST", "/tenants", {"id": name} | templates())
    for number in range(6):
        own = {"facts": dict.fromkeys(chance.sample(FACTS, chance.randint(0, 1)), "own")}
        api.ok("POST", "/clusters", {"id": f"c-{number}", "tenant": chance.choice(TENANTS)} | templates() | own)
        if chance.random() < 0.5:
            api.ok("PATCH", f"/clusters/c-{number}", {"facts": {chance.choice(FACTS): chance.choice([None, "edited"])}})


def rollout(api, *flags):
    """The random libraries drop and add facts, and never mean that as a rename."""
    return run_json(api, "rollout", *(f"--keep=spec.facts.{key}" for key in FACTS), *flags)


def content(api):
    """All that users see of the objects."""
    found = copy.deepcopy(stored(api))
    for manifest in found.values():
        manifest["metadata"].get("annotations", {}).pop(names.SOURCES, None)
    return {
        name: [each["spec"], *(each["metadata"].get(key) or {} for key in ("labels", "annotations"))]
        for name, each in found.items()
    }


def fields(value, path=("spec",)):
    if not isinstance(value, dict):
        return {paths.dotted(path): value}
    return {field: leaf for key, item in value.items() for field, leaf in fields(item, (*path, key)).items()}


def differences(before, after):
    old, new = fields(before["spec"]), fields(after["spec"])
    return {field: (old.get(field), new.get(field)) for field in {*old, *new} if old.get(field) != new.get(field)}


def test_what_was_previewed_is_written_and_a_second_run_writes_nothing(seeded):
    api, chance, _ = seeded
    use_library(api, random_library(chance))
    selections = ["", "--tenant t-a", "--reset spec.facts.a", "--cluster c-0,c-1 --with-tenants"]
    edits = ["", "--set facts.b=set", "--rename facts.c=facts.e", "--add-template new", "--remove-template red"]
    flags = " ".join([chance.choice(selections), *chance.sample(edits, 2)]).split()
    flags += ["--to-tenant", "t-b"] if {"--tenant", "--cluster"} & set(flags) and chance.random() < 0.7 else []

    before, preview = stored(api), rollout(api, *flags)
    assert stored(api) == before
    assert rollout(api, "--apply", *flags) == preview | {"applied": True}
    after = stored(api)
    promised = {
        each["id"]: {change["field"]: (change.get("old"), change.get("new")) for change in each["changes"]}
        for each in preview["objects"]
    }
    for name in before:
        assert differences(before[name], after[name]) == promised.get(name, {}), name

    assert rollout(api, "--apply", *flags)["changed"] == 0
    assert stored(api) == after


def test_stages_end_where_the_whole_plan_does_and_a_revert_undoes_them(seeded):
    api, chance, library = seeded
    original = content(api)
    use_library(api, random_library(chance))
    whole = [each for each in rollout(api)["objects"] if each["outcome"] == "changed"]
    assert whole

    staged = []
    while (stage := rollout(api, "--apply", "--limit", "3"))["changed"]:
        staged += [each for each in stage["objects"] if each["outcome"] == "changed"]
        assert stage["remaining"] == len(whole) - len(staged)
    assert staged == whole

    use_library(api, library)
    rollout(api, "--apply")
    assert content(api) == original


def test_a_move_and_the_move_back_restore_every_object(seeded):
    api, chance, _ = seeded
    original = content(api)
    old = chance.choice([name for each in run_json(api, "status")["objects"] for name in each["templates"]])

    rollout(api, "--template", old, "--to", "new", "--apply")
    assert content(api) != original
    assert {each["state"] for each in run_json(api, "status")["objects"]} == {"current"}
    rollout(api, "--template", "new", "--to", old, "--apply")
    assert content(api) == original
