import json

from tests.support.knowledge import ACTIVITY
from tests.support.kube import manifest
from tests.support.processes import eventually
from tests.support.service import KubernetesService


def test_the_controller_records_the_writes_of_others_but_not_ours_twice_nor_the_operators(controller, tmp_path):
    kube = controller.kube

    def history():
        entries = (kube.get("Activity", "cluster.c-moss", **ACTIVITY) or {}).get("history", [])
        return [(each["via"], each["user"].rpartition(":")[2], each["changes"][0]["field"]) for each in entries]

    def patch(manager, body):
        kube.kubectl("patch", "cluster", "c-moss", "--type=merge", f"--field-manager={manager}", "-p", json.dumps(body))

    kube.apply(manifest("Tenant", "t-acme", {}))
    kube.apply(manifest("Cluster", "c-moss", {"facts": {"a": "1", "b": "1"}, "tenantRef": {"name": "t-acme"}}))
    eventually(lambda: kube.get("Cluster", "c-moss").get("status"))
    eventually(lambda: history()[-1:] == [("kubernetes", "test", "spec.facts.a")])
    controller.catch_up()
    before = history()

    patch("alice", {"spec": {"facts": {"c": "1"}}})
    patch("alice", {"spec": {"facts": {"c": "2"}}})
    patch("lieutenant-operator", {"spec": {"gitHostKeys": "keys"}})
    patch("lieutenant-operator", {"spec": {"gitHostKeys": None}})
    patch("alice", {"metadata": {"finalizers": ["example.com/hold"]}})
    applied = json.dumps(manifest("Cluster", "c-moss", {"facts": {"e": "1"}}))
    kube.kubectl("apply", "--server-side", "--field-manager=lieutenant-shim", "-f", "-", stdin=applied)
    kube.patch("Cluster", "c-moss/status", {"status": {"facts": {"nodes": "3"}}})
    with KubernetesService(tmp_path, kube) as api:
        api.ok("PATCH", "/clusters/c-moss", {"facts": {"d": "1"}})
        api.ok("PATCH", "/clusters/c-moss", {"facts": {"a": None}})
        patch("bob", {"spec": {"facts": {"b": None}}})
        expected = [
            ("kubernetes", "", "spec.facts.b"),
            ("api", "api-user", "spec.facts.a"),
            ("api", "api-user", "spec.facts.d"),
            ("kubernetes", "lieutenant-shim", "spec.facts.e"),
            ("kubernetes", "alice", "spec.facts.c"),
            ("kubernetes", "alice", "spec.facts.c"),
        ]
        eventually(lambda: history() == expected + before, 20)
