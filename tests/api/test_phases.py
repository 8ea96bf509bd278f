import pytest

from tests.support import commands
from tests.support.knowledge import last_seen
from tests.support.kube import manifest, rule
from tests.support.library import DEFAULT
from tests.support.processes import eventually

MOSS = "/clusters/c-moss"
REPOSITORY = {"url": "ssh://git@git.example.com/acme/moss.git"}
REPORT = {"dynamicFacts": {"kubernetesVersion": {"gitVersion": "v1.29.3"}}}


def row(api, name="c-moss"):
    return api.ok("GET", "/fleet", params={"cluster": name, "columns": "phase,next,lastSeen"})[0]


def reaches(api, phase, name="c-moss"):
    eventually(lambda: row(api, name)["phase"] == phase)
    return row(api, name)


def test_a_cluster_goes_through_the_phases_and_only_its_own_report_counts_as_seen(api):
    api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme"})
    assert "status --cluster c-moss" in reaches(api, "incomplete")["next"]
    api.ok("POST", "/tenants", {"id": "t-acme", "gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}})
    reaches(api, "no-repository")
    api.ok("PATCH", MOSS, {"gitRepo": REPOSITORY})
    reaches(api, "awaiting-install")

    own = api.token
    if api.kube:
        own = api.kube.account("c-moss", [rule("clusters clusters/status", "get patch", "c-moss")])
        api.ok("PATCH", MOSS, REPORT)
    api.ok("PATCH", f"{MOSS}?dryRun=All", REPORT, token=own)
    assert "lastSeen" not in reaches(api, "installed" if api.kube else "awaiting-install")

    def report():
        api.ok("PATCH", MOSS, REPORT, token=own)
        return row(api)["phase"] == "reporting"

    eventually(report)
    version = api.manifest(MOSS)["metadata"]["resourceVersion"]
    recent = last_seen(api, "c-moss", minutes=10)
    eventually(lambda: row(api)["lastSeen"] == recent)
    assert report()
    assert row(api)["lastSeen"] == recent

    long_ago = last_seen(api, "c-moss", days=8)
    assert reaches(api, "silent")["lastSeen"] == long_ago
    asked = ["get", "clusters", "--where", "kubernetesVersion<1.30", "--where", "lastSeen<now-7d"]
    asked += ["--columns", "id,phase,lastSeen"]
    assert commands.run_json(api, *asked) == [{"id": "c-moss", "phase": "silent", "lastSeen": long_ago}]
    assert commands.run(api, *asked).stdout.split() == ["ID", "PHASE", "LASTSEEN", "c-moss", "silent", long_ago]
    assert commands.run(api, *asked, "-o", "csv").stdout.splitlines()[1] == f"c-moss,silent,{long_ago}"
    eventually(report)
    assert api.manifest(MOSS)["metadata"]["resourceVersion"] == version


@pytest.mark.parametrize(
    ("token", "phase"),
    [
        (None, "awaiting-install"),
        ({"tokenValid": True, "validUntil": "2020-01-01T00:00:00Z"}, "install-expired"),
        ({"validUntil": "2020-01-01T00:00:00Z"}, "install-expired"),
        ({"tokenValid": False, "validUntil": "2020-01-01T00:00:00Z"}, "installed"),
        ({"validUntil": "2999-01-01T00:00:00Z"}, "installed"),
    ],
)
def test_the_token_of_a_cluster_without_a_record_tells_whether_it_was_installed(k8s, token, phase):
    k8s.kube.apply(manifest("Cluster", "c-moss", {"gitRepoURL": REPOSITORY["url"]}))
    if token:
        k8s.kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": token | {"token": "secret"}}})
    reaches(k8s, phase)


def test_nobody_is_told_to_wait_for_an_operator_on_the_embedded_store(embedded):
    embedded.add_templates(DEFAULT)
    embedded.ok("POST", "/tenants", {"id": "t-beta"})
    embedded.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-beta"})
    assert row(embedded, "c-fern")["next"] == "Create its catalog repository, and set gitRepo.url."
