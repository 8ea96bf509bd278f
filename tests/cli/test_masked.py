"""No warning, difference or error of the offline commands quotes the value of a masked CI variable."""

import pytest
import yaml

from tests.support.completing import cluster, run
from tests.support.kube import manifest, template
from tests.support.processes import shim


def giving(value):
    variables = [{"name": "TOKEN", "value": value, "gitlabOptions": {"masked": True}}]
    return {"gitRepoTemplate": {"path": "a", "repoName": "b", "ciVariables": variables}}


def test_render_warns_of_an_outdated_value_without_showing_it(tmp_path):
    stored = run(manifest("Tenant", "t-acme", {}), template("default", **giving("hunter1"))).manifest
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([template("default", **giving("hunter2")), stored]))
    told = shim("render", "-f", tmp_path / "all.yaml").stderr
    assert ("from an earlier fill" in told, "hunter" in told) == (True, False), told


@pytest.mark.parametrize("output", [(), ("-o", "json")])
def test_a_failed_test_names_the_variable_without_showing_it(tmp_path, output):
    given, expected = (manifest("Tenant", "t-acme", giving(value)) for value in ("hunter1", "hunter2"))
    test = manifest("TemplateTest", "a", {"given": [given], "expect": [expected]})
    (tmp_path / "test.yaml").write_text(yaml.safe_dump(test | {"apiVersion": "lieutenant-shim.dev/v1alpha1"}))
    done = shim("test", "-f", tmp_path / "test.yaml", *output)
    told = done.stdout + done.stderr
    assert (done.returncode, "ciVariables[0].value" in told, "hunter" in told) == (1, True, False), told


def test_a_value_that_reads_as_a_broken_template_is_not_quoted():
    broken = template("a", clusterTemplate=giving("x{{hunter2}}"))
    tenant = manifest("Tenant", "t-acme", {"clusterTemplate": giving("x{{hunter2}}")})
    for done in (run(cluster("a"), broken), run(tenant)):
        (told,) = map(str, done.errors)
        assert ("ciVariables[0].value" in told, "hunter" in told) == (True, False), told
