import pytest

from lieutenant_shim.model import paths
from lieutenant_shim.provisioning.plan import ResourcePlan
from tests.support.controller import entry, resource_template
from tests.support.kube import manifest

CLUSTER = manifest("Cluster", "c-moss", {"displayName": "Moss"})
TENANT = manifest("Tenant", "t-acme", {})
RENAMED = {"spec": {"displayName": "New"}}


def reading(*entries):
    return ResourcePlan(resource_template("t", *entries, kind="Cluster")).reading


@pytest.mark.parametrize(
    ("text", "of_cluster", "of_tenant", "shows"),
    [
        ("{{ .Spec.DisplayName }}", RENAMED, {}, True),
        ("{{ .GetDisplayName }}", RENAMED, {}, True),
        ("{{ $all := list . }}{{ (index $all 0).Spec.DisplayName }}", RENAMED, {}, True),
        ("{{ with .Tenant }}{{ .Spec.DisplayName }}{{ end }}", {}, RENAMED, True),
        ("{{ if .Spec.GitRepoTemplate }}x{{ end }}", {"spec": {"gitRepoTemplate": {}}}, {}, True),
        ("{{ .Spec.Facts.cloud }}", RENAMED, {}, False),
        ("{{ .Spec.DisplayName }}", {"metadata": {"annotations": {"a": "b"}}}, RENAMED, False),
        ("{{ .Tenant.Name }}", {}, {"status": {"compilePipeline": {"clusters": ["c-moss"]}}}, False),
    ],
)
def test_a_change_shows_only_if_the_template_may_read_it(text, of_cluster, of_tenant, shows):
    seen = reading(entry("a", body={"data": {"x": text}})).of
    assert (
        seen(CLUSTER, TENANT) != seen(paths.patched(CLUSTER, of_cluster), paths.patched(TENANT, of_tenant))
    ) == shows


def test_a_reference_reads_its_path():
    name = {"reference": {"path": "status.facts.size"}}
    assert reading({"name": "a", "related": {"apiVersion": "v1", "kind": "Node", "name": name}}).reported == {"facts"}
