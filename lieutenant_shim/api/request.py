"""This module gives a handler what it needs from a request, and its ways to answer."""

from collections.abc import Iterable, Mapping
from typing import Any

import falcon

from lieutenant_shim import errors
from lieutenant_shim.api import answers, parameters
from lieutenant_shim.fleet import json_text, tokens, versions, views
from lieutenant_shim.fleet.listing import Entry
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server import origins, reading


class ApiRequest:
    """An ApiRequest is a request with a token. Its query may hold only the `known` parameters."""

    def __init__(self, service: Service, req: falcon.Request, resp: falcon.Response, *known: str) -> None:
        self._service, self._req, self._resp = service, req, resp
        if not (token := reading.bearer_token(req)):
            raise errors.Unauthenticated("send a token in the header 'Authorization: Bearer <token>'")
        parameters.check(req, *known)
        self._token = token
        self.caller = service.caller(self._token, dry_run=parameters.is_dry_run(req))
        self._base = origins.base_url(req)
        self._as_manifest = parameters.one(req, "view", "manifest")
        self.warnings: list[str] = []
        req.context.warnings = self.warnings

    def body(self, verb: str, kind: Kind, name: str = "") -> views.View:
        """Return the body as it was sent. A large one is read only for a caller who has the write's first right."""
        return json_text.decode(reading.read(self._req, lambda: self.caller.store.authorize(verb, kind, name)))

    def refuse_body(self, *harmless: bytes) -> None:
        """Raise `BadRequest` if there is a body, which may hold options that the route would not heed."""

        def refuse() -> None:
            raise errors.BadRequest("this route takes no body, so nothing was done: for a dry run, add ?dryRun=All")

        if reading.read(self._req, refuse).strip() not in (b"", *harmless):
            refuse()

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
        self._resp.etag = versions.of(manifest) or None
        self.answer(manifest, view, 201 if created else 200)

    def answer_stored(self, kind: Kind, name: str) -> None:
        if not self._as_manifest and (entry := self._service.backend.watched(self._token, kind, name)):
            self._resp.etag = entry.version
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
