"""The Lease lets one controller of a namespace work. One that loses the Lease stands by until it has it again."""

import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.model import Manifest, times
from lieutenant_shim.model.names import Kind

log = logging.getLogger(__name__)

NAME = "lieutenant-shim-controller"
KIND = Kind("coordination.k8s.io/v1", "Lease", "leases")

DURATION_SECONDS = 15
TRUST_SECONDS = 10  # The holder stops well before another may start.
RENEW_SECONDS = 2


class Lease:
    def __init__(self, client: Client, namespace: str) -> None:
        self._client, self._namespace = client, namespace
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._held_until = 0.0
        self._version, self._seen_at = "", 0.0
        self.error = ""
        """This says why the Lease cannot be read or written."""

    @property
    def held(self) -> bool:
        return time.monotonic() < self._held_until

    def keep(self, stop: threading.Event) -> None:
        """Take and renew the Lease until `stop`, and then hand it over."""
        was = None
        while not stop.is_set():
            try:
                with suppress(errors.Conflict):
                    self._renew()
                self.error = ""
            except errors.ShimError as error:
                if not self.error:
                    log.warning("cannot take or renew the Lease", extra={"reason": str(error)})
                self.error = str(error)
            if self.held != was:
                was = self.held
                log.info("leading" if was else "standing by", extra={"identity": self._identity})
            stop.wait(RENEW_SECONDS)
        self._held_until = 0
        with suppress(errors.ShimError):
            if (lease := self._read()) and lease["spec"].get("holderIdentity") == self._identity:
                self._write(lease, holderIdentity="")

    def _renew(self) -> None:
        started, lease = time.monotonic(), self._read()
        spec = lease["spec"] if lease else {}
        now = times.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        changes: Manifest = {"renewTime": now, "leaseDurationSeconds": DURATION_SECONDS}
        if spec.get("holderIdentity") != self._identity:
            self._held_until = 0
            if lease and spec.get("holderIdentity") and not self._expired(lease):
                return
            changes |= {"holderIdentity": self._identity, "acquireTime": now}
            changes["leaseTransitions"] = spec.get("leaseTransitions", 0) + 1 if lease else 0
        self._write(lease, **changes)
        self._held_until = started + TRUST_SECONDS

    def _expired(self, lease: Manifest) -> bool:
        """Return whether a Lease has been unchanged for too long by our own clock, since the holder's may differ."""
        if lease["metadata"]["resourceVersion"] != self._version:
            self._version, self._seen_at = lease["metadata"]["resourceVersion"], time.monotonic()
        return time.monotonic() - self._seen_at > int(lease["spec"].get("leaseDurationSeconds", 0))

    def _read(self) -> Manifest | None:
        with suppress(errors.NotFound):
            return self._client.call("GET", url(KIND, self._namespace, NAME), seconds=3)
        return None

    def _write(self, lease: Manifest | None, **changes: Any) -> None:
        if lease:
            changed = lease | {"spec": lease["spec"] | changes}
            self._client.call("PUT", url(KIND, self._namespace, NAME), changed, seconds=3)
        else:
            new = {"metadata": {"name": NAME}, "spec": changes}
            self._client.call("POST", url(KIND, self._namespace), new, seconds=3)


@dataclass(frozen=True, repr=False)
class LeaderClient(Client):
    """This client writes only under the Lease, so that a pass which outlasts it does no harm. It heeds Retry-After."""

    lease: Lease = field(kw_only=True)

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Manifest:
        try:
            return self._call(method, path, body, **options)
        except errors.Throttled as error:
            # The worker waits, rather than go on to the next job, as that is what slows the controller down.
            time.sleep(min(error.retry_after, TRUST_SECONDS))
            return self._call(method, path, body, **options)

    def _call(self, method: str, path: str, body: Any, **options: Any) -> Manifest:
        if method != "GET" and not self.lease.held:
            raise errors.Unavailable("this controller does not hold the Lease")
        return super().call(method, path, body, **options)
