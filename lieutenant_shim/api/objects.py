"""/tenants and /clusters."""

import falcon
from falcon import Request, Response

from lieutenant_shim.api import bodies, parameters, status
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import cluster_status, create, delete, ids, listing, search, update, views
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind


class Objects:
    def __init__(self, service: Service, kind: Kind) -> None:
        self._service, self._kind = service, kind
        self._model = bodies.Tenant if kind == names.TENANT else bodies.Cluster

    def on_get(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp)
        sort_by = parameters.one(req, "sort_by", "", *listing.SORT_KEYS) or "id"
        found = search.entries(call.caller, self._kind, status.selection_of(req), sort_by)
        call.warn(found.problems)
        call.answer_list(found.entries)

    def on_post(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp)
        call.answer_outcome(self._kind, create.create(call.caller, self._kind, call.body(self._model)))

    def on_get_one(self, req: Request, resp: Response, id: str) -> None:
        ApiRequest(self._service, req, resp).answer_stored(self._kind, ids.existing(id))

    def on_patch_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        changed = update.patch(call.caller, self._kind, ids.existing(id), call.body(self._model))
        call.answer_outcome(self._kind, changed)

    def on_put_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        stored = update.put(call.caller, self._kind, ids.existing(id), call.body(self._model))
        call.answer_outcome(self._kind, stored)

    def on_delete_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        if self._kind == names.TENANT and parameters.one(req, "cascade", "true", "false") == "true":
            outcomes = delete.cascade(call.caller, ids.existing(id))
            resp.data = views.encode({"objects": [delete.describe(call.caller, each) for each in outcomes]})
        else:
            outcomes, resp.status = [delete.delete(call.caller, self._kind, ids.existing(id))], falcon.HTTP_204
        call.warn(problem for outcome in outcomes for problem in outcome.problems)

    def on_post_compile_meta(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        call.warn(
            cluster_status.set_compile_meta(call.caller, ids.existing(id), call.body(bodies.CompileMeta)).problems
        )
        resp.status = falcon.HTTP_204

    def on_post_token(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        call.answer_outcome(self._kind, cluster_status.reset_token(call.caller, ids.existing(id)))
