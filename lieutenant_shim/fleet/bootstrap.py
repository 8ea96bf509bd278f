"""Redeems a bootstrap token for the cluster's own token, as the service: the caller has no other."""

import hmac
import logging
import time
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit, tokens
from lieutenant_shim.fleet.listing import Listing
from lieutenant_shim.fleet.single_flight import SingleFlight
from lieutenant_shim.model import names, paths
from lieutenant_shim.store import Accounts, Backend
from lieutenant_shim.store.conflicts import retry_on_conflict

log = logging.getLogger(__name__)

SEARCH_BURST = 3
SEARCH_SECONDS = 5
"""Anybody can send unknown tokens, so after a burst we search for them only this often."""
_WATCH_LAG_SECONDS = 0.25


class Credentials(NamedTuple):
    cluster: str
    token: str


class Bootstrap:
    def __init__(self, backend: Backend, accounts: Accounts, listing: Listing) -> None:
        self._backend, self._listing = backend, listing
        self._accounts = accounts
        self._known: dict[str, tokens.Token] = {}
        self._search = SingleFlight(self._catch_up)
        self._spent_until = float("-inf")

    def remember(self, cluster: str, token: tokens.Token) -> None:
        """Note a token that goes out in an install URL, so that redeeming it here needs no search."""
        self._known[cluster] = token

    def redeem(self, secret: str) -> Credentials:
        """What we know of a token only points to a cluster. The cluster as it is stored decides."""
        try:
            if not (name := self._lookup(secret)):
                self._search()
                if name := self._lookup(secret):
                    self._spent_until -= SEARCH_SECONDS  # Only a search in vain counts against the allowance.
            found = name and retry_on_conflict(self._backend.as_service(), lambda: self._use(name, secret))
        except (errors.Unauthenticated, errors.Forbidden, errors.NotFound) as error:
            log.error("cannot redeem bootstrap tokens", extra={"reason": str(error)})
            raise errors.Unavailable("the service cannot redeem tokens: its log says why") from error
        if not found:
            raise errors.Unauthenticated("this bootstrap token is unknown, used or expired")
        return found

    def _use(self, name: str, secret: str) -> Credentials | None:
        store = self._backend.as_service()
        cluster = store.get_by_listing(names.CLUSTER, name)
        if not cluster or not _matches(tokens.unused(cluster), secret):
            self._known.pop(name, None)
            return None
        token = self._accounts.token_of(cluster)
        spent = paths.patched(cluster, {"status": {"bootstrapToken": {"tokenValid": False}}})
        # Of concurrent requests, all but one conflict here.
        commit.replace_status(commit.Author(store, "api"), cluster, spent)
        self._known.pop(name, None)
        return Credentials(name, token)

    def _lookup(self, secret: str) -> str:
        watched = [(entry.id, entry.token) for entry in self._listing.cached(names.CLUSTER) or ()]
        return next((name for name, token in (*watched, *self._known.copy().items()) if _matches(token, secret)), "")

    def _catch_up(self) -> None:
        """Learn of tokens that were issued elsewhere, unless the allowance for that is spent."""
        now = time.monotonic()
        spent_until = max(self._spent_until, now - SEARCH_BURST * SEARCH_SECONDS) + SEARCH_SECONDS
        if spent_until > now:
            return
        self._spent_until = spent_until
        if self._listing.cached(names.CLUSTER) is not None:
            time.sleep(_WATCH_LAG_SECONDS)
            return
        before = self._known.copy()
        clusters = self._backend.as_service().scan(names.CLUSTER)
        found = {names.name_of(cluster): token for cluster in clusters if (token := tokens.unused(cluster))}
        self._known = found | dict(self._known.copy().items() - before.items())  # With those remembered meanwhile.


def _matches(token: tokens.Token | None, secret: str) -> bool:
    """Padding is optional, since terminals and chat programs leave it out of a link."""
    if token is None:
        return False
    return hmac.compare_digest(token.secret.rstrip("=").encode(), secret.rstrip("=").encode()) and not token.expired
