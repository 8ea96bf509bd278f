"""A connection leads to one API server, and keeps the service's credentials current and apart from its callers'."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from lieutenant_shim import errors
from lieutenant_shim.kube import credentials, kubeconfig, pools
from lieutenant_shim.settings import Settings

log = logging.getLogger(__name__)

MAX_CALLS = 16
STALL_SECONDS = 4
QUEUE_SECONDS = 20
PLUGIN_PAUSE_SECONDS = 1  # Between two runs of a plugin that fails, or whose answer is of no use.
_NOT_RENEWED = "cannot renew the Kubernetes credentials"


class Connection:
    """A Connection has two pools, because a client certificate would beat a caller's bearer token."""

    def __init__(self, settings: Settings) -> None:
        from lieutenant_shim.kube import config  # Only now, so that the embedded store does without `kubernetes`.

        self._calls = threading.BoundedSemaphore(MAX_CALLS)
        self._moved_at = 0.0
        self._renewing = threading.Lock()
        self._credential = credentials.Credential()
        self._paused_until, self._failed = 0.0, False
        try:
            self._config = config.Config(settings)
            self._server = self._config.server
            self.callers_pool = pools.create(self._server)
            self.own_pool = pools.create(self._server)
            """The pool is replaced along with a client certificate, so take it after `own_headers`."""
            self._obtain()
        except errors.BadSetting as error:
            raise errors.BadSetting(f"{kubeconfig.source(settings)}: {error}") from error
        self._reread = partial(config.Config, replace(settings, context=self._config.context))
        url = self._server.url
        self.server = url.url
        self.exposes_tokens = url.scheme != "https" and not pools.is_loopback(url)
        """A caller's token would cross a network in clear text."""
        self.prefix = url.path or ""
        """This comes before every path, where a gateway serves several API servers."""
        self.namespace = self._config.namespace
        """This is the namespace that the kubeconfig's context names, if any."""
        self.impersonation = self._config.impersonation
        """By these headers the service's own identity acts as the kubeconfig's `as`."""

    def close(self) -> None:
        self.callers_pool.close()
        self.own_pool.close()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold a place among the concurrent calls. A burst waits while the queue moves, but nobody waits on a hang."""
        deadline = time.monotonic() + QUEUE_SECONDS
        while not self._calls.acquire(timeout=STALL_SECONDS):
            if time.monotonic() > min(deadline, self._moved_at + STALL_SECONDS):
                raise errors.Unavailable("Kubernetes is too slow to take more requests")
        started = time.monotonic()
        try:
            yield
        finally:
            if time.monotonic() < started + STALL_SECONDS:
                self._moved_at = time.monotonic()
            self._calls.release()

    def own_headers(self) -> dict[str, str]:
        credential = self._credential
        if time.time() >= credential.expires:
            self._renew(credential)
        authorization = self._credential.authorization
        return {"Authorization": authorization} if authorization else {}

    def rotated(self, refused: dict[str, str]) -> bool:
        """Renew the service's credential after a 401 for these headers, and say whether to try again."""
        credential, sent = self._credential, refused.get("Authorization", "")
        if credential.authorization == sent:
            self._renew(credential)
        return self._credential.authorization != sent or bool(self._credential.certificate)

    def _renew(self, stale: credentials.Credential) -> None:
        """Replace a stale credential. One thread does it, and the others take its result."""
        if not self._renewing.acquire(timeout=STALL_SECONDS):
            raise errors.Unavailable("the Kubernetes credentials are still being renewed")
        try:
            if self._credential is stale and time.monotonic() >= self._paused_until:
                self._failed = False
                self._follow_the_files()
                self._obtain()
        except errors.BadSetting as error:
            log.warning(f"{_NOT_RENEWED}: {error}")  # Only here, since it names files and callers get the error.
            self._failed = True
        finally:
            failed = self._failed
            self._renewing.release()
        if failed:
            raise errors.Unavailable(_NOT_RENEWED)

    def _follow_the_files(self) -> None:
        """Take up a new login. What the files now hold for another server or another `as` must not come here."""
        with suppress(errors.BadSetting):
            now = self._reread()
            if (now.server.url, now.impersonation) == (self._server.url, self.impersonation):
                self._config = now

    def _obtain(self) -> None:
        if self._server.url.scheme != "https":  # Like kubectl, send no credentials in clear text.
            return
        try:
            credential = self._config.credential()
        finally:
            self._paused_until = time.monotonic() + (PLUGIN_PAUSE_SECONDS if self._config.runs_plugin else 0)
        if credential.certificate != self._credential.certificate:
            self.own_pool = pools.create(self._server, credential.certificate, credential.key)
        self._credential = credential
