import codecs
import json

import pytest
import yaml

from lieutenant_shim import yamlfiles

CLEAN = """\
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: base
spec:
  displayName: Zürich 😀
  globalGitRepoRevision: main
  gitRepoRevision: main
  compilePipeline:
    enabled: true
    pipelineFiles:
      ci.yml: |
        one
        two
"""
EXPECTED = yaml.safe_load(CLEAN)
HEAD = "apiVersion: syn.tools/v1alpha1\nkind: TenantTemplate\nmetadata: {name: base}\n"
ITEM = {key: EXPECTED[key] for key in ("metadata", "spec")}

SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "files joined by cat": b"---\n" + codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "empty documents": f"---\n# nothing\n---\n{CLEAN}...\n---\n{{}}\n---\nnull\n".encode(),
    "comments": CLEAN.replace("main\n", "main  # for now\n").encode(),
    "anchors": CLEAN.replace("main", "&r main", 1).replace(": main", ": *r").encode(),
    "merge keys": CLEAN.replace("  gitRepoRevision: main", "  <<: [{gitRepoRevision: main, displayName: x}]").encode(),
    "yes for true": CLEAN.replace("true", "yes").encode(),
    "json with escapes": json.dumps(EXPECTED, indent="\t").encode(),
    "json from jq": f'{{"apiVersion": "v1", "kind": "Secret"}}\n{json.dumps(EXPECTED)}'.encode(),
    "json array": json.dumps([EXPECTED]).encode(),
    "kubectl's list": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [EXPECTED]}).encode(),
    "typed list": json.dumps({**EXPECTED, "kind": "TenantTemplateList", "items": [ITEM]}).encode(),
    "beside another project's kind": f"{CLEAN}---\napiVersion: other.io/v1\nkind: TenantTemplate\n".encode(),
}


def load(folder, content):
    (folder / "a.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return yamlfiles.load_templates(folder)


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, way):
    assert load(tmp_path, SAVED[way]) == [EXPECTED]


@pytest.mark.parametrize("text", ["no", "y", "1.10", "010", "0x1F", "1e3", "1_000", "2024-01-01", ".inf", "True"])
def test_unquoted_text_stays_as_typed_and_is_noted(tmp_path, text):
    (template,) = load(tmp_path, f"{HEAD}spec:\n  clusterTemplate:\n    facts:\n      a: {text}\n      {text}: b\n")
    assert template["spec"]["clusterTemplate"]["facts"] == {"a": text, text: "b"}
    assert {problem.path[-1] for problem in yamlfiles.load([tmp_path])[0].unquoted} == {"a", text}


def test_fields_of_a_newer_operator_are_kept_and_typed_as_kubectl_types_them(tmp_path):
    (template,) = load(tmp_path, HEAD + "spec: {future: [n, 1:30, 1e3, 0644, 2024-01-01, ~, !!str 1, '1']}")
    assert template["spec"]["future"] == [False, "1:30", 1000.0, 420, "2024-01-01", None, "1", "1"]


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
LADDER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(80))


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (HEAD + "spec:\n  displayName: {{ .Name }}\n", "5:16", "single quotes"),
        (HEAD + "spec:\n  displayName: {{ .Name }}-x\n", "5:16", "single quotes"),
        (HEAD + 'spec:\n  displayName: "{{ index .Labels "a" }}"\n', "5:35", "double quotes inside"),
        (HEAD + "spec:\n  displayName: 'open\n\n", "5:16", "quoted scalar"),
        (HEAD + "spec:\n\tdisplayName: a\n", "5:1", "plain spaces"),
        ("kind:\xa0Tenant\nspec: {}\n", "1:6", "no-break space"),
        ("```yaml\n" + HEAD, "1:1", "Markdown"),
        (HEAD + "spec: {}\nspec: {}\n", "5:1", "'spec' is also on line 4"),
        (HEAD + HEAD, "4:1", "put --- between"),
        ('{"kind": "a",\n "kind": "b"}', "2:2", "also on line 1"),
        (f"{HEAD}---\n{HEAD}", "7:12", "TenantTemplate base is also at"),
        (HEAD + "spec:\n  displayname: a\n", "5:3", "did you mean displayName?"),
        (HEAD + "spec:\n  repoName: a\n", "5:3", "belongs under gitRepoTemplate"),
        (HEAD + "spec:\n  gitRepoTemplate:\n    clusterTemplate: {}\n", "6:5", "one level up"),
        (HEAD.replace("base", "base, labels: {lieutenant-shim.dev/extends: a}"), "3:33", "under annotations"),
        (HEAD + "spec:\n  deletionPolicy: Keep\n", "5:3", "'Retain'"),
        (HEAD + "spec:\n  displayName: [a]\n", "5:3", "string"),
        (HEAD.replace("TenantTemplate", "Tenanttemplate"), "2:1", "should be TenantTemplate"),
        (HEAD.replace("v1alpha1", "v1"), "1:1", "should be syn.tools/v1alpha1"),
        (HEAD.replace("kind", "Kind"), "1:1", "'kind'"),
        (HEAD.replace("name: base", ""), "3:1", "metadata.name: is missing"),
        ("\nhello\n", "2:1", "expected a manifest"),
        (HEAD.encode() + "# Zürich".encode("latin-1"), "4", "UTF-8"),
        (HEAD.encode("utf-16-le"), "1:2", "UTF-8"),
        (HEAD + "# é\x1b", "4:4", "U+001B"),
        ('{"kind": "\\ud800"}', "1:10", "surrogate"),
        (HEAD + "spec: !!python/object:os.system a", "4:7", "unknown YAML tag"),
        (HEAD + "spec: &a [*a]", "4:11", "no anchor"),
        (HEAD + "<<: a", "4:5", "merges a map"),
        pytest.param("- " * 100_000, "1:129", "limit of 64", id="deep yaml"),
        pytest.param("[" * 100_000, "1", "limit of 64", id="open brackets"),
        pytest.param("[" * 100 + "]" * 100, "1:65", "limit of 64", id="deep json"),
        pytest.param(LADDER, "64:12", "limit of 64", id="deep aliases"),
        pytest.param(BOMB, "7:22", "10 MiB", id="alias bomb"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, content, place, words):
    with pytest.raises(yamlfiles.ManifestError) as caught:
        load(tmp_path, content)
    assert str(caught.value).startswith(f"{tmp_path / 'a.yaml'}:{place}:")
    assert words in caught.value.reason


def test_a_folder_gives_its_manifest_files_only(tmp_path):
    wanted = ["a.YAML", "b.yml", "sub/c.json"]
    others = ["kustomization.yaml", "Kustomization.yml", ".a.yaml", "a.yaml~", "#a.yaml", "a.md", ".git/a.yaml"]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert yamlfiles.files(tmp_path) == [tmp_path / name for name in wanted]


def test_a_mounted_config_map_gives_each_file_once(tmp_path):
    (tmp_path / "..2024_01_01").mkdir()
    (tmp_path / "..2024_01_01/base.yaml").write_text(CLEAN)
    (tmp_path / "..data").symlink_to("..2024_01_01")
    (tmp_path / "base.yaml").symlink_to("..data/base.yaml")
    (tmp_path / "removed.yaml").symlink_to("..data/removed.yaml")
    assert yamlfiles.load_templates(tmp_path) == [EXPECTED]


def test_a_file_that_is_named_twice_is_read_once(tmp_path):
    load(tmp_path, CLEAN)
    assert len(yamlfiles.load([tmp_path, str(tmp_path / "a.yaml")])) == 1


def test_a_missing_folder_is_an_error_rather_than_an_empty_library(tmp_path):
    with pytest.raises(yamlfiles.ManifestError, match="gone:1:1: cannot read it"):
        yamlfiles.load_templates(tmp_path / "gone")
