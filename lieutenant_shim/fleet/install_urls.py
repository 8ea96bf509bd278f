"""An install URL leads to a cluster's own token, so this module decides who gets one, and derives its secret."""

import base64
import hmac
from collections.abc import Callable, Mapping

from lieutenant_shim.fleet.tokens import Token
from lieutenant_shim.model import names
from lieutenant_shim.store import Store


def visible(
    user: Store,
    read_key: Callable[[], bytes | None],
    base: str,
    unused: Mapping[str, Token | None],
    *,
    created: bool = False,
) -> dict[str, str]:
    """Return the install URLs that a user may see, by cluster: those of the clusters that the user may update.

    `unused` has the result of `tokens.unused` for each cluster, and `base` is the API's address. A command passes
    its store's `install_key` as `read_key`. Whoever has just `created` a cluster sees its URL too.
    """
    good = {name: token for name, token in unused.items() if token and not token.expired}
    if not good or not user.has_accounts:
        return {}
    allowed = set(good) if created else user.permitted("update", names.CLUSTER, good)
    key = read_key() if allowed else None
    return {name: f"{base}/install/steward.json?token={_secret(key, name, good[name])}" for name in allowed}


def redeems(given: str, key: bytes | None, cluster: str, token: Token | None) -> bool:
    """Tell whether a secret from a URL is good for a cluster. Padding is optional, since chat programs cut it off."""
    if token is None or token.expired:
        return False
    return hmac.compare_digest(_secret(key, cluster, token).rstrip("=").encode(), given.rstrip("=").encode())


def _secret(key: bytes | None, cluster: str, token: Token) -> str:
    """Return the secret in a cluster's URL. Every reader sees the status' token, so only the key makes it one."""
    if key is None:
        return token.secret
    digest = hmac.digest(key, f"{cluster}/{token.secret}".encode(), "sha256")
    return base64.urlsafe_b64encode(digest[:18]).decode()
