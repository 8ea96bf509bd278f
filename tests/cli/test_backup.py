import pytest
import yaml

from tests.support.commands import as_saved, run
from tests.support.controller import Controller
from tests.support.kube import manifest, template
from tests.support.processes import eventually, shim
from tests.support.proxy import FaultProxy
from tests.support.service import EmbeddedService

CATALOG = {"path": "catalogs", "repoName": "{{ .Name }}"}
TEMPLATES = (
    template("default", clusterTemplate={"gitRepoTemplate": CATALOG}),
    template("base", clusterTemplate={"facts": {"sla": "99"}}),
    template("gold", "base", clusterTemplate={"facts": {"tier": "gold"}}),
    template("unused", displayName="x"),
)
AWKWARD = {"version": "1.10", "on": "no", "text": " a\n\tb\u2028\x85\r\n", "name": "Zürich {{ 🌲", "null": "~"}
STATUS = {"dynamicFacts": {"nodes": [1]}, "compileMeta": {"lastCompile": "2026-01-02T03:04:05Z", "global": {}}}
SPENT = {"token": "spent-secret", "tokenValid": False, "validUntil": "2099-01-01T00:00:00Z"}


def add_fleet(api):
    api.add_templates(*TEMPLATES)
    api.add_fleet(template="gold", facts=AWKWARD, annotations={"note": "010"}, **STATUS)
    api.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme"})


def answers(api):
    token = api.kube.plane.admin_token if api.kube else api.token
    found = [api.ok("GET", path, token=token) for path in ("/tenants", "/clusters", "/templates")]
    return [[as_saved(item) for item in items] for items in found]


def names_in(text):
    return [document["metadata"]["name"] for document in yaml.safe_load_all(text)]


def test_an_import_gives_the_same_answers_and_the_same_export(api):
    add_fleet(api)
    before, exported = answers(api), run(api, "export").stdout
    api.empty()

    assert "7 to copy" in run(api, "import", "-f", "-", stdin=exported).stdout
    assert answers(api) == [[], [], []]
    assert "7 copied" in run(api, "import", "-f", "-", "--apply", stdin=exported).stdout
    assert eventually(lambda: answers(api) == before)
    assert run(api, "export").stdout == exported
    assert "0 copied" in run(api, "import", "-f", "-", "--apply", stdin=exported).stdout


def test_an_import_overwrites_nothing(api):
    add_fleet(api)
    exported = run(api, "export").stdout
    api.ok("PATCH", "/clusters/c-moss", {"facts": {"tier": "mine"}, "dynamicFacts": {"nodes": [2]}})
    api.add_templates(template("unused", displayName="edited"))
    edited = answers(api)

    printed = run(api, "import", "-f", "-", "--apply", stdin=exported).stdout
    assert "! Cluster c-moss exists with other content" in printed
    assert "! TenantTemplate unused exists with other content" in printed
    assert answers(api) == edited


def test_a_selection_exports_its_objects_with_the_templates_that_they_use(api):
    add_fleet(api)
    assert names_in(run(api, "export", "--cluster", "c-moss").stdout) == ["base", "default", "gold", "c-moss"]


def test_an_export_holds_no_token_and_nothing_that_ties_an_object_to_its_store(k8s):
    add_fleet(k8s)
    owner = {"apiVersion": "syn.tools/v1alpha1", "kind": "Tenant", "name": "t-acme"}
    owner["uid"] = k8s.kube.get("Tenant", "t-acme")["metadata"]["uid"]
    k8s.kube.patch("Cluster", "c-moss", {"metadata": {"ownerReferences": [owner]}})
    k8s.kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": SPENT}})
    unused = k8s.kube.get("Cluster", "c-fern")["status"]["bootstrapToken"]["token"]

    exported = run(k8s, "export").stdout
    for text in (unused, SPENT["token"], owner["uid"], "resourceVersion", "managedFields", k8s.kube.namespace):
        assert text not in exported


def test_a_spent_token_stays_spent_beside_the_controller_even_after_an_interruption(kube, tmp_path):
    cluster = {"tenantRef": {"name": "t-acme"}}
    backup = yaml.safe_dump_all(
        [
            manifest("Tenant", "t-acme", {}),
            manifest("Cluster", "c-cut-off", cluster, status={"bootstrapToken": SPENT}),
            manifest("Cluster", "c-spent", cluster, status={"bootstrapToken": SPENT}),
            manifest("Cluster", "c-unused", cluster, status={"bootstrapToken": SPENT | {"tokenValid": True}}),
        ]
    )

    def restore(server=None):
        kubeconfig = kube.plane.kubeconfig(kube.plane.admin_token, server=server)
        return shim("import", "-f", "-", "--apply", "-n", kube.namespace, stdin=backup, KUBECONFIG=kubeconfig)

    def token(name):
        return kube.get("Cluster", name).get("status", {}).get("bootstrapToken", {})

    with Controller(tmp_path, kube) as controller:
        with FaultProxy(kube.plane) as proxy:
            proxy.inject("drop", r"(PATCH|PUT|DELETE) \S+/c-cut-off", 100)
            assert "Cluster c-cut-off failed" in restore(proxy.url).stdout
        controller.catch_up()
        assert restore().returncode == 0
        controller.catch_up()
    assert [token(name).get("tokenValid") for name in ("c-cut-off", "c-spent", "c-unused")] == [False, False, True]
    assert token("c-unused")["token"] != SPENT["token"]
    assert "importing" not in str([item["metadata"].get("annotations") for item in kube.list("Cluster")])

    reissued = SPENT | {"token": "asked-for", "tokenValid": True}
    kube.patch("Cluster", "c-spent/status", {"status": {"bootstrapToken": reissued}})
    restore()
    assert token("c-spent") == reissued


def test_a_backup_of_kubernetes_is_restored_into_a_new_embedded_store(k8s, tmp_path):
    add_fleet(k8s)
    (tmp_path / "templates").mkdir()
    command = ("import", "-f", "-", "--data-dir", tmp_path / "data", "--templates", tmp_path / "templates")
    exported = run(k8s, "export").stdout

    assert "7 to copy" in shim(*command, stdin=exported).stdout
    assert [path.name for path in tmp_path.rglob("*")] == ["templates"]
    assert "7 copied" in shim(*command, "--apply", stdin=exported).stdout
    with EmbeddedService(tmp_path) as restored:
        assert answers(restored) == answers(k8s)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "there is no TenantTemplate, Tenant or Cluster in -"),
        ("---\n{apiVersion: syn.tools/v1alpha1, kind: Cluster, metadata: {name: c-a}, spec: {facts: []}}", "<stdin>:5"),
        ("---\n{apiVersion: syn.tools/v1alpha1, kind: Tenant, metadata: {name: t-a}}", "Tenant t-a is also in <stdin>"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(embedded, text, reason):
    first = "apiVersion: syn.tools/v1alpha1\nkind: Tenant\nmetadata: {name: t-a}\n" if text else ""
    assert reason in run(embedded, "import", "-f", "-", "--apply", stdin=first + text, status=1).stderr
    assert embedded.ok("GET", "/tenants") == []


def test_an_empty_store_makes_no_backup(api):
    assert "nothing to export" in run(api, "export", status=1).stderr
