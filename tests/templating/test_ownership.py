"""The five rules for ownership hold in `complete`, and so on every road."""

import json

import pytest

from lieutenant_shim.model import names, paths
from lieutenant_shim.templating import managers, provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library
from tests.support.completing import TENANT, cluster, codes, roll_out, run
from tests.support.kube import manifest, template
from tests.support.library import DEFAULT, facts, marked


def written(stored, manager, spec, operation="Update", **metadata):
    """Return the object after a write of these fields, with the entry that Kubernetes makes for it."""

    def field_set(value):
        return {f"f:{key}": field_set(item) for key, item in value.items()} if isinstance(value, dict) else {}

    patch = {"spec": spec, "metadata": metadata}
    entry = {"manager": manager, "operation": operation, "fieldsV1": field_set(patch)}
    others = [each for each in managers.entries(stored) if each["manager"] != manager]
    return paths.patched(paths.patched(stored, patch), {"metadata": {"uid": "1", "managedFields": [*others, entry]}})


def applied(stored, spec, **metadata):
    return written(stored, "kubectl", spec, "Apply", **metadata)


def giving(**cluster_template):
    return manifest("Tenant", "t-acme", {"clusterTemplate": cluster_template})


def facts_of(done):
    return done.manifest["spec"].get("facts")


def test_an_applied_value_is_own_though_a_template_filled_the_same():
    stored = applied(run(cluster("a"), facts("a", v="1", w="1")).manifest, {"facts": {"v": "1"}})
    assert facts_of(roll_out(stored, facts("a", v="2", w="2"))) == {"v": "1", "w": "2"}


def test_an_applied_empty_value_is_own_until_it_is_dropped():
    compiled = template("a", clusterTemplate={"enableCompilePipeline": True, "facts": {"v": "1"}})
    given = {"enableCompilePipeline": False, "facts": {"v": ""}}
    stored = run(applied(cluster("a"), given), compiled).manifest
    restored = paths.patched(stored, {"metadata": {"managedFields": None}})
    assert roll_out(restored, compiled).manifest["spec"].items() >= given.items()
    dropped = paths.patched(restored, {"spec": dict.fromkeys(given)})
    assert (
        run(dropped, compiled).manifest["spec"].items() >= {"enableCompilePipeline": True, "facts": {"v": "1"}}.items()
    )


def test_an_applied_false_is_not_filled_when_the_operator_leaves_it_out():
    compiled = template("a", clusterTemplate={"enableCompilePipeline": True})
    stored = run(applied(cluster("a"), {"enableCompilePipeline": False}), compiled).manifest
    rewritten = written(applied(stored, {}), managers.OPERATOR, {"gitHostKeys": "k"})
    del rewritten["spec"]["enableCompilePipeline"]
    assert "enableCompilePipeline" not in run(rewritten, compiled, previous=stored).manifest["spec"]


def test_an_empty_repository_field_counts_as_left_out_every_time():
    given = {"gitRepoTemplate": {"repoName": ""}}
    stored = run(applied(cluster(), given), DEFAULT).manifest
    assert stored["spec"]["gitRepoTemplate"]["repoName"] == "c-moss"
    assert run(applied(stored, given), DEFAULT, previous=stored).manifest == stored
    assert run(applied(stored, given), DEFAULT).manifest["spec"] == stored["spec"]


def test_a_policy_that_a_create_gives_the_repository_is_no_copy():
    keep, delete = (template("a", clusterTemplate={"deletionPolicy": policy}) for policy in ("Retain", "Delete"))
    stored = run(cluster("a", gitRepoTemplate={"deletionPolicy": "Retain"}), keep).manifest
    assert roll_out(stored, delete).manifest["spec"]["gitRepoTemplate"] == {"deletionPolicy": "Retain"}


def test_an_applied_deploy_key_inherits_nothing_from_the_filled_one():
    key = {"type": "ssh-rsa", "key": "AAAA", "writeAccess": True}
    keyed = template("a", clusterTemplate={"gitRepoTemplate": {"deployKeys": {"ci": key}}})
    own = {"deployKeys": {"ci": {"type": "ssh-rsa", "key": "BBBB"}}}
    stored = applied(run(cluster("a"), keyed).manifest, {"gitRepoTemplate": own})
    assert run(stored, keyed).manifest["spec"]["gitRepoTemplate"] == own


def test_a_replacement_owns_what_it_spells_out_and_gets_the_rest_back():
    stored = run(cluster("a"), facts("a", v="1", w="1")).manifest
    replaced = run(cluster("a", facts={"v": "1"}), facts("a", v="1", w="1"), previous=stored).manifest
    assert facts_of(roll_out(replaced, facts("a", v="2", w="2"))) == {"v": "1", "w": "2"}


def test_a_pinned_value_that_we_also_manage_follows_again_once_the_manifest_drops_it():
    stored = written(run(cluster("a"), facts("a", v="1")).manifest, managers.OURS, {"facts": {"v": "1"}})
    pinned = run(applied(stored, {"facts": {"v": "1"}}), facts("a", v="2")).manifest
    assert pinned["spec"]["facts"] == {"v": "1"}
    assert facts_of(run(applied(pinned, {"displayName": "Moss"}), facts("a", v="2"))) == {"v": "2"}


def test_what_the_operator_fills_follows_and_goes_like_any_filled_field():
    stored = written(
        run(cluster(), tenant=giving()).manifest, managers.OPERATOR, {"facts": {"v": "1"}, "gitHostKeys": "k"}
    )
    assert facts_of(roll_out(stored, tenant=giving(facts={"v": "2"}))) == {"v": "2"}
    assert roll_out(stored, tenant=giving()).manifest["spec"] == cluster(gitHostKeys="k")["spec"]


def test_a_request_that_changes_what_the_operator_filled_owns_it():
    stored = written(run(cluster()).manifest, managers.OPERATOR, {"facts": {"v": "1", "w": "1"}})
    edited = paths.patched(stored, {"spec": {"facts": {"v": "mine"}}})
    context = Context(Library(), giving(facts={"v": "1", "w": "1"}))
    done = complete(Edit(edited, stored, is_ours=True), context, roads.API)
    noted = written(done.manifest, managers.OPERATOR, {"facts": {"w": "1"}})
    assert facts_of(roll_out(noted, tenant=giving(facts={"v": "2", "w": "2"}))) == {"v": "mine", "w": "2"}


@pytest.mark.parametrize(
    ("manager", "spec", "expected"),
    [
        ("kubectl", {"gitRepoURL": "ssh://git@example.com/other/c.git"}, ["bad-url"]),
        ("kubectl", {"gitRepoURL": "https://example.com/gitlab/A/c"}, []),
        ("kubectl", {"gitRepoURL": "git@example.com:b/c.git", "gitRepoTemplate": {"path": "b"}}, ["new-repository"]),
        ("kubectl", {"gitRepoURL": "git@example.com:b/c.git", "gitRepoTemplate": {"repoType": "unmanaged"}}, []),
        (managers.OPERATOR, {"gitRepoURL": "ssh://git@example.com/other/c.git"}, []),
    ],
)
def test_a_manifests_url_that_the_operator_would_put_back_is_refused(manager, spec, expected):
    stored = run(cluster(gitRepoTemplate={"path": "a", "repoName": "c"})).manifest
    stored = written(stored, managers.OPERATOR, {"gitRepoURL": "ssh://git@example.com/a/c.git"})
    taken = written(written(stored, managers.OPERATOR, {}), manager, spec)
    done = run(taken, previous=stored)
    assert (codes(done), done.state == "refused") == (expected, expected == ["bad-url"])


@pytest.mark.parametrize(
    ("metadata", "state"),
    [
        ({"annotations": {names.TEMPLATE_LABEL: "a"}}, "refused"),
        ({"labels": {names.TEMPLATES: "a"}}, "refused"),
        ({"labels": {names.OMIT: "spec.displayName"}}, "refused"),
        ({"annotations": {names.OMIT: "spec.deletionPolcy"}}, "refused"),
        ({"annotations": {names.OMIT: "spec.compilePipeline"}}, "complete"),
        ({"annotations": {names.TEMPLATE_LABEL: "a"}, "labels": {names.TEMPLATE_LABEL: "a"}}, "complete"),
    ],
)
def test_a_mark_that_would_be_ignored_is_refused_unless_it_is_harmless(metadata, state):
    done = run(paths.patched(cluster(), {"metadata": metadata}), facts("a", v="1"))
    assert (done.state, len(done.problems)) == (state, 1)


def test_what_the_operator_filled_before_there_was_a_record_needs_adopting():
    stored = run(written(cluster(), managers.OPERATOR, {"facts": {"v": "1"}}), tenant=giving(facts={"v": "1"})).manifest
    assert facts_of(roll_out(stored, tenant=giving(facts={"v": "2"}))) == {"v": "1"}
    adopted = roll_out(stored, tenant=giving(facts={"v": "1"}), adopt=True).manifest
    assert facts_of(roll_out(adopted, tenant=giving(facts={"v": "2"}))) == {"v": "2"}


def test_a_cluster_that_was_in_use_gets_no_instance_fact():
    old = cluster() | {"status": {"bootstrapToken": {"tokenValid": False}}}
    assert run(old, site=Site(instance="trial")).manifest["spec"] == old["spec"]


def hosting(sla):
    host, name = "k{{ .Spec.Facts.number }}.example", {"path": "p", "repoName": "r{{ .Spec.Facts.number }}"}
    return template("a", clusterTemplate={"facts": {"host": host, "sla": sla}, "gitRepoTemplate": name})


def test_an_edit_carries_what_derives_from_it_but_neither_the_repository_nor_what_is_behind():
    stored = run(cluster("a", facts={"number": "1"}), hosting("old")).manifest
    done = run(paths.patched(stored, {"spec": {"facts": {"number": "2"}}}), hosting("new"), previous=stored)
    assert facts_of(done) == {"number": "2", "host": "k2.example", "sla": "old"}
    assert [(change.path[-1], change.kind) for change in done.pending] == [("sla", "update"), ("repoName", "held")]


def test_an_edit_that_leaves_a_derived_value_without_its_source_is_refused():
    stored = run(cluster("a", facts={"number": "1"}), hosting("old")).manifest
    done = run(paths.patched(stored, {"spec": {"facts": {"number": None}}}), hosting("old"), previous=stored)
    assert (done.state, set(codes(done))) == ("refused", {"no-value"})


def test_a_copy_is_checked_and_filled_afresh():
    zoned = marked(DEFAULT, inputs={"cluster": {"facts.zone": {"enum": ["a"]}}})
    original = run(cluster(facts={"zone": "a"}), zoned).manifest
    operators = {"gitRepoURL": "ssh://git@example.com/repos/c-moss.git"}
    copy = paths.patched(original, {"metadata": {"name": "c-copy"}, "spec": operators})
    filled = run(copy, zoned).manifest
    assert (filled["spec"]["gitRepoTemplate"]["repoName"], filled["spec"].get("gitRepoURL")) == ("c-copy", None)
    assert provenance.read(filled).name == "c-copy"
    assert run(copy, zoned, previous=filled).manifest == filled
    assert codes(run(paths.patched(copy, {"spec": {"facts": {"zone": "z"}}}), zoned)) == ["bad-input"]


def test_nothing_is_written_that_the_applier_of_a_rendered_manifest_would_write_back():
    rendered = run(cluster("a"), facts("a", v="1")).manifest
    stored = applied(rendered, rendered["spec"], annotations=rendered["metadata"]["annotations"])
    done = roll_out(stored, facts("a", v="2"))
    assert (done.manifest, [change.new for change in done.overrides]) == (stored, ["2"])


def test_a_record_of_version_1_is_renewed_only_along_with_another_change():
    digests = dict.fromkeys(["/spec/facts/v", "/spec/facts/w"], provenance.digest("1"))
    record = {"version": 1, "layers": {"template/a": digests}}
    stored = marked(cluster("a", facts={"v": "1", "w": "mine"}, deletionPolicy="Retain"), sources=json.dumps(record))
    stored["metadata"]["labels"][names.TENANT_LABEL] = "t-acme"
    assert roll_out(stored, facts("a", v="1", w="1")).manifest == stored
    renewed = json.loads(names.annotation(roll_out(stored, facts("a", v="2")).manifest, names.SOURCES))
    assert (renewed["version"], renewed["name"], renewed["templates"]) == (2, "c-moss", ["a"])


@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"path": "catalogs", "repoName": "{{ .Name }}"}, {"repoType": "auto", "path": "mine", "repoName": "url"}),
        ({"repoType": "unmanaged"}, {"repoType": "unmanaged"}),
        (None, None),
    ],
)
def test_a_manifests_url_locates_a_managed_repository_and_asks_for_none(given, expected, early):
    new = cluster(gitRepoURL="ssh://git@example.com/mine/url.git")
    new = run(new, tenant=None).manifest if early else new
    assert run(new, tenant=giving(gitRepoTemplate=given)).manifest["spec"].get("gitRepoTemplate") == expected


def test_a_template_whose_fields_an_earlier_one_wins_is_not_said_to_give_nothing():
    assert codes(run(marked(cluster(), templates="a, b"), facts("a", v="1"), facts("b", v="2"))) == []


def test_a_template_cannot_take_an_object_past_the_limits():
    assert codes(run(TENANT, template("default", displayName="x" * 5000))).count("too-large") == 1


def test_a_template_that_fails_for_an_old_tenant_refuses_a_new_cluster_but_no_edit():
    broken = template("default", displayName="{{ .Nope }}")
    assert run(cluster(), broken).state == "refused"
    assert not run(cluster(displayName="Moss"), broken, previous=cluster()).errors
