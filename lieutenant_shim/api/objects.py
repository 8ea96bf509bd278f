"""These are the routes under /tenants and /clusters."""

import falcon
from falcon import Request, Response

from lieutenant_shim.api import parameters, status
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import cluster_status, create, delete, ids, last_seen, listing, search, update, views
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind


class Objects:
    def __init__(self, service: Service, kind: Kind) -> None:
        self._service, self._kind = service, kind

    def on_get(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp, "sort_by", *parameters.SELECTION)
        sort_by = parameters.one(req, "sort_by", "", *listing.SORT_KEYS) or "id"
        found = search.entries(call.caller, self._kind, status.selection_of(req), sort_by)
        call.warn(found.problems)
        call.answer_list(found.entries)

    def on_post(self, req: Request, resp: Response) -> None:
        call = ApiRequest(self._service, req, resp, "view")
        call.answer_outcome(self._kind, create.create(call.caller, self._kind, call.body("create", self._kind)))

    def on_get_one(self, req: Request, resp: Response, id: str) -> None:
        ApiRequest(self._service, req, resp, "view").answer_stored(self._kind, ids.existing(id))

    def on_patch_one(self, req: Request, resp: Response, id: str) -> None:
        call, expected = ApiRequest(self._service, req, resp, "view"), parameters.expected_versions(req)
        body = call.body("get", self._kind, id)
        outcome = update.patch(call.caller, self._kind, id, body, expected)
        if self._kind == names.CLUSTER:
            last_seen.note(call.caller, outcome.manifest, has_facts=body.get("dynamicFacts") is not None)
        call.answer_outcome(self._kind, outcome)

    def on_put_one(self, req: Request, resp: Response, id: str) -> None:
        call, expected = ApiRequest(self._service, req, resp, "view"), parameters.expected_versions(req)
        body = call.body("get", self._kind, id)
        call.answer_outcome(self._kind, update.put(call.caller, self._kind, id, body, expected))

    def on_delete_one(self, req: Request, resp: Response, id: str) -> None:
        call = ApiRequest(self._service, req, resp, *(["cascade"] if self._kind == names.TENANT else []))
        call.refuse_body()
        expected = parameters.expected_versions(req)
        if parameters.one(req, "cascade", "true", "false") == "true":
            outcomes = delete.cascade(call.caller, id, expected)
            resp.data = views.encode({"objects": [delete.describe(call.caller, each) for each in outcomes]})
        else:
            outcomes, resp.status = [delete.delete(call.caller, self._kind, id, expected)], falcon.HTTP_204
        call.warn(problem for outcome in outcomes for problem in outcome.problems)

    def on_post_compile_meta(self, req: Request, resp: Response, id: str) -> None:
        call, expected = ApiRequest(self._service, req, resp), parameters.expected_versions(req)
        body = call.body("get", cluster_status.KIND, id)
        call.warn(cluster_status.set_compile_meta(call.caller, id, body, expected).problems)
        resp.status = falcon.HTTP_204

    def on_post_token(self, req: Request, resp: Response, id: str) -> None:
        call, expected = ApiRequest(self._service, req, resp, "view"), parameters.expected_versions(req)
        call.refuse_body(b"{}")
        call.answer_outcome(self._kind, cluster_status.reset_token(call.caller, id, expected))
