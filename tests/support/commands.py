"""Runs a command on the store that a running service has."""

import json

from lieutenant_shim.model import names
from tests.support.processes import shim


def run(api, *arguments, status=0, stdin=None, token=None, server=None):
    """On Kubernetes as the admin, unless `token` is another's. Checks the exit status."""
    if api.kube:
        kubeconfig = api.kube.plane.kubeconfig(token or api.kube.plane.admin_token, server=server)
        variables = {"KUBECONFIG": kubeconfig, "NAMESPACE": api.kube.namespace}
    else:
        variables = {"SHIM_DATA_DIR": api.data_dir}
    done = shim(*arguments, stdin=stdin, **variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_json(api, *arguments, **options):
    return json.loads(run(api, *arguments, "-o", "json", **options).stdout)


def stored(api):
    """Every tenant's and cluster's manifest, by id."""
    return {
        item["id"]: api.manifest(f"/{kind}/{item['id']}")
        for kind in ("tenants", "clusters")
        for item in api.ok("GET", f"/{kind}")
    }


def as_saved(view):
    """An answer of the API, without what a restore gives it anew."""
    annotations = {key: value for key, value in view.get("annotations", {}).items() if key != names.TAKE_OVER}
    return view | {"installURL": None, "annotations": annotations}
