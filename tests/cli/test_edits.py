"""The edits that `rollout` makes to each selected object."""

import json

import pytest

from lieutenant_shim.model import names
from tests.support.commands import run, run_json, stored
from tests.support.controller import Controller, install
from tests.support.kube import manifest, rule, template
from tests.support.library import DEFAULT, REPOSITORIES, facts, marked
from tests.support.processes import eventually, shim
from tests.support.service import EmbeddedService


def rollout(api, flags, status=0):
    done = run(api, "rollout", *flags.split(), status=status)
    return done.stdout + done.stderr


def applied(api, flags):
    """Apply the edits, and check that the preview said the same and that a second run writes nothing."""
    before, preview = stored(api), run_json(api, "rollout", *flags.split())
    assert stored(api) == before
    assert run_json(api, "rollout", *flags.split(), "--apply") == preview | {"applied": True}
    after = stored(api)
    assert run_json(api, "rollout", *flags.split(), "--apply")["changed"] == 0
    assert stored(api) == after
    return after


def add_clusters(api, **clusters):
    for name, body in clusters.items():
        api.ok("POST", "/clusters", {"id": name, "tenant": "t-acme"} | body)


def facts_of(api):
    found = {cluster["id"]: cluster.get("facts", {}) for cluster in api.each("/clusters")}
    return {name: {key: each[key] for key in each.keys() - {names.INSTANCE_FACT}} for name, each in found.items()}


def with_secret(name):
    repository = REPOSITORIES | {"apiSecretRef": {"name": name}}
    return template("default", gitRepoTemplate=repository, clusterTemplate={"gitRepoTemplate": repository})


def secrets_of(api):
    return {each["id"]: each["secrets"] for each in run_json(api, "status")["objects"]}


def test_a_rotation_changes_every_reference_and_the_values_stay_filled(api):
    api.add_templates(with_secret("git-api"))  # The service's DEFAULT_API_SECRET_REF_NAME has the same name.
    api.ok("POST", "/tenants", {"id": "t-acme"})
    add_clusters(api, moss={})
    assert "the template default still gives git-api" in rollout(api, "--rotate-secret git-api=new", status=1)

    api.add_templates(with_secret("new"))
    assert "Git Secrets in use:\n  git-api: 1 tenant, 1 cluster\n" in run(api, "status").stdout
    rollout(api, "--apply")
    assert "  git-api: 1 tenant, 1 cluster  (c-moss, t-acme)\n  new: 1 tenant  (t-acme)\n" in run(api, "status").stdout
    applied(api, "--rotate-secret git-api=new")
    add_clusters(api, later={})
    assert secrets_of(api) == {"t-acme": ["new"], "c-later": ["new"], "c-moss": ["new"]}
    for each in run_json(api, "status", "--check", "--each")["objects"]:
        assert {field["owner"] for field in each["fields"] if "apiSecretRef" in field["field"]} == {"filled"}
        assert each["held"] == each["overrides"] == []
    assert "No selected object names the Secret git-api." in rollout(api, "--rotate-secret git-api=new")


def test_a_value_that_is_set_or_patched_is_own_though_the_operator_filled_the_field(k8s):
    k8s.add_templates(facts("default", v="1"))
    k8s.ok("POST", "/tenants", {"id": "t-acme", "gitRepo": {"url": "git@example.com:a/b.git"}})
    add_clusters(k8s, moss={})
    filled = dict.fromkeys(("same", "set", "patched", "left"), "1")
    k8s.add_templates(facts("default", **filled))
    k8s.kube.patch("Cluster", "c-moss?fieldManager=lieutenant-operator", {"spec": {"facts": filled}})
    k8s.ok("PATCH", "/clusters/c-moss", {"facts": {"patched": "mine"}})
    rollout(k8s, "--set spec.facts.same=1 --set spec.facts.set=mine --apply")
    k8s.add_templates(facts("default", **dict.fromkeys(filled, "2")))
    rollout(k8s, "--apply")
    assert facts_of(k8s) == {"c-moss": {"same": "1", "set": "mine", "patched": "mine", "left": "2"}}


def test_the_secret_of_the_variable_is_shown_rotated_and_never_offered_back(tmp_path):
    with EmbeddedService(tmp_path, DEFAULT_API_SECRET_REF_NAME="old") as api:
        api.add_templates(DEFAULT)
        for name in ("t-acme", "t-patched"):
            api.ok("POST", "/tenants", {"id": name})
        assert secrets_of(api) == {"t-acme": ["old"], "t-patched": ["old"]}
        by_hand = run(api, "export", "--tenant", "t-patched").stdout.replace("name: old", "name: new")
        run(api, "import", "-f", "-", "--overwrite", "--apply", stdin=by_hand)
        assert "old" not in run(api, "status", "--tenant", "t-patched").stdout.split()
        assert "0 to change" in rollout(api, "--tenant t-patched --reset spec.clusterTemplate")

        assert "old" not in str(applied(api, "--rotate-secret old=new"))
        add_clusters(api, moss={})
        rollout(api, "--apply")
        assert secrets_of(api) == {"t-acme": ["new"], "t-patched": ["new"], "c-moss": ["new"]}


def test_a_rotation_fails_while_a_tenants_string_computes_the_old_secret(embedded):
    embedded.add_templates(with_secret("{{ if .Name }}old{{ end }}"))
    embedded.ok("POST", "/tenants", {"id": "t-acme"})
    assert "the template default still gives old" in rollout(embedded, "--rotate-secret old=new", status=1)


def test_a_rotation_to_a_missing_secret_or_to_another_server_is_refused(k8s):
    for name in ("old", "elsewhere"):
        k8s.kube.apply(manifest("Secret", name, api_version="v1", stringData={"endpoint": f"https://{name}.example"}))
    assert "there is no Secret nwe" in rollout(k8s, "--rotate-secret old=nwe", status=1)
    assert "would make new repositories" in rollout(k8s, "--rotate-secret old=elsewhere", status=1)


def rename_in_template(api):
    api.add_templates(DEFAULT, facts("gold", level="premium"))
    api.ok("POST", "/tenants", {"id": "t-acme", "template": "gold"})
    omits = {"annotations": {names.OMIT: "spec.facts.level"}}
    add_clusters(api, follows={}, born={"facts": {"level": "zero"}}, patched={}, removed={}, omits=omits)
    add_clusters(api, empty={})
    api.ok("PATCH", "/clusters/c-empty", {"facts": {"level": ""}})
    api.ok("PATCH", "/clusters/c-follows", {"facts": {"mine": "x"}})
    api.ok("PATCH", "/clusters/c-follows", {"facts": {"mine": None}})  # No template gave it, so none can rename it.
    api.ok("PATCH", "/clusters/c-patched", {"facts": {"level": "low"}})
    api.ok("PATCH", "/clusters/c-removed", {"facts": {"level": None}})
    api.add_templates(facts("gold", sla="premium"))


def test_a_rename_carries_overrides_and_removals_which_then_stay(api):
    rename_in_template(api)
    applied(api, "--rename spec.facts.level=spec.facts.sla")
    api.add_templates(facts("gold", sla="better"))
    rollout(api, "--apply")
    assert facts_of(api) == {
        "c-born": {"sla": "zero"},
        "c-empty": {"sla": ""},
        "c-follows": {"sla": "better"},
        "c-omits": {},
        "c-patched": {"sla": "low"},
        "c-removed": {},
    }


def test_an_override_of_a_fact_that_may_have_been_renamed_fails_until_a_flag_says_which_is_meant(embedded):
    rename_in_template(embedded)
    for _ in range(2):
        printed = rollout(embedded, "--apply", status=1)
        assert "`rollout --rename spec.facts.level=spec.facts.sla` or `rollout --keep spec.facts.level`" in printed
        assert [facts_of(embedded)[name] for name in ("c-born", "c-patched")] == [{"level": "zero"}, {"level": "low"}]
        assert [facts_of(embedded)[name] for name in ("c-removed", "c-omits", "c-empty")] == [{}, {}, {"level": ""}]
        assert "c-removed failed: spec.facts.level: leaves out a value" in printed
    assert facts_of(embedded)["c-follows"] == {"sla": "premium"}
    run(embedded, "status", "--check", "--cluster", "c-born", status=1)

    applied(embedded, "--cluster c-born,c-omits,c-empty --keep spec.facts.level")
    applied(embedded, "--cluster c-patched,c-removed --rename facts.level=facts.sla")
    embedded.add_templates(facts("gold", sla="premium", more="x"))
    rollout(embedded, "--apply")
    assert facts_of(embedded)["c-born"] == {"level": "zero", "sla": "premium", "more": "x"}
    assert facts_of(embedded)["c-patched"] == {"sla": "low", "more": "x"}
    assert facts_of(embedded)["c-removed"] == {"more": "x"}
    assert facts_of(embedded)["c-omits"] == {"sla": "premium", "more": "x"}


def test_a_fact_that_is_renamed_twice_is_noticed_twice(embedded):
    rename_in_template(embedded)
    rollout(embedded, "--rename facts.level=facts.sla --apply")
    embedded.add_templates(facts("gold", grade="premium"))
    failed = {each["id"] for each in run_json(embedded, "rollout", status=1)["objects"] if each["outcome"] == "failed"}
    assert failed == {"c-born", "c-patched", "c-removed", "c-omits", "c-empty"}


def test_a_fact_that_is_only_dropped_leaves_its_override_and_holds_up_no_later_addition(embedded):
    embedded.add_templates(DEFAULT, facts("gold", level="premium", zone="a"))
    embedded.add_fleet(template="gold", facts={"level": "zero", "mine": "x"})
    embedded.add_templates(facts("gold", zone="a"))
    assert "overrides a value that the templates no longer give" in rollout(embedded, "--apply")
    embedded.add_templates(facts("gold", zone="a", backup="daily"))
    rollout(embedded, "--apply")
    assert facts_of(embedded) == {"c-moss": {"level": "zero", "mine": "x", "zone": "a", "backup": "daily"}}


def test_a_rename_reaches_a_tenants_own_fact_and_overwrites_no_own_value(embedded):
    embedded.add_templates(DEFAULT)
    embedded.add_fleet(facts={"a": "1", "b": "2"})
    add_clusters(embedded, fern={})
    applied(embedded, "--set spec.clusterTemplate.facts.a=tenants --tenant t-acme")
    assert "c-moss failed: spec.facts.b: has a value of its own" in rollout(
        embedded, "--rename facts.a=facts.b --apply", 1
    )
    assert facts_of(embedded) == {"c-fern": {"b": "tenants"}, "c-moss": {"a": "1", "b": "2"}}


def test_a_value_that_is_set_is_own_checked_and_carries_what_derives_from_it(api):
    rules = {"cluster": {"facts.zone": {"enum": ["a", "b"]}}}
    zoned = marked(facts("zoned", zone="a", sla="99", pager="on", host="{{ .Spec.Facts.zone }}.example"), inputs=rules)
    api.add_templates(DEFAULT, zoned)
    api.add_fleet(template="zoned")
    assert "c-moss failed: spec.facts.zone" in rollout(api, "--set spec.facts.zone=z --apply", status=1)

    values = "spec.facts.zone=b spec.facts.sla=99 spec.facts.pager= labels.wave=1 spec.enableCompilePipeline=True"
    after = applied(api, " ".join(f"--set {each}" for each in values.split()) + " --kind cluster")
    assert (after["c-moss"]["metadata"]["labels"]["wave"], after["c-moss"]["spec"]["enableCompilePipeline"]) == (
        "1",
        True,
    )
    assert "wave" not in after["t-acme"]["metadata"].get("labels", {})
    zoned["spec"]["clusterTemplate"]["facts"]["sla"] = "50"
    api.add_templates(zoned)
    rollout(api, "--apply")
    assert facts_of(api) == {"c-moss": {"zone": "b", "sla": "99", "pager": "", "host": "b.example"}}


def test_an_edit_of_what_an_apply_spells_out_says_that_the_manifest_must_follow(k8s):
    k8s.add_templates(DEFAULT)
    k8s.add_fleet()
    k8s.kube.apply(manifest("Cluster", "c-moss", {"facts": {"team": "blue"}}))
    assert "spec.facts.team: is also in a manifest" in rollout(k8s, "--set facts.team=red --apply")
    assert facts_of(k8s) == {"c-moss": {"team": "red"}}


def test_templates_are_added_last_and_removed_for_clusters_or_for_tenants(api):
    api.add_templates(
        DEFAULT, facts("eks", cloud="aws"), facts("prod", cloud="any", tier="prod"), facts("eu", zone="eu")
    )
    api.add_fleet(template="eks")
    add_clusters(api, bare={})
    assert "1 more remains" in rollout(api, "--add-template prod --limit 1 --apply")
    applied(api, "--add-template prod")
    assert [each["templates"] for each in api.each("/clusters")] == [["prod"], ["eks", "prod"]]
    assert facts_of(api)["c-moss"] == {"cloud": "aws", "tier": "prod"}

    applied(api, "--add-template eu --kind tenant")
    assert "For tenants, add --kind tenant." in rollout(api, "--remove-template eu")
    assert "templates prod to none  (c-bare)" in rollout(api, "--remove-template prod")
    applied(api, "--remove-template prod")
    assert facts_of(api) == {"c-bare": {"zone": "eu"}, "c-moss": {"cloud": "aws", "zone": "eu"}}


def add_tenants(api, **cluster_templates):
    api.add_templates(DEFAULT, *(template(name, clusterTemplate=spec) for name, spec in cluster_templates.items()))
    for name in cluster_templates:
        api.ok("POST", "/tenants", {"id": name, "template": name})


def test_a_cluster_is_filled_from_its_new_tenant_and_keeps_its_repository(api):
    new = {"facts": {"owner": "beta"}, "gitRepoTemplate": {"path": "beta"}}
    add_tenants(api, acme={"facts": {"owner": "acme", "gone": "x"}}, beta=new)
    add_clusters(api, moss={"facts": {"mine": "x"}}, fern={})
    if api.kube:
        uid = api.kube.get("Tenant", "t-acme")["metadata"]["uid"]
        owner = {"apiVersion": names.TENANT.api_version, "kind": "Tenant", "name": "t-acme", "uid": uid}
        api.kube.patch("Cluster", "c-moss", {"metadata": {"ownerReferences": [owner]}})
    assert "--to-tenant" in api.refusal("PATCH", "/clusters/c-moss", {"tenant": "t-beta"})[1]
    preview = rollout(api, "--cluster moss --to-tenant beta")
    assert "c-moss: the file c-moss.yml from the repository of t-acme to the repository of t-beta" in preview
    assert "the Vault path t-acme/c-moss to t-beta/c-moss" in preview

    before, after = stored(api), applied(api, "--cluster moss --to-tenant beta --set facts.moved=yes")
    moved = after["c-moss"]
    assert (moved["spec"]["tenantRef"]["name"], moved["metadata"]["labels"][names.TENANT_LABEL]) == ("t-beta", "t-beta")
    assert "ownerReferences" not in moved["metadata"]
    assert moved["spec"]["gitRepoTemplate"] == before["c-moss"]["spec"]["gitRepoTemplate"]
    assert facts_of(api)["c-moss"] == {"owner": "beta", "mine": "x", "moved": "yes"}
    assert after["c-fern"] == before["c-fern"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"deletionPolicy": "Retain"}, {}, "Retain"),
        ({"deletionPolicy": "Retain"}, {"deletionPolicy": "Delete"}, "Retain"),
        ({"deletionPolicy": "Retain"}, {"gitRepoTemplate": {"deletionPolicy": "Archive"}}, "Retain"),
        ({"gitRepoTemplate": {"deletionPolicy": "Retain"}}, {"deletionPolicy": "Delete"}, "Retain"),
        ({"deletionPolicy": "Delete"}, {"deletionPolicy": "Retain"}, "Retain"),
        ({"deletionPolicy": "Delete"}, {}, "Delete"),
        ({}, {"deletionPolicy": "Delete"}, "Archive"),
    ],
)
def test_a_move_never_makes_the_deletion_policy_harsher_or_leaves_it_open(embedded, old, new, expected):
    add_tenants(embedded, acme=old | {"facts": {"a": "1"}}, beta=new | {"facts": {"b": "2"}})
    add_clusters(embedded, moss={"facts": {"a": "mine"}})
    rollout(embedded, "--cluster moss --to-tenant beta --keep facts.a --apply")
    rollout(embedded, "--apply")
    spec = embedded.manifest("/clusters/c-moss")["spec"]
    assert (spec["gitRepoTemplate"].get("deletionPolicy") or spec["deletionPolicy"]) == expected


def test_the_old_tenant_loses_the_access_that_the_controller_gave_it(kube, tmp_path):
    access, cluster = (
        rule("clusters", "get", "c-moss"),
        manifest("Cluster", "c-moss", {"tenantRef": {"name": "t-acme"}}),
    )
    kube.apply(DEFAULT, manifest("Tenant", "t-acme", {}), manifest("Tenant", "t-beta", {}), cluster)
    install(kube, "templates/access")
    with Controller(tmp_path, kube):
        eventually(lambda: kube.allows("t-acme", access))
        move = ("--cluster", "moss", "--to-tenant", "beta", "--apply", "-n", kube.namespace)
        assert shim("rollout", *move, KUBECONFIG=kube.plane.kubeconfig()).returncode == 0
        eventually(lambda: kube.allows("t-beta", access) and not kube.allows("t-acme", access))


def test_a_move_fails_if_the_operator_would_replace_a_bare_url_with_a_managed_repository(embedded):
    fleet = [
        manifest("Tenant", "t-acme", {}),
        manifest("Tenant", "t-beta", {"clusterTemplate": {"gitRepoTemplate": REPOSITORIES}}),
        manifest("Cluster", "c-moss", {"tenantRef": {"name": "t-acme"}, "gitRepoURL": "ssh://git@example.com/a/b.git"}),
    ]
    run(embedded, "import", "-f", "-", "--apply", stdin=json.dumps(fleet))
    assert "would give it a new repository" in rollout(embedded, "--cluster moss --to-tenant beta --apply", status=1)


def test_a_move_that_breaks_a_rule_of_the_new_tenant_fails_until_the_value_comes_along(embedded):
    embedded.add_templates(
        DEFAULT, marked(facts("zoned", a="1"), inputs={"cluster": {"facts.zone": {"required": True}}})
    )
    embedded.add_fleet()
    embedded.ok("POST", "/tenants", {"id": "t-beta", "template": "zoned"})
    assert "c-moss failed: spec.facts.zone" in rollout(embedded, "--tenant acme --to-tenant beta --apply", status=1)
    assert embedded.ok("GET", "/clusters/c-moss")["tenant"] == "t-acme"
    applied(embedded, "--cluster moss --to-tenant beta --set facts.zone=a")
    assert facts_of(embedded) == {"c-moss": {"a": "1", "zone": "a"}}


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--set spec.facts.a", "--set takes FIELD=VALUE"),
        ("--set spec.fact.a=1", "is no field"),
        ("--set spec.facts.=1", "is no field"),
        ("--set spec.facts=1", "more than one value"),
        ("--set spec.deletionPolicy=delete", "should be 'Delete', 'Retain' or 'Archive'"),
        ("--set spec.enableCompilePipeline=maybe", "should be a valid boolean"),
        ("--set labels.a=b/c", "at most 63 letters"),
        ("--set spec.gitRepoTemplate.repoName=x", "is held"),
        ("--set spec.tenantRef.name=t-beta", "is changed with --to-tenant"),
        ("--set spec.facts.a=1 --kind tenant", "no field of the kind"),
        ("--rename facts.a=facts.b --rename facts.b=facts.c", "cannot be a NEW itself"),
        ("--rename facts.a=spec.enableCompilePipeline", "of one kind and type"),
        ("--rotate-secret old", "takes OLD=NEW"),
        ("--rotate-secret old=", "cannot be the name of a Secret"),
        ("--add-template defualt", "did you mean default?"),
        ("--add-template default --remove-template default", "both added and removed"),
        ("--kind tenant", "--kind is only for"),
        ("--to-tenant t-acme", "needs a selection"),
        ("--cluster c-moss --to-tenant t-amce", "did you mean t-acme?"),
        ("--cluster c-moss --to-tenant=", "1 to 253 characters"),
    ],
)
def test_a_bad_edit_is_refused_before_anything_is_written(embedded, flags, reason):
    embedded.add_templates(DEFAULT)
    embedded.add_fleet()
    before = stored(embedded)
    assert reason in rollout(embedded, f"{flags} --set facts.other=x --apply" if "--kind" not in flags else flags, 1)
    assert stored(embedded) == before


def test_a_command_logs_each_of_its_writes_on_standard_error_and_a_preview_none(embedded):
    def logged(done):
        lines = (json.loads(line) for line in done.stderr.splitlines() if line.startswith("{"))
        return [(line["message"], line["via"], line["object"], line["changes"]) for line in lines]

    embedded.add_templates(DEFAULT)
    embedded.add_fleet(facts={"team": "red"})
    saved, edit = run(embedded, "export").stdout, ("rollout", "--set", "facts.team=blue", "-o", "json")
    assert logged(run(embedded, *edit)) == []
    done, change = run(embedded, *edit, "--apply"), {"field": "spec.facts.team", "old": "red", "new": "blue"}
    assert logged(done) == [("audit", "rollout", "Cluster c-moss", [change])]
    assert json.loads(done.stdout)["changed"] == 1
    assert logged(run(embedded, *edit, "--apply")) == []
    done = run(embedded, "import", "-f", "-", "--overwrite", "--apply", stdin=saved)
    assert logged(done) == [("audit", "import", "Cluster c-moss", [change | {"old": "blue", "new": "red"}])]
