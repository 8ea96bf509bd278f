"""These routes show the template library, which is read as the caller."""

from falcon import Request, Response

from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import catalog, ids, views
from lieutenant_shim.fleet.service import Service


class Templates:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get(self, req: Request, resp: Response) -> None:
        resp.data = views.encode(catalog.summaries(ApiRequest(self._service, req, resp).caller.store))

    def on_get_one(self, req: Request, resp: Response, name: str) -> None:
        call = ApiRequest(self._service, req, resp, "view")
        call.answer(*catalog.find(call.caller.store, ids.existing(name, "name")))
