import os
import pty
import subprocess

import pytest
import yaml

from lieutenant_shim import bundled
from tests.support.kube import manifest
from tests.support.processes import SHIM, environment, shim

URLS = {
    "--global-url": "https://git.acme.test/syn/defaults.git",
    "--tenants-url": "ssh://git@git.acme.test:2222/syn/customers",
    "--catalogs-url": "git@git.acme.test:catalogs",
}


def flags(**others):
    given = URLS | {f"--{name.replace('_', '-')}": value for name, value in others.items()}
    return [word for pair in given.items() for word in pair]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def filled(library):
    fleet = [manifest("Tenant", "t-a", {}), manifest("Cluster", "c-a", {"tenantRef": {"name": "t-a"}})]
    done = shim("render", "-", "--templates", library, stdin=yaml.safe_dump_all(fleet))
    assert (done.returncode, done.stderr) == (0, "")
    return [item["spec"] for item in yaml.safe_load_all(done.stdout)]


def test_the_example_is_the_shipped_library_and_can_be_repeated(tmp_path):
    for _ in range(2):
        assert shim("init", tmp_path / "a/b", "--example").returncode == 0
        assert contents(tmp_path / "a/b") == contents(bundled.TEMPLATES)


def test_with_a_secret_the_operator_manages_the_repositories(tmp_path):
    assert shim("init", tmp_path, *flags(git_secret="forge")).returncode == 0
    tenant, cluster = filled(tmp_path)
    secret = {"apiSecretRef": {"name": "forge"}}
    assert tenant["globalGitRepoURL"] == URLS["--global-url"]
    assert tenant["gitRepoTemplate"] == secret | {"path": "syn/customers", "repoName": "t-a"}
    assert cluster["gitRepoTemplate"] == secret | {"path": "catalogs", "repoName": "c-a"}


def test_without_a_secret_the_repositories_are_unmanaged_and_have_urls(tmp_path):
    assert shim("init", tmp_path, *flags(catalogs_url=" git@git.acme.test:catalogs/ ")).returncode == 0
    assert [(spec["gitRepoURL"], spec["gitRepoTemplate"]["repoType"]) for spec in filled(tmp_path)] == [
        ("ssh://git@git.acme.test:2222/syn/customers/t-a.git", "unmanaged"),
        ("git@git.acme.test:catalogs/c-a.git", "unmanaged"),
    ]


@pytest.mark.parametrize("secret", ["", "forge"])
def test_a_sites_library_has_no_placeholder_and_passes_lint_and_its_tests(tmp_path, secret):
    shim("init", tmp_path, *flags(git_secret=secret))
    assert not any(b"example.com" in path.read_bytes() for path in tmp_path.glob("*.yaml"))
    assert "0 errors, 0 warnings" in shim("lint", tmp_path).stderr
    assert shim("test", tmp_path).returncode == 0


@pytest.mark.slow
def test_in_a_terminal_it_asks_and_repeats_a_question_after_a_bad_answer(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "\n".join(["no URL", *URLS.values(), "forge", ""]).encode())
    command = [SHIM, "init", tmp_path / "asked"]
    done = subprocess.run(command, stdin=terminal, env=environment(), capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0, done.stderr
    shim("init", tmp_path / "told", *flags(git_secret="forge"))
    assert contents(tmp_path / "asked") == contents(tmp_path / "told")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([], "give --global-url, --tenants-url, --catalogs-url, or else --example"),
        ([*flags(), "--example"], "no other flag"),
        (flags(global_url="git.acme.test/syn/defaults.git"), "--global-url"),
        (flags(tenants_url="ssh://git@git.acme.test"), "ssh://git@HOST/GROUP"),
        (flags(tenants_url="ssh://git@git.acme.test/syn/acme.git"), "without a repository's name"),
        (flags(catalogs_url="ssh://git@git.acme.test/{{.Name}}"), "--catalogs-url"),
        (flags(host_keys="no-such-file"), "No such file"),
        (flags(host_keys=__file__), "as ssh-keyscan prints them"),
        (flags(git_secret="My Secret"), "the name of a Secret"),
    ],
)
def test_a_missing_or_bad_value_is_one_line_and_nothing_is_written(tmp_path, given, words):
    done = shim("init", tmp_path, *given, stdin="")
    assert (done.returncode > 0, len(done.stderr.splitlines()), contents(tmp_path)) == (True, 1, {})
    assert words in done.stderr


def test_it_copies_nothing_where_it_would_overwrite_a_file(tmp_path):
    (tmp_path / "sandbox.yaml").write_text("mine")
    done = shim("init", tmp_path, *flags())
    assert (done.returncode, "sandbox.yaml" in done.stderr) == (1, True)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_a_folder_that_cannot_be_made_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    done = shim("init", tmp_path / "file/library", "--example")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
