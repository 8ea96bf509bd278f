"""Calls to the API server as one identity: JSON in, JSON out, and always within a deadline."""

import http.client
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import urllib3

from lieutenant_shim import errors
from lieutenant_shim.kube import encoding, failures, memory, wire
from lieutenant_shim.kube.connection import Connection
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.names import Kind

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"

CALL_SECONDS = 8
SLOW_PAGE_SECONDS = 60  # To fill one page by label, the API server may decode every object. This is its own limit.
MAX_RETRY_SECONDS = 10
PAGE_SIZE = 40
PAGE_COST = 6 * memory.MIB
_USUAL_BYTES = 64 * 1024
_LARGE_COST = 3 * memory.MIB  # Of the longest answer, before it is decoded.

Query = Mapping[str, str | int]


class _Request(NamedTuple):
    method: str
    path: str
    query: Query | None
    headers: dict[str, str]
    payload: bytes | None
    seconds: float
    sent: list[tuple[dict[str, str], wire.Answer]] | None = None
    """A first attempt that is under way already, with the identity that it went as."""


class _TooLong(Exception):
    """The answer was left unread."""


def url(kind: Kind, namespace: str = "", name: str | None = None, subresource: str = "") -> str:
    """The path of a collection, or with `name` of one object. No name can lead to another path."""
    for segment in (name, namespace or None):
        if segment is not None and (segment in ("", ".", "..") or "/" in segment or "%" in segment):
            raise errors.BadRequest(f"{segment!r} cannot be the name of a Kubernetes object")
    segments = [*(["namespaces", namespace] if namespace else []), kind.plural, name, subresource]
    root = f"/apis/{kind.api_version}" if kind.group else f"/api/{kind.api_version}"
    return "/".join([root, *(quote(segment, safe=":") for segment in segments if segment)])


@dataclass(frozen=True, repr=False)
class Client:
    connection: Connection
    token: str | None = None
    """The caller's bearer token. None is the service's own identity."""
    user: str = ""
    """Whom to impersonate. Only then do objects keep their managedFields, since only then do we apply."""
    warnings: list[str] | None = field(default=None, compare=False)
    """Collects the API server's warnings, such as an admission policy's."""
    retries: int = field(default=0, kw_only=True)
    """How often to wait for Retry-After and try again after a 429."""

    def impersonating(self, user: str) -> "Client":
        return replace(self, user=user)

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Query | None = None,
        content_type: str = JSON,
        accept: str = JSON,
        seconds: float = CALL_SECONDS,
    ) -> Manifest:
        """One request. Only a read is repeated, once, if its connection breaks."""
        headers = {"Accept": accept, "Content-Type": content_type}
        payload = None if body is None else encoding.encode(body, as_yaml=content_type == APPLY_PATCH)
        answer = self._fetch(_Request(method, path, query, headers, payload, seconds))
        if method == "GET":  # A write has landed by now, and its share covers what it read or sent before.
            memory.claim(memory.cost(answer))
        return self._decode(answer)

    def get_each(self, paths: Sequence[str]) -> list[Manifest]:
        """Those of the objects that exist. The API server works on the later ones while we wait for the first."""
        found = []
        with ExitStack() as under_way:
            requests = (_Request("GET", path, None, {"Accept": JSON}, None, CALL_SECONDS) for path in paths)
            for request in [self._begun(request, under_way) for request in requests]:
                with suppress(errors.NotFound):
                    found.append(self._decode(self._fetch(request)))
        return found

    def version(self, path: str) -> str:
        """An object's resourceVersion. It needs the same right and is as fresh as reading the object, but is short."""
        table = self.call("GET", path, query={"includeObject": "None"}, accept=_accept("Table"))
        return str(table["metadata"].get("resourceVersion"))

    def pages(self, path: str, query: Query | None = None, *, metadata_only: bool = False) -> Iterator[Manifest]:
        """One consistent list, a page at a time. Kubernetes pages by count, so large objects get short pages.

        The API server prepares each page while the caller works on the one before.
        """
        headers = {"Accept": _accept("PartialObjectMetadataList") if metadata_only else JSON}
        query = dict(query or {})
        limit = most = PAGE_SIZE * (10 if metadata_only else 1)
        request = _for_page(path, query | {"limit": limit}, headers)
        with ExitStack() as under_way:
            while True:
                text = self._page(request, alone=limit == 1)
                under_way.close()
                cost = memory.cost(text or b"")
                if text is None or (cost > 2 * PAGE_COST and limit > 1):
                    limit = 1
                    request = _for_page(path, query | {"limit": limit}, headers)
                    continue
                memory.claim(cost)
                page = self._decode(text)
                del text
                if not (following := page["metadata"].get("continue")):
                    yield page
                    return
                query["continue"], limit = following, max(1, min(most, 2 * limit, limit * PAGE_COST // cost))
                request = self._begun(_for_page(path, query | {"limit": limit}, headers), under_way)
                yield page

    def _page(self, request: _Request, *, alone: bool) -> bytes | None:
        """None if it takes too long or is too large, and could be shorter."""
        try:
            return self._fetch(request, inf if alone else PAGE_COST / 3)
        except _TooLong:
            return None
        except errors.Unavailable as error:
            if request.seconds < CALL_SECONDS and isinstance(error.__cause__, TimeoutError):
                return None
            raise

    def items(self, path: str, query: Query | None = None, *, metadata_only: bool = False) -> Iterator[Manifest]:
        for page in self.pages(path, query, metadata_only=metadata_only):
            yield from page.pop("items", None) or ()

    @contextmanager
    def watch(
        self, path: str, query: Query, seconds: int, *, metadata_only: bool = False
    ) -> Iterator[Iterator[Manifest]]:
        """Open a watch that the server ends after `seconds`. We give up on a silent one soon after."""
        query = {**query, "watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": seconds}
        headers = {"Accept": _accept("PartialObjectMetadata") if metadata_only else JSON}
        with self._open(_Request("GET", path, query, headers, None, seconds + 2)) as response:
            yield map(self._decode, response.lines())

    def _decode(self, text: bytes) -> Manifest:
        return encoding.decode(text, managed_fields=bool(self.user))

    def _begun(self, request: _Request, under_way: ExitStack) -> _Request:
        """Send a read now, to be fetched later. If too many are under way like that, it is sent only then."""
        if not self.connection.reads_ahead.acquire(blocking=False):
            return request
        under_way.callback(self.connection.reads_ahead.release)
        with _failing_as_unavailable():
            answer = under_way.enter_context(closing(self._send(request, identity := self._identity())))
        return request._replace(sent=[(identity, answer)])

    def _fetch(self, request: _Request, most: float = inf) -> bytes:
        throttled, may_repeat = 0, request.method == "GET"
        while True:
            try:
                return self._attempt(request, most)
            except errors.Throttled as error:
                throttled += 1
                if throttled > self.retries:
                    raise
                time.sleep(min(error.retry_after, MAX_RETRY_SECONDS))
            except errors.Unavailable as error:
                if not may_repeat or not isinstance(error.__cause__, wire.Broken):
                    raise
                may_repeat = False

    def _attempt(self, request: _Request, most: float) -> bytes:
        with ExitStack() as turn:
            turn.enter_context(self.connection.turn())
            started = time.monotonic()
            with self._open(request) as response:
                text = _read(response, started + request.seconds, _USUAL_BYTES)
                if len(text) > _USUAL_BYTES:
                    turn.close()  # The API server has done its part, and others must not wait while we wait.
                    memory.claim(_LARGE_COST if request.method == "GET" else 0)
                    text += _read(response, time.monotonic() + request.seconds, most)
                if len(text) > most:
                    raise _TooLong
                return text

    @contextmanager
    def _open(self, request: _Request) -> Iterator[wire.Answer]:
        with _failing_as_unavailable():
            if request.sent:
                identity, first = request.sent.pop()
            else:
                first = self._send(request, identity := self._identity())
            with closing(first):
                first.read_head()
                if first.status != 401 or self.token is not None or not self.connection.rotated(identity):
                    yield self._checked(first, request)
                    return
            with closing(self._send(request, self._identity())) as second:
                second.read_head()
                yield self._checked(second, request)

    def _send(self, request: _Request, identity: dict[str, str]) -> wire.Answer:
        connection, headers = self.connection, [*request.headers.items(), *identity.items()]
        if self.token is None and not self.user:
            headers += connection.impersonation
        target = connection.prefix + request.path + (f"?{urlencode(request.query)}" if request.query else "")
        pool = connection.own_pool if self.token is None else connection.callers_pool
        return pool.send(request.method, target, headers, request.payload, request.seconds)

    def _checked(self, response: wire.Answer, request: _Request) -> wire.Answer:
        if self.warnings is not None:
            self.warnings.extend(map(_warning_text, response.header(b"warning")))
        if response.status >= 300:
            body = _read(response, time.monotonic() + request.seconds, 4 * memory.MIB)
            raise failures.from_response(response.status, body, "".join(response.header(b"retry-after")[:1]))
        return response

    def _identity(self) -> dict[str, str]:
        own = self.token is None
        headers = self.connection.own_headers() if own else {"Authorization": f"Bearer {self.token}"}
        headers["User-Agent"] = "lieutenant-shim"  # Also the field manager's name.
        if self.user:
            headers["Impersonate-User"] = self.user
        return headers


@contextmanager
def _failing_as_unavailable() -> Iterator[None]:
    try:
        yield
    except (urllib3.exceptions.HTTPError, http.client.HTTPException, OSError) as error:
        raise errors.Unavailable(f"no answer from Kubernetes: {error}") from error


def _for_page(path: str, query: Query, headers: dict[str, str]) -> _Request:
    seconds: float = CALL_SECONDS
    if query["limit"] != 1 and "labelSelector" not in query:  # It is asked for in shorter pages if it is slow.
        seconds = CALL_SECONDS / 2
    elif "labelSelector" in query or "continue" in query:  # To give up now would lose the pages so far.
        seconds = SLOW_PAGE_SECONDS
    return _Request("GET", path, query, headers, None, seconds)


def _accept(kind: str) -> str:
    return f"{JSON};as={kind};g=meta.k8s.io;v=v1"


def _warning_text(header: str) -> str:
    return re.sub(r"\\(.)", r"\1", header.partition('"')[2].rpartition('"')[0])


def _read(response: wire.Answer, deadline: float, most: float) -> bytes:
    """To the end, or past `most` bytes. The socket's timeout starts afresh with every byte, hence the deadline."""
    chunks, size = [], 0
    while size <= most and (chunk := response.read()):
        chunks.append(chunk)
        size += len(chunk)
        if time.monotonic() > deadline:
            raise TimeoutError("it took too long to send")
    return b"".join(chunks)
