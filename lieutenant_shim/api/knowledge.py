"""These routes tell what is known of the fleet beyond its objects: the table, and each object's history."""

from falcon import Request, Response

from lieutenant_shim.api import parameters, status
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import history, spreadsheet, table, views
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind

_KINDS = {"cluster": names.CLUSTER, "tenant": names.TENANT}


class Fleet:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get(self, req: Request, resp: Response) -> None:
        call = ApiRequest(
            self._service, req, resp, "kind", "columns", "where", "sort_by", "format", *parameters.SELECTION
        )
        kind = _KINDS[parameters.one(req, "kind", *_KINDS) or "cluster"]
        accepted = "csv" if req.client_prefers(["application/json", "text/csv"]) == "text/csv" else "json"
        as_csv = (parameters.one(req, "format", "json", "csv") or accepted) == "csv"
        columns, where = parameters.every(req, "columns"), parameters.every(req, "where")
        query = table.Query(status.selection_of(req), columns, where, parameters.one(req, "sort_by"))
        found = table.read(call.caller, kind, query)
        call.warn(found.problems)
        resp.vary = ["Accept"]
        if as_csv:
            resp.content_type, resp.downloadable_as = spreadsheet.MEDIA_TYPE, f"{kind.plural}.csv"
        resp.data = spreadsheet.encode(found) if as_csv else views.encode(found.rows)


class History:
    def __init__(self, service: Service, kind: Kind) -> None:
        self._service, self._kind = service, kind

    def on_get(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        found = history.read(call.caller.store, call.caller.find(self._kind, id))
        call.warn(found.problems)
        resp.data = views.encode(found.entries)
