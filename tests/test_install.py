"""Installed as users install it, with no checkout to lean on and no lock file."""

import shutil
import subprocess
import sys

import pytest

from tests.support import tools
from tests.support.processes import environment
from tests.support.service import Service


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(source, folder):
    run("uv", "build", "--python", sys.executable, "--out-dir", folder / "dist", cwd=source)  # By way of the sdist.
    return next(folder.glob("dist/*.whl"))


def git_url(source, folder):
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", ".", cwd=source)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
    run("git", *identity, "commit", "--message", "The working tree", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(("package", "command"), [(wheel, "lieutenant-shim serve"), (git_url, "lieutenant-api")])
def test_an_installed_copy_fills_from_the_shipped_library_and_describes_itself(tmp_path, package, command):
    if not (shutil.which("uv") and shutil.which("git")):
        tools.lacking("installing needs uv and git on the PATH")
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    shutil.copytree(tools.ROOT, source, ignore=shutil.ignore_patterns(".?*", "__pycache__", "dist"))
    run("uv", "venv", "--python", sys.executable, prefix, cwd=tmp_path)
    run("uv", "pip", "install", "--python", prefix, package(source, tmp_path), cwd=tmp_path)
    shutil.rmtree(source)
    assert list(prefix.glob("lib/*/site-packages/lieutenant_shim/_bundled/deploy/api/rbac.yaml"))  # For the doctor.

    program, *arguments = command.split()
    variables = {"SHIM_TOKEN": "secret", "SHIM_DATA_DIR": tmp_path / "data", "PYTHONPATH": ""}
    with Service(tmp_path, "secret", variables, [prefix / "bin" / program, *arguments], cwd=tmp_path) as api:
        tenant = api.ok("POST", "/tenants", {"displayName": "Acme"})
        cluster = api.ok("POST", "/clusters?view=manifest", {"tenant": tenant["id"], "template": "eks"})
        assert cluster["spec"]["gitRepoTemplate"]["repoName"] == cluster["metadata"]["name"]
        assert cluster["spec"]["facts"]["cloud"] == "aws"
        assert "/clusters" in api.ok("GET", "/openapi.json")["paths"]
        assert "/docs/assets/swagger-ui-bundle.js" in api.get("/docs").text
        assert api.get("/docs/assets/swagger-ui-bundle.js").ok
        assert cluster["metadata"]["name"] in api.get("/ui/").text
        assert api.get("/ui/static/console.css").ok
