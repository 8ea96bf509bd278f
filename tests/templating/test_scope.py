"""Manifests as templates see them."""

import copy
from datetime import date

import pytest

from lieutenant_shim import gotemplate
from lieutenant_shim.model import times
from lieutenant_shim.templating import scope

NEW = {"metadata": {"name": "new"}}
STORED = {"metadata": {"name": "stored", "uid": "u", "generation": 2, "creationTimestamp": "2020-01-01T00:00:00Z"}}


def render(source, data):
    return gotemplate.parse(source).render(data, gotemplate.Budget()).text


def test_a_tenant_alone_is_its_own_tenant():
    data = scope.of({**NEW, "kind": "Cluster", "spec": {"globalGitRepoURL": "g"}})
    assert render("{{ .Tenant.Name }} {{ .GetTenantRef.Name }} {{ .Spec.GlobalGitRepoURL }}", data) == "new new g"


@pytest.mark.parametrize("field", ["UID", "Status", "ObjectMeta.UID", "Cluster.Status.Facts"])
def test_what_the_store_sets_is_not_known_while_filling(field):
    source = f"{{{{ if .{field} }}}}{{{{ end }}}}"
    with pytest.raises(gotemplate.Unsupported, match="not known yet"):
        render(source, scope.of(NEW, STORED, filling=True))
    assert render(source, scope.of(STORED, NEW, filling=True)) == render(source, scope.of(NEW, NEW)) == ""


@pytest.mark.parametrize("field", ["Generation", "ResourceVersion", "ObjectMeta.Generation"])
def test_what_each_write_sets_is_never_known_of_the_object_that_is_filled(field):
    source, of_tenant = f"{{{{ if .{field} }}}}{{{{ end }}}}", f"{{{{ if .Tenant.{field} }}}}{{{{ end }}}}"
    for text, owner, tenant in ((source, NEW, STORED), (source, STORED, STORED), (of_tenant, STORED, None)):
        with pytest.raises(gotemplate.Unsupported, match="not known yet"):
            render(text, scope.of(owner, tenant, filling=True))
    assert render(of_tenant, scope.of(STORED, STORED, filling=True)) == render(source, scope.of(STORED, NEW)) == ""


def test_owner_and_tenant_are_stored_or_not_each_by_itself():
    assert render("{{ .Tenant.UID }}", scope.of(NEW, STORED, filling=True)) == "u"
    with pytest.raises(gotemplate.Unsupported, match="not known yet"):
        render("{{ .Tenant.UID }}", scope.of(STORED, NEW, filling=True))


def test_a_new_object_is_created_now_and_its_manifest_is_not_changed():
    owner, before = copy.deepcopy(NEW), int(times.now().timestamp())
    data = scope.of(owner, STORED, filling=True)
    assert before <= int(render("{{ .CreationTimestamp.Unix }}", data)) <= times.now().timestamp()
    assert render("{{ .Tenant.CreationTimestamp.Year }}", data) == "2020"
    assert owner == NEW


def test_null_is_absent():
    data = scope.of({"metadata": None, "spec": {"facts": {"a": None, "b": "c"}, "gitRepoTemplate": None}}, NEW)
    source = "{{ .Name }}{{ .Spec.Facts }} {{ len .Spec.Facts }} {{ .Spec.Facts.a }} {{ not .Spec.GitRepoTemplate }}"
    assert render(source, data) == "map[b:c] 1 <no value> true"


def test_a_field_that_the_models_lack_is_an_error():
    with pytest.raises(gotemplate.ExecError, match="no field Newer"):
        render("{{ .Spec.Newer }}", scope.of({"spec": {"newer": "x", "Newer": "x"}}, NEW))


@pytest.mark.parametrize(
    ("manifest", "field"),
    [
        ([], "Name"),
        ({"metadata": "x"}, "Name"),
        ({"metadata": {"name": 1}}, "Name"),
        ({"metadata": {"name": b"x"}}, "Name"),
        ({"metadata": {"name": "\ud800"}}, "Name"),
        ({"metadata": {"deletionGracePeriodSeconds": True}}, "DeletionGracePeriodSeconds"),
        ({"metadata": {"labels": {1: "a", "b": "c"}}}, "Labels"),
        ({"metadata": {"labels": {None: "a"}}}, "Labels"),
        ({"metadata": {"labels": {"a": ["b"]}}}, "Labels"),
        ({"metadata": {"finalizers": "x"}}, "Finalizers"),
        ({"metadata": {"creationTimestamp": "0001-01-01T00:00:00+01:00"}}, "CreationTimestamp"),
        ({"metadata": {"creationTimestamp": date(2020, 1, 1)}}, "CreationTimestamp"),
        ({"spec": b"x"}, "Spec.DisplayName"),
        ({"spec": {"facts": b"x"}}, "Spec.Facts.a"),
        ({"spec": {"enableCompilePipeline": "yes"}}, "Spec.EnableCompilePipeline"),
    ],
)
def test_a_value_of_the_wrong_type_fails_only_when_it_is_read(manifest, field):
    data = scope.of(manifest, NEW, filling=True)
    assert render("{{ .Tenant.Name }}", data) == "new"
    with pytest.raises(gotemplate.ExecError, match="malformed"):
        render(f"{{{{ .{field} }}}}", data)


def test_extra_fields_are_plain_json():
    data = scope.of(NEW, extra={"Item": {"b": [1, 1e6, None], "a": True}, "Value": "v"})
    assert render("{{ .Item }} {{ .Value }} {{ .Name }}", data) == "map[a:true b:[1 1e+06 <nil>]] v new"
