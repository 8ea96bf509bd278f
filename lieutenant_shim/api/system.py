"""The routes that need no token: discovery, probes, metrics and the API's description."""

from functools import cache
from importlib import metadata

import falcon
import orjson
import prometheus_client
import yaml
from falcon import Request, Response

from lieutenant_shim import bundled, errors
from lieutenant_shim.api import documents
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import Manifest

ASSETS = "/docs/assets"
VERSION = metadata.version("lieutenant-shim")


class System:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get_discovery(self, req: Request, resp: Response) -> None:
        settings = self._service.settings
        found: Manifest = {"apiVersion": VERSION}
        if settings.oidc_client_id or settings.oidc_discovery_url:
            found["oidc"] = {"clientId": settings.oidc_client_id, "discoveryUrl": settings.oidc_discovery_url}
        if settings.vault_addr:
            method = {"loginMethod": settings.vault_login_method} if settings.vault_login_method else {}
            found["vault"] = {"addr": settings.vault_addr, **method}
        resp.data = orjson.dumps(found)

    def on_get_health(self, req: Request, resp: Response) -> None:
        resp.content_type, resp.text = falcon.MEDIA_TEXT, "ok"

    def on_get_ready(self, req: Request, resp: Response) -> None:
        self._service.backend.check()
        self.on_get_health(req, resp)

    def on_get_metrics(self, req: Request, resp: Response) -> None:
        if req.get_header("X-Forwarded-For") is not None:  # An Ingress sets this, and Prometheus does not.
            raise errors.Forbidden("the metrics are not served through a proxy: scrape the pods")
        resp.content_type, resp.data = prometheus_client.CONTENT_TYPE_LATEST, prometheus_client.generate_latest()

    def on_get_openapi(self, req: Request, resp: Response) -> None:
        resp.data = _openapi()

    def on_get_docs(self, req: Request, resp: Response) -> None:
        resp.content_type, resp.text = falcon.MEDIA_HTML, documents.render("docs.html", assets=ASSETS, version=VERSION)

    def on_get_inventory(self, req: Request, resp: Response) -> None:
        raise errors.NotSupported("there is no inventory: a cluster's dynamicFacts hold what Steward reports")

    on_post_inventory = on_get_inventory


@cache
def _openapi() -> bytes:
    description = yaml.safe_load(bundled.OPENAPI.read_bytes())
    description["info"]["version"] = VERSION
    return orjson.dumps(description)
