"""The way to one API server, which keeps the service's credentials current and apart from its callers'."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.kube import credentials, kubeconfig, pools, proxies
from lieutenant_shim.settings import Settings

log = logging.getLogger(__name__)

MAX_CALLS = 16
MAX_READS_AHEAD = 16
STALL_SECONDS = 4
QUEUE_SECONDS = 20
PLUGIN_PAUSE_SECONDS = 1  # Between two runs of a plugin that fails, or whose answer is of no use.
_POOL_SIZE = 4 * MAX_CALLS  # Watches hold connections too.
_NOT_RENEWED = "cannot renew the Kubernetes credentials"


class Connection:
    """Two pools, because a client certificate on a connection would beat the caller's bearer token."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._calls = threading.BoundedSemaphore(MAX_CALLS)
        self.reads_ahead = threading.BoundedSemaphore(MAX_READS_AHEAD)
        """Each holds a connection while it waits for its turn."""
        self._moved_at = 0.0
        self._renewing = threading.Lock()
        self._credential = credentials.Credential()
        self._paused_until, self._failed = 0.0, False
        try:
            self._choice = kubeconfig.load(self._settings)
            address = pools.address(self._choice.cluster)
            self.impersonation = credentials.impersonation(self._choice.user)
            """The headers by which the service's own identity acts as the kubeconfig's `as`."""
            self.callers_pool = pools.create(self._choice.cluster, _POOL_SIZE)
            self.own_pool = pools.create(self._choice.cluster, _POOL_SIZE)
            """Replaced along with a client certificate, so take it after `own_headers`."""
            self._encrypted = address.scheme == "https"
            self._obtain()
        except errors.BadSetting as error:
            raise errors.BadSetting(f"{kubeconfig.source(self._settings)}: {error}") from error
        self.server = address.url
        self.exposes_tokens = not self._encrypted and not proxies.is_loopback(address)
        """A caller's token would cross a network in clear text."""
        self.prefix = address.path or ""
        """What comes before every path, where a gateway serves several API servers."""
        self.namespace = self._choice.namespace
        """The one that the kubeconfig's context names, if any."""

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A place among the concurrent calls. A burst waits while the queue moves, but nobody waits on a hang."""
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
            self._reread_user()
            self._renew(credential)
        return self._credential.authorization != sent or bool(self._credential.certificate)

    def _reread_user(self) -> None:
        """Somebody may have logged in again. What the file now holds for another server must not come here."""
        with suppress(errors.BadSetting):
            now = kubeconfig.load(replace(self._settings, context=self._choice.context))
            same_server = now.cluster.server == self._choice.cluster.server
            if same_server and credentials.impersonation(now.user) == self.impersonation:
                self._choice = replace(self._choice, user=now.user)

    def _renew(self, stale: credentials.Credential) -> None:
        """One thread does it, and the others take its result."""
        if not self._renewing.acquire(timeout=STALL_SECONDS):
            raise errors.Unavailable("the Kubernetes credentials are still being renewed")
        try:
            if self._credential is stale and time.monotonic() >= self._paused_until:
                self._failed = False
                self._obtain()
        except errors.BadSetting as error:
            log.warning(f"{_NOT_RENEWED}: {error}")  # Only here, since it names files and callers get the error.
            self._failed = True
        finally:
            failed = self._failed
            self._renewing.release()
        if failed:
            raise errors.Unavailable(_NOT_RENEWED)

    def _obtain(self) -> None:
        if not self._encrypted:  # Like kubectl, send no credentials in clear text.
            return
        user, cluster = self._choice.user, self._choice.cluster
        try:
            credential = credentials.obtain(user, cluster)
        finally:
            self._paused_until = time.monotonic() + (PLUGIN_PAUSE_SECONDS if user.exec else 0)
        if credential.certificate != self._credential.certificate:
            self.own_pool = pools.create(cluster, _POOL_SIZE, credential.certificate, credential.key)
        self._credential = credential
