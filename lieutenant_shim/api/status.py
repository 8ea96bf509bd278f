"""This is the route /status, with the parameters that select objects there and in the lists."""

import threading

from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.api import parameters
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import selection, status, views
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names

_QUEUE_SECONDS = 30


def selection_of(req: Request) -> selection.Selection:
    """Return what the query selects. A parameter that is empty counts as left out, as it does in Lieutenant."""
    asked = (parameters.every(req, name) for name in parameters.SELECTION)
    return selection.parse(*(filter(None, values) for values in asked))


class Status:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._turn = threading.Lock()  # A report takes a core, and holds all tenants in memory.

    def on_get(self, req: Request, resp: Response) -> None:
        store, chosen = ApiRequest(self._service, req, resp, *parameters.SELECTION).caller.store, selection_of(req)
        for kind in (names.TENANT, names.CLUSTER, names.TENANT_TEMPLATE):
            store.authorize("list", kind)
        if not self._turn.acquire(timeout=_QUEUE_SECONDS):
            raise errors.Unavailable("too many status reports are under way")
        try:
            found = status.Status(store, read_library(store), self._service.settings, chosen)
            # Copied, because orjson's buffer has room to spare.
            objects = sorted((status.order(each), bytes(memoryview(views.encode(each)))) for each in found.objects())
        finally:
            self._turn.release()
        listed = b",".join(encoded for _, encoded in objects)
        resp.data = b'{"templates":%b,"objects":[%b]}' % (views.encode(found.templates()), listed)
