import pytest

from lieutenant_shim import provisioning
from tests.support.controller import entry, resource_template


def problems(*entries, **spec):
    return [str(problem) for problem in provisioning.problems(resource_template("t", *entries, **spec))]


def lookup(name, **fields):
    related = {"apiVersion": "v1", "kind": "Secret", "namespace": {"template": "a"}, "name": name}
    return {"name": "a", "related": related, **fields}


def data(text, **fields):
    return entry("a", body={"data": {"x": text}}, **fields)


COPY = {"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "b"}}
REWRITE = {"template": "a", "rewrite": {"template": "{{ .Value }}"}}


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ({"name": "a"}, ": should have an object, a related object, or both"),
        (entry("a", applyPolicy="once"), ".applyPolicy: should be 'Always', 'IfNotPresent', 'Once' or 'Patch'"),
        (entry("a", dependsOn=["b"]), ".dependsOn[0]: no entry is called 'b' (there are: a)"),
        (entry("a", dependsOn=["a"]), ": the entries form a cycle: a follows a (dependsOn)"),
        (entry("a", "{{ .Kind }}"), ".object.kind: should be a literal"),
        (entry("a", api_version="../v1"), ".object.apiVersion: should be a literal"),
        (entry("a", "Namespace"), ": needs a deletionPolicy"),
        (entry("a", called=7), ".object.metadata.name: should be a string"),
        (entry("a", body={"metadata": {"ownerReferences": []}}), ".object.metadata.ownerReferences: cannot be set"),
        ({"name": "a", "object": {"apiVersion": "v1", "kind": ["Secret"], "metadata": {"name": "a"}}}, ".object.kind"),
        (data("{{ .Name"), ".object.data.x, line 1, column"),
        (data("{{ if false }}{{ .Nmae }}{{ end }}"), ".object.data.x, line 1, column"),
        (data("{{ .Item.data }}"), ".object.data.x, line 1, column"),
        (data("{{ .Resources.b.data.x }}"), ".object.data.x: reads .Resources.b, so dependsOn should list b"),
        (entry("a", when="{{ .Self.ok }}"), ".when, line 1, column"),
        (entry("a", forEach="dev, prod"), ".forEach: should be one action that ends in typed"),
        (entry("a", forEach='{{ list "a" }}'), ".forEach: should be one action that ends in typed"),
        (data("{{ .Each }}"), ".object.data.x, line 1, column"),
        (entry("a", forEach="{{ list | typed }}", when="{{ .Each }}"), ".when, line 1, column"),
        (lookup({}), ".related.name: should have exactly one of template, reference and selector"),
        (lookup({"template": "a", "selector": {}}), ".related.name: should have exactly one of"),
        (lookup({"template": "a"}, object=COPY), ".object: needs metadata.name, or related.name.rewrite"),
        (lookup(REWRITE), ".related.name.rewrite: has no use without an object"),
        (lookup(REWRITE, object=entry("a")["object"]), ".related.name.rewrite: cannot be used together"),
        (lookup({"template": "a", "rewrite": {}}, object=COPY), ".related.name.rewrite: should have exactly one"),
        (
            lookup({"reference": {"path": "a", "regex": {"pattern": "(?=a)", "replacement": ""}}}),
            ".related.name.reference.regex.pattern: bad regular expression",
        ),
        (lookup({"selector": {"matchLabels": {"a,b": "c"}}}), '.related.name.selector.matchLabels["a,b"]: should'),
        (
            lookup({"selector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}),
            ".related.name.selector.matchExpressions[0]: In needs values",
        ),
    ],
)
def test_a_faulty_entry_has_one_problem_that_names_its_place(broken, expected):
    (problem,) = problems(broken)
    assert problem.startswith(f"spec.resources[0]{expected}")


def test_faults_outside_the_entries_are_found():
    assert problems(entry("a"), entry("a")) == ["spec.resources[1].name: another entry is called a too"]
    assert problems(sortOrder=[{"kinds": ["*"]}] * 2) == ["spec.sortOrder: lists * more than once"]
    assert "spec.owners.selector" in problems(owners={"selector": {"matchLabels": {"a": "{{ .Name }}"}}})[0]
    assert provisioning.problems(resource_template("a.b"))[0].path == ("metadata", "name")


def test_the_fleet_has_its_own_data_and_no_selector():
    assert "did you mean .Name?" in problems(data("{{ range .Clusters }}{{ .Nmae }}{{ end }}"), kind="Fleet")[0]
    assert "Fleet has no field Spec" in problems(data("{{ .Spec.DisplayName }}"), kind="Fleet")[0]
    assert problems(kind="Fleet", owners=["a"]) == ["spec.owners.names: has no use for the Fleet, which is one owner"]


def test_an_error_about_foreign_braces_says_how_to_escape_them():
    assert "write {{ `{{ theirs }}` }}" in problems(data("{{ $labels.instance }} is down"))[0]
    assert problems(data("{{ `{{ $labels.instance }}` }} is down")) == []


@pytest.mark.parametrize(
    ("slip", "severity", "expected"),
    [
        (entry("a", when='eq .Name "x"'), "error", ".when: is plain text, and neither true nor false; did you mean {{"),
        (entry("a", within=None), "error", ".object.metadata.namespace: is required"),
        (entry("a", called="Acme Trading"), "error", ".object.metadata.name: 'Acme Trading' cannot be the name of a"),
        (entry("a", called="{{ .Name }}_x"), "error", ".object.metadata.name: '{{ .Name }}_x' cannot be the name"),
        (entry("a", "Service", "a.{{ .Name }}"), "error", ".object.metadata.name: 'a.{{ .Name }}' cannot be the name"),
        (entry("a", within="Prod"), "error", ".object.metadata.namespace: 'Prod' cannot be the name of a Namespace"),
        (entry("a", "Configmap"), "error", ".object.kind: Kubernetes has no kind Configmap; did you mean ConfigMap?"),
        (entry("a", body={"data": {"{{ .Name }}": 1}}), "warning", '.object.data["{{ .Name }}"]: a key is never'),
        (entry("a", body={"env": [{"name": "A"}] * 2}), "warning", ".object.env[1]: A is listed twice"),
        (entry("a", ifImmutable="Recreate", deletionPolicy="Retain"), "warning", ".ifImmutable: has no effect"),
        (entry("a", ifExists="Adopt", applyPolicy="Patch"), "warning", ".ifExists: has no effect"),
        (entry("a", "Widget", api_version="a.org/v1", body={"spec": None}), "note", ".object.spec: kubectl drops"),
    ],
)
def test_a_slip_is_found_and_leaves_the_template_valid(slip, severity, expected):
    assert problems(slip) == []
    (found,) = provisioning.likely_mistakes_in(resource_template("t", slip))
    assert found.severity == severity
    assert str(found).startswith(f"spec.resources[0]{expected}")


@pytest.mark.parametrize(
    "fine",
    [
        entry("a", called="{{ if .Labels }}a{{ else }}b{{ end }}.x"),
        entry("a", called="a\n  {{- .Name -}}\n"),
        entry("a", "Role", "{{ .Name }}:Tenant", api_version="rbac.authorization.k8s.io/v1"),
        entry("a", "User", "Jane Doe", api_version="user.example.org/v1"),
    ],
)
def test_a_name_that_kubernetes_may_take_is_no_slip(fine):
    assert provisioning.likely_mistakes_in(resource_template("t", fine)) == []


def test_every_separate_cycle_is_reported():
    pairs = [entry(one, dependsOn=[other]) for one, other in ("ab", "ba", "cd", "dc")]
    assert [problem.partition("cycle: ")[2] for problem in problems(*pairs)] == [
        "a follows b (dependsOn), b follows a (dependsOn)",
        "c follows d (dependsOn), d follows c (dependsOn)",
    ]


@pytest.mark.parametrize(("depth", "refused"), [(64, False), (65, True), (2000, True)])
def test_nesting_is_limited(depth, refused):
    nested = "x"
    for _ in range(depth - 5):  # The template, its spec, its resources, the entry and the object are five.
        nested = [nested]
    assert problems(entry("a", body={"spec": nested})) == ["is nested deeper than the limit of 64"] * refused
