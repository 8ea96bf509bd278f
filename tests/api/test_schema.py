"""openapi.yaml says what the service does. For a longer run, set SCHEMATHESIS_FLAGS="--max-time 600 --seed 2"."""

import os
import subprocess
import sys
from functools import reduce
from operator import getitem
from pathlib import Path

import falcon.inspect
import pytest
import yaml

from lieutenant_shim import bundled
from lieutenant_shim.api import app
from lieutenant_shim.fleet import bodies
from lieutenant_shim.settings import Settings
from tests.support.kube import Kube, rule
from tests.support.library import apply_shipped
from tests.support.processes import environment
from tests.support.service import EmbeddedService, KubernetesService

QUICK = "--phases examples,fuzzing --max-examples 15 --seed 1"
CONFIG = """
[generation]
database = "none"

# The embedded store answers 501 for Steward's routes.
[checks.not_a_server_error]
expected-statuses = ["2xx", "4xx", "501"]

# A random id would only ever get a 404, and never reach the code behind it.
[[operations]]
include-operation-id = "updateTenant"
parameters = { "path.id" = "t-fixed" }

[[operations]]
include-operation-id = ["updateCluster", "postClusterCompileMeta", "resetBootstrapToken"]
parameters = { "path.id" = "c-fixed" }
"""
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture(params=["embedded", "kubernetes"])
def library_api(request, tmp_path):
    """With the shipped library, under which most generated tenants are complete."""
    if request.param == "embedded":
        with EmbeddedService(tmp_path, bundled.TEMPLATES) as api:
            yield api
    else:
        with KubernetesService(tmp_path, Kube(request.getfixturevalue("plane"))) as api:
            apply_shipped(api.kube)
            api.token = api.kube.account("fuzzer", [rule("tenants clusters clusters/status tenanttemplates", "*")])
            yield api


def test_generated_requests_get_no_500_and_no_answer_outside_the_schema(library_api, tmp_path):
    api, protected = library_api, {"annotations": {"syn.tools/protected-delete": "true"}}
    api.ok("POST", "/tenants", {"id": "t-fixed"} | protected)
    api.ok("POST", "/clusters", {"id": "c-fixed", "tenant": "t-fixed"} | protected)
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {api.token}", "--checks", CHECKS, "--suppress-health-check", "all"),
        *os.environ.get("SCHEMATHESIS_FLAGS", QUICK).split(),
    ]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert '"status":500' not in api.process.output
    assert '"method":"PATCH","path":"/clusters/c-fixed","status":200' in api.process.output


def test_the_routes_of_the_app_and_of_the_description_agree(tmp_path):
    routes = falcon.inspect.inspect_routes(
        app.create(Settings(store="embedded", data_dir=tmp_path, token="x", console=False))
    )
    served = {(route.path, item.method.lower()) for route in routes for item in route.methods if not item.internal}
    paths = yaml.safe_load(bundled.OPENAPI.read_text())["paths"]
    described = {(path, method) for path in paths for method in paths[path] if method != "parameters"}
    assert served == described | {("/inventory", "get"), ("/inventory", "post")}


@pytest.mark.parametrize(
    ("model", "name", "ignored"),
    [
        (bodies.Tenant, "TenantInput", {"gitRepo.deployKey", "gitRepo.hostKeys"}),
        (bodies.Cluster, "ClusterInput", {"installURL"}),
        (bodies.CompileMeta, "CompileMeta", set()),
    ],
)
def test_the_bodies_have_the_fields_and_types_of_the_description(model, name, ignored):
    def fields(schema, root, path=""):
        if "$ref" in schema:
            return fields(reduce(getitem, schema["$ref"].split("/")[1:], root), root, path)
        found = {(path, schema["type"])} if schema.get("type") not in (None, "null") else set()
        for part in (*schema.get("anyOf", ()), *schema.get("allOf", ())):
            found |= fields(part, root, path)
        for key, child in schema.get("properties", {}).items():
            found |= fields(child, root, f"{path}.{key}".lstrip("."))
        for key in ("items", "additionalProperties"):
            found |= fields(schema[key], root, f"{path}.*") if isinstance(schema.get(key), dict) else set()
        return found

    description, ours = yaml.safe_load(bundled.OPENAPI.read_text()), model.model_json_schema()
    described = fields(description["components"]["schemas"][name], description)
    as_text = {(path, type_) for path, type_ in described if path.endswith("*") and type_ in ("number", "boolean")}
    assert {each for each in fields(ours, ours) if each[0] not in ignored} == described - as_text
