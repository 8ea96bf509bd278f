"""A Service is the fleet as the API's process holds it: the open store, and what its watches feed."""

import logging
import threading
from contextlib import suppress
from functools import partial

from lieutenant_shim import errors, store
from lieutenant_shim.fleet.bootstrap import Bootstrap
from lieutenant_shim.fleet.caller import ROLE_HINT, Caller
from lieutenant_shim.fleet.libraries import Libraries
from lieutenant_shim.fleet.listing import Entry, Listing
from lieutenant_shim.fleet.outcome import Cause
from lieutenant_shim.fleet.registry import Registry
from lieutenant_shim.fleet.single_flight import SingleFlights
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.settings import Settings

log = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.backend = store.connect(settings, serving=True)
        self.listing = Listing()
        self.registry = Registry(self.backend.may_have_missed)
        self._libraries = Libraries(self.backend)
        self._tenants = SingleFlights(self._read_tenant)
        for kind in (names.TENANT, names.CLUSTER):
            project = partial(self.listing.entry, kind)
            self.listing.watched[kind] = self.backend.watch(kind, project, lambda entry: entry.tenant, self._changed)
        self.listing.last_seen = self.backend.watch_last_seen()
        accounts = self.backend.accounts()
        self.bootstrap = Bootstrap(self.backend, accounts, self.listing) if accounts else None
        threading.Thread(target=self._check_rights, daemon=True).start()

    def caller(self, token: str, *, dry_run: bool = False, cause: Cause = "api") -> Caller:
        return Caller(
            self.backend.as_caller(token),
            cause,
            dry_run,
            self.registry,
            service=self.backend.as_service(),
            read_tenant=partial(self._tenants, token),
            libraries=self._libraries,
            settings=self.settings,
            listing=self.listing,
        )

    def _changed(self, old: Entry | None, new: Entry | None) -> None:
        self.registry.note(old.claims if old else (), new.claims if new else ())

    def _read_tenant(self, token: str, name: str) -> Manifest:
        return self.backend.as_caller(token).get(names.TENANT, name)

    def _check_rights(self) -> None:
        with suppress(errors.ShimError):  # The watches report any other trouble.
            try:
                self._libraries.whole()
            except errors.Forbidden:
                log.warning(
                    f"the service may not read TenantTemplates, so they apply only for callers who may: {ROLE_HINT}"
                )
