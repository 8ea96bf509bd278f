"""Small templates, written in a line, and the shipped ones."""

import yaml

from lieutenant_shim import bundled
from tests.support.kube import template

REPOSITORIES = {"path": "repos", "repoName": "{{ .Name }}"}
DEFAULT = template("default", gitRepoTemplate=REPOSITORIES, clusterTemplate={"gitRepoTemplate": REPOSITORIES})


def apply_shipped(kube):
    """Apply the shipped library, with the repositories of its example."""
    for folder in (bundled.TEMPLATES, bundled.TEMPLATES / "example"):
        kube.kubectl("apply", "--kustomize", folder)


def facts(name, extends=None, **values):
    return template(name, extends, clusterTemplate={"facts": values})


def marked(manifest, **marks):
    """With our annotations. A value that is no string is written as YAML, and `for_` stands for `for`."""
    ours = {
        f"lieutenant-shim.dev/{key.rstrip('_')}": value if isinstance(value, str) else yaml.safe_dump(value)
        for key, value in marks.items()
    }
    metadata = manifest["metadata"]
    return manifest | {"metadata": metadata | {"annotations": metadata.get("annotations", {}) | ours}}
