"""A bootstrap token is the one-time value in a cluster's status from which its install URL is derived."""

import base64
import secrets
from datetime import datetime
from typing import NamedTuple

from lieutenant_shim.model import Manifest, paths, times
from lieutenant_shim.templating import checks

NEEDS_KUBERNETES = "the embedded store has no ServiceAccounts, so Steward can be bootstrapped only on Kubernetes"


class Token(NamedTuple):
    secret: str
    valid_until: datetime

    @property
    def expired(self) -> bool:
        return self.valid_until <= times.now()


def new(cluster: Manifest) -> Manifest:
    """Return a new value for `status.bootstrapToken`."""
    return {
        "token": base64.urlsafe_b64encode(secrets.token_bytes(16)).decode(),
        "validUntil": times.stamp(times.now() + checks.lifetime(cluster)),
        "tokenValid": True,
    }


def retimed(waiting: Manifest, completed: Manifest) -> Manifest:
    """Return the patch, if one is due, that gives a waiting cluster's token the lifetime that it now has."""
    token = unused(waiting)
    if not token or token.expired or paths.get(waiting, *checks.LIFETIME) == paths.get(completed, *checks.LIFETIME):
        return {}
    return {"status": {"bootstrapToken": {"validUntil": new(completed)["validUntil"]}}}


def unused(cluster: Manifest) -> Token | None:
    stored = paths.get(cluster, "status", "bootstrapToken") or {}
    if not stored.get("tokenValid") or not stored.get("token"):
        return None
    try:
        return Token(stored["token"], times.parse(stored.get("validUntil") or ""))
    except ValueError:
        return None
