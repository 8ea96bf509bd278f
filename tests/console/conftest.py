"""One service for each store serves these tests, with the shipped library. Each test makes objects of its own."""

import pytest

from tests.support import browser, console
from tests.support.kube import Kube
from tests.support.service import EmbeddedService, KubernetesService


@pytest.fixture(scope="session")
def sites(request, tmp_path_factory):
    started = {}

    def site(store):
        if store not in started:
            folder = tmp_path_factory.mktemp(store)
            if store == "embedded":
                started[store] = EmbeddedService(folder)
            else:
                started[store] = KubernetesService(folder, Kube(request.getfixturevalue(store)))
                started[store].token = console.token_with(started[store].kube, "user")
            console.fill(started[store])
        return started[store]

    yield site
    for service in started.values():
        service.close()


@pytest.fixture(params=["embedded", "plane"])
def api(request, sites):
    return sites(request.param)


@pytest.fixture
def embedded(sites):
    return sites("embedded")


@pytest.fixture
def k8s(sites, plane):
    return sites("plane")


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture
def page(chromium):
    """A page that fails the test if it breaks the Content-Security-Policy."""
    with browser.tab(chromium, ignore_https_errors=True) as opened:
        refused = []
        opened.on("console", lambda message: "Content Security Policy" in message.text and refused.append(message.text))
        yield opened
        assert refused == []
