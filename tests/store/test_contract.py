"""What `fleet` may rely on, whichever store it has."""

import pytest

from lieutenant_shim import errors, store
from lieutenant_shim.model.names import CLUSTER, TENANT, TENANT_LABEL, name_of
from lieutenant_shim.settings import Settings
from tests.support.kube import manifest


@pytest.fixture(params=["embedded", "kubernetes"])
def backend(request, tmp_path, monkeypatch):
    if request.param == "embedded":
        opened = store.connect(Settings(store="embedded", data_dir=tmp_path, token="secret"), serving=True)
        yield opened
        opened.database.close()
    else:
        kube = request.getfixturevalue("kube")
        monkeypatch.setenv("KUBECONFIG", str(kube.plane.kubeconfig()))
        yield store.connect(Settings(store="kubernetes", namespace=kube.namespace))


@pytest.fixture
def objects(backend):
    return backend.as_service()


def cluster(name="c-moss", tenant="t-acme", **options):
    return manifest("Cluster", name, {"tenantRef": {"name": tenant}, "facts": {"a": "1"}}, **options)


def test_a_created_object_has_an_identity_and_its_status(objects):
    created = objects.create(CLUSTER, cluster(status={"facts": {"a": "1"}}))
    assert objects.get(CLUSTER, "c-moss") == created
    assert {"uid", "resourceVersion", "creationTimestamp", "namespace"} <= created["metadata"].keys()
    assert (created["spec"], created.get("status")) == (cluster()["spec"], {"facts": {"a": "1"}})
    with pytest.raises(errors.AlreadyExists, match="c-moss"):
        objects.create(CLUSTER, cluster())


def test_a_missing_object_is_not_found(objects):
    with pytest.raises(errors.NotFound, match="t-none"):
        objects.get(TENANT, "t-none")
    with pytest.raises(errors.NotFound, match="t-none"):
        objects.patch(TENANT, "t-none", {"spec": {"displayName": "x"}})


def test_a_patch_changes_either_the_status_or_the_rest(objects):
    objects.create(CLUSTER, cluster())
    both = {"spec": {"facts": {"a": None, "b": "2"}}, "status": {"facts": {"n": "1"}}}
    first = objects.patch(CLUSTER, "c-moss", both, status=True)
    assert (first["spec"]["facts"], first["status"]) == ({"a": "1"}, {"facts": {"n": "1"}})
    second = objects.patch(CLUSTER, "c-moss", both | {"status": None})
    assert (second["spec"]["facts"], second["status"]) == ({"b": "2"}, {"facts": {"n": "1"}})
    assert objects.patch(CLUSTER, "c-moss", both) == second


def test_a_stale_version_conflicts(objects):
    stale = objects.create(CLUSTER, cluster())
    fresh = objects.patch(CLUSTER, "c-moss", {"spec": {"displayName": "new"}})
    with pytest.raises(errors.Conflict):
        objects.patch(CLUSTER, "c-moss", {"metadata": {"resourceVersion": stale["metadata"]["resourceVersion"]}})
    with pytest.raises(errors.Conflict):
        objects.delete(CLUSTER, stale)
    objects.delete(CLUSTER, fresh)
    assert list(objects.scan(CLUSTER)) == []


def test_a_status_is_replaced_whole_unless_the_object_has_changed(objects):
    created = objects.create(CLUSTER, cluster(status={"facts": {"a": "1"}}))
    replaced = objects.replace_status(CLUSTER, created | {"status": {"facts": {"b": "2"}}})
    assert objects.get_by_listing(CLUSTER, "c-moss")["status"] == replaced["status"] == {"facts": {"b": "2"}}
    assert objects.get_by_listing(CLUSTER, "c-none") is None
    with pytest.raises(errors.Conflict):
        objects.replace_status(CLUSTER, created)


def test_a_dry_run_answers_and_stores_nothing(objects):
    assert objects.create(CLUSTER, cluster("c-dry"), dry_run=True)["spec"] == cluster()["spec"]
    stored = objects.create(CLUSTER, cluster())
    assert objects.patch(CLUSTER, "c-moss", {"spec": {"displayName": "x"}}, dry_run=True)["spec"]["displayName"] == "x"
    objects.delete(CLUSTER, stored, dry_run=True)
    assert list(objects.scan(CLUSTER)) == [stored]


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (manifest("Tenant", "t-a", {"deletionPolicy": "Shred"}), "deletionPolicy"),
        (manifest("Tenant", "t-a", {"gitRepoTemplate": {"repoType": ""}}), "repoType"),
        (manifest("Tenant", "t-a", {}, annotations={"no spaces": "x"}), "annotations"),
        (manifest("Tenant", "t-a", {}, annotations={"a": "x" * 256 * 1024}), "annotations"),
        (manifest("Tenant", "t-a", {}, labels={"a": "x" * 64}), "labels"),
        (manifest("Tenant", "T-A", {}), "name"),
    ],
)
def test_bad_content_is_invalid(objects, bad, field):
    with pytest.raises(errors.Invalid, match=field):
        objects.create(TENANT, bad)


def test_an_object_past_etcds_limit_is_too_large(objects):
    with pytest.raises(errors.TooLarge):
        objects.create(TENANT, manifest("Tenant", "t-a", {"displayName": "x" * 1600 * 1024}))


def test_a_scan_crosses_pages_and_finds_a_tenants_clusters_labelled_or_not(objects):
    for number in range(105):
        labels = {TENANT_LABEL: "t-acme"} if number % 2 else None
        objects.create(CLUSTER, cluster(f"c-{number:03}", "t-acme" if number < 103 else "t-other", labels=labels))
    assert sorted(map(name_of, objects.scan(CLUSTER))) == [f"c-{number:03}" for number in range(105)]
    assert sorted(map(name_of, objects.scan(CLUSTER, tenant="t-acme"))) == [f"c-{number:03}" for number in range(103)]
    assert list(objects.scan(CLUSTER, tenant="x,y' OR 1=1 --")) == []


def test_a_wrong_token_is_unauthenticated(backend):
    backend.check()
    with pytest.raises(errors.Unauthenticated):
        backend.as_caller("wrong").get(TENANT, "t-a")
