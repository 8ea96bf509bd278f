from math import inf

from tests.support.commands import as_saved
from tests.support.kube import template
from tests.support.processes import eventually, shim
from tests.support.proxy import FaultProxy
from tests.support.service import EmbeddedService, KubernetesService

DEFAULT = template(
    "default",
    gitRepoTemplate={"path": "tenants", "repoName": "{{ .Name }}"},
    clusterTemplate={"gitRepoTemplate": {"path": "catalogs", "repoName": "{{ .Name }}"}},
)
STATUS = {"dynamicFacts": {"nodes": [1]}, "compileMeta": {"lastCompile": "2026-01-02T03:04:05.6+02:00", "global": {}}}


def migrate(source, kube, *flags, server=None, status=0):
    kubeconfig = kube.plane.kubeconfig(kube.plane.admin_token, server=server)
    done = shim("migrate", "--data-dir", source.data_dir, *flags, KUBECONFIG=kubeconfig, NAMESPACE=kube.namespace)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def answers(api, token):
    return [list(map(as_saved, api.ok("GET", path, token=token))) for path in ("/tenants", "/clusters", "/templates")]


def test_a_fleet_of_many_pages_gives_the_same_answers_afterwards(kube, tmp_path):
    with EmbeddedService(tmp_path) as source:
        source.add_templates(DEFAULT)
        for number in range(10):
            source.ok("POST", "/tenants", {"id": f"t-{number}", "displayName": "Zürich {{"})
        for number in range(110):
            repository = {"type": "unmanaged"} if number % 10 == 0 else {"deployKey": "ssh-rsa AAAA"}
            body = {"tenant": f"t-{number % 11}", "annotations": {"n": number}} | (STATUS if number % 5 == 0 else {})
            source.ok("POST", "/clusters", body | ({"gitRepo": repository} if number % 11 < 10 else {}))
        before = answers(source, source.token)

    managed = 10 + sum(number % 10 != 0 and number % 11 < 10 for number in range(110))
    assert f"would create {managed} Git repositories" in migrate(source, kube)
    assert kube.list("Tenant") == []
    assert "121 copied" in migrate(source, kube, "--apply")
    with KubernetesService(tmp_path, kube) as target:
        assert eventually(lambda: answers(target, kube.plane.admin_token) == before)


def test_a_second_run_finishes_the_first_and_overwrites_nothing(kube, tmp_path):
    with EmbeddedService(tmp_path) as source:
        source.add_templates(DEFAULT)
        source.add_fleet(**STATUS)
    with FaultProxy(kube.plane) as proxy:
        proxy.inject("drop", r"PATCH \S+/status", inf)
        assert "Cluster c-moss failed" in migrate(source, kube, "--apply", server=proxy.url, status=1)
    edited = kube.patch("Tenant", "t-acme", {"spec": {"gitRepoURL": "edited"}})

    second = migrate(source, kube, "--apply")
    assert "! Tenant t-acme exists with other content" in second
    assert (kube.get("Tenant", "t-acme"), kube.get("Cluster", "c-moss")["status"]["facts"]) == (
        edited,
        {"nodes": "[1]"},
    )
    reported = kube.patch("Cluster", "c-moss/status", {"status": {"facts": {"nodes": "2"}}})
    assert "0 copied" in migrate(source, kube, "--apply")
    assert kube.get("Cluster", "c-moss") == reported
