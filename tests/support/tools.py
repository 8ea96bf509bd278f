"""Finds the programs that the tests run, and installs missing ones from conda-forge."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs
import pytest

ROOT = Path(__file__).parents[2]
CACHE = platformdirs.user_cache_path("lieutenant-shim-tests")
PACKAGES = {
    "etcd": "etcd",
    "kube-apiserver": "kubernetes-server=1.34",
    "kube-controller-manager": "kubernetes-server=1.34",
    "kubectl": "kubernetes-client=1.34",
    "go": "go-nocgo=1.26",
    "gitea": "gitea=1.25",
    "oauth2-proxy": "oauth2-proxy=7",
    "helm": "kubernetes-helm",
}


def lacking(reason):
    """Skip on a machine that cannot have something. CI must have everything."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def find(program):
    search = os.pathsep.join(filter(None, [os.environ.get("KUBEBUILDER_ASSETS"), os.environ.get("PATH")]))
    if found := shutil.which(program, path=search):
        return found
    prefix = CACHE / PACKAGES[program].replace("=", "-")
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            # In a process of its own, which takes the installer's threads and memory with it.
            done = subprocess.run([sys.executable, __file__, PACKAGES[program], prefix], capture_output=True, text=True)
            if not (prefix / "installed").exists():
                cause = done.stderr.strip().rpartition("\n")[2]
                lacking(f"{program} is not in KUBEBUILDER_ASSETS or on the PATH, and conda-forge has none: {cause}")
    return str(prefix / "bin" / program)


async def _install(package, prefix):
    import rattler

    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=False)
    (prefix / "installed").touch()


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
