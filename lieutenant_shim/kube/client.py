"""A client calls the API server as one identity, with JSON in and out, and always within a deadline."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import urllib3

from lieutenant_shim import errors
from lieutenant_shim.kube import encoding, failures, pools
from lieutenant_shim.kube.connection import Connection
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.names import Kind

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"

CALL_SECONDS = 8
PAGE_SECONDS = 60  # To fill one page by label, the API server may decode every object. This is its own limit.
MAX_RETRY_SECONDS = 10
PAGE_SIZE = 25  # Each object may take 1.5 MiB, and a second of the API server's time.
_READS_AT_ONCE = 4

Query = Mapping[str, str | int]


class _Request(NamedTuple):
    method: str
    path: str
    query: Query | None
    headers: dict[str, str]
    payload: bytes | None = None


def url(kind: Kind, namespace: str = "", name: str | None = None, subresource: str = "") -> str:
    """Return the path of a collection, or with `name` of one object. No name can lead to another path."""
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
    """This is the caller's bearer token, or None for the service's own identity."""
    user: str = ""
    """The client impersonates this user, if any."""
    warnings: list[str] | None = field(default=None, compare=False)
    """This list collects the API server's warnings, such as an admission policy's."""
    retries: int = field(default=0, kw_only=True)
    """After a 429, the client waits for Retry-After and tries again up to so many times."""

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
        """Send one request and return its answer. Only a read is repeated, once, if its connection breaks in time."""
        payload = None if body is None else encoding.encode(body, as_yaml=content_type == APPLY_PATCH)
        request = _Request(method, path, query, {"Accept": accept, "Content-Type": content_type}, payload)
        answer = encoding.decode(self._fetch_patiently(request, seconds))
        if "kind" not in answer and "gitVersion" not in answer:  # Only /version has no kind.
            raise errors.Unavailable("the answer does not come from a Kubernetes API server")
        return answer

    def get_each(self, paths: Sequence[str]) -> list[Manifest]:
        """Return those of a few objects that exist, in about the time of one."""

        def get(path: str) -> Manifest | None:
            with suppress(errors.NotFound):
                return self.call("GET", path)
            return None

        with ThreadPoolExecutor(_READS_AT_ONCE) as threads:
            return list(filter(None, threads.map(get, paths) if len(paths) > 1 else map(get, paths)))

    def version(self, path: str) -> str:
        """Return an object's resourceVersion. This needs the same right as reading it, and is as fresh."""
        table = self.call("GET", path, query={"includeObject": "None"}, accept=_accept("Table"))
        return str(table["metadata"].get("resourceVersion"))

    def pages(self, path: str, query: Query | None = None, *, metadata_only: bool = False) -> Iterator[encoding.Page]:
        """Yield one consistent list, a page at a time."""
        headers = {"Accept": _accept("PartialObjectMetadataList") if metadata_only else JSON}
        query = {**(query or {}), "limit": PAGE_SIZE * (10 if metadata_only else 1)}
        while True:
            page = encoding.decode_page(self._fetch_patiently(_Request("GET", path, query, headers), PAGE_SECONDS))
            yield page
            if not (following := page.metadata.get("continue")):
                return
            query["continue"] = following

    def items(self, path: str, query: Query | None = None, *, metadata_only: bool = False) -> Iterator[Manifest]:
        for page in self.pages(path, query, metadata_only=metadata_only):
            yield from page.items

    @contextmanager
    def watch(
        self, path: str, query: Query, seconds: int, *, metadata_only: bool = False
    ) -> Iterator[Iterator[Manifest]]:
        """Open a watch that the server ends after `seconds`. We give up on a silent one soon after."""
        query = {**query, "watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": seconds}
        request = _Request("GET", path, query, {"Accept": _accept("PartialObjectMetadata") if metadata_only else JSON})
        with _failing_as_unavailable():
            response = self._open(request, seconds + 2, stream=True)
            try:
                yield map(encoding.decode, response)
            finally:
                response.close()
                response.release_conn()

    def _fetch_patiently(self, request: _Request, seconds: float) -> bytes:
        for _ in range(self.retries):
            try:
                return self._fetch(request, seconds)
            except errors.Throttled as error:
                time.sleep(min(error.retry_after, MAX_RETRY_SECONDS))
        return self._fetch(request, seconds)

    def _fetch(self, request: _Request, seconds: float) -> bytes:
        with self.connection.turn(), _failing_as_unavailable():
            deadline = time.monotonic() + seconds
            try:
                return self._open(request, seconds).data
            except urllib3.exceptions.HTTPError:
                if request.method != "GET" or (left := deadline - time.monotonic()) <= 0:
                    raise
            pools.distrust_idle_connections()
            return self._open(request, left).data

    def _open(self, request: _Request, seconds: float, *, stream: bool = False) -> urllib3.BaseHTTPResponse:
        """Return a successful response. A 401 means that nothing was done, so a new credential gets a second try."""
        identity = self._identity()
        response = self._send(request, identity, seconds, stream)
        if response.status == 401 and self.token is None:
            refusal = _failure(response)
            if not self.connection.rotated(identity):
                raise refusal
            response = self._send(request, self._identity(), seconds, stream)
        if self.warnings is not None:
            self.warnings.extend(map(_warning_text, response.headers.getlist("Warning")))
        if response.status >= 300:
            raise _failure(response)
        return response

    def _send(
        self, request: _Request, identity: dict[str, str], seconds: float, stream: bool
    ) -> urllib3.BaseHTTPResponse:
        connection, headers = self.connection, urllib3.HTTPHeaderDict(request.headers | identity)
        if self.token is None and not self.user:
            headers.extend(connection.impersonation)
        pool = connection.own_pool if self.token is None else connection.callers_pool
        return pool.urlopen(
            request.method,
            connection.prefix + request.path + (f"?{urlencode(request.query)}" if request.query else ""),
            request.payload,
            headers,
            redirect=False,
            assert_same_host=False,
            timeout=urllib3.Timeout(total=seconds, connect=pools.CONNECT_SECONDS),
            preload_content=not stream,
        )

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
    except urllib3.exceptions.HTTPError as error:
        pools.distrust_idle_connections()
        cause = "the call timed out" if isinstance(error, urllib3.exceptions.ReadTimeoutError) else error
        raise errors.Unavailable(f"no answer from Kubernetes: {cause}") from error


def _failure(response: urllib3.BaseHTTPResponse) -> errors.ShimError:
    return failures.from_response(response.status, response.data, response.headers.get("Retry-After", ""))


def _accept(kind: str) -> str:
    return f"{JSON};as={kind};g=meta.k8s.io;v=v1"


def _warning_text(header: str) -> str:
    return re.sub(r"\\(.)", r"\1", header.partition('"')[2].rpartition('"')[0])
