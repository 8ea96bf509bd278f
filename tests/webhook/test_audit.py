from tests.support.knowledge import audit_trail
from tests.support.webhook import cluster


def test_each_admission_is_in_the_audit_trail_with_its_user(webhook):
    kube = webhook.kube
    for workers in "377":
        kube.apply(cluster("c-audited", facts={"workers": workers}))
    kube.kubectl("delete", "cluster", "c-audited", "--dry-run=server")
    kube.delete("Cluster", "c-audited")

    lines = [line for line in audit_trail(webhook.process) if line["object"] == "Cluster c-audited"]
    assert {(line["user"], line["via"]) for line in lines} == {("admin", "webhook")}
    done = [(line["verb"], line["dryRun"]) for line in lines]
    assert done == [("create", False), ("update", False), ("delete", True), ("delete", False)]
    assert lines[1]["changes"] == [{"field": "spec.facts.workers", "old": "3", "new": "7"}]
