"""A Caller holds one user's identity, and what that user shares with the rest of the process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from lieutenant_shim import errors
from lieutenant_shim.fleet import ids
from lieutenant_shim.fleet.commit import Author
from lieutenant_shim.fleet.libraries import Libraries, read_library, used_by
from lieutenant_shim.fleet.listing import Listing
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.templating import repositories
from lieutenant_shim.templating.completion import Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.library import Library

ROLE_HINT = "the Role lieutenant-shim-extra in deploy/extra-role grants the right"
UNREADABLE = f"neither the service nor this token may read TenantTemplates ({ROLE_HINT})"


@dataclass(frozen=True, kw_only=True)
class Caller(Author):
    """A Caller is a user of the API or the console. `store` acts as that user, and `service` as the service."""

    service: Store
    read_tenant: Callable[[str], Manifest]
    """This reads a tenant as the caller, whose requests that wait together for one tenant share one read."""
    libraries: Libraries
    settings: Settings
    listing: Listing

    @property
    def name(self) -> str:
        """Return the user's name, which is remembered briefly."""
        return self.store.user()

    @property
    def readers(self) -> list[Store]:
        return [self.store, self.service]

    @property
    def recorder(self) -> Store:
        return self.service

    @property
    def site(self) -> Site:
        settings = self.settings
        return Site(settings.namespace, settings.api_secret_ref_name, settings.instance, self.store.operator_may_follow)

    def is_account_of(self, cluster: str) -> bool:
        """Tell whether the caller is a cluster's own ServiceAccount, which is what Steward uses."""
        return self.name == f"system:serviceaccount:{self.settings.namespace}:{cluster}"

    def find(self, kind: Kind, given: str, *, status: bool = False) -> Manifest:
        """Return the object that an id stands for."""
        return _first_found(lambda name: self.store.get(kind, name, status=status), kind, ids.existing(given))

    def find_tenant(self, given: str) -> Manifest:
        """Return the tenant that an id stands for. Call it in a transaction, or a sharer of the read may block it."""
        return _first_found(self.read_tenant, names.TENANT, given)

    def tenant_of(self, cluster: Manifest) -> Manifest | None:
        """Return a stored cluster's tenant. Its rules also bind a caller who may not read it, such as the cluster."""
        name = paths.get(cluster, *repositories.TENANT_REF)
        if not name or not names.DNS_NAME.fullmatch(name):
            return None
        with suppress(errors.Forbidden, errors.NotFound):
            try:
                return self.store.get(names.TENANT, name)
            except errors.Forbidden:
                return self.service.get_by_listing(names.TENANT, name)
        return None

    def context_of(self, manifest: Manifest) -> Context:
        """Return the tenant and the templates of an object that exists. Only a create gives the instance."""
        tenant = self.tenant_of(manifest)
        return Context(self.library(used_by(manifest, tenant)), tenant, replace(self.site, instance=None))

    def library(self, named: Sequence[str] | None = None) -> Library | None:
        """Return all templates, or at least those named, or None if nobody may read them.

        They are read as the service if it may, so use this only within `authorize_on_error`.
        """
        try:
            with suppress(errors.Forbidden):
                return self.libraries.whole() if named is None else self.libraries.with_all_of(named)
        except (errors.Unauthenticated, errors.Throttled, errors.BadRequest) as error:
            raise errors.Unavailable(f"the service cannot read TenantTemplates: {error}") from error
        with suppress(errors.Forbidden):
            return read_library(self.store)
        return None

    @contextmanager
    def authorize_on_error(self, verb: str, kind: Kind, name: str = "") -> Iterator[None]:
        """Check the caller's right before a refusal gets out, since it may quote a template or name other objects."""
        try:
            yield
        except (errors.TemplateError, errors.BadRequest, errors.Invalid, errors.TooLarge, errors.InUse):
            self.store.authorize(verb, kind, name)
            raise


def _first_found(get: Callable[[str], Manifest], kind: Kind, given: str) -> Manifest:
    """Return the object of exactly this name, or else the one that got a prefix when it was created with this id."""
    try:
        return get(given)
    except errors.NotFound:
        for name in ids.candidates(kind, given)[1:]:
            with suppress(errors.NotFound):
                return get(name)
        raise


def accepted(completion: Completion, note: str = "") -> Manifest:
    """Return the completed manifest. A refusal is the request's fault if no template is to blame for it."""
    problems = completion.errors
    if problems and all(problem.code in ("no-repository", "bad-url") for problem in problems):
        raise errors.BadRequest("; ".join(problem.reason for problem in problems) + note, problems=problems)
    return completion.accepted()
