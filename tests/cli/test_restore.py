"""What `import` does with a damaged backup, with objects that exist, and with objects that Git manages."""

import re
import subprocess
import tracemalloc

import pytest
import yaml

from lieutenant_shim.fleet import backup
from lieutenant_shim.model import names
from tests.support import tools
from tests.support.commands import run, stored
from tests.support.kube import manifest, template
from tests.support.library import DEFAULT, facts
from tests.support.processes import environment, eventually

SPENT = {"tokenValid": False, "validUntil": "2099-01-01T00:00:00Z"}


def backed_up(api):
    api.add_templates(DEFAULT, facts("gold", sla="99"))
    api.add_fleet(template="gold", facts={"team": "blue"}, labels={"wave": "1"}, annotations={"note": "a"})
    api.ok("POST", "/clusters", {"id": "c-fern", "tenant": "t-acme", "facts": {"team": "blue"}})
    return run(api, "export").stdout


def restore(api, text, *flags, **options):
    return run(api, "import", "-f", "-", *flags, stdin=text, **options)


def test_a_backup_that_was_cut_anywhere_is_refused_and_nothing_is_written(embedded):
    exported = backed_up(embedded)
    embedded.empty()
    first_line, last_object = exported.index("\n"), exported.rindex("---\n")
    for end in (first_line, last_object, exported.rindex("c-moss") + 3, len(exported) - 2):
        assert "<stdin>: this backup was cut short" in restore(embedded, exported[:end], "--apply", status=1).stderr
    assert "cut short" in restore(embedded, exported[:last_object] + exported, "--apply", status=1).stderr
    assert stored(embedded) == {}

    without_marks = "".join(exported.splitlines(keepends=True)[1:-1])
    for whole in (exported.replace("\n", "\r\n"), exported.rstrip(), f"# mine\n{exported}\n\n", without_marks):
        assert "5 to copy" in restore(embedded, whole).stdout


def test_overwrite_puts_back_what_was_selected_and_its_fields_follow_their_templates_again(api):
    exported, before = backed_up(api), stored(api)
    wrong = {"facts": {"sla": "1", "team": None, "extra": "x"}, "labels": {"wave": "2"}, "annotations": {"more": "b"}}
    api.ok("PATCH", "/clusters/c-moss", wrong | {"dynamicFacts": {"nodes": 3}})
    api.ok("PATCH", "/clusters/c-fern", {"facts": {"team": "red"}})
    api.add_templates(facts("gold", sla="99.9"))
    edited = stored(api)

    differences = """
    metadata.annotations.more removed (was b)
    metadata.labels.wave 2 to 1
    spec.facts.extra removed (was x)
    spec.facts.sla 1 to 99
    spec.facts.team set to blue
"""
    assert f"would change:{differences}" in restore(api, exported, "--apply").stdout
    assert f"~ Cluster c-moss{differences}" in restore(api, exported, "--overwrite", "--cluster", "moss").stdout
    assert stored(api) == edited

    assert "1 overwritten" in restore(api, exported, "--overwrite", "--cluster", "moss", "--apply").stdout
    after = stored(api)
    assert after["c-fern"] == edited["c-fern"]
    assert (after["c-moss"]["spec"], after["c-moss"]["status"]) == (
        before["c-moss"]["spec"],
        edited["c-moss"]["status"],
    )
    for key in ("labels", "annotations", "uid"):
        assert after["c-moss"]["metadata"][key] == before["c-moss"]["metadata"][key]
    assert "spec.facts.sla 99 to 99.9" in run(api, "rollout").stdout

    assert "2 overwritten" in restore(api, exported, "--overwrite", "--apply").stdout
    assert "0 to change" in run(api, "rollout").stdout


def test_overwrite_revives_no_token_and_moves_no_cluster(k8s):
    backed_up(k8s)
    with_live_token = yaml.safe_dump(k8s.kube.get("Cluster", "c-moss"))
    k8s.kube.patch("Cluster", "c-moss/status", {"status": {"bootstrapToken": {"tokenValid": False}}})
    k8s.ok("PATCH", "/clusters/c-moss", {"facts": {"team": "red"}})
    assert "1 overwritten" in restore(k8s, with_live_token, "--overwrite", "--apply").stdout
    assert k8s.kube.get("Cluster", "c-moss")["status"]["bootstrapToken"]["tokenValid"] is False

    k8s.kube.patch("Cluster", "c-moss", {"spec": {"tenantRef": {"name": "t-beta"}}})
    assert "--to-tenant t-acme" in restore(k8s, with_live_token, "--overwrite", "--apply", status=1).stdout


def test_a_template_that_shares_its_file_is_not_overwritten(embedded):
    exported, both = backed_up(embedded), yaml.safe_dump_all([facts("gold", sla="1"), facts("other", a="b")])
    (embedded.templates / "gold.yaml").write_text(both)
    assert "edit it by hand" in restore(embedded, exported, "--overwrite", "--apply", status=1).stdout
    assert (embedded.templates / "gold.yaml").read_text() == both


def test_a_difference_shows_no_masked_value(embedded):
    def tenant(value):
        variables = [{"name": "TOKEN", "value": value, "gitlabOptions": {"masked": True}}]
        return yaml.safe_dump(manifest("Tenant", "t-acme", {"gitRepoTemplate": {"ciVariables": variables}}))

    restore(embedded, tenant("s3cret-old"), "--apply")
    printed = restore(embedded, tenant("s3cret-new")).stdout
    assert "spec.gitRepoTemplate.ciVariables changes in a masked value" in printed
    assert "s3cret" not in printed


def test_what_lint_finds_in_a_template_is_reported(embedded):
    done = restore(embedded, yaml.safe_dump(template("pasted", displayName="{{\xa0.Name }}")), "--apply")
    assert re.search("lint finds this error: .*pasted, spec.displayName", done.stderr)
    assert "1 copied" in done.stdout


def test_an_unknown_name_in_a_selection_offers_the_nearest_in_the_file(embedded):
    assert "did you mean c-moss?" in restore(embedded, backed_up(embedded), "--cluster", "c-mos", status=1).stderr


@pytest.mark.parametrize("kind", ["Cluster", "TenantTemplate"])
def test_git_can_drop_a_field_of_a_restored_object_and_finds_no_drift(k8s, kind):
    def in_git(**values):
        return manifest(kind, "c-moss", {"facts": values}) if kind == "Cluster" else facts("c-moss", **values)

    k8s.kube.apply(in_git(sla="90", team="blue"))
    exported = run(k8s, "export").stdout
    k8s.kube.delete(kind, "c-moss")
    restore(k8s, exported, "--apply")

    restored = k8s.kube.get(kind, "c-moss")
    annotations = {names.TAKE_OVER: "true"} if kind == "Cluster" else None
    assert restored["metadata"].get("annotations") == annotations
    applied = k8s.kube.apply(in_git(sla="90", team="blue"))
    assert (applied["spec"], applied["metadata"].get("annotations")) == (restored["spec"], annotations)
    assert k8s.kube.apply(in_git(sla="90"))["spec"] == in_git(sla="90")["spec"]


def test_the_guides_command_issues_a_new_install_url_for_each_restored_cluster(k8s):
    clusters = [manifest("Cluster", name, {}, status={"bootstrapToken": SPENT}) for name in ("c-fern", "c-moss")]
    restore(k8s, yaml.safe_dump_all(clusters), "--apply")
    eventually(lambda: len(k8s.ok("GET", "/clusters")) == 2)
    guide = (tools.ROOT / "docs/guides/back-up-and-restore.md").read_text()
    (command,) = (block for block in re.findall(r"(?s)```sh\n(.*?)```", guide) if "bootstrapToken" in block)
    env = environment(API=k8s.url, TOKEN=k8s.token)

    printed = subprocess.run(["bash", "-c", command], env=env, capture_output=True, text=True, check=True).stdout
    expected = [[name, k8s.ok("GET", f"/clusters/{name}")["installURL"]] for name in ("c-fern", "c-moss")]
    assert [line.split() for line in printed.splitlines()] == expected


def test_what_only_managed_fields_told_survives_a_restore(k8s):
    k8s.add_templates(DEFAULT, facts("gold", sla="99"))
    k8s.add_fleet(template="gold")
    k8s.kube.apply(manifest("Cluster", "c-moss", {"facts": {"sla": "99"}}))
    exported = run(k8s, "export").stdout
    k8s.kube.delete("Cluster", "c-moss")
    restore(k8s, exported, "--apply")

    k8s.add_templates(facts("gold", sla="50"))
    run(k8s, "rollout", "--apply")
    assert k8s.ok("GET", "/clusters/c-moss")["facts"]["sla"] == "99"


def test_what_templates_filled_since_is_no_difference_from_a_file_without_a_record(embedded):
    embedded.add_templates(DEFAULT)
    short = yaml.safe_dump(manifest("Tenant", "t-acme", {"displayName": "Acme"}))
    restore(embedded, short, "--apply")
    run(embedded, "rollout", "--apply")
    filled = stored(embedded)
    assert restore(embedded, short, "--overwrite", "--apply").stdout.startswith(
        "0 copied into the embedded store, 1 there"
    )
    assert stored(embedded) == filled


@pytest.mark.slow
def test_reading_a_backup_takes_a_few_times_its_size_in_memory(tmp_path):
    versions = {f"part-{number}": {"gitSha": "a" * 40, "version": "v1.2.3"} for number in range(40)}
    one = yaml.safe_dump(manifest("Cluster", "NAME", {}, status={"compileMeta": {"instances": versions}}))
    file = tmp_path / "backup.yaml"
    file.write_text("---\n".join(one.replace("NAME", f"c-{number}") for number in range(150)))
    backup.load([str(tools.ROOT / "tests/stored/v2/backup.yaml")], print)  # This builds the models.

    tracemalloc.start()
    try:
        assert len(backup.load([str(file)], print)) == 150
        assert tracemalloc.get_traced_memory()[1] < 5 * file.stat().st_size
    finally:
        tracemalloc.stop()
