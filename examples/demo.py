"""`./dev demo` serves a made-up fleet from a temporary folder. It takes the flags of `serve`."""

import random
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from os import environ
from pathlib import Path

from lieutenant_shim import bundled
from lieutenant_shim.fleet import create, update
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names, times
from lieutenant_shim.settings import Settings

TENANTS = {
    "acme": "Acme Corporation",
    "alpenbahn": "Alpenbahn AG",
    "borealis": "Borealis Energy",
    "cafe-lumiere": "Café Lumière",
    "fjord-media": "Fjord Media",
    "helix": "Helix Diagnostics",
    "kestrel": "Kestrel Logistics",
    "northwind": "Northwind Traders",
    "platform": "Platform team",
    "tidewater": "Tidewater Insurance",
}
PLATFORMS = [
    (["openshift-exoscale"], "ch-gva-2"),
    (["eks"], "eu-central-1"),
    (["gke"], "europe-west6"),
    (["aks"], "switzerlandnorth"),
    (["cloudscale", "rke2"], "rma"),
    (["exoscale", "k3s"], "ch-dk-2"),
]
PURPOSES = {
    "prod": "Production",
    "stage": "Staging",
    "dev": "Development",
    "data": "Data platform",
    "edge": "Edge",
    "ci": "Build runners",
    "dr": "Disaster recovery",
    "lab": "Lab",
}
VERSIONS = {"v1.34.3": 5, "v1.33.7": 9, "v1.32.11": 5, "v1.31.14": 2, "v1.29.15": 1}
COMPONENTS = ("argocd", "cert-manager", "cilium", "metrics-server", "prometheus", "steward")


def fill(data_dir, templates):
    """Store the fleet, and then edit a template, so that a rollout has something to do."""
    data_dir.mkdir()
    shutil.copytree(bundled.TEMPLATES, templates)
    service = Service(Settings(store="embedded", data_dir=data_dir, templates=templates, token="demo"))
    caller, draw = service.caller("demo"), random.Random(3)
    with caller.store.transaction():
        for name, title in TENANTS.items():
            named = ["unmanaged", "sandbox" if name == "platform" else "production"]
            create.create(caller, names.TENANT, {"id": name, "displayName": title, "templates": named})
            for purpose in list(PURPOSES)[: draw.randint(5, len(PURPOSES))]:
                _add_cluster(caller, draw, name, purpose)
        create.create(caller, names.TENANT, {"id": "wren", "displayName": "Wren Robotics"})
        for body in ({"id": "wren-pilot", "tenant": "wren"}, {"id": "zephyr-trial", "tenant": "zephyr"}):
            create.create(caller, names.CLUSTER, body | {"displayName": "Trial"})
        override = {"facts": {"maintenance_window": "friday-2200"}, "annotations": {names.PROTECTED: "true"}}
        update.patch(replace(caller, cause="console"), names.CLUSTER, "c-acme-prod", override)
    service.backend.database.close()
    production = templates / "production.yaml"
    production.write_text(production.read_text().replace("tokenLifeTime: 2h", "tokenLifeTime: 1h"))


def _add_cluster(caller, draw, tenant, purpose):
    platform, region = draw.choice(PLATFORMS)
    terms = ["guaranteed-availability", "maintenance-tuesday"] if purpose == "prod" else []
    body = {
        "id": f"{tenant}-{purpose}",
        "tenant": tenant,
        "displayName": f"{TENANTS[tenant].split()[0]} {PURPOSES[purpose].lower()}",
        "templates": [*platform, *terms, *(["channel-fast", "sandbox"] if purpose in ("dev", "lab") else [])],
        "facts": {"region": region},
    }
    luck = 0 if purpose == "prod" else draw.random()
    if luck > 0.88:
        create.create(caller, names.CLUSTER, body)
        return
    cluster = create.create(caller, names.CLUSTER, body | _reports(draw)).manifest
    age = timedelta(hours=draw.randint(3, 200)) if luck > 0.78 else timedelta(minutes=draw.randint(1, 14))
    caller.service.activities.change(cluster, lambda kept: kept._replace(last_seen=times.stamp(times.now() - age)))


def _reports(draw):
    """Return what Steward and Commodore would have sent."""

    def checkout(version):
        return {"version": version, "gitSha": draw.randbytes(20).hex()}

    (version,) = draw.choices(list(VERSIONS), list(VERSIONS.values()))
    kubernetes = {"major": "1", "minor": version.split(".")[1], "gitVersion": version, "platform": "linux/amd64"}
    compiled = {
        "lastCompile": times.stamp(times.now() - timedelta(hours=draw.randint(1, 90))),
        "global": checkout("main"),
        "tenant": checkout("main"),
        "instances": {name: checkout(f"v{draw.randint(1, 9)}.{draw.randint(0, 12)}.0") for name in COMPONENTS},
    }
    return {"dynamicFacts": {"kubernetesVersion": kubernetes, "nodes": draw.randint(3, 40)}, "compileMeta": compiled}


def main():
    with tempfile.TemporaryDirectory(prefix="lieutenant-shim-demo-") as folder:
        data_dir, templates = Path(folder, "data"), Path(folder, "templates")
        fill(data_dir, templates)
        flags = ["--store", "embedded", "--data-dir", data_dir, "--templates", templates, *sys.argv[1:]]
        command = [sys.executable, "-m", "lieutenant_shim", "serve", *flags]
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the folder is removed then too.
        with subprocess.Popen(command, env=environ | {"SHIM_TOKEN": ""}) as server:
            with suppress(KeyboardInterrupt):
                server.wait()
            server.terminate()
    return server.returncode


if __name__ == "__main__":
    sys.exit(main())
