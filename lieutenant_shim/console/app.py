"""This module adds the console's routes to an application."""

from collections.abc import Callable
from functools import partial

import falcon
from falcon import Request, Response

from lieutenant_shim.console import editing, library, lists, objects, rendering, sign_in
from lieutenant_shim.console.visit import ROOT, Visit
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.server import origins, statuses

Handler = Callable[..., None]


class _Page:
    """A page calls its handler for a GET, and for a POST of one of its forms."""

    def __init__(self, service: Service, handler: Handler) -> None:
        self._service, self._handler = service, handler

    def on_get(self, req: Request, resp: Response, **params: str) -> None:
        origins.check_same_origin(req)  # Also without a cookie, or another site could sign a user in as somebody else.
        req.context.visit = visit = Visit(self._service, req, resp)
        visit.read_fields()
        self._handler(visit, **params)

    on_post = on_get


def add(app: falcon.App[Request, Response], service: Service) -> None:
    handlers: dict[str, Handler] = {
        "": partial(lists.show, kind=names.CLUSTER),
        "/tenants": partial(lists.show, kind=names.TENANT),
        "/order": partial(editing.order, kind=names.CLUSTER),
        "/add-tenant": partial(editing.order, kind=names.TENANT),
        "/clusters/{id}/install": objects.install,
        "/templates": library.show_all,
        "/templates/{name}": library.show_one,
        "/sign-in": sign_in.sign_in,
        "/sign-out": sign_in.sign_out,
    }
    for kind in (names.TENANT, names.CLUSTER):
        for end, handler in (("", objects.show), ("/change", editing.change), ("/delete", objects.remove)):
            handlers[f"/{kind.plural}/{{id}}{end}"] = partial(handler, kind=kind)
    for route, each in handlers.items():
        app.add_route(ROOT + route, _Page(service, each))
    app.add_static_route(f"{ROOT}/static", rendering.STATIC)


def serves(req: Request) -> bool:
    return f"{req.path}/".startswith(f"{ROOT}/")


def show_failure(service: Service, req: Request, resp: Response, error: Exception) -> None:
    """Answer a failed request with a page that says why, and how to go on."""
    visit = req.context.get("visit") or Visit(service, req, resp)
    reason = statuses.fail(req, resp, error)
    if resp.status_code == 401 and not visit.proxy_token:
        sign_in.ask(visit)
    else:
        visit.render("failure.html", status=resp.status_code, reason=reason, no_route=not req.uri_template)
