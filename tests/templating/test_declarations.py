"""What a declaration of inputs means, and what a value that breaks it is told."""

import pytest
import yaml

from lieutenant_shim.templating import groups, inputs
from lieutenant_shim.templating.library import Library
from tests.support import tools
from tests.support.library import facts, marked


def declaring(rule, name="a"):
    return marked(facts(name), inputs=f"cluster:\n  facts.x: {rule}")


def verdict(value, *rules):
    (rule,), malformed = inputs.merged([declaring(rule, f"t{at}") for at, rule in enumerate(rules)], "Cluster")
    assert not malformed
    return (problem := rule.problem(value)) and problem.reason


WORKERS = "{type: integer, minimum: 3, maximum: 50}"


@pytest.mark.parametrize(
    ("rules", "good", "bad"),
    [
        ([WORKERS], ["3", "50", ""], {"2": "should be between 3 and 50, not 2", "100": "should be between 3 and 50"}),
        (
            [WORKERS],
            [],
            dict.fromkeys(["many", "4.5", "04", " 4", "+4", "1_0", "true", "٤"], "should be a whole number"),
        ),
        (["{type: number}"], ["0", "-1.5", "1e3"], dict.fromkeys(["NaN", "1e999", "1,5", '"1"'], "should be a number")),
        (["{minimum: 0.5}"], ["0.5", "7"], {"0": "should be at least 0.5, not 0", "a": "should be a number"}),
        (["{type: boolean}"], ["true", "false"], dict.fromkeys(["yes", "True", "1"], "should be true or false")),
        (["{type: boolean, enum: [No]}"], ["false"], {"true": "should be one of false"}),
        (["{type: number, enum: [1.10, 2]}"], ["1.1", "2.0"], {"3": "should be one of 1.10, 2, not '3'"}),
        (["{enum: [1.10, no, null]}"], ["1.10", "no", "null"], {"1.1": "should be one of"}),
        (["{minLength: 2, maxLength: 3}"], ["äöü"], {"a": "should be between 2 and 3 characters long, not 1"}),
        (["{pattern: '^https://'}"], [], {"https://a": "should match ^https:// as a whole"}),
        ([WORKERS, "{minimum: 1, maximum: 9}"], ["9"], {"10": "should be between 3 and 9", "3.5": "should be a whole"}),
        ([WORKERS, "{maximum: 2}"], [""], {"2": "can have no value under the rules of t0 and t1"}),
        ([WORKERS, "{type: boolean}"], [], {"true": "can have no value"}),
        ([WORKERS, "{required: yes}"], [], {"": "is required, as a whole number that is between 3 and 50"}),
        (["{required: true, title: Zone}"], ["a"], {"": "is required (Zone)"}),
        (["", "{pattern: '', default: ~}"], ["anything"], {}),
    ],
)
def test_a_value_is_checked_against_the_rules_of_all_templates(rules, good, bad):
    assert [value for value in good if verdict(value, *rules)] == []
    assert {value: (verdict(value, *rules) or "")[: len(start)] for value, start in bad.items()} == bad


def test_the_earliest_default_and_title_win():
    templates = [declaring("{}", "a"), declaring("{type: boolean, default: Off, title: B}", "b")]
    (rule,), _ = inputs.merged([*templates, declaring("{default: true, title: C}", "c")], "Cluster")
    assert (rule.default, rule.default_from, rule.title, rule.type) == ("false", "b", "B", "boolean")


def test_anchors_and_merges_share_a_rule():
    text = "cluster:\n  facts.a: &count {type: integer, minimum: 1}\n  facts.b: {<<: *count, maximum: 3}"
    rules, malformed = inputs.merged([marked(facts("a"), inputs=text)], "Cluster")
    assert ([rule.limits() for rule in rules], malformed) == ([{"minimum": 1}, {"minimum": 1, "maximum": 3}], [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cluster:\n  facts.x: {required: true}\n  facts.x: {enum: [a]}", "'facts.x' is also on line 2"),
        ("cluster: {facts.x: {}}\ncluster: {facts.y: {}}", "'cluster' is also on line 1"),
        ("cluster: {}\n---\ntenant: {}", "one YAML document"),
        ("clusters: {}", "did you mean cluster?"),
        ("- facts.x", "should be a map"),
        ("cluster: [facts.x]", "should be a map"),
        ("cluster: {facts.x: required}", "such as {required: true}"),
        ("cluster: {facts: {x: {required: true}}}", "a key is displayName, facts.KEY"),
        ("cluster: {labels.a b: {}}", "a key such as owner"),
        ("cluster: {labels.syn.tools/protected-delete: {default: true}}", "did you mean annotations."),
        ("cluster: {labels.a: {default: a b}}", "a label is at most"),
        ("cluster: {labels.lieutenant-shim.dev/template: {default: a}}", "cannot give this one"),
        ("cluster: {displayName: {type: integer}}", "always a string"),
        *(
            (f"cluster: {{facts.x: {rule}}}", words)
            for rule, words in {
                "{min: 1}": "did you mean minimum?",
                "{max_length: 1}": "did you mean maxLength?",
                "{enmu: [a]}": "did you mean enum?",
                "{description: Who is paged, and when}": "a text with a comma needs quotes",
                "{pattern: [a-z]}": "put it in quotes",
                "{enum: a}": "should be a list",
                "{type: int}": "'integer'",
                "{minimum: few}": "minimum: should be a number",
                "{maxLength: -1}": "maxLength: should be greater",
                "{type: string, minimum: 1}": "a string has minLength",
                "{type: integer, maxLength: 2}": "a number has minimum",
                "{type: integer, enum: [1, a]}": "'a' is no integer",
                "{type: integer, default: 2, minimum: 3}": "default: should be at least 3, not 2",
                "{default: '{{ .Name }}'}": "never rendered",
            }.items()
        ),
    ],
)
def test_a_declaration_that_cannot_mean_what_was_meant_is_an_error(text, words):
    (problem,) = inputs.declared(marked(facts("a"), inputs=text))[1]
    assert (problem.code, problem.severity) == ("bad-declaration", "error")
    assert words in problem.reason


LIBRARY = Library.of(
    [
        marked(facts("aws"), group="cloud"),
        marked(facts("gcp"), group="Cloud"),
        marked(facts("k3s"), group="distribution"),
        marked(facts("gke", "gcp"), group=" distribution, managed service,"),
        facts("gke-big", "gke"),
    ]
)


def test_a_template_has_its_own_groups_and_its_parents():
    assert groups.of(LIBRARY, "gke-big") == ["distribution", "managed service", "cloud"]


@pytest.mark.parametrize(
    ("named", "conflicts"),
    [("aws k3s", 0), ("gcp gke-big gke", 0), ("aws unknown", 0), ("aws gcp", 1), ("gke-big aws k3s", 2)],
)
def test_two_templates_of_a_group_conflict_unless_one_extends_the_other(named, conflicts):
    assert len(list(groups.conflicts(LIBRARY, named.split()))) == conflicts


def test_the_stored_keywords_and_groups_keep_their_meaning():
    stored = yaml.safe_load((tools.ROOT / "tests/stored/v2/inputs.yaml").read_text())
    rules, malformed = inputs.merged([stored], "Cluster")
    assert (groups.of(Library.of([stored]), "pool"), malformed) == (["size", "hardware"], [])
    assert [(rule.title, rule.type, rule.limits(), rule.default) for rule in rules] == [
        ("Workers", "integer", {"minimum": 3, "maximum": 50}, "3"),
        ("", "number", {"maximum": 0.5}, None),
        ("", "string", {"minLength": 2, "maxLength": 8}, "ops"),
        ("", "boolean", {}, "true"),
    ]
