import pytest

from lieutenant_shim.fleet import views
from lieutenant_shim.model import names
from lieutenant_shim.model.names import CLUSTER, TENANT


@pytest.mark.parametrize(
    ("kind", "shown", "stored"),
    [
        (CLUSTER, ("facts", "zone"), ("spec", "facts", "zone")),
        (CLUSTER, ("tenant",), ("spec", "tenantRef", "name")),
        (CLUSTER, ("gitRepo", "deployKey"), ("spec", "gitRepoTemplate", "deployKeys", "steward")),
        (TENANT, ("gitRepo", "url"), ("spec", "gitRepoURL")),
        (TENANT, ("annotations", "example.org/team"), ("metadata", "annotations", "example.org/team")),
        (TENANT, ("templates",), ("metadata", "annotations", names.TEMPLATES)),
    ],
)
def test_a_field_maps_between_the_view_and_the_manifest(kind, shown, stored):
    assert (views.manifest_path(kind, shown), views.view_path(kind, stored)) == (stored, shown)


def test_a_field_that_only_one_side_has_maps_to_nothing():
    assert views.manifest_path(TENANT, ("facts", "zone")) is None
    assert views.view_path(CLUSTER, ("spec", "deletionPolicy")) is None
    assert views.view_path(CLUSTER, ("metadata", "annotations", names.SOURCES)) is None
