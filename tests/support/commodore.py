"""The real Commodore, in an environment of its own because it pins its dependencies.

A test module gets the session fixture `commodore`, the executable's path, with this line:

    pytest_plugins = ["tests.support.commodore"]

PYTEST_DONT_REWRITE: so that it may also be imported before pytest loads it as a plugin.
"""

import fcntl
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import tools

PACKAGE = "syn-commodore==1.35.1"
BUNDLER = "github.com/jsonnet-bundler/jsonnet-bundler/cmd/jb@v0.6.0"


@pytest.fixture(scope="session")
def commodore(request):
    """Its interpreter is `commodore.with_name("python")`."""
    return (request.config.getoption("--commodore") or _installed()).resolve()


@pytest.fixture(scope="session")
def jb():
    """Return the path of jsonnet-bundler, which a compilation runs. Only Go's module proxy has it."""
    program = tools.CACHE / BUNDLER.rpartition("/")[2].replace("@", "-") / "jb"
    if not shutil.which("jb") and not program.exists():
        env = os.environ | {"GOBIN": str(program.parent), "CGO_ENABLED": "0"}
        done = subprocess.run([tools.find("go"), "install", BUNDLER], env=env, capture_output=True, text=True)
        if done.returncode:
            tools.lacking(f"cannot install {BUNDLER}: {' '.join(done.stderr.split())[-300:]}")
    return shutil.which("jb") or program


def _installed():
    prefix = tools.CACHE / PACKAGE.replace("==", "-")
    tools.CACHE.mkdir(parents=True, exist_ok=True)
    with (tools.CACHE / "commodore.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((prefix / "installed").exists() and (prefix / "bin/python").exists()):
            uv = shutil.which("uv") or tools.lacking("installing Commodore needs uv on the PATH; or give --commodore")
            for step in (
                ["venv", "--clear", "--python", sys.executable, prefix],
                ["pip", "install", "--compile-bytecode", "--python", prefix, PACKAGE],
            ):
                done = subprocess.run([uv, *step], cwd=tools.CACHE, capture_output=True, text=True, timeout=900)
                if done.returncode:
                    tools.lacking(f"cannot install {PACKAGE}: {' '.join(done.stderr.split())[-300:]}")
            (prefix / "installed").touch()
    return prefix / "bin/commodore"
