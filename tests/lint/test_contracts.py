"""Inputs, marks and several templates, and what filling says of the objects among the files."""

import pytest
import yaml

from tests.lint.test_checks import check
from tests.support.kube import manifest

OURS = "lieutenant-shim.dev/"
REPOSITORY = {"gitRepoTemplate": {"path": "a", "repoName": "a", "apiSecretRef": {"name": "git"}}}


def ours(annotations):
    return {OURS + key.strip("_").replace("_", "-"): value for key, value in annotations.items()}


def template(name="base", facts=None, zone=None, **annotations):
    if zone:
        annotations["inputs"] = yaml.safe_dump({"cluster": {"facts.zone": zone}})
    return manifest("TenantTemplate", name, {"clusterTemplate": {"facts": facts}}, annotations=ours(annotations))


def tenant(name="t-a", spec=None, **annotations):
    return manifest("Tenant", name, REPOSITORY | (spec or {}), annotations=ours(annotations))


def cluster(spec=None, **annotations):
    return manifest("Cluster", "c-a", {"tenantRef": {"name": "t-a"}, **(spec or {})}, annotations=ours(annotations))


A, B = {"enum": ["a"]}, {"enum": ["b"]}
GIVER = template(facts={"region": "eu"})
READS = {"zone": '{{ index .Spec.Facts "region" }}-a'}
PIPELINE = manifest("TenantTemplate", "default", {"clusterTemplate": {"enableCompilePipeline": True}})


@pytest.mark.parametrize(
    ("objects", "verdict", "pointed_at", "words"),
    [
        ([template(inputs="cluster: [")], "error bad-declaration", OURS, "not YAML"),
        ([template(zone={"requird": True})], "error bad-declaration", OURS, "required"),
        ([template(zone={"pattern": "(?=a)"})], "error bad-declaration", OURS, "bad regular expression"),
        ([template(facts={"zone": "b"}, zone=A)], "error bad-input", "zone", "should be one of a"),
        ([template(zone=A), template("a", {"zone": "b"}, extends="base")], "error bad-input", "zone", "rules of base"),
        ([template(facts={"zone": "b"}), template("a", zone=A, extends="base")], "error bad-input", OURS, "as base"),
        ([template(zone=A | {"pattern": "b"})], "error unmeetable-input", OURS, "matches the pattern"),
        ([template(zone=A), template("a", zone=B, extends="base")], "error unmeetable-input", OURS, "a and base"),
        (
            [template("a", zone=A), template("b", zone=B), template(extends="a, b")],
            "error unmeetable-input",
            "annotations",
            "a and b",
        ),
        ([template(inputs="tenant: {labels.a: {enum: [a b]}}")], "error unmeetable-input", OURS, "label"),
        (
            [template(zone={"maximum": 2}), template("a", zone={"minimum": 3}, extends="base")],
            "error unmeetable-input",
            OURS,
            "the minimum is above the maximum",
        ),
        ([template(zone={"default": "b"}), template("a", zone=A, extends="base")], "error bad-input", OURS, "of base"),
        ([template(facts={"zone": "a"}, zone={"default": "b"})], "warning unused-default", "zone", "always wins"),
        ([template(zone={"pattern": "^https://"})], "warning partial-pattern", OURS, "did you mean ^https://.*?"),
        ([template(facts={"znoe": "a"}, zone=A)], "warning misspelt-input", "znoe", "did you mean zone?"),
        (
            [template(facts={"zones": "a"}), template("a", zone=A, extends="base")],
            "warning misspelt-input",
            OURS,
            "did you mean facts.zones?",
        ),
        *(
            ([template(facts={"nodes": text}, zone=rule)], "warning input-is-text", "nodes", words)
            for text, rule, words in [
                ("{{ if .Spec.Facts.zone }}3{{ end }}", {"type": "boolean"}, '"false" counts as true'),
                ('{{ if gt .Spec.Facts.zone "9" }}3{{ end }}', {"type": "integer"}, '"10" comes before "9"'),
                ("{{ if and .Name .Spec.Facts.zone }}3{{ end }}", {"enum": [True, False]}, "eq or ne"),
                ('{{ $z := index .Spec.Facts "zone" }}{{ not $z }}', {"enum": ["on", "off"]}, '"off"'),
            ]
        ),
        (
            [template("a", group="tier"), template("b", group="Tier"), template(extends="a, b")],
            "error same-group",
            "lieutenant-shim.dev/extends",
            "a and b are both of the group tier",
        ),
        ([template("default", group="tier")], "warning bad-mark", OURS, "no effect"),
        ([template(groups="tier")], "error misspelt-key", OURS, f"did you mean {OURS}group?"),
        ([template(for_="both")], "error bad-mark", OURS, "tenant or cluster"),
        (
            [template(for_="cluster", inputs="tenant: {displayName: {required: true}}")],
            "warning bad-mark",
            OURS,
            "no t",
        ),
        ([template(deprecated="")], "warning bad-mark", OURS, "nobody is warned"),
        ([template(deprecated="use gold"), template("a", extends="base")], "warning deprecated", OURS, "use gold"),
        ([template(input="")], "error misspelt-key", OURS, f"did you mean {OURS}inputs?"),
        ([template(templates="a")], "warning misplaced", OURS, "spec alone"),
        ([tenant(extends="a")], "warning misplaced", OURS, "only on a TenantTemplate"),
        ([tenant(template="a")], "error misspelt-key", OURS, "belongs under labels"),
        ([tenant(spec={"template": "a"})], "error misspelt-key", "template", f"labels, as {OURS}template"),
        ([manifest("TenantTemplate", "a", {"extends": "b"})], "error misspelt-key", "extends", f"as {OURS}extends"),
        ([template() | {"apiVersion": OURS + "v1alpha1"}], "error schema", "apiVersion", "should be syn.tools/"),
        ([GIVER, template("a", READS, extends="base")], "warning same-layer", "zone", "that base gives"),
        (
            [template(facts=READS), template("a", {"region": "eu"}, extends="base")],
            "warning same-layer",
            "region",
            "base",
        ),
        ([GIVER, tenant(templates="base, bse")], "error unknown-template", f"{OURS}templates", "did you mean base?"),
        ([tenant(omit="spec.displayNme")], "warning unknown-field", f"{OURS}omit", "displayNme"),
        ([tenant("t-acme.ch")], "error bad-name", "name", "lower-case"),
        (
            [template(zone=A), tenant(), cluster({"facts": {"zone": "b"}}, templates="base")],
            "error bad-input",
            "zone",
            "a",
        ),
        (
            [template(zone={"required": True}), tenant(templates="base"), cluster()],
            "error missing-input",
            "spec",
            "zone",
        ),
        (
            [template(facts={"a": "b"}, for_="cluster"), tenant(templates="base")],
            "error wrong-kind",
            "apiV",
            "clusters",
        ),
        ([template(facts={"a": "b"}, deprecated="no"), tenant(templates="base")], "warning deprecated", "apiV", "no"),
        ([tenant(), tenant("t-b")], "error shared-repository", "repoName", "also that of Tenant t-a"),
    ],
)
def test_a_mistake_gives_one_finding_at_its_place(objects, verdict, pointed_at, words):
    ((finding, rest_of_line),) = check(*objects)
    assert f"{finding.severity} {finding.rule}" == verdict
    assert rest_of_line.startswith(pointed_at)
    assert words in finding.message


def test_lint_shows_the_warnings_that_the_api_gives():
    unmanaged = {"gitRepoTemplate": {"repoType": "unmanaged"}}
    rules = {finding.rule for finding, _ in check(PIPELINE, tenant(), cluster(unmanaged))}
    assert rules == {"default-true", "pipeline"}


@pytest.mark.parametrize(
    "objects",
    [
        [template(facts={"zone": "{{ .Name }}"}, zone=A)],
        [template(facts={"zone": "b"}), template("a", {"zone": "a"}, zone=A, extends="base")],
        [template(facts={"zone": '{{ or (index .Spec.Facts "zone") "a" }}'})],
        [GIVER, template("a", READS)],
        [template(facts={"zone": "a", "nodes": "{{ .Spec.Facts.zone }}"}, zone=A)],
        [template(facts={"nodes": '{{ if eq .Spec.Facts.zone "true" }}3{{ end }}'}, zone={"type": "boolean"})],
        [template(facts={"nodes": '{{ or .Spec.Facts.zone "false" }}'}, zone={"type": "boolean"})],
        [template(zone={"pattern": "^a.*"}), template("a", zone={"pattern": "^a$"})],
        [template(deprecated="use gold"), template("a", extends="base", deprecated="use gold")],
    ],
)
def test_what_works_gives_no_finding(objects):
    assert check(*objects) == []
