"""This module builds the API's application from its routes and the console's."""

from typing import Any

import falcon
import prometheus_client
import swagger_ui_bundle

from lieutenant_shim.api import failures, install, knowledge, middleware, objects, status, system, templates
from lieutenant_shim.console import app as console
from lieutenant_shim.fleet.phase_metrics import PhaseMetrics
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.server import load_shedding, origins, probes
from lieutenant_shim.settings import Settings


def create(settings: Settings) -> falcon.App[falcon.Request, falcon.Response]:
    service = Service(settings)
    app: falcon.App[falcon.Request, falcon.Response] = falcon.App()
    app.add_middleware([middleware.Observe(), load_shedding.Admit(), origins.GuardCookies(), middleware.Warn()])

    def handle(req: falcon.Request, resp: falcon.Response, error: Exception, params: dict[str, Any]) -> None:
        if settings.console and console.serves(req):
            console.show_failure(service, req, resp, error)
        else:
            failures.handle(req, resp, error, params)

    app.add_error_handler((Exception, falcon.HTTPError), handle)
    if settings.console:
        console.add(app, service)

    tenants, clusters = objects.Objects(service, names.TENANT), objects.Objects(service, names.CLUSTER)
    library, about = templates.Templates(service), system.System(service)
    for route, resource, suffix in (
        ("/tenants", tenants, None),
        ("/tenants/{id}", tenants, "one"),
        ("/tenants/{id}/history", knowledge.History(service, names.TENANT), None),
        ("/clusters", clusters, None),
        ("/clusters/{id}", clusters, "one"),
        ("/clusters/{id}/compileMeta", clusters, "compile_meta"),
        ("/clusters/{id}/bootstrapToken", clusters, "token"),
        ("/clusters/{id}/history", knowledge.History(service, names.CLUSTER), None),
        ("/fleet", knowledge.Fleet(service), None),
        ("/templates", library, None),
        ("/templates/{name}", library, "one"),
        ("/inputs", library, "inputs"),
        ("/status", status.Status(service), None),
        ("/install/steward.json", install.Install(service), None),
        ("/", about, "discovery"),
        ("/openapi.json", about, "openapi"),
        ("/docs", about, "docs"),
        ("/inventory", about, "inventory"),
    ):
        app.add_route(route, resource, suffix=suffix)
    prometheus_client.REGISTRY.register(PhaseMetrics(service.listing, service.backend.as_service()))
    probes.add(app, service.backend.check)
    app.add_static_route(system.ASSETS, swagger_ui_bundle.swagger_ui_path)
    return app
