"""This is the route /status, with the parameters that select objects there and in the lists."""

from falcon import Request, Response

from lieutenant_shim.api import parameters
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import selection, status
from lieutenant_shim.fleet.service import Service


def selection_of(req: Request) -> selection.Selection:
    """Return what the query selects. A parameter that is empty counts as left out, as it does in Lieutenant."""
    asked = (parameters.every(req, name) for name in parameters.SELECTION)
    return selection.parse(*(filter(None, values) for values in asked))


class Status:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp, *parameters.SELECTION)
        resp.data = status.report(call.caller, selection_of(req), call.warn)
