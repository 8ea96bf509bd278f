"""The route /install/steward.json trades a bootstrap token for the manifests that install Steward."""

from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.api import documents, parameters
from lieutenant_shim.fleet import tokens
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.server import origins


class Install:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get(self, req: Request, resp: Response) -> None:
        bootstrap, settings = self._service.bootstrap, self._service.settings
        if not bootstrap:
            raise errors.NotSupported(tokens.NEEDS_KUBERNETES)
        if not (secret := parameters.one(req, "token")):
            raise errors.BadRequest("the parameter token is missing: use the cluster's installURL")
        api = settings.api_host or origins.base_url(req)
        cluster, token = bootstrap.redeem(secret)
        resp.cache_control = ["no-store"]
        resp.text = documents.render(
            "steward.json.j2", api=api, cluster=cluster, token=token, image=settings.steward_image
        )
