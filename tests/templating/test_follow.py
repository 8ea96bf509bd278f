import pytest

from lieutenant_shim import TemplateError, fill_cluster, fill_tenant
from lieutenant_shim.model import names
from lieutenant_shim.templating import provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library
from tests.support.kube import manifest, template

TENANT = manifest("Tenant", "t-acme", {"gitRepoTemplate": {"path": "acme", "repoName": "config"}})
CLUSTER = manifest("Cluster", "c-moss", {"tenantRef": {"name": "t-acme"}})


def plan(stored, *templates, owner=None, **options):
    """The plan, after checking that carrying it out leaves nothing to do."""
    rest = Context(Library.of(templates), owner, Site(labels_clusters=False)), roads.ROLLOUT
    first = complete(Edit(stored, stored, **options), *rest)
    second = complete(Edit(first.accepted(), first.manifest, **options), *rest)
    assert (second.manifest, second.applied) == (first.manifest, [])
    return first


def owner(**cluster_template):
    return manifest("Tenant", "t-acme", {"clusterTemplate": cluster_template})


def test_a_dropped_field_goes_and_a_new_one_comes():
    stored = fill_cluster(CLUSTER, owner(facts={"old": "1", "blank": ""}, enableCompilePipeline=True))
    result = plan(stored, owner=owner(displayName="new"))
    assert result.manifest["spec"] == CLUSTER["spec"] | {"displayName": "new"}
    assert plan(result.manifest, owner=owner()).manifest["spec"] == CLUSTER["spec"]


def test_a_field_that_somebody_emptied_stays_empty():
    stored = fill_cluster(CLUSTER, owner(displayName="old")) | {"spec": CLUSTER["spec"]}
    result = plan(stored, owner=owner(displayName="new"))
    assert (result.manifest["spec"], result.overrides) == (
        stored["spec"],
        [(("spec", "displayName"), None, "new", "override")],
    )


def test_a_list_still_follows_after_kubernetes_and_the_operator_have_added_zero_values():
    def variables(value):
        return owner(gitRepoTemplate={"ciVariables": [{"name": "A", "value": value}]})

    stored = fill_cluster(CLUSTER, variables("old"))
    stored["spec"]["gitRepoTemplate"]["ciVariables"][0]["gitlabOptions"] = {}
    assert plan(stored, owner=variables("old")).applied == []
    assert [change.new for change in plan(stored, owner=variables("new")).applied] == [[{"name": "A", "value": "new"}]]


def test_what_the_variable_gave_is_never_removed_and_the_fallback_yields():
    stored = fill_tenant(TENANT, api_secret_ref_name="git-api")
    assert plan(stored).manifest == stored
    catalog = {"path": "catalogs", "repoName": "x-{{ .Name }}"}
    own = {"apiSecretRef": {"name": "other"}}
    result = plan(stored, template("default", gitRepoTemplate=own, clusterTemplate={"gitRepoTemplate": catalog}))
    assert result.manifest["spec"]["clusterTemplate"]["gitRepoTemplate"] == catalog | {
        "apiSecretRef": {"name": "git-api"}
    }
    assert (result.manifest["spec"]["gitRepoTemplate"], result.held) == (stored["spec"]["gitRepoTemplate"], [])


def test_a_repository_keeps_its_identity_in_every_field():
    stored = fill_cluster(CLUSTER, owner(gitRepoTemplate={"path": "a", "repoName": "b", "apiSecretRef": {"name": "c"}}))
    result = plan(stored, owner=owner(gitRepoURL="ssh://x/y/z", gitRepoTemplate={"repoType": "unmanaged"}))
    assert result.manifest == stored
    assert [change.path[-1] for change in result.held] == ["name", "path", "repoName", "repoType", "gitRepoURL"]


def test_a_repository_that_could_not_exist_yet_gets_what_it_lacked():
    stored = fill_cluster(CLUSTER, owner(gitRepoTemplate={"repoName": "old"}))
    result = plan(stored, owner=owner(gitRepoTemplate={"repoName": "new", "path": "catalogs"}))
    assert result.manifest["spec"]["gitRepoTemplate"] == {"repoName": "old", "path": "catalogs"}


def test_a_missing_default_is_not_taken_for_an_empty_one():
    stored = fill_tenant(TENANT, [template("default", displayName="x")])
    with pytest.raises(TemplateError, match="'default' filled it and is missing"):
        plan(stored)
    assert plan(stored, template("default")).manifest["spec"] == TENANT["spec"]


def test_adopting_counts_only_the_layer_that_would_win():
    library = template("a", displayName="named"), template("default", displayName="default", gitRepoRevision="main")
    spec = {"displayName": "default", "gitRepoRevision": "main"}
    result = plan(manifest("Tenant", "t-acme", spec, labels={names.TEMPLATE_LABEL: "a"}), *library, adopt=True)
    assert (list(provenance.read(result.manifest).sources), result.applied) == ([("spec", "gitRepoRevision")], [])
