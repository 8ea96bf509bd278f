"""These routes show the template library, which is read as the caller."""

from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.api import parameters
from lieutenant_shim.api.request import ApiRequest
from lieutenant_shim.fleet import catalog, forms, ids, input_schema, views
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names

_KINDS = {"tenant": names.TENANT, "cluster": names.CLUSTER}


class Templates:
    def __init__(self, service: Service) -> None:
        self._service = service

    def on_get(self, req: Request, resp: Response) -> None:
        resp.data = views.encode(catalog.summaries(ApiRequest(self._service, req, resp).caller.store))

    def on_get_one(self, req: Request, resp: Response, name: str) -> None:
        call = ApiRequest(self._service, req, resp, "view")
        call.answer(*catalog.find(call.caller.store, ids.existing(name, "name")))

    def on_get_inputs(self, req: Request, resp: Response) -> None:
        caller = ApiRequest(self._service, req, resp, "kind", "tenant", "template", "templates").caller
        kind, tenant = parameters.one(req, "kind", *_KINDS), parameters.one(req, "tenant")
        listed = ",".join([*parameters.every(req, "template"), *parameters.every(req, "templates")])
        if not kind:
            raise errors.BadRequest("the parameter kind is required: tenant or cluster")
        templates = list(dict.fromkeys(listed.replace(",", " ").split()))
        resp.data = views.encode(input_schema.of(forms.form(caller, _KINDS[kind], tenant, templates)))
