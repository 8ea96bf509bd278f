"""`./dev generate` writes the files in deploy/ that are derived from the models and from the kustomize folders."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import yaml

from lieutenant_shim.model import crds, resources
from tests.support import tools


class _Dumper(yaml.SafeDumper):
    """This writes text of several lines as a block, so that a generated file can be read."""

    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def built(*folders, namespace="RELEASE-NAMESPACE"):
    """Return the objects of kustomize folders. The chart puts its own namespace in the place of the default."""
    with tempfile.TemporaryDirectory() as overlay:
        listed = [os.path.relpath(tools.ROOT / folder, Path(overlay).resolve()) for folder in folders]
        Path(overlay, "kustomization.yaml").write_text(json.dumps({"namespace": namespace, "resources": listed}))
        text = subprocess.check_output([tools.find("kubectl"), "kustomize", overlay], text=True)
    objects = list(yaml.safe_load_all(text))
    for each in objects:
        if each["kind"].startswith("ValidatingAdmissionPolicy"):  # kustomize does not know that they are cluster-wide.
            each["metadata"].pop("namespace", None)
    return sorted(objects, key=lambda each: (each["kind"], each["metadata"]["name"]))


def definitions():
    """Return the text of each file of CRDs, by its path."""
    found = {"deploy/crds/syn.tools.yaml": crds.of_syn(), "deploy/controller/crds.yaml": resources.definitions()}
    return {path: _text("lieutenant_shim/model", *objects) for path, objects in found.items()}


def charts():
    """Return the text of each file that a chart loads, by its path."""
    everything = built("deploy/crds", "deploy/beside-operator")
    guarded = [each for each in everything if "lieutenant-shim.dev/keep" in each["metadata"].get("labels", {})]
    rest = [each for each in everything if each not in guarded]
    return {
        "deploy/chart-crds/files/crds.yaml": _text("deploy/crds and deploy/controller", guarded),
        "deploy/chart/files/install.yaml": _text("deploy/beside-operator", rest),
        "deploy/chart/files/monitoring.yaml": _text("deploy/monitoring", built("deploy/monitoring")),
        "deploy/chart/files/access.yaml": _text("templates/access", built("templates/access")),
        "deploy/chart/files/library.yaml": _text("templates", built("templates")),
    }


def stale(files):
    """Return those of the files whose objects differ from what is on disk."""
    return {path: text for path, text in files.items() if _objects((tools.ROOT / path).read_text()) != _objects(text)}


def _objects(text):
    return list(yaml.load_all(text, yaml.CSafeLoader))


def _text(source, *documents):
    unshared = json.loads(json.dumps(documents))  # YAML would write shared parts as aliases.
    text = yaml.dump_all(unshared, Dumper=_Dumper, sort_keys=False, width=110)
    return f"# Generated from {source} by `./dev generate`. Do not edit.\n{text}"


if __name__ == "__main__":
    for step in (definitions, charts):  # In this order, since the charts hold the CRDs.
        for path, text in stale(step()).items():
            (tools.ROOT / path).write_text(text)
