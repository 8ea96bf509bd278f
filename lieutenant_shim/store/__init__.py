"""A store is where tenants, clusters and templates live. Kubernetes and SQLite keep one contract."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from lieutenant_shim.model import Manifest
from lieutenant_shim.model.activity import Content
from lieutenant_shim.model.names import Kind
from lieutenant_shim.settings import Settings

T = TypeVar("T")


class Activities(Protocol):
    """Activities hold what is kept beside each tenant and cluster, and go when their owner goes."""

    def read(self, owner: Manifest) -> Content:
        """Return what an object's Activity holds, which is nothing if it has none."""

    def change(self, owner: Manifest, edit: Callable[[Content], Content]) -> None:
        """Store what `edit` makes of an object's Activity, now or in a moment. A failure is only logged."""

    def last_seen(self) -> Mapping[str, str]:
        """Return the time of each cluster's last report, by the cluster's UID."""


class Store(Protocol):
    """A Store holds the objects as one identity may see and change them.

    Its failures are those of `errors`. A write adds what else the store has to say to the list `warnings`.
    """

    operator_may_follow: bool
    """The Lieutenant Operator may act on what is stored here."""
    has_accounts: bool
    """There are ServiceAccounts, so Steward can be bootstrapped."""
    is_local: bool
    """Reading makes no request, so all templates cost no more than a few."""

    @property
    def activities(self) -> Activities:
        """Return the Activities as this identity may see and change them."""

    def user(self) -> str:
        """Return the identity's name, or '' if the store does not tell."""

    def get(self, kind: Kind, name: str, *, status: bool = False) -> Manifest:
        """Return the whole object, or raise `NotFound`. With `status`, the right to read its status is enough."""

    def get_each(self, kind: Kind, wanted: Iterable[str]) -> list[Manifest]:
        """Return those of a few objects that exist, in about the time of one."""

    def get_by_listing(self, kind: Kind, name: str) -> Manifest | None:
        """Return an object or None, for an identity that may only list."""

    def scan(self, kind: Kind, *, tenant: str = "") -> Iterator[Manifest]:
        """Yield every object, or one tenant's clusters, a few at a time and in no promised order."""

    def create(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> Manifest:
        """Store a new object with its status. Where only the status fails, that is a warning."""

    def patch(
        self,
        kind: Kind,
        name: str,
        patch: Manifest,
        *,
        status: bool = False,
        dry_run: bool = False,
        warnings: list[str] | None = None,
    ) -> Manifest:
        """Merge-patch either the status or the rest. A `metadata.resourceVersion` is a precondition."""

    def replace_status(self, kind: Kind, manifest: Manifest) -> Manifest:
        """Write the status, for an identity that may update it but not patch it. It takes the whole object."""

    def delete(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> None:
        """Delete the object, unless it has changed since it was read."""

    def authorize(self, verb: str, kind: Kind, name: str = "") -> None:
        """Raise unless the identity may do this."""

    def permitted(self, verb: str, kind: Kind, wanted: Collection[str]) -> set[str]:
        """Return the names of those objects to which the identity may do this, without a request for each."""

    def install_key(self) -> bytes | None:
        """Return the key that install URLs are derived with, or None if there is none and it may keep none."""

    def transaction(self) -> AbstractContextManager[object]:
        """Make the enclosed calls one atomic step, where the store can."""


class Accounts(Protocol):
    def token_of(self, cluster: Manifest) -> str:
        """Return the token of the cluster's own account, or raise `Unavailable` until there is one to give."""


class Backend(Protocol):
    """A Backend is an open store, shared by all threads of a process."""

    def as_caller(self, token: str) -> Store: ...

    def as_service(self) -> Store: ...

    def watch(
        self,
        kind: Kind,
        project: Callable[[Manifest], T],
        group_of: Callable[[T], str],
        on_change: Callable[[T | None, T | None], object],
    ) -> Callable[[str], list[T] | None]:
        """Keep a projection of each object, as the service. Where changes are announced, `on_change` hears of each.

        The result gives those of one group, or with '' all of them, or None while it cannot vouch for them.
        """

    def watch_last_seen(self) -> Callable[[], Mapping[str, str] | None]:
        """Keep what `Activities.last_seen` returns. The result gives it, or None while it cannot vouch for it."""

    def may_have_missed(self, kind: Kind) -> bool:
        """Tell whether others may have written objects of a kind, unseen by `watch`, since this was last asked."""

    def watched(self, token: str, kind: Kind, name: str) -> Any:
        """Return an object's watched projection if it is current and this caller may read it, or else None."""

    def accounts(self) -> Accounts | None:
        """Return the clusters' accounts, or None if the store has none."""

    def check(self) -> None:
        """Raise `Unavailable` unless the store answers."""

    def close(self) -> None:
        """Finish what is being written, and give back the file or the connections."""


def connect(settings: Settings, *, serving: bool = False) -> Backend:
    # Imported here, since each of them imports this contract, and a process needs only one.
    if settings.store == "kubernetes":
        from lieutenant_shim.store.kubernetes.backend import KubernetesBackend

        return KubernetesBackend(settings, serving=serving)
    from lieutenant_shim.store.embedded.backend import EmbeddedBackend

    return EmbeddedBackend(settings, serving=serving)
