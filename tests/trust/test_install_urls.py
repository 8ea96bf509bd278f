"""The right to read a cluster does not lead to its token."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lieutenant_shim.fleet import install_urls, tokens
from lieutenant_shim.model import times
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.store.kubernetes.install_key import SECRET
from tests.support import tools
from tests.support.kube import STOCK_SERVICE, Kube, manifest, rule
from tests.support.processes import eventually
from tests.support.service import KubernetesService, warnings_of

READER = [rule("clusters", "get list")]
EMPTY = manifest("Secret", SECRET, api_version="v1")


@pytest.fixture(scope="module")
def replicas(plane, tmp_path_factory):
    """Two services under the Go API's role and deploy/extra-role."""
    kube, folder = Kube(plane), tmp_path_factory.mktemp("urls")
    kube.kubectl("apply", "-k", tools.ROOT / "deploy/extra-role")
    with KubernetesService(folder, kube, STOCK_SERVICE) as one, KubernetesService(folder, kube, STOCK_SERVICE) as two:
        one.add_fleet()
        yield one, two


@pytest.fixture
def api(replicas):
    return replicas[0]


def new_cluster(api, name, **options):
    api.kube.account(name)
    api.kube.token_secret(name)
    return api.ok("POST", "/clusters", {"id": name, "tenant": "t-acme"}, **options)


def url_from_the_status(api, name):
    return f"/install/steward.json?token={api.kube.get('Cluster', name)['status']['bootstrapToken']['token']}"


def test_a_reader_gets_no_url_and_the_status_redeems_nothing_but_any_replica_takes_the_url(replicas):
    api, other = replicas
    url, reader = new_cluster(api, "c-read")["installURL"], api.kube.account("reader", READER)
    for path in ("/clusters", "/clusters/c-read", "/clusters/c-read?view=manifest"):
        answer = api.get(path, token=reader)
        assert (answer.status_code, "installURL" in answer.text, url[-24:] in answer.text) == (200, False, False)
    assert other.get(url_from_the_status(api, "c-read"), token=None).status_code == 401
    assert api.ok("GET", "/clusters/c-read")["installURL"] == url
    assert [other.get(url.removeprefix(api.url), token=None).status_code for _ in range(2)] == [200, 401]


def test_a_url_that_was_handed_out_stays_good_after_an_upgrade():
    pinned = json.loads((tools.ROOT / "tests/stored/v2/install-url.json").read_text())
    token = tokens.Token(pinned["token"], times.parse("2999-01-01T00:00:00Z"))
    assert install_urls.redeems(pinned["secret"], pinned["key"].encode(), pinned["cluster"], token)


def test_whoever_may_only_create_sees_the_url_once(api):
    maker = api.kube.account("maker", [rule("tenants clusters", "get create patch"), rule("clusters/status", "patch")])
    url = new_cluster(api, "c-made", token=maker)["installURL"]
    assert "installURL" not in api.ok("GET", "/clusters/c-made", token=maker)
    assert "installURL" not in api.ok("PUT", "/clusters/c-made?dryRun=All", {"displayName": "x"}, token=maker)
    assert api.get(url, token=None).ok


def test_a_copy_of_another_clusters_token_gives_another_url(api):
    first, second = (new_cluster(api, name) for name in ("c-first", "c-second"))
    api.kube.patch("Cluster", "c-second/status", {"status": api.kube.get("Cluster", "c-first")["status"]})
    assert api.ok("GET", "/clusters/c-second")["installURL"] not in (first["installURL"], second["installURL"])


@pytest.mark.parametrize(
    ("account", "rules", "shown", "questions"),
    [
        ("lister", [], 0, 2),
        ("writer", [rule("clusters", "update")], 10, 1),
        ("owner", [rule("clusters", "update", "c-many-3", "c-other"), rule("tenants", "*", "c-many-4")], 1, 4),
    ],
)
def test_a_list_shows_the_urls_of_what_the_caller_may_update_without_asking_for_each(
    api, account, rules, shown, questions
):
    for number in range(10):
        api.ok("PUT", f"/clusters/c-many-{number}", {"tenant": "t-many"})
    token = api.kube.account(account, [*READER, *rules])
    before = api.kube.requests_made(resource="selfsubject(access|rules)reviews")
    listed = api.ok("GET", "/clusters?tenant=t-many", token=token)
    assert (len(listed), sum("installURL" in each for each in listed)) == (10, shown)
    assert api.kube.requests_made(resource="selfsubject(access|rules)reviews") - before <= 1 + questions


def test_while_the_secret_is_lost_nothing_is_redeemed_and_a_new_key_ends_the_old_urls(api):
    old = new_cluster(api, "c-lost")["installURL"]
    api.kube.delete("Secret", SECRET, api_version="v1")
    answer = api.get("/clusters/c-lost")
    assert ("installURL" in answer.json(), f"{SECRET} is missing" in warnings_of(answer)[0]) == (False, True)
    assert api.get(old, token=None).status_code == 503
    assert not api.get(url_from_the_status(api, "c-lost"), token=None).ok

    api.kube.apply(EMPTY)
    assert api.get(old, token=None).status_code == 401
    assert api.get(api.ok("GET", "/clusters/c-lost")["installURL"], token=None).ok


def test_the_status_token_ends_as_soon_as_the_service_may_keep_a_key(kube, tmp_path):
    with KubernetesService(tmp_path, kube, STOCK_SERVICE) as api:
        bare = new_cluster(api, "c-moss")["installURL"]
        assert bare == api.url + url_from_the_status(api, "c-moss")
        kube.kubectl("apply", "-k", tools.ROOT / "deploy/extra-role")
        eventually(lambda: kube.allows("lieutenant-api", rule("secrets", "update", SECRET, group="")))
        assert api.get(bare, token=None).status_code == 401
        assert api.get(api.ok("GET", "/clusters/c-moss")["installURL"], token=None).ok


@pytest.mark.parametrize("shipped", [[], [EMPTY]], ids=["missing", "empty"])
def test_replicas_that_begin_together_agree_on_one_key(kube, shipped):
    if shipped:
        kube.apply(*shipped)
    backend = KubernetesBackend(Settings(kubeconfig=kube.plane.kubeconfig(), namespace=kube.namespace))
    with ThreadPoolExecutor(8) as threads:
        [key] = set(threads.map(lambda _: backend.as_service().install_key(), range(8)))
    assert len(key) == 32
