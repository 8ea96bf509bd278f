import pytest

from lieutenant_shim.templating import claims
from tests.support.kube import manifest

URL = "ssh://git@git.example.com/acme/moss.git"


def unmanaged(url, kind="Cluster"):
    return kind, {"gitRepoURL": url, "gitRepoTemplate": {"repoType": "unmanaged"}}


def managed(path="acme", secret="git", url="", kind="Cluster"):
    return kind, {
        "gitRepoURL": url,
        "gitRepoTemplate": {"path": path, "repoName": "moss", "apiSecretRef": {"name": secret}},
    }


def clash(*pair):
    first, second = (claims.of(manifest(kind, f"n{number}", spec)) for number, (kind, spec) in enumerate(pair))
    return any(a.clashes(b) for a in first for b in second)


@pytest.mark.parametrize(
    "spelt",
    [
        "git@git.example.com:acme/moss.git",
        "git.example.com:/acme/moss",
        "git.example.com/acme/moss",
        "https://user:p%40ss@GIT.example.com./Acme/Moss.GIT/",
        "ssh://git@git.example.com:2222//acme/./m%6Fss.git",
        " git+ssh://git.example.com/acme/other/../moss.git?ref=main#top\n",
    ],
)
def test_a_url_names_one_repository_however_it_is_spelt(spelt):
    assert clash(unmanaged(URL), unmanaged(spelt))


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        (unmanaged(URL), unmanaged(URL.replace("example.com", "example.org")), False),
        (unmanaged(URL), unmanaged(URL.replace("moss", "moss2")), False),
        (unmanaged(""), unmanaged(""), False),
        (unmanaged(URL, "Tenant"), unmanaged(URL, "Tenant"), False),
        (unmanaged(URL, "Tenant"), unmanaged(URL), True),
        (unmanaged(URL, "Tenant"), managed(kind="Tenant"), True),
        (managed(), managed(path="/Acme/"), True),
        (managed(), managed(secret="other"), False),
        (managed(url=URL), managed(secret="other", url=URL), True),
        (managed(url=URL), managed(url=URL.replace("git.", "ssh.")), True),
        (managed(path="elsewhere", url=URL), unmanaged(URL), True),
        (managed(path=""), managed(path=""), False),
    ],
)
def test_which_objects_share_a_repository(first, second, shared):
    assert clash(first, second) == clash(second, first) == shared
