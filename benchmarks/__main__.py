"""Run each chosen part on a real control plane of its own, and print its table for docs/performance.md."""

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import etcd
from benchmarks.workloads import WORKLOADS
from tests.support import processes, released
from tests.support.plane import ControlPlane

# Each is a module with `measure(plane, folder, options)`.
PARTS = {
    "api": "each kind of request, beside the Go API and the API server alone",
    "ready": "from a POST until the cluster is filled, beside the Go API with its operator",
    "webhook": "a create through the webhook",
    "provisioning": "the controller making each owner's resources",
    "changes": "what one change costs the controller",
    "preview": "a `rollout` preview, beside a list of the clusters",
    "scale": "lists, memory, `status` and `rollout` in a large fleet",
    "knowledge": "the table, the lists of the embedded store, and what the history adds to memory and to a write",
    "restore": "the time and memory of `import` and `export` in a large fleet",
    "console": "the console's pages of the fleet and of one cluster, as the fleet grows",
    "hostile": "ordinary requests beside huge objects and slow clients",
}
TINY = {"clusters": 60, "requests": 10, "owners": 10, "burst": 4, "seconds": 3, "rounds": 1}


def parse():
    listed = "parts:\n" + "".join(f"  {name:14}{meaning}\n" for name, meaning in PARTS.items())
    parser = argparse.ArgumentParser(
        "./dev bench", description=__doc__, epilog=listed, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="default: all that the given paths allow")
    for flag, meaning in {
        "--etcd": "an etcd of version 3.6 or later; default: that of the tests",
        "--go-api": "the Go API's binary",
        "--operator": "the Lieutenant Operator's binary, for `ready`",
        "--syn-crds": "the folder of Project Syn's own CRDs, for `ready`",
    }.items():
        add(flag, type=existing, metavar="PATH", help=meaning)
    add(
        "--baseline",
        type=program,
        help="a commit, or a `lieutenant-shim` program, for `api` and `knowledge` to compare with",
    )
    for flag, default, meaning in (
        ("--rounds", 3, "how often each measurement is repeated"),
        ("--clusters", 1000, "the fleet's size; `changes` also takes a tenth of it, the large ones tenfold"),
        ("--requests", 150, "about how many requests one turn has"),
        ("--owners", 250, "how many clusters `provisioning` has"),
        ("--burst", 80, "how many clusters `ready` creates at once"),
        ("--seconds", 30, "how long the hostile clients of `hostile` go on"),
    ):
        add(flag, type=int, default=default, metavar="N", help=f"{meaning} ({default:,})")
    add(
        "--only", nargs="+", choices=[*WORKLOADS, "fill"], metavar="ROW", help=f"of `api`: {', '.join(WORKLOADS)}, fill"
    )
    add("--tiny", action="store_true", help="the smallest sizes, which only show that the benchmark runs")
    if parser.parse_args().tiny:
        parser.set_defaults(**TINY)
    options = parser.parse_args()

    has_peers = options.go_api and options.operator and options.syn_crds
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r} (there are: {', '.join(PARTS)})")
    if "ready" in options.parts and not has_peers:
        parser.error("`ready` needs --go-api, --operator and --syn-crds")
    for name, least in (TINY | {"requests": 1, "owners": 1, "burst": 1, "seconds": 1}).items():
        if getattr(options, name) < least:
            parser.error(f"--{name} must be at least {least}")
    options.parts = options.parts or [name for name in PARTS if name != "ready" or has_peers]
    return options


def existing(text):
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()


def program(text):
    if not Path(text).exists() and re.fullmatch(r"[0-9a-f]{7,40}", text):
        return released.Release(text).program
    return existing(text)


def describe(plane, options):
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kubernetes, version = plane.http.get(f"{plane.url}/version").json()["gitVersion"], etcd.version(plane)
    print(f"{os.cpu_count()} cores of {cpu[1] if cpu else platform.machine()}, Python {platform.python_version()},")
    print(f"kube-apiserver {kubernetes}, etcd {version}. Medians of {options.rounds}, with the least and the most.")
    if [int(number) for number in version.split(".")[:2]] < [3, 6]:
        print(
            f"Warning: on etcd {version} the API server may be unable to answer lists from its cache, which flatters "
            "ours. Publish only figures from etcd 3.6 or later: give its path with --etcd.",
            file=sys.stderr,
        )


def run(name, options):
    with tempfile.TemporaryDirectory() as folder, ControlPlane(folder, options.etcd, realistic=True) as plane:
        if name == options.parts[0]:
            describe(plane, options)
        if name == "ready":
            plane.install_crds(options.syn_crds)
        else:
            plane.install_crds("-", processes.shim("crds").stdout)
        print(f"\n## {name}: {PARTS[name]}", flush=True)
        importlib.import_module(f"benchmarks.{name}").measure(plane, Path(folder), options)


def main():
    options, failed = parse(), []
    for name in options.parts:
        started = time.monotonic()
        try:
            run(name, options)
        except Exception:  # The other parts can still be measured.
            traceback.print_exc()
            failed.append(name)
        print(f"\nThat took {time.monotonic() - started:.0f} s.", flush=True)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


main()
