import pytest
import yaml

from lieutenant_shim import lint
from lieutenant_shim.templating.library import Library
from lieutenant_shim.yamlfiles import documents, text
from tests.support.kube import manifest

URL = "ssh://git@git.example.com/group/a.git"
OWN_URL = "ssh://git@git.example.com/{{ .Name }}.git"
UNMANAGED = {"gitRepoTemplate": {"repoType": "unmanaged"}}


def template(name="base", extends=None, **spec):
    annotations = extends and {"lieutenant-shim.dev/extends": extends}
    return manifest("TenantTemplate", name, spec, annotations=annotations)


def for_clusters(**spec):
    return template(clusterTemplate=spec)


def path(source):
    return for_clusters(gitRepoTemplate={"path": source})


def naming(kind, name, **spec):
    return manifest(kind, "a", spec, labels={"lieutenant-shim.dev/template": name})


def provisioning(data, **entry):
    made = manifest("ConfigMap", "a", api_version="v1", data=data)
    made["metadata"]["namespace"] = "a"
    spec = {
        "owners": {"kind": "Tenant"},
        "serviceAccountName": "a",
        "resources": [{"name": "a", "object": made, **entry}],
    }
    return manifest("ResourceTemplate", "a", spec, api_version="lieutenant-shim.dev/v1alpha1")


GIVER = template("giver", clusterTemplate={"facts": {"cloud": "aws"}})


def check(*objects):
    """The findings, each with the text that it points at."""
    content = yaml.safe_dump_all(objects, width=1000)
    found = lint.check(documents.read(text.Text("a.yaml", content)))
    return [(finding, content.split("\n")[finding.line - 1][finding.column - 1 :]) for finding in found]


@pytest.mark.parametrize(
    ("objects", "verdict", "pointed_at", "words"),
    [
        ([template(creationPolicy="Take")], "error schema", "creationPolicy", "'Adopt'"),
        ([for_clusters(tokenLifeTime="7d")], "error schema", "tokenLifeTime", "168h"),
        ([manifest("Blueprint", "a")], "warning schema", "kind", "TenantTemplate"),
        ([template(gitRepoUrl=URL)], "error misspelt-key", "gitRepoUrl", "did you mean gitRepoURL?"),
        ([template(quota=1)], "warning unknown-key", "quota", "newer"),
        ([template(), template()], "error duplicate-name", "name", "also at a.yaml:4"),
        ([path("a{{ if .Name }}")], "error template-syntax", "if", "end"),
        ([path("a{{ .Name | lower }}")], "error template-syntax", "lower", "Operator"),
        ([path("a{{ cluster.name }}")], "error template-syntax", "cluster", "dot"),
        ([path("a${{ github.ref }}")], "error template-syntax", "github", '${{ "{{" }}'),
        ([path("a${{ .Name }}")], "error foreign-syntax", "${{", "write {{ }}"),
        ([path("a{% if b %}c{% endif %}")], "error foreign-syntax", "{% if", "Jinja"),
        (
            [path("{{ if false }}{{ .Spec.Displayname }}{{ end }}")],
            "error template-field",
            ".Spec.Displayname",
            "did you mean .Spec.DisplayName?",
        ),
        ([path("{{ .Metadata.Name }}")], "error template-field", ".Metadata", "did you mean .Name?"),
        ([template(displayName="{{ .Spec.Facts.a }}")], "error template-field", ".Spec.Facts", "TenantSpec"),
        (
            [manifest("Tenant", "a", {"clusterTemplate": {"displayName": "{{ .Nme }}"}})],
            "error template-field",
            ".Nme",
            ".Name",
        ),
        ([template(displayName="{{ .UID }}")], "error unsupported", ".UID", "not known yet"),
        ([path("{{ .UID }}")], "warning unsupported", ".UID", "not known yet"),
        ([GIVER, path("{{ .Name }}/{{ .Spec.Facts.cloud }}")], "warning repository-hole", "{{ .Spec", "Facts.cloud"),
        ([path('a/{{ index .Tenant.Labels "b" }}')], "warning repository-hole", "{{ index", "Tenant.Labels.b"),
        ([for_clusters(facts={"{{ .Name }}": "a"})], "warning unrendered", "'{{", "key"),
        ([manifest("Tenant", "a", {"gitRepoRevision": "{{ .Name }}"})], "warning unrendered", "{{", "as typed"),
        (
            [template(compilePipeline={"pipelineFiles": {"a": "{{ .Name }}"}})],
            "note unrendered",
            "{{",
            "as typed",
        ),
        ([template(), template("a", "bse")], "error unknown-template", "lieutenant", "did you mean base?"),
        ([template(), naming("Cluster", "bse")], "error unknown-template", "lieutenant", "did you mean base?"),
        ([template("a", "a"), template("b", "a")], "error cycle", "lieutenant", "a -> a"),
        ([template(), template("default", "base")], "warning default-extends", "lieutenant", "parents"),
        ([template("default", compilePipeline={"enabled": True})], "warning default-true", "enabled", "turn off"),
        ([template("default", displayName="a{{ .Name }}")], "note default-templated", "{{", "kubectl"),
        ([template(gitRepoURL=URL)], "warning url-overwritten", "gitRepoURL", "unmanaged"),
        ([for_clusters(gitRepoURL=OWN_URL)], "warning url-overwritten", "gitRepoURL", "unmanaged"),
        ([manifest("Tenant", "t", {"gitRepoURL": URL})], "warning url-overwritten", "gitRepoURL", "unmanaged"),
        ([for_clusters(gitRepoURL=URL, **UNMANAGED)], "warning shared-repository", "gitRepoURL", "put {{ .Name }}"),
        (
            [for_clusters(gitRepoTemplate={"path": "a", "repoName": "{{ .Tenant.Name }}"})],
            "warning shared-repository",
            "repoName",
            "its clusters",
        ),
        ([template("default", gitRepoURL=URL, **UNMANAGED)], "error shared-repository", "gitRepoURL", "its tenants"),
        ([template(gitRepoURL="ssh://git@a/syn/.git", **UNMANAGED)], "error shared-repository", "gitRepoURL", "Helm"),
        ([for_clusters(gitRepoTemplate={"path": "a", "repoName": ""})], "error shared-repository", "repoName", "Helm"),
        ([for_clusters(facts={"dns": "{{ .Spec.Facts.zone }}"})], "warning undeclared-input", "dns", "declare it"),
        (
            [GIVER, for_clusters(displayName='{{ index .Spec.Facts "clodu" }}')],
            "warning undeclared-input",
            "displayName",
            "did you mean facts.cloud?",
        ),
        ([template(gitRepoTemplate={"templateFiles": {"a": "b"}})], "warning tenant-files", "templateF", "deletes"),
        ([provisioning({"a": "b\n{{ .Nme }}"})], "error resource-template", ".Nme", "did you mean .Name?"),
        ([provisioning({}, dependsOn=["b"])], "error resource-template", "b", "no entry"),
        ([provisioning({}, dependOn=["b"])], "error misspelt-key", "dependOn", "dependsOn?"),
        ([provisioning({"a": 1})], "error unquoted", "a: 1", 'write "1"'),
    ],
)
def test_a_mistake_gives_one_finding_at_its_place(objects, verdict, pointed_at, words):
    ((finding, rest_of_line),) = check(*objects)
    assert f"{finding.severity} {finding.rule}" == verdict
    assert rest_of_line.startswith(pointed_at)
    assert words in finding.message


@pytest.mark.parametrize(
    "objects",
    [
        [GIVER, path('a/{{ or (index .Spec.Facts "cloud") "other" }}')],
        [GIVER, path("a{{ with .Spec.Facts.cloud }}/{{ . }}{{ end }}")],
        [path('a/{{ index .Labels "syn.tools/tenant" }}/{{ .Tenant.Name }}')],
        [GIVER, for_clusters(displayName="{{ .Spec.Facts.cloud }}")],
        [template("a", "default")],
        [for_clusters(gitRepoTemplate={"path": "syn/{{ .Name }}", "repoName": "catalog"})],
        [for_clusters(displayName='{{ index .Spec.Facts "lieutenant-instance" }}{{ index .Labels "wave" }}')],
        [provisioning({"a": "{{ .Name | upper }}"})],
        [template(**UNMANAGED), template("a", "base", gitRepoURL=URL)],
        [template(**UNMANAGED), naming("Tenant", "base", gitRepoURL=URL)],
        [template(compilePipeline={"enabled": True, "pipelineFiles": {"a": "${{ github.ref }} {% if %}"}})],
        [naming("Tenant", "kept-elsewhere", displayName="{{ .Name }}")],
        [manifest("Cluster", "a", api_version="cluster.x-k8s.io/v1beta1", other=1), manifest("GitRepo", "a")],
        [
            manifest("Tenant", "a", {"gitRepoURL": URL, "gitRepoTemplate": {"templateFiles": {"c.yml": "a"}}})
            | {"metadata": {"name": "a", "uid": "1", "managedFields": [{"manager": "operator"}]}}
        ],
    ],
)
def test_what_works_gives_no_finding(objects):
    assert check(*objects) == []


def test_a_broken_parent_is_not_also_called_unknown():
    found = check(template(displayName=[]), template("a", "base"))
    assert [finding.rule for finding, _ in found] == ["schema"]


def test_a_stored_template_gives_its_findings_as_problems():
    stored = template("a", "gone", clusterTemplate={"tokenLifeTime": "2w", "displayName": "a\n{{ .Nme }}"})
    found = {problem.code: problem for problem in lint.of_template(stored, Library())}
    assert set(found) == {"schema", "template-field", "unknown-template"}
    assert found["unknown-template"].reason == "unknown parent 'gone'"
    assert str(found["template-field"]).startswith(
        "TenantTemplate a, spec.clusterTemplate.displayName, line 2, column 4"
    )
