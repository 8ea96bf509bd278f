"""A released commit from this repository's history, installed with its own lock file into the cache folder."""

import fcntl
import shutil
import subprocess
import sys

import pytest

from tests.support import tools
from tests.support.processes import environment

COMMITS = ["66af921", "ca48f32"]


class Release:
    """`program` is its lieutenant-shim, and `source` its tree."""

    def __init__(self, commit):
        self.source = tools.CACHE / f"release-{commit}"
        self.program = self.source / ".venv/bin/lieutenant-shim"
        self.source.mkdir(parents=True, exist_ok=True)
        with (self.source / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not ((self.source / "installed").exists() and self.program.with_name("python").exists()):
                self._install(commit)
                (self.source / "installed").touch()

    def shim(self, *arguments, **variables):
        command, env = [self.program, *map(str, arguments)], environment(PYTHONPATH="", **variables)
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)

    def _install(self, commit):
        if not (shutil.which("uv") and shutil.which("git")):
            tools.lacking("installing a release needs uv and git on the PATH")
        archive = subprocess.run(["git", "archive", commit], cwd=tools.ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip(f"needs a clone whose history has the commit {commit}")
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=self.source, check=True)
        done = subprocess.run(
            ["uv", "sync", "--frozen", "--no-dev", "--no-editable", "--python", sys.executable],
            cwd=self.source,
            env=environment(UV_PROJECT_ENVIRONMENT=self.source / ".venv"),
            capture_output=True,
            text=True,
            timeout=900,
        )
        if done.returncode:
            tools.lacking(f"cannot install the release {commit}: {' '.join(done.stderr.split())[-300:]}")
