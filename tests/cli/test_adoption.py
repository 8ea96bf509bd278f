"""The first day with a fleet that the Go API and the operator made, and that has no records."""

import yaml

from tests.support.commands import run, run_json, stored
from tests.support.controller import Controller
from tests.support.kube import manifest, template

TOKEN = {"bootstrapToken": {"tokenValid": False, "validUntil": "2026-01-01T00:00:00Z"}}


def add_old_fleet(api, in_tenant, in_cluster):
    tenant = {"gitRepoURL": "ssh://git@git.example.com/acme/config.git", "clusterTemplate": {"facts": in_tenant}}
    cluster = {"tenantRef": {"name": "t-acme"}, "facts": in_cluster}
    fleet = [manifest("Tenant", "t-acme", tenant), manifest("Cluster", "c-moss", cluster, status=TOKEN)]
    run(api, "import", "-f", "-", "--apply", stdin=yaml.safe_dump_all(fleet))


def test_adopt_takes_over_the_strings_that_render_alike_for_every_cluster_and_changes_no_clusters_value(embedded):
    pairs = {
        "spaces": ("{{.Name}}", "{{ .Name }}", "c-moss"),
        "literal": ("t-acme/{{ .Name }}", "{{ .Spec.TenantRef.Name }}/{{ .Name }}", "t-acme/c-moss"),
        "read": ('{{ index .Spec.Facts "region" }}-a', "{{ .Spec.Facts.region }}-a", "north-a"),
        "by-chance": ("c-moss", "{{ .Name }}", "c-moss"),
        "branch": ('{{ if eq .Spec.Facts.region "north" }}cold{{ else }}warm{{ end }}', "warm", "cold"),
    }
    own, given, rendered = ({key: each[index] for key, each in pairs.items()} for index in range(3))
    embedded.add_templates(template("default", clusterTemplate={"facts": given}))
    add_old_fleet(embedded, own, rendered | {"region": "north"})
    before = stored(embedded)

    run(embedded, "rollout", "--adopt", "--apply")
    assert stored(embedded)["c-moss"]["spec"] == before["c-moss"]["spec"]
    tenant, cluster = run_json(embedded, "status", "--check")["objects"]
    assert [each["field"].rpartition(".")[2] for each in tenant["overrides"]] == ["branch", "by-chance"]
    assert cluster["overrides"] == []

    embedded.add_templates(template("default", clusterTemplate={"facts": dict.fromkeys(pairs, "new")}))
    run(embedded, "rollout", "--apply")
    followed = [key for key, value in stored(embedded)["c-moss"]["spec"]["facts"].items() if value == "new"]
    assert sorted(followed) == ["literal", "read", "spaces"]


def test_status_shows_a_stored_hole_and_a_tenant_whose_next_order_would_be_refused(embedded):
    add_old_fleet(embedded, {"zone": "{{ .Spec.Facts.region }}-a"}, {"zone": "<no value>-a"})
    printed = run(embedded, "status").stdout
    assert "1 cluster: spec.facts.zone: holds '<no value>'" in printed
    assert "1 tenant: a cluster that gives nothing but this tenant would be refused" in printed
    assert embedded.refusal("POST", "/clusters", {"tenant": "t-acme"})[0] == 422


def test_a_trial_of_the_controller_changes_no_value_of_an_existing_object(k8s, tmp_path):
    def values():
        objects = [*k8s.kube.list("Tenant"), *k8s.kube.list("Cluster")]
        return [(each["spec"], each.get("status")) for each in objects]

    add_old_fleet(k8s, {"tier": "gold"}, {"tier": "gold"})
    before = values()
    with Controller(tmp_path, k8s.kube, LIEUTENANT_INSTANCE="trial", DEFAULT_API_SECRET_REF_NAME="git") as controller:
        controller.catch_up()
    assert values() == before
