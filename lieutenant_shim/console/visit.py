"""This module gives a page what it needs from a request, and its ways to answer."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

import falcon
from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.console import rendering
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model.names import Kind
from lieutenant_shim.server import origins, reading

ROOT = "/ui"
COOKIE = "lieutenant-shim-token"

T = TypeVar("T")
Fields = Iterable[tuple[str, str]]

_MAX_FIELDS = 5000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Visit:
    """A Visit is one request of a browser. Asking for its `caller` raises `Unauthenticated` if nobody is signed in."""

    def __init__(self, service: Service, req: Request, resp: Response) -> None:
        self.service, self.req, self.resp = service, req, resp
        self.is_post = req.method == "POST"
        self.root = req.root_path + ROOT
        self.path = req.path.removeprefix(ROOT)
        self.proxy_token = reading.bearer_token(req)
        self.token = self.proxy_token or unquote(req.cookies.get(COOKIE, ""))
        self.user: str | None = None
        """This is the user's name, once the token has been checked."""
        self.fields: list[tuple[str, str]] = []
        """These are the parameters of the query, or the fields of a posted form."""
        resp.set_headers(_HEADERS)

    def read_fields(self) -> None:
        text = self.req.query_string
        if self.is_post:
            text = reading.read(self.req, lambda: self.caller).decode(errors="replace")
        try:
            self.fields = parse_qsl(text, keep_blank_values=True, max_num_fields=_MAX_FIELDS)
        except ValueError as error:
            raise errors.TooLarge(f"the form has more than the limit of {_MAX_FIELDS:,} fields") from error

    def one(self, name: str) -> str:
        """Return the last value of a field without the space around it, or ''."""
        return dict(self.fields).get(name, "").strip()

    def every(self, name: str) -> list[str]:
        """Return the different values of a field that are not blank."""
        return list(dict.fromkeys(value.strip() for key, value in self.fields if key == name and value.strip()))

    @property
    def confirmation(self) -> str:
        """Return the value of the button that asks for a write. A link can never press it."""
        return self.one("confirm") if self.is_post else ""

    @cached_property
    def caller(self) -> Caller:
        if not self.token:
            raise errors.Unauthenticated("nobody is signed in")
        caller = self.service.caller(self.token, cause="console")
        self.user = caller.name
        return caller

    def may(self, verb: str, kind: Kind, name: str = "") -> bool:
        """Tell whether the user has a right, so that a page offers only what can be done."""
        with suppress(errors.Forbidden):
            self.caller.store.authorize(verb, kind, name)
            return True
        return False

    @property
    def is_secure(self) -> bool:
        return origins.base_url(self.req).startswith("https:")

    def url(self, *parts: str, query: Fields | Mapping[str, str] = ()) -> str:
        """Return the link to a page, such as `url("clusters", "c-moss")`."""
        path = "/".join(quote(part, safe="") for part in parts)
        return f"{self.root}/{path}?{urlencode(list(_pairs(query)), safe=',/:')}".removesuffix("?")

    def here(self, query: Fields | Mapping[str, str] = ()) -> str:
        """Return the link to this page with another query."""
        return self.url(*self.path.split("/")[1:], query=query)

    def varied(self, **changes: str | list[str]) -> str:
        """Return the link to this page with some parameters replaced. It leads to the first page of a list."""
        kept = [(key, value) for key, value in self.fields if value and key not in (*changes, "page", "done")]
        new = [(key, each) for key, value in changes.items() for each in ([value] if isinstance(value, str) else value)]
        return self.here([*kept, *(pair for pair in new if pair[1])])

    def render(self, page: str, /, **values: Any) -> None:
        self.resp.content_type = falcon.MEDIA_HTML
        self.resp.text = rendering.render(page, visit=self, url=self.url, **values)

    def redirect(self, url: str, status: int = 303) -> None:
        self.resp.status, self.resp.content_type = status, falcon.MEDIA_HTML
        self.resp.set_header("Location", url)


def _pairs(query: Fields | Mapping[str, str]) -> Fields:
    return query.items() if isinstance(query, Mapping) else query


def unless_refused(read: Callable[[], T]) -> tuple[T | None, str]:
    """Return one part of a page, or else the reason why it is missing, so that the rest of the page still shows."""
    try:
        return read(), ""
    except errors.Unauthenticated:
        raise
    except errors.ShimError as error:
        return None, str(error)
