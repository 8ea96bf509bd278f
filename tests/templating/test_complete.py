"""The corners of `complete` that no road shows more cheaply."""

import json

import pytest

from lieutenant_shim import TemplateError, fill_cluster
from lieutenant_shim.model import names, paths
from lieutenant_shim.templating import provenance
from lieutenant_shim.templating.context import Site
from tests.support.completing import TENANT, cluster, codes, run
from tests.support.kube import manifest, template
from tests.support.library import DEFAULT, facts, marked


def with_policy(policy):
    return template("default", deletionPolicy=policy)


def copied(stored, value):
    """As the operator leaves it."""
    return paths.patched(stored, {"spec": {"gitRepoTemplate": {"deletionPolicy": value}}})


def test_the_operators_copy_follows_a_rollout():
    stored = copied(run(TENANT, with_policy("Delete")).manifest, "Delete")
    done = run(stored, with_policy("Retain"), previous=stored, follow="all")
    assert [(paths.dotted(path), new) for path, _, new, _ in done.applied] == [
        ("spec.deletionPolicy", "Retain"),
        ("spec.gitRepoTemplate.deletionPolicy", "Retain"),
    ]


@pytest.mark.parametrize("own", [{}, {"deletionPolicy": "Delete"}])
def test_it_also_follows_an_edit_that_only_the_record_shows(own):
    stored = copied(run(paths.patched(TENANT, {"spec": own}), with_policy("Delete")).manifest, "Delete")
    edited = paths.patched(stored, {"spec": {"deletionPolicy": "Retain"}})
    assert run(edited, with_policy("Delete")).manifest["spec"]["gitRepoTemplate"] == {"deletionPolicy": "Retain"}


def test_a_copy_that_differs_is_an_override_until_it_is_reset():
    stored, inner = copied(run(TENANT, with_policy("Delete")).manifest, "Archive"), ("spec", "gitRepoTemplate")
    done = run(stored, with_policy("Retain"), previous=stored, follow="all")
    assert done.overrides == [((*inner, "deletionPolicy"), "Archive", "Retain", "override")]
    assert "copy-differs" in codes(done)
    reset = run(stored, with_policy("Retain"), previous=stored, follow="all", reset=[(*inner, "deletionPolicy")])
    assert paths.get(reset.manifest, *inner) == {"deletionPolicy": "Retain"}


def test_a_reset_takes_back_overrides_and_removals_but_no_fact_that_only_the_object_has():
    gold = facts("gold", a="1", b="2")
    stored = run(cluster("gold", facts={"a": "mine", "c": "mine"}), gold).manifest
    stored = paths.patched(stored, {"spec": {"facts": {"b": None}}})
    done = run(stored, gold, previous=stored, follow="all", reset=[("spec", "facts")])
    assert done.manifest["spec"]["facts"] == {"a": "1", "b": "2", "c": "mine"}
    held = run(stored, gold, previous=stored, follow="all", reset=[("spec", "tenantRef", "name")])
    assert (held.state, codes(held)) == ("refused", ["held"])


def test_a_replacement_gets_back_what_was_filled_even_if_the_templates_have_changed():
    stored = run(cluster("gold"), facts("gold", a="1"), DEFAULT).manifest
    assert run(cluster("gold"), facts("gold", a="2"), DEFAULT, previous=stored).manifest == stored


@pytest.mark.parametrize(("dropped", "left"), [("auto", None), ("unmanaged", "unmanaged")])
def test_a_dropped_repo_type_is_held_unless_it_was_the_operators_default(dropped, left):
    filled = run(cluster(), DEFAULT).manifest
    stored = paths.patched(filled, {"spec": {"gitRepoTemplate": {"repoType": dropped}}})
    assert run(filled, DEFAULT, previous=stored).manifest["spec"]["gitRepoTemplate"].get("repoType") == left


def test_additions_never_move_a_repository():
    stored = run(TENANT, template("default")).manifest
    assert run(stored, DEFAULT, follow="additions").manifest["spec"].keys() == {"gitRepoURL", "clusterTemplate"}


def test_a_move_and_its_undo_bring_the_fallback_back():
    own = template("own", clusterTemplate={"gitRepoTemplate": {"repoName": "x", "apiSecretRef": {"name": "x"}}})
    stored = run(TENANT, site=Site(secret="git-api")).manifest
    moved = run(paths.patched(stored, {"metadata": {"labels": {names.TEMPLATE_LABEL: "own"}}}), own).manifest
    assert "git-api" not in json.dumps(moved["spec"])
    undone = run(paths.patched(moved, {"metadata": {"labels": None}}), own).manifest
    assert paths.without_zeros(undone) == paths.without_zeros(stored)


def test_an_object_that_moved_under_a_record_without_names_shows_as_behind():
    record = {"version": 1, "layers": {"template/old": {"/spec/facts/a": provenance.digest("1")}}}
    stored = marked(cluster("new", facts={"a": "1"}), sources=json.dumps(record))
    done = run(stored, facts("old", a="edited"), facts("new", b="2"))
    assert [(change.path[-1], change.kind) for change in done.pending] == [("a", "remove"), ("b", "add")]
    assert names.annotation(done.manifest, names.SOURCES) == json.dumps(record)


def test_a_map_that_went_whole_comes_back_unless_the_first_release_recorded_it():
    gold = facts("gold", a="1")
    lost = paths.patched(run(cluster("gold"), gold).manifest, {"spec": {"facts": None}})
    assert run(lost, gold).manifest["spec"]["facts"] == {"a": "1"}
    record = {"version": 1, "layers": {"template/gold": {"/spec/facts/a": provenance.digest("1")}}}
    assert "facts" not in run(marked(lost, sources=json.dumps(record)), gold, follow="all").manifest["spec"]


def test_a_new_rule_does_not_block_a_cluster_that_was_in_use_without_a_record():
    asking = marked(DEFAULT, inputs={"cluster": {"facts.zone": {"required": True}}})
    assert run(cluster(), asking).state == "refused"
    done = run(cluster() | {"status": {"bootstrapToken": {"tokenValid": False}}}, asking)
    assert (done.state, [problem.field for problem in done.broken]) == ("complete", ["spec.facts.zone"])


def test_a_move_to_a_template_that_is_still_to_come_waits_whole():
    old = facts("old", a="1")
    stored = paths.patched(run(cluster("old"), old).manifest, {"metadata": {"labels": {names.TEMPLATE_LABEL: "new"}}})
    waiting = run(stored, old)
    assert (waiting.state, waiting.manifest) == ("waiting", stored)
    assert run(stored, old, facts("new", b="2")).manifest["spec"]["facts"] == {"b": "2"}


@pytest.mark.parametrize("typed", ["spec.facts.a.b/c", "facts.a.b/c", 'spec.facts["a.b/c"]', " .spec.facts,"])
def test_a_field_to_omit_counts_as_people_write_it(typed):
    done = run(marked(cluster("gold"), omit=typed), facts("gold", **{"a.b/c": "1"}))
    assert (done.manifest["spec"].get("facts"), done.problems) == (None, [])


def test_the_label_comes_before_an_annotation_that_disagrees_and_that_is_said():
    done = run(marked(cluster("a"), templates="b"), facts("a", x="a"), facts("b", x="b", y="b"))
    assert (done.manifest["spec"]["facts"], codes(done)) == ({"x": "a", "y": "b"}, ["names-disagree"])


def test_only_a_template_that_reads_the_name_refuses_generate_name():
    unnamed = cluster("gold") | {"metadata": {"generateName": "c-", "labels": {names.TEMPLATE_LABEL: "gold"}}}
    assert run(unnamed, facts("gold", a="{{ .Tenant.Name }}")).state == "complete"
    (problem,) = run(unnamed, facts("gold", a="1"), DEFAULT).errors
    assert "generateName" in problem.reason


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("{enum: [1.10, no]}", "1.10", []),
        ("{enum: [1.10, no]}", "no", []),
        ("{enum: [a]}", "", []),
        ("{required: yes}", "", ["missing-input"]),
        ("{pattern: 'a|b'}", "ab", ["bad-input"]),
        ("{pattern: '[a-z]+'}", "a\n", ["bad-input"]),
        ("{pattern: '(?=a)'}", "a", ["bad-declaration"]),
        ("{requird: true}", "a", ["bad-declaration"]),
        ("[" * 5000, "a", ["bad-declaration"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_rule_means_what_was_typed(declared, value, expected):
    asking = marked(facts("asking", a="1"), inputs=f"cluster:\r\n  facts.x: {declared}\r\n")
    assert codes(run(cluster("asking", facts={"x": value}), asking)) == expected


READS = "{{ .Tenant.Spec.ClusterTemplate.%s }}"


def test_a_string_that_reads_the_cluster_template_sees_earlier_fields_rendered_and_later_ones_not():
    given = {"displayName": "{{ .Name }}", "gitRepoURL": READS % "Facts.a", "facts": {"a": READS % "DisplayName"}}
    spec = fill_cluster(cluster(), manifest("Tenant", "t-acme", {"clusterTemplate": given}))["spec"]
    assert (spec["facts"]["a"], spec["gitRepoURL"]) == ("c-moss", READS % "DisplayName")


def test_one_that_reads_a_rendered_entry_of_its_own_map_is_refused():
    def fill(other):
        owner = manifest("Tenant", "t-acme", {"clusterTemplate": {"facts": {"a": READS % "Facts.b", "b": other}}})
        return fill_cluster(cluster(), owner)["spec"]["facts"]["a"]

    assert fill("plain") == "plain"
    with pytest.raises(TemplateError, match="no fixed order"):
        fill("{{ .Name }}")


def test_an_empty_object_in_a_template_is_not_recorded_once_a_later_layer_fills_it():
    named = manifest("Tenant", "t-acme", {}, labels={names.TEMPLATE_LABEL: "empty"})
    done = run(named, template("empty", clusterTemplate={}), DEFAULT)
    assert {source.template for source in provenance.read(done.manifest).sources.values()} == {"default"}
