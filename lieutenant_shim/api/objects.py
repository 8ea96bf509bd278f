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
        call.answer_list(search.entries(call.caller, self._kind, status.selection_of(req), sort_by))

    def on_post(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp)
        call.answer_object(self._kind, create.create(call.caller, self._kind, call.body(self._model)), 201)

    def on_get_one(self, req: Request, resp: Response, id: str) -> None:
        ApiRequest(self._service, req, resp).answer_stored(self._kind, ids.existing(id))

    def on_patch_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        changed = update.patch(call.caller, self._kind, ids.existing(id), call.body(self._model))
        call.answer_object(self._kind, changed)

    def on_put_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        stored, created = update.put(call.caller, self._kind, ids.existing(id), call.body(self._model))
        call.answer_object(self._kind, stored, 201 if created else 200)

    def on_delete_one(self, req: Request, resp: Response, id: str) -> None:
        caller = ApiRequest(self._service, req, resp).caller
        cascade = self._kind == names.TENANT and parameters.one(req, "cascade", "true", "false") == "true"
        deleted = delete.delete(caller, self._kind, ids.existing(id), cascade=cascade)
        if cascade:
            resp.data = views.encode({"objects": [each.as_json() for each in deleted]})
        else:
            resp.status = falcon.HTTP_204

    def on_post_compile_meta(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        cluster_status.set_compile_meta(call.caller, ids.existing(id), call.body(bodies.CompileMeta))
        resp.status = falcon.HTTP_204

    def on_post_token(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp)
        call.answer_object(self._kind, cluster_status.reset_token(call.caller, ids.existing(id)))
