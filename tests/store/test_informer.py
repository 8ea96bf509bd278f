from operator import itemgetter

import pytest

from lieutenant_shim import errors
from lieutenant_shim.kube import client
from lieutenant_shim.kube.informer import Informer
from lieutenant_shim.model import names
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from tests.support.kube import manifest, rule
from tests.support.processes import eventually


@pytest.fixture
def backend(kube, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(kube.plane.kubeconfig()))
    opened = KubernetesBackend(Settings(namespace=kube.namespace))
    yield opened
    for informer in opened.informers.values():
        informer.stop()


def test_follows_a_collection_of_several_pages(kube, backend, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    kube.apply(*(manifest("Tenant", f"t-{letter}", {}) for letter in "abcde"))
    informer = backend.informer(names.TENANT, names.name_of)
    assert sorted(eventually(informer.current)) == ["t-a", "t-b", "t-c", "t-d", "t-e"]

    kube.delete("Tenant", "t-a")
    kube.apply(manifest("Tenant", "t-f", {}))
    assert eventually(lambda: sorted(informer.current()) == ["t-b", "t-c", "t-d", "t-e", "t-f"])


def test_an_item_is_in_the_one_group_that_it_now_belongs_to(kube, backend):
    kube.apply(*(manifest("Cluster", name, {"tenantRef": {"name": "t-a"}}) for name in ("c-1", "c-2", "c-3")))
    informer = backend.informer(
        names.CLUSTER, lambda each: (each["spec"]["tenantRef"]["name"], names.name_of(each)), group_of=itemgetter(0)
    )
    assert len(eventually(lambda: informer.current("t-a"))) == 3

    kube.patch("Cluster", "c-1", {"spec": {"displayName": "One"}})
    kube.delete("Cluster", "c-2")
    kube.patch("Cluster", "c-3", {"spec": {"tenantRef": {"name": "t-b"}}})
    assert eventually(lambda: informer.current("t-b")) == [("t-b", "c-3")]
    assert informer.current("t-a") == [("t-a", "c-1")]
    assert informer.current("t-c") == []


def test_shows_this_process_its_own_writes_at_once(backend):
    informer, store = backend.informer(names.TENANT, names.name_of), backend.as_service()
    eventually(lambda: informer.healthy)
    for _ in range(20):
        created = store.create(names.TENANT, manifest("Tenant", "t-a", {}))
        assert informer.current() in (["t-a"], None)
        store.delete(names.TENANT, created)
        assert informer.current() in ([], None)
    assert informer.current() == []


def test_does_not_list_what_it_may_not_watch(kube, backend):
    kube.apply(manifest("Tenant", "t-a", {}))
    lister = client.Client(backend.client.connection, kube.account("lister", [rule("tenants", "list")]))
    informer = Informer(lister, client.url(names.TENANT, kube.namespace), names.name_of).start()
    assert isinstance(eventually(lambda: informer.error), errors.Forbidden)
    assert (informer.items(), informer.current()) == ([], None)

    kube.account("lister", [rule("tenants", "watch list")])
    assert eventually(informer.current) == ["t-a"]
    informer.stop()
