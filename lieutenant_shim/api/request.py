"""What every handler needs from a request, and the ways it can answer."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import falcon

from lieutenant_shim import errors
from lieutenant_shim.api import answers, bodies, parameters, rights
from lieutenant_shim.fleet import tokens, views
from lieutenant_shim.fleet.listing import Entry
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server import reading

_BEARER = re.compile(r"bearer\s+([!-~]+)", re.IGNORECASE)


def base_url(req: falcon.Request) -> str:
    """The scheme comes from the headers that the Go API reads, in its order."""
    forwarded = (
        req.get_header("X-Forwarded-Proto")
        or req.get_header("X-Forwarded-Protocol")
        or ("https" if req.get_header("X-Forwarded-Ssl") == "on" else req.get_header("X-Url-Scheme", default=""))
    )
    forwarded = forwarded.partition(",")[0].strip().lower()
    return f"{forwarded if forwarded in ('http', 'https') else req.scheme}://{req.netloc}"


class ApiRequest:
    """A request with a token. All of its query is checked here, before anything is written."""

    def __init__(self, service: Service, req: falcon.Request, resp: falcon.Response) -> None:
        self._service, self._req, self._resp = service, req, resp
        if not (bearer := _BEARER.fullmatch(req.get_header("Authorization", default="").strip())):
            raise errors.Unauthenticated("send a token in the header 'Authorization: Bearer <token>'")
        self._token = bearer[1]
        self.caller = service.caller(self._token, dry_run=parameters.is_dry_run(req))
        self._base = base_url(req)
        self._as_manifest = parameters.one(req, "view", "manifest")
        self.warnings: list[str] = []
        req.context.warnings = self.warnings

    def body(self, model: type[bodies.Body]) -> views.View:
        raw = reading.read(self._req, lambda: rights.check(self.caller.store, self._req))
        return bodies.parse(raw, model, self.warnings, patch=self._req.method == "PATCH")

    def answer(self, manifest: Manifest, view: Any, status: int = 200) -> None:
        shown = paths.patched(manifest, {"metadata": {"managedFields": None}}) if self._as_manifest else view
        self._resp.status, self._resp.data = status, views.encode(shown)

    def warn(self, problems: Iterable[Problem]) -> None:
        self.warnings += map(str, problems)

    def answer_outcome(self, kind: Kind, outcome: Outcome) -> None:
        self.warn(outcome.problems)
        self.answer_object(kind, outcome.manifest, created=not outcome.before)

    def answer_object(self, kind: Kind, manifest: Manifest, *, created: bool = False) -> None:
        view = views.of(kind, manifest)
        if url := self._install_urls({view["id"]: tokens.unused(manifest)}, created=created).get(view["id"]):
            view["installURL"] = url
        self.answer(manifest, view, 201 if created else 200)

    def answer_stored(self, kind: Kind, name: str) -> None:
        if not self._as_manifest and (entry := self._service.backend.watched(self._token, kind, name)):
            answers.send_one(self._resp, entry, self._install_urls({entry.id: entry.token}))
        else:
            self.answer_object(kind, self.caller.find(kind, name))

    def answer_list(self, entries: list[Entry]) -> None:
        answers.send_list(self._resp, entries, self._install_urls({entry.id: entry.token for entry in entries}))

    def _install_urls(self, unused: Mapping[str, tokens.Token | None], *, created: bool = False) -> dict[str, str]:
        """Return the URLs to show. A failure is only a warning, since a write may have landed by now."""
        if not self._service.bootstrap or self._as_manifest:
            return {}
        try:
            return self._service.bootstrap.urls(self.caller, self._base, unused, created=created)
        except errors.ShimError as error:
            self.warnings.append(f"cannot show installURL now: {error}")
            return {}
