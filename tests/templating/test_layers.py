import copy
import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lieutenant_shim
from lieutenant_shim import TemplateError, fill_cluster, fill_tenant, render_text
from lieutenant_shim.model import names
from lieutenant_shim.templating import provenance
from tests.support.kube import manifest, template

VECTORS = [json.loads(line) for line in (Path(__file__).parents[1] / "vectors/merge.jsonl").read_text().splitlines()]
FALLBACK = {
    "gitRepoTemplate": {"apiSecretRef": {"name": "git-api"}, "path": "", "repoName": "{{ .Name }}"},
    "tenantRef": {},
}


def tenant(named=None, **spec):
    return manifest("Tenant", "t-acme", spec, labels=named and {names.TEMPLATE_LABEL: named})


def cluster(named=None, **spec):
    spec = {"tenantRef": {"name": "t-acme"}} | spec
    return manifest("Cluster", "c-moss", spec, labels=named and {names.TEMPLATE_LABEL: named})


def facts(name, extends=None, **values):
    return template(name, extends, clusterTemplate={"facts": values})


def without_empties(value):
    if isinstance(value, list):
        return [without_empties(item) for item in value]
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := without_empties(item)) not in ({}, [])}
    return value


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_merges_as_the_operator_does(vector):
    before = copy.deepcopy(vector)
    try:
        if vector["kind"] == "cluster":
            spec = fill_cluster(vector["cluster"], vector["tenant"])["spec"]
        else:
            spec = fill_tenant(vector["tenant"], [vector["template"]])["spec"]
    except TemplateError:
        assert vector.get("error") or vector.get("may_refuse")
    else:
        assert without_empties(spec) == without_empties(vector["spec"])
    assert vector == before


def test_the_package_exports_four_names_and_loads_no_server_or_client():
    assert dir(lieutenant_shim) == ["TemplateError", "fill_cluster", "fill_tenant", "render_text"]
    code = "import sys; from lieutenant_shim import *; print({'falcon', 'kubernetes', 'sqlite3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_render_text_prints_what_the_operator_would():
    assert (
        render_text("{{ .Tenant.Name }}/{{ .Name }} {{ .Labels.x }}", cluster(), tenant()) == "t-acme/c-moss <no value>"
    )


def test_earlier_layers_win():
    library = [
        facts("named", "parent", a="named", b="named"),
        facts("parent", b="parent", c="parent"),
        facts("default", "base", c="default", d="default"),
        facts("base", d="base", e="base"),
    ]
    filled = fill_tenant(tenant("named", clusterTemplate={"facts": {"a": "own"}}), library)
    assert filled["spec"]["clusterTemplate"]["facts"] == {
        "a": "own",
        "b": "named",
        "c": "parent",
        "d": "default",
        "e": "base",
    }


def test_a_shared_base_never_beats_a_later_parent_and_default_keeps_its_own_layer():
    library = [
        facts("top", "a, default, b"),
        facts("a", "base"),
        facts("b", "base", x="b", y="b"),
        facts("base", x="base", z="base"),
        facts("default", y="default", z="default"),
    ]
    assert fill_tenant(tenant("top"), library)["spec"]["clusterTemplate"]["facts"] == {"x": "b", "y": "b", "z": "base"}


def test_a_lattice_of_parents_is_walked_once():
    levels = [
        facts(f"{side}{n}", f"a{n + 1}, b{n + 1}" if n < 60 else None, x=f"{n}") for n in range(61) for side in "ab"
    ]
    assert fill_tenant(tenant("a0"), levels)["spec"]["clusterTemplate"]["facts"] == {"x": "0"}


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ([], "unknown template 'a'"),
        ([template("a", "gone")], "TenantTemplate a: unknown parent 'gone'"),
        ([template("a", "b"), template("b", "c"), template("c", "b")], "cycle: b -> c -> b"),
        ([template("a"), template("a", displayName="x")], "two of this name"),
        ([template("a", clusterTemplate={"facts": {"x": 1}})], "spec.clusterTemplate.facts.x: should be a string"),
        ([template("a", displayName="{{ .UID }}")], "not known yet"),
    ],
)
def test_refuses_a_library_that_cannot_fill(library, cause):
    with pytest.raises(TemplateError, match=cause):
        fill_tenant(tenant("a"), library)


def test_an_error_says_which_template_field_line_and_column():
    with pytest.raises(TemplateError) as caught:
        fill_cluster(cluster("kind"), tenant(), [facts("kind", x="one\n  {{ .Nope }}")])
    error = caught.value
    assert (error.template, error.field, error.line) == ("TenantTemplate kind", "spec.clusterTemplate.facts.x", 2)
    assert f"line 2, column {error.column}" in str(error)


def test_a_cluster_template_that_does_not_parse_is_refused_with_the_tenant():
    with pytest.raises(TemplateError, match=r"from TenantTemplate default\), spec.clusterTemplate.facts.x, line 1"):
        fill_tenant(tenant(), [facts("default", x="{{ if }}")])


def test_the_fallback_gives_clusters_their_id_and_the_secret():
    filled = fill_tenant(tenant(), api_secret_ref_name="git-api")
    assert filled["spec"] == {"clusterTemplate": FALLBACK}
    repository = fill_cluster(cluster(), filled)["spec"]["gitRepoTemplate"]
    assert repository == {"apiSecretRef": {"name": "git-api"}, "repoName": "c-moss"}


@pytest.mark.parametrize("so_far", [{"gitRepoTemplate": {"repoType": "unmanaged"}}, {"gitRepoURL": "ssh://x/y/z"}])
def test_the_fallback_keeps_away_from_unmanaged_catalogs(so_far):
    filled = fill_tenant(tenant(), [template("default", clusterTemplate=so_far)], api_secret_ref_name="git-api")
    assert filled["spec"]["clusterTemplate"] == so_far


@pytest.mark.parametrize(
    ("named", "default", "expected"),
    [
        ({}, {"apiSecretRef": {"name": "default"}}, "git-api"),
        ({"apiSecretRef": {"name": "named"}}, {}, "named"),
        ({}, {"repoType": "unmanaged"}, None),
    ],
)
def test_the_variable_names_a_managed_repositorys_secret_between_named_and_default(named, default, expected):
    library = [template("a", gitRepoTemplate=named), template("default", gitRepoTemplate=default)]
    repository = fill_tenant(tenant("a"), library, api_secret_ref_name="git-api")["spec"]["gitRepoTemplate"]
    assert repository.get("apiSecretRef", {}).get("name") == expected


def test_only_the_tenants_own_strings_are_rendered_and_against_the_tenant_as_it_came():
    raw = "{{ .Name }}"
    repository = {"repoName": raw, "path": "[{{ .Spec.DisplayName }}]", "templateFiles": {"a": raw}}
    library = [
        template("a", displayName="filled", compilePipeline={"pipelineFiles": {"a": "${{ x }}"}}),
        template("default", gitRepoTemplate=repository, clusterTemplate={"displayName": raw}),
    ]
    assert fill_tenant(tenant("a"), library)["spec"] == {
        "displayName": "filled",
        "compilePipeline": {"pipelineFiles": {"a": "${{ x }}"}},
        "gitRepoTemplate": {"repoName": "t-acme", "path": "[]", "templateFiles": {"a": raw}},
        "clusterTemplate": {"displayName": raw},
    }


def test_a_tenants_path_may_use_a_fact_that_the_kind_supplies():
    path = {"gitRepoTemplate": {"path": "{{ .Spec.Facts.cloud }}/{{ .Tenant.Spec.DisplayName }}"}}
    library = [facts("aws", cloud="aws"), template("default", displayName="Acme", clusterTemplate=path)]
    assert fill_cluster(cluster("aws"), tenant(), library)["spec"]["gitRepoTemplate"] == {"path": "aws/Acme"}


def test_no_value_is_refused_only_where_a_missing_key_would_be_stored():
    owner = tenant(clusterTemplate={"gitRepoURL": "{{ .Spec.Facts.cloud }}", "facts": {"x": "{{ .Spec.DisplayName }}"}})
    with pytest.raises(TemplateError, match=r"gitRepoURL.*\.Spec\.Facts\.cloud is missing"):
        fill_cluster(cluster(), owner)
    assert fill_cluster(cluster(gitRepoURL="mine", displayName="<no value>"), owner)["spec"]["facts"] == {
        "x": "<no value>"
    }


def test_a_new_objects_creation_time_is_now():
    filled = fill_tenant(tenant(), [template("default", displayName="{{ .CreationTimestamp.Year }}")])
    assert filled["spec"]["displayName"] == str(datetime.now(UTC).year)


def test_a_field_that_somebody_emptied_stays_empty():
    library = [template("default", displayName="x", gitRepoRevision="main")]
    filled = fill_tenant(tenant(), library) | {"spec": {"gitRepoRevision": "main"}}
    assert fill_tenant(filled, library)["spec"] == {"gitRepoRevision": "main"}


def test_a_cluster_is_not_filled_from_another_tenant_than_its_own():
    with pytest.raises(TemplateError, match="is t-acme, but the tenant t-bolt was given"):
        fill_cluster(cluster(), manifest("Tenant", "t-bolt", {"clusterTemplate": {"displayName": "Bolt's"}}))


def test_a_cluster_waits_while_its_tenant_does_but_not_for_a_template_that_has_done_its_work():
    with pytest.raises(TemplateError, match="its tenant t-acme waits"):
        fill_cluster(cluster(), tenant("a"))
    assert fill_cluster(cluster(), fill_tenant(tenant("a"), [facts("a", x="1")]))["spec"]["facts"] == {"x": "1"}


def test_unknown_fields_survive_and_merge():
    owner = tenant(clusterTemplate={"future": {"a": "theirs", "b": "{{ .Name }}", "list": [1]}})
    assert fill_cluster(cluster(future={"a": "mine"}), owner)["spec"]["future"] == {
        "a": "mine",
        "b": "c-moss",
        "list": [1],
    }


def test_a_record_from_a_newer_release_is_not_overwritten_and_a_garbled_one_is():
    library = [template("default", displayName="x")]
    with pytest.raises(TemplateError, match="newer"):
        fill_tenant(manifest("Tenant", "t", annotations={names.SOURCES: '{"version": 3}'}), library)
    filled = fill_tenant(manifest("Tenant", "t", annotations={names.SOURCES: "[oops"}), library)
    assert list(provenance.read(filled).sources) == [("spec", "displayName")]


VALUES = st.sampled_from(["", "x", "{{ .Name }}", '{{ index .Spec.Facts "a" }}', "{{ .Spec.DisplayName }}"])
SPECS = st.fixed_dictionaries(
    {}, optional={"displayName": VALUES, "facts": st.dictionaries(st.sampled_from(["a", "b/~", ""]), VALUES)}
)


@given(own=SPECS, kind=SPECS, inherited=SPECS)
def test_a_second_fill_changes_nothing(own, kind, inherited):
    library, owner = [template("kind", clusterTemplate=kind)], tenant(clusterTemplate=inherited)
    once = fill_cluster(cluster("kind", **own), owner, library)
    assert fill_cluster(once, owner, library) == once


def test_a_template_that_was_used_before_gives_the_same_until_it_is_changed():
    shared = template("default", gitRepoTemplate={"deployKeys": {"ci": {"key": "a"}}})
    fill_tenant(tenant(gitRepoTemplate={"path": "mine"}), [shared])["spec"]["gitRepoTemplate"]["deployKeys"].clear()
    assert fill_tenant(tenant(), [shared])["spec"] == {"gitRepoTemplate": {"deployKeys": {"ci": {"key": "a"}}}}
    shared["spec"]["gitRepoTemplate"]["deployKeys"]["ci"]["key"] = "b"
    assert fill_tenant(tenant(), [shared])["spec"]["gitRepoTemplate"]["deployKeys"] == {"ci": {"key": "b"}}


def test_a_date_in_a_template_is_not_taken_for_its_text():
    with pytest.raises(TemplateError, match=r"spec\.displayName.*should be a string"):
        fill_tenant(tenant(), [template("default", displayName=datetime(2026, 1, 2, tzinfo=UTC))])
