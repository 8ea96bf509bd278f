import json

import pytest
import yaml

from tests.support.processes import shim

LIBRARY = """
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: gke
  annotations:
    lieutenant-shim.dev/inputs: 'cluster: {facts.zone: {required: true, enum: [a, b]}}'
spec:
  clusterTemplate: {enableCompilePipeline: true, facts: {cloud: gcp, version: "1.10"}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplate
metadata: {name: settings}
spec:
  owners: {kind: Cluster}
  serviceAccountName: provisioner
  resources:
    - name: service
      object:
        apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: '{{ .Name }}'}
        spec: {ports: [{port: 1, name: '{{ .Spec.Facts.zone }}'}]}
    - name: backup
      when: '{{ eq (index .Spec.Facts "backup") "on" }}'
      object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Name }}-backup', namespace: a}}
"""
HEAD = """\
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata: {name: zones}
spec:
  given:
    - {apiVersion: syn.tools/v1alpha1, kind: Tenant, metadata: {name: t-a, labels: {lieutenant-shim.dev/template: gke}}}
    - {kind: Cluster, metadata: {name: c-a}, spec: {tenantRef: {name: t-a}, facts: {zone: a}}}
"""
ZONELESS = "    - {kind: Cluster, metadata: {name: c-b}, spec: {tenantRef: {name: t-a}}}\n"
SECOND = ZONELESS.replace("t-a}", "t-a}, facts: {zone: b}")
BACKED_UP = SECOND.replace("zone: b", 'zone: b, backup: "on"')
UNKNOWN = ZONELESS.replace("c-b}", "c-b, labels: {lieutenant-shim.dev/template: gek}}")
WAITS = """\
    - kind: ResourceTemplate
      metadata: {name: copy}
      spec:
        owners: {kind: Cluster}
        serviceAccountName: provisioner
        resources:
          - {name: source, related: {apiVersion: v1, kind: Namespace, name: {template: source}}}
          - {name: copy, dependsOn: [source], object: {apiVersion: v1, kind: Secret, metadata: {name: b, namespace: a}}}
"""
EMPTY_GKE = "    - {kind: TenantTemplate, metadata: {name: gke}, spec: {}}\n"


def expect(rest, kind="Cluster", name="c-a"):
    return f"  expect:\n    - {{kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n"


def refused(name, reason, kind="Cluster"):
    return f"  refused:\n    - {{kind: {kind}, name: {name}, reason: {reason}}}\n"


def absent(kind, name):
    return f"  absent:\n    - {{kind: {kind}, name: {name}}}\n"


def redeclared(rules):
    annotations = f"{{lieutenant-shim.dev/inputs: 'cluster: {{{rules}}}'}}"
    return EMPTY_GKE.replace("gke}", f"gke, annotations: {annotations}}}")


@pytest.fixture
def run(tmp_path):
    def run(rest, *flags, command="test"):
        (tmp_path / "library.yaml").write_text(LIBRARY)
        (tmp_path / "test.yaml").write_text(HEAD + rest)
        return shim(command, ".", *flags, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    "rest",
    [
        expect("spec: {facts: {cloud: gcp, oncall: null}}"),
        expect("spec: {facts: {version: 1.10}}"),
        expect("spec: {gitRepoTemplate: {path: null}}"),
        expect("spec: {ports: [{name: a}]}", "Service", "web"),
        SECOND + expect("spec: {ports: [{name: b}]}", "Service", "web, namespace: c-b"),
        ZONELESS + refused("c-b", "zone"),
        BACKED_UP + absent("ConfigMap", "c-a-backup"),
        UNKNOWN + refused("c-b", "unknown template"),
        EMPTY_GKE + expect("spec: {facts: {cloud: null}}"),
        EMPTY_GKE + ZONELESS + refused("c-b", "entry service"),
    ],
)
def test_a_test_that_holds_passes(run, rest):
    done = run(rest)
    assert (done.returncode, done.stdout) == (0, "ok    zones\nRan 1 test: 1 passed, 0 failed.\n")


@pytest.mark.parametrize(
    ("rest", "line", "words"),
    [
        ("", 4, "checks nothing"),
        (expect("spec: {facts: {cloud: aws}}"), 9, 'cloud: expected "aws", but got "gcp" from template gke, through'),
        (expect("spec: {facts: {cloud: null}}"), 9, 'expected nothing, but got "gcp"'),
        (expect("spec: {facts: {tier: gold}}"), 9, 'spec.facts.tier: expected "gold", but got nothing'),
        (expect("spec: {enableCompilePipeline: 1}"), 9, "expected 1, but got true"),
        (expect("spec: {fact: {cloud: null}}"), 9, "did you mean facts?"),
        (expect("spec: {ports: []}", "Service", "web"), 9, "from ResourceTemplate settings, entry service"),
        (expect("spec: {}", name="c-aa"), 9, "no Cluster c-aa results; did you mean Cluster c-a?"),
        (expect("spec: {}", "Service", "web, namespace: c-x"), 9, "in the namespace c-x"),
        (SECOND + expect("spec: {}", "Service", "web"), 10, "say which by its metadata.namespace"),
        ("  expect: [{spec: {}}]\n", 8, "needs a kind and a metadata.name"),
        ("    - {kind: Secret, metadata: {name: a}}\n" + expect("spec: {}"), 8, "needs an apiVersion"),
        (ZONELESS + expect("spec: {}"), 8, "Cluster c-b was refused: spec.facts.zone: is required"),
        (BACKED_UP + absent("ConfigMap", "c-b-backup"), 10, "results from ResourceTemplate settings, entry backup"),
        (absent("Configmap", "c-a-backup"), 9, "shows nothing; did you mean ConfigMap?"),
        (absent("ConfigMap", "c-a-bakup"), 9, "no ResourceTemplate could ever make"),
        (WAITS + absent("Secret", "b"), 17, "may be absent only because"),
        (redeclared("facts.zone: {enmu: [a]}") + refused("t-a", "facts.zone", "Tenant"), 10, "a fault of the"),
        (UNKNOWN + refused("c-b", "gke"), 10, "a fault of the templates or of the test: unknown template 'gek'"),
        (redeclared("facts.zone_id: {required: true}") + refused("c-a", "facts.zone"), 10, "but not with"),
        (ZONELESS.replace("t-a", "t-aa") + expect("spec: {facts: null}", name="c-b"), 8, "did you mean t-a?"),
        (refused("c-a", "zone"), 9, "Cluster c-a was not refused"),
        (refused("c-x", "zone"), 9, "not among the given"),
        (ZONELESS + refused("c-b", "c-b"), 10, 'refused, but not with "c-b"'),
    ],
)
def test_a_failure_says_where_and_why(run, rest, line, words):
    done = run(rest)
    verdict, failure, *_, tally = done.stdout.splitlines()
    assert (done.returncode, verdict, tally) == (1, "FAIL  zones", "Ran 1 test: 0 passed, 1 failed.")
    assert failure.startswith(f"test.yaml:{line}:")
    assert words in failure


def test_json_has_both_values_and_their_origin(run):
    (test,) = json.loads(run(expect("spec: {facts: {cloud: aws}}"), "-o", "json").stdout)["tests"]
    (failure,) = test["failures"]
    assert (test["name"], test["passed"], failure["file"], failure["line"]) == ("zones", False, "test.yaml", 9)
    assert (failure["object"], failure["field"]) == ("Cluster c-a", "spec.facts.cloud")
    assert (failure["expected"], failure["actual"]) == ("aws", "gcp")
    assert failure["origin"] == "template gke, through tenant t-a"


def test_finding_no_test_fails():
    done = shim("test", "-", stdin=LIBRARY)
    assert (done.returncode, done.stderr) == (1, "Error: there is no TemplateTest among the files\n")


@pytest.mark.parametrize("rest", ["  expected: []\n", "  checks: []\n", "  given: oops\n", "  refused: [c-a]\n"])
def test_a_faulty_file_fails_before_any_test_runs(run, rest):
    done = run(expect("spec: {}") + rest)
    assert (done.returncode, done.stdout.startswith("test.yaml:10:")) == (1, True)
    assert "no test was run" in done.stderr


def test_lint_checks_a_test_without_running_it(run):
    assert "[template-test]" in run("", command="lint").stdout
    assert run(expect("spec: {facts: {version: 2.10}}"), command="lint").returncode == 0


def test_render_passes_over_a_test(run):
    done = run(expect("spec: {}"), command="render")
    assert (done.returncode, list(yaml.safe_load_all(done.stdout))) == (0, [])


INVENTORY = """\
    - kind: ResourceTemplate
      metadata: {name: inventory}
      spec:
        owners: {kind: Fleet}
        serviceAccountName: provisioner
        resources:
          - name: list
            object:
              apiVersion: v1
              kind: ConfigMap
              metadata: {name: all, namespace: a}
              data: {zones: '{{ range .Clusters }}{{ .Spec.Facts.zone }};{{ end }}'}
"""


def test_a_fleets_objects_and_failures_can_be_tested(run):
    assert run(SECOND + INVENTORY + expect("data: {zones: a;b;}", "ConfigMap", "all")).returncode == 0
    failing = INVENTORY.replace(".zone", ".rack") + "  refused: [{kind: Fleet, name: syn, reason: rack}]\n"
    assert run(failing, "-n", "syn").returncode == 0
