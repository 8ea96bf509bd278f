"""This part measures `import` and `export` of a large fleet on the embedded store. Every figure is from one run."""

import os
import subprocess
import time

from benchmarks import fleet, tables
from lieutenant_shim.fleet import backup
from tests.support.processes import SHIM, environment


def measure(plane, folder, options):
    clusters, file = 10 * options.clusters, folder / "backup.yaml"
    _write_backup(file, clusters)
    print(f"\nA backup of {clusters:,} clusters and {file.stat().st_size / 2**20:.0f} MiB.")
    tables.head("Command", "Seconds", "Peak resident MiB")
    for title, *arguments in (
        ("`import --apply`", "import", "-f", file, "--apply"),
        ("`import`, with all of it there already", "import", "-f", file),
        ("`export`", "export"),
    ):
        tables.row(title, *_run(arguments, folder))


def _write_backup(file, clusters):
    """Write it in a process of its own, since a child's peak memory starts at that of its parent."""
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        return
    saved = backup.Backup()
    for number in range(clusters):
        saved.add(fleet.tenant(fleet.tenant_id(number)))
        saved.add(fleet.cluster(number, fleet.tenant_id(number)) | {"status": fleet.status(number)})
    with file.open("w", encoding="utf-8") as opened:
        opened.writelines(backup.dump(saved))
    os._exit(0)


def _run(arguments, folder):
    started, env = time.perf_counter(), environment(SHIM_DATA_DIR=folder / "data")
    with subprocess.Popen([SHIM, *arguments], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / 1024
