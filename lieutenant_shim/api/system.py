"""These routes need no token: discovery and the API's description."""

from functools import cache
from importlib import metadata

import falcon
import orjson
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

    def on_get_openapi(self, req: Request, resp: Response) -> None:
        resp.data = orjson.dumps(_openapi() | {"servers": [{"url": req.root_path or "/"}]})

    def on_get_docs(self, req: Request, resp: Response) -> None:
        urls = {"assets": req.root_path + ASSETS, "openapi": f"{req.root_path}/openapi.json"}
        resp.content_type, resp.text = falcon.MEDIA_HTML, documents.render("docs.html", version=VERSION, **urls)

    def on_get_inventory(self, req: Request, resp: Response) -> None:
        raise errors.NotSupported("there is no inventory: a cluster's dynamicFacts hold what Steward reports")

    on_post_inventory = on_get_inventory


@cache
def _openapi() -> Manifest:
    description: Manifest = yaml.safe_load(bundled.OPENAPI.read_bytes())
    description["info"]["version"] = VERSION
    return description
