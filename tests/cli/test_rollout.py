import threading
from math import inf

import pytest
import yaml

from lieutenant_shim.model import names
from tests.support.commands import run, run_json, stored
from tests.support.kube import manifest, rule, template
from tests.support.processes import eventually, shim
from tests.support.proxy import FaultProxy

URL = {"gitRepo": {"url": "ssh://git@git.example.com/other/config.git"}}


def rollout(api, *flags, **options):
    """On Kubernetes with no more than the rights that the docs name."""
    rights = [rule("clusters tenants", "get list patch"), rule("tenanttemplates", "list")]
    done = run(api, "rollout", *flags, token=api.kube and api.kube.account("roller", rights), **options)
    return done.stdout + done.stderr


def default(tier, pattern="{{ .Name }}"):
    catalog = {"path": "catalogs", "repoName": pattern}
    return template("default", clusterTemplate={"facts": {"tier": tier}, "gitRepoTemplate": catalog})


def tiers(api):
    return {cluster["id"]: cluster.get("facts", {}).get("tier") for cluster in api.each("/clusters")}


def add_clusters(api, *ids, **fields):
    for name in ids:
        api.ok("POST", "/clusters", {"id": name, "tenant": "t-acme"} | fields)


def test_a_corrected_fact_reaches_all_but_the_overrides_and_no_repository_moves(api):
    api.add_templates(default("silver"))
    api.add_fleet()
    add_clusters(api, "c-edited", "c-fern")
    add_clusters(api, "c-born", facts={"tier": "silver"})
    api.ok("PATCH", "/clusters/c-edited", {"facts": {"tier": "mine"}})
    api.add_templates(default("gold", "catalog-{{ .Name }}"))

    before, preview = stored(api), rollout(api)
    assert stored(api) == before
    assert "2 clusters: spec.facts.tier silver to gold  (c-fern, c-moss)\n" in preview
    assert "Left as they are: 4 held fields and 2 overrides, which --each lists.\n" in preview
    assert "3 to change, 2 unchanged, 0 failed." in preview
    assert "\x1b" not in preview
    listed = rollout(api, "--each")
    assert "Cluster c-moss\n  spec.facts.tier silver to gold\n  held: " in listed
    assert "override: spec.facts.tier stays mine, though the templates give gold\n" in listed

    applied = rollout(api, "--apply", "--each")
    assert tiers(api) == {"c-born": "silver", "c-edited": "mine", "c-fern": "gold", "c-moss": "gold"}
    assert "repoName stays c-moss, though the templates give catalog-c-moss" in applied
    after = stored(api)
    assert after["c-moss"]["spec"]["gitRepoTemplate"]["repoName"] == "c-moss"
    assert "0 changed" in rollout(api, "--apply")
    assert stored(api) == after
    fresh = api.ok("POST", "/clusters?view=manifest", {"id": "c-new", "tenant": "t-acme"})
    assert fresh["spec"]["gitRepoTemplate"]["repoName"] == "catalog-c-new"


def test_one_failure_does_not_stop_the_rest(api):
    api.add_templates(default("silver"), template("gone", displayName="x"))
    api.add_fleet()
    api.ok("POST", "/tenants", {"id": "t-a-orphan", "template": "gone"} | URL)
    api.ok("POST", "/clusters", {"id": "c-waiting", "tenant": "t-amce", "facts": {"tier": "own"}})
    api.remove_template("gone")
    api.add_templates(default("gold"))
    orphan = api.manifest("/tenants/t-a-orphan")

    assert "orphan" not in rollout(api, "--tenant", "t-acme")
    printed = rollout(api, "--apply", status=1)
    assert "Tenant t-a-orphan failed: unknown template 'gone'" in printed
    assert "Cluster c-waiting skipped: its tenant t-amce does not exist; did you mean t-acme?" in printed
    assert tiers(api) == {"c-moss": "gold", "c-waiting": "own"}
    assert api.manifest("/tenants/t-a-orphan") == orphan


def test_a_limit_writes_so_many_objects_and_the_next_run_goes_on(api):
    api.add_templates(default("silver"))
    api.add_fleet()
    api.ok("POST", "/tenants", {"id": "t-beta"} | URL)
    add_clusters(api, "c-fern")
    add_clusters(api, "c-ash", tenant="t-beta")
    api.add_templates(default("gold"))

    for expected, note in (
        (["t-acme", "c-fern"], "3 more remain"),
        (["t-beta", "c-moss"], "1 more remains"),
        (["c-ash"], "1 changed"),
    ):
        before = stored(api)
        assert note in rollout(api, "--apply", "--limit", "2")
        assert [name for name, after in stored(api).items() if after != before[name]] == expected


def test_a_cluster_follows_its_tenant_as_stored_unless_the_tenant_is_taken_along(api):
    api.add_templates(default("silver"))
    api.add_fleet()
    add_clusters(api, "c-fern")
    api.add_templates(default("gold"))

    before = stored(api)
    assert "add --with-tenants" in rollout(api, "--cluster", "c-moss", "--apply")
    assert stored(api) == before
    assert "2 changed" in rollout(api, "--cluster", "c-moss", "--with-tenants", "--apply")
    assert tiers(api) == {"c-fern": "silver", "c-moss": "gold"}


def test_a_move_in_stages_reaches_the_clusters_of_a_tenant_that_has_moved(api):
    levels = (template(name, clusterTemplate={"facts": {"tier": name}}) for name in ("silver", "gold"))
    api.add_templates(default("none"), template("eu", clusterTemplate={"facts": {"region": "eu"}}), *levels)
    api.ok("POST", "/tenants", {"id": "t-acme", "templates": ["silver", "eu"]} | URL)
    add_clusters(api, "c-moss")
    move = ("--template", "silver", "--to", "gold", "--limit", "1", "--apply")

    assert "1 tenant: templates silver, eu to gold, eu  (t-acme)" in rollout(api, *move)
    assert api.ok("GET", "/tenants/t-acme")["templates"] == ["gold", "eu"]
    assert "1 cluster: spec.facts.tier silver to gold" in rollout(api, *move)
    assert tiers(api) == {"c-moss": "gold"}


def test_objects_can_be_moved_off_a_template_that_is_gone(api):
    levels = (template(name, clusterTemplate={"facts": {"tier": name}}) for name in ("silver", "gold"))
    api.add_templates(default("none"), *levels)
    api.add_fleet(template="silver")
    api.remove_template("silver")
    rollout(api, "--template", "silver", "--to", "gold", "--apply")
    assert tiers(api) == {"c-moss": "gold"}


def test_an_interrupted_move_off_a_template_that_is_gone_can_be_run_again_to_the_end_and_beyond(embedded):
    levels = (template(name, clusterTemplate={"facts": {"tier": name}}) for name in ("silver", "gold"))
    embedded.add_templates(default("none"), *levels)
    embedded.ok("POST", "/tenants", {"id": "t-acme", "template": "silver"} | URL)
    add_clusters(embedded, "c-moss")
    embedded.remove_template("silver")
    move = ("--template", "silver", "--to", "gold", "--limit", "1", "--apply")
    assert "'silver' was not found" not in "".join(rollout(embedded, *move) for _ in range(3))
    assert tiers(embedded) == {"c-moss": "gold"}


def test_a_move_that_concerns_nothing_says_why(embedded):
    embedded.add_templates(default("none"), template("gold", clusterTemplate={"facts": {"tier": "gold"}}))
    embedded.add_fleet()
    assert "No selected object itself names default" in rollout(embedded, "--template", "default", "--to", "gold")


def test_a_preview_marks_the_additions_that_the_operator_makes_by_itself(k8s):
    def giving(name, **facts):
        return template(name, clusterTemplate={"facts": facts})

    k8s.add_templates(giving("default", tier="a"), giving("eks", cloud="aws"))
    k8s.add_fleet(template="eks")
    k8s.add_templates(giving("default", tier="b", backup="daily"), giving("eks", cloud="aws", zone="a"))
    spreads = {each["id"]: each["spreads"] for each in run_json(k8s, "rollout")["objects"]}
    assert spreads == {"t-acme": ["spec.clusterTemplate.facts.backup"], "c-moss": ["spec.facts.backup"]}
    assert "by itself, without stages:\n  1 tenant: spec.clusterTemplate.facts.backup  (t-acme)\n" in rollout(k8s)


def test_reset_hands_back_an_override_and_a_removed_field_but_no_repository(api):
    api.add_templates(default("silver"))
    api.add_fleet(facts={"tier": "mine"})
    add_clusters(api, "c-removed")
    add_clusters(api, "c-unselected", facts={"tier": "mine"})
    api.ok("PATCH", "/clusters/c-removed", {"facts": {"tier": None}})

    rollout(api, "--cluster", "c-moss,c-removed", "--reset", "spec.facts.tier", "--apply")
    api.add_templates(default("gold"))
    rollout(api, "--apply")
    assert tiers(api) == {"c-moss": "gold", "c-removed": "gold", "c-unselected": "mine"}
    assert "is held" in rollout(api, "--cluster", "c-moss", "--reset", "spec.gitRepoTemplate.repoName", status=1)


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        ("--to default", 2, "--to needs --template"),
        ("--template default --to defualt", 1, "did you mean default?"),
        ("--reset spec.fact.tier", 1, "is no field"),
        ("--limit 0", 2, "--limit"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(embedded, flags, status, reason):
    embedded.add_templates(default("silver"))
    embedded.add_fleet()
    embedded.add_templates(default("gold"))
    assert reason in rollout(embedded, "--apply", *flags.split(), status=status)
    assert tiers(embedded) == {"c-moss": "silver"}


def test_values_that_differ_from_object_to_object_do_not_fill_the_screen(embedded):
    embedded.add_templates(default("silver"))
    embedded.add_fleet()
    add_clusters(embedded, *(f"c-{number}" for number in range(9)))
    embedded.add_templates(default("{{ .Name }}"))
    assert "6 clusters more: spec.facts.tier, in other ways  (c-4, c-5, c-6, ...)" in rollout(embedded)


def test_a_local_folder_previews_what_applying_it_then_changes(k8s, tmp_path):
    k8s.add_templates(default("silver"))
    k8s.add_fleet()
    (tmp_path / "default.yaml").write_text(yaml.safe_dump(default("gold")))

    assert "only previews" in rollout(k8s, "--templates", tmp_path, "--apply", status=1)
    preview = run_json(k8s, "rollout", "--templates", tmp_path)
    assert preview["changed"] == 2
    assert run_json(k8s, "rollout")["changed"] == 0
    k8s.add_templates(default("gold"))
    assert run_json(k8s, "rollout", "--apply") == preview | {"applied": True}


def test_a_preview_only_lists(k8s):
    k8s.add_templates(default("silver"))
    k8s.add_fleet()
    k8s.add_templates(default("gold"))
    token = k8s.kube.account("previewer", [rule("clusters tenants tenanttemplates", "list")])
    assert run_json(k8s, "rollout", token=token)["changed"] == 2


def test_adopt_takes_over_what_the_operator_filled(k8s):
    k8s.add_templates(default("silver"))
    fleet = (
        manifest("Tenant", "t-acme", default("silver")["spec"]),
        manifest("Cluster", "c-same", {"tenantRef": {"name": "t-acme"}, "facts": {"tier": "silver"}}),
        manifest("Cluster", "c-other", {"tenantRef": {"name": "t-acme"}, "facts": {"tier": "other"}}),
    )
    k8s.kube.kubectl("create", "-f", "-", stdin=yaml.safe_dump_all(fleet))
    assert "spec.facts.tier follows its template" in rollout(k8s, "--adopt", "--apply")
    assert names.SOURCES in k8s.kube.get("Tenant", "t-acme")["metadata"]["annotations"]
    k8s.add_templates(default("gold"))
    rollout(k8s, "--apply")
    assert tiers(k8s) == {"c-other": "other", "c-same": "gold"}


def while_held(proxy, pattern, edit):
    """Makes the edit while the proxy holds back the request."""
    held = proxy.inject("hold", pattern)

    def meanwhile():
        eventually(lambda: held.hits)
        edit()
        proxy.heal()

    editor = threading.Thread(target=meanwhile)
    editor.start()
    return editor


def test_an_edit_between_read_and_write_wins_and_an_interrupted_run_can_be_repeated(k8s):
    k8s.add_templates(default("silver"))
    k8s.add_fleet()
    add_clusters(k8s, "c-cut-off")
    k8s.add_templates(default("gold"))
    with FaultProxy(k8s.kube.plane) as proxy:
        proxy.inject("drop", r"PATCH \S+/c-cut-off", inf)
        edit = {"spec": {"facts": {"tier": "mine"}}}
        editor = while_held(proxy, r"PATCH \S+/c-moss", lambda: k8s.kube.patch("Cluster", "c-moss", edit))
        rollout(k8s, "--apply", server=proxy.url, status=1)
        editor.join()
    assert tiers(k8s) == {"c-cut-off": "silver", "c-moss": "mine"}
    rollout(k8s, "--apply")
    assert tiers(k8s) == {"c-cut-off": "gold", "c-moss": "mine"}


def test_clusters_follow_their_tenant_as_it_was_really_written(k8s):
    k8s.add_templates(default("silver"))
    k8s.add_fleet()
    k8s.add_templates(default("gold"))
    with FaultProxy(k8s.kube.plane) as proxy:
        proxy.inject("drop", r"PATCH \S+/t-acme")
        printed = rollout(k8s, "--apply", server=proxy.url, status=1)
        assert "c-moss skipped: its tenant t-acme could not be changed" in printed

        edit = {"spec": {"clusterTemplate": {"facts": {"tier": "bespoke"}}}}
        editor = while_held(proxy, r"PATCH \S+/t-acme", lambda: k8s.kube.patch("Tenant", "t-acme", edit))
        rollout(k8s, "--apply", server=proxy.url)
        editor.join()
    assert tiers(k8s) == {"c-moss": "bespoke"}


@pytest.mark.parametrize("command", ["rollout", "status"])
def test_a_namespace_with_nothing_in_it_is_an_error(k8s, command):
    assert "-n or NAMESPACE" in run(k8s, command, status=1).stderr


def test_a_folder_without_a_store_is_an_error_and_stays_empty(tmp_path):
    done = shim("rollout", "--data-dir", tmp_path)
    assert done.returncode == 1
    assert "no embedded store" in done.stderr
    assert list(tmp_path.iterdir()) == []
