"""The service trades the secret of an install URL for the cluster's own token, since that caller has no other."""

import logging
import time
from collections.abc import Mapping
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet import commit, install_urls, tokens
from lieutenant_shim.fleet.caller import Caller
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
        self._key: bytes | None = None
        """This is the key as it was last read. Like `_known`, it only points to a cluster."""
        self._search = SingleFlight(self._catch_up)
        self._spent_until = float("-inf")

    def urls(
        self, caller: Caller, base: str, unused: Mapping[str, tokens.Token | None], *, created: bool = False
    ) -> dict[str, str]:
        """Return the install URLs that the caller may see, and note them, so that redeeming one needs no search."""
        urls = install_urls.visible(caller.store, self._read_key, base, unused, created=created)
        if not caller.dry_run:
            self._known |= {name: token for name, token in unused.items() if token and name in urls}
        return urls

    def redeem(self, secret: str) -> Credentials:
        """Spend a bootstrap token, and return its cluster's credentials. What is stored at that moment decides."""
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
        if not cluster or not install_urls.redeems(secret, self._read_key(), name, tokens.unused(cluster)):
            self._known.pop(name, None)
            return None
        token = self._accounts.token_of(cluster)
        spent = paths.patched(cluster, {"status": {"bootstrapToken": {"tokenValid": False}}})
        # Of concurrent requests, all but one conflict here.
        commit.replace_status(commit.Author(store, "api"), cluster, spent)
        self._known.pop(name, None)
        return Credentials(name, token)

    def _read_key(self) -> bytes | None:
        self._key = key = self._backend.as_service().install_key()
        return key

    def _lookup(self, secret: str) -> str:
        watched = [(entry.id, entry.token) for entry in self._listing.cached(names.CLUSTER) or ()]
        known = (*watched, *self._known.copy().items())
        return next((name for name, token in known if install_urls.redeems(secret, self._key, name, token)), "")

    def _catch_up(self) -> None:
        """Learn of a key and of tokens that were made elsewhere, unless the allowance for that is spent."""
        now = time.monotonic()
        spent_until = max(self._spent_until, now - SEARCH_BURST * SEARCH_SECONDS) + SEARCH_SECONDS
        if spent_until > now:
            return
        self._spent_until = spent_until
        self._read_key()
        if self._listing.cached(names.CLUSTER) is not None:
            time.sleep(_WATCH_LAG_SECONDS)
            return
        before = self._known.copy()
        clusters = self._backend.as_service().scan(names.CLUSTER)
        found = {names.name_of(cluster): token for cluster in clusters if (token := tokens.unused(cluster))}
        self._known = found | dict(self._known.copy().items() - before.items())  # With those remembered meanwhile.
