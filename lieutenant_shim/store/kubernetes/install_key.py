"""The key that install URLs are derived with lives in a Secret, which the API's replicas share and fill."""

import base64
import secrets
from collections.abc import Callable
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.model import Manifest, names, paths

SECRET = "lieutenant-shim-install-key"


def read(client: Client, namespace: str, may_keep: Callable[[], bool]) -> bytes | None:
    """Return the key, and make it if there is none. Return None only if there is none and this identity may keep none.

    Whoever may keep a key gets one or an error, so that losing the Secret never makes the status' token good again.
    """
    secret = _secret(client, namespace)
    if not _key(secret) and may_keep():
        with suppress(errors.Conflict):  # Another replica was first, and its key counts.
            _fill(client, namespace, secret)
        if not _key(secret := _secret(client, namespace)):
            raise errors.Unavailable(f"the Secret {SECRET} was changed while it was being filled")
    return _key(secret) or None


def _secret(client: Client, namespace: str) -> Manifest | None:
    try:
        return client.call("GET", url(names.SECRET, namespace, SECRET))
    except errors.NotFound:
        return None


def _key(secret: Manifest | None) -> bytes:
    return base64.b64decode(paths.get(secret, "data", "key") or "")


def _fill(client: Client, namespace: str, secret: Manifest | None) -> None:
    data = {"data": {"key": base64.b64encode(secrets.token_bytes(32)).decode()}}
    if secret:
        client.call("PUT", url(names.SECRET, namespace, SECRET), secret | data)
        return
    try:
        client.call("POST", url(names.SECRET, namespace), {"metadata": {"name": SECRET}} | data)
    except errors.Forbidden as error:
        raise errors.Unavailable(
            f"the Secret {SECRET} is missing: apply the install or deploy/extra-role again", 60
        ) from error
