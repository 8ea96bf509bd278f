"""The guide's first example and the reference's example do what the pages say."""

import re
import shlex

import pytest
import yaml

from lieutenant_shim import provisioning
from tests.support import tools
from tests.support.controller import Controller, resource_template
from tests.support.kube import manifest
from tests.support.processes import eventually, shim


def blocks(page, heading=""):
    text = (tools.ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"```\w+\n(.*?)```", text[text.index(heading) :], re.S)


def test_the_guides_first_template_runs_as_typed(kube, tmp_path):
    found = blocks("controller.md", "## A first ResourceTemplate")[:3]
    setup, example, session = (re.sub(r"lieutenant(?![-\w])", kube.namespace, block) for block in found)
    (tmp_path / "first.yaml").write_text(example)
    assert shim("lint", "first.yaml", cwd=tmp_path).returncode == 0

    def says(command):
        """The first words of each line, since ages and column widths vary."""
        output = kube.plane.kubectl(*shlex.split(command.replace("first.yaml", f"{tmp_path}/first.yaml"))[1:]).stdout
        return [line.split()[:10] for line in output.splitlines()]

    with Controller(tmp_path, kube):
        for command in setup.splitlines():
            says(command)
        for step in session.split("$ ")[1:]:
            command, *shown = step.splitlines()
            expected = [line.split()[:10] for line in shown]
            eventually(lambda command=command, expected=expected: says(command) == expected or not expected)


def test_the_references_first_example_gives_its_objects():
    template = yaml.safe_load(blocks("resource-templates.md")[0])
    waves = provisioning.preview(template, manifest("Tenant", "t-acme", {}, labels={"tier": "prod"}), None, [])
    space, quota = (made for wave in waves for step in wave for made in step.objects)
    assert (space["metadata"]["name"], quota["metadata"]["namespace"]) == ("t-acme", "t-acme")


def test_the_references_related_entry_copies_a_secret():
    template = resource_template("t", *yaml.safe_load(blocks("resource-templates.md", "## Related objects")[0]))
    source = manifest("Secret", "master-s3", api_version="v1", labels={"tenant": "t-acme"}, stringData={"id": "a"})
    source["metadata"]["namespace"] = "platform"
    ((step,),) = provisioning.preview(template, manifest("Tenant", "t-acme", {}), None, [source])
    assert [(each["metadata"]["name"], each["data"]) for each in step.objects] == [("key-s3", {"id": "YQ=="})]


@pytest.mark.parametrize(
    ("heading", "kind", "made"),
    [
        ("## Loops", "Cluster", {"c-moss-dev": None, "c-moss-prod": None}),
        ("## One instance for the fleet", "Fleet", {"clusters": {"clusters.csv": "c-moss,t-acme,aws\n\n"}}),
        ("### Patching", "Cluster", {"default": None}),
    ],
)
def test_the_references_entries_give_their_objects(heading, kind, made):
    template = resource_template("t", *yaml.safe_load(blocks("resource-templates.md", heading)[0]), kind=kind)
    spec = {"tenantRef": {"name": "t-acme"}, "facts": {"cloud": "aws"}}
    tenant, owner = (
        manifest("Tenant", "t-acme", {}),
        manifest("Cluster", "c-moss", spec, annotations={"envs": "dev,prod"}),
    )
    if kind == "Fleet":
        owner = provisioning.fleet_owner("lieutenant", [tenant, owner])
    ((step,),) = provisioning.preview(template, owner, tenant, [])
    assert {each["metadata"]["name"]: each.get("data") for each in step.objects} == made
