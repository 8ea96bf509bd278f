"""This module keeps the Store contract on the custom resources of one namespace."""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import TTLCache, cached

from lieutenant_shim import errors
from lieutenant_shim.kube.client import MERGE_PATCH, Client, url
from lieutenant_shim.kube.connection import QUEUE_SECONDS, Connection
from lieutenant_shim.kube.informer import Informer, Key
from lieutenant_shim.model import Manifest, limits, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import conflicts
from lieutenant_shim.store.kubernetes import activities, install_key
from lieutenant_shim.store.kubernetes.accounts import AccountTokens

T = TypeVar("T")
_ACCESS_REVIEW = Kind("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews")
_RULES_REVIEW = Kind("authorization.k8s.io/v1", "SelfSubjectRulesReview", "selfsubjectrulesreviews")
_SUBJECT_REVIEW = Kind("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews")
_REMEMBERED_NAMES, _NAME_SECONDS = 4096, 120


class KubernetesBackend:
    def __init__(self, settings: Settings, *, serving: bool = False) -> None:
        self.namespace = settings.namespace
        if not names.DNS_LABEL.fullmatch(self.namespace):
            raise errors.BadSetting(f"-n or NAMESPACE: {self.namespace!r} is not the name of a namespace")
        self.client = Client(Connection(settings))
        """This client has the service's own identity."""
        self.retries = 0 if serving else 10
        """A call is repeated so often after a 429, as kubectl does.

        A server passes the 429 on to its caller instead.
        """
        self._several_workers = settings.several_workers
        self.informers: dict[Kind, Informer[Any]] = {}
        self._writing: WeakValueDictionary[tuple[Kind, str], threading.Lock] = WeakValueDictionary()
        remembered = cached(TTLCache(_REMEMBERED_NAMES, _NAME_SECONDS), _token_digest, threading.Lock())
        self.background = activities.Background()
        self.user_of = remembered(_ask_for_name)

    def as_caller(self, token: str) -> "KubernetesStore":
        return KubernetesStore(self, Client(self.client.connection, token, retries=self.retries))

    def as_service(self) -> "KubernetesStore":
        return KubernetesStore(self, Client(self.client.connection, retries=self.retries))

    def check(self) -> None:
        with suppress(errors.Unauthenticated, errors.Forbidden):  # Callers bring their own tokens.
            self.client.call("GET", "/version", seconds=2)

    def close(self) -> None:
        self.background.finish()
        self.client.connection.close()

    def informer(self, kind: Kind, project: Callable[[Manifest], T], **options: Any) -> Informer[T]:
        """Watch a kind as the service. The informer is told of every write through this backend."""
        path = url(kind, self.namespace)
        self.informers[kind] = Informer(self.client, path, project, validate=limits.problems, **options).start()
        return self.informers[kind]

    def watch(
        self,
        kind: Kind,
        project: Callable[[Manifest], T],
        group_of: Callable[[T], str],
        on_change: Callable[[T | None, T | None], object],
    ) -> Callable[[str], list[T] | None]:
        informer = self.informer(kind, project, group_of=group_of, on_change=lambda _, old, new: on_change(old, new))
        # It is told only of this process's writes, and a client's next list must show what it wrote through another.
        return (lambda group: None) if self._several_workers else informer.current

    def watch_last_seen(self) -> Callable[[], Mapping[str, str] | None]:
        return activities.watch_last_seen(self.client, self.namespace)

    def may_have_missed(self, kind: Kind) -> bool:
        return not self.informers[kind].healthy

    def accounts(self) -> AccountTokens:
        return AccountTokens(self.client, self.namespace)

    def watched(self, token: str, kind: Kind, name: str) -> Any:
        informer, key = self.informers[kind], Key(self.namespace, name)
        if not informer.healthy or informer.get(key) is None:
            return None
        with self.turn_to_read(kind, name), suppress(errors.NotFound):
            return informer.at(key, Client(self.client.connection, token).version(url(kind, self.namespace, name)))
        return None

    def turn_to_read(self, kind: Kind, name: str) -> AbstractContextManager[None]:
        """Let the readers of bad objects go one by one, since each may cost the API server a second."""
        is_bad = kind in self.informers and Key(self.namespace, name) in self.informers[kind].problems
        return self.one_at_a_time(kind, "objects past a limit") if is_bad else nullcontext()

    @contextmanager
    def one_at_a_time(self, kind: Kind, name: str) -> Iterator[None]:
        """Hold the turn for one object. The API server redoes a patch whenever another lands first, which is costly."""
        lock = self._writing.setdefault((kind, name), threading.Lock())
        if not lock.acquire(timeout=QUEUE_SECONDS):
            raise errors.Unavailable(f"too many requests for {name} are under way")
        try:
            yield
        finally:
            lock.release()


class KubernetesStore:
    operator_may_follow = has_accounts = True
    is_local = False

    def __init__(self, backend: KubernetesBackend, client: Client) -> None:
        self._backend, self._client = backend, client
        self.activities = activities.KubernetesActivities(client, backend.namespace, backend.background)

    def user(self) -> str:
        return self._backend.user_of(self._client)

    def get(self, kind: Kind, name: str, *, status: bool = False) -> Manifest:
        with self._backend.turn_to_read(kind, name):
            return self._client.call("GET", self._url(kind, name, status))

    def get_each(self, kind: Kind, wanted: Iterable[str]) -> list[Manifest]:
        return self._client.get_each([self._url(kind, name) for name in wanted])

    def scan(self, kind: Kind, *, tenant: str = "") -> Iterator[Manifest]:
        try:
            yield from self._clusters_of(tenant) if tenant else self._client.items(self._url(kind))
        except errors.Expired as error:
            raise errors.Unavailable("Kubernetes dropped the list before its last page") from error

    def create(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> Manifest:
        status, rest = manifest.get("status"), {key: value for key, value in manifest.items() if key != "status"}
        warnings = [] if warnings is None else warnings
        try:
            created = replace(self._client, warnings=warnings).call(
                "POST", self._url(kind), rest, query=_options(dry_run)
            )
        except errors.Unavailable as error:
            if dry_run or isinstance(error, errors.Throttled):
                raise
            raise errors.InDoubt(str(error), error.retry_after) from error
        if dry_run:
            return created | ({"status": status} if status else {})
        return conflicts.add_status(self, kind, self._wrote(kind, created), status or {}, warnings)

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
        client, path = replace(self._client, warnings=warnings), self._url(kind, name, status)
        with self._backend.one_at_a_time(kind, name):
            patched = client.call("PATCH", path, patch, query=_options(dry_run), content_type=MERGE_PATCH)
        return patched if dry_run else self._wrote(kind, patched)

    def delete(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> None:
        preconditions = {key: manifest["metadata"][key] for key in ("uid", "resourceVersion")}
        client, path = replace(self._client, warnings=warnings), self._url(kind, names.name_of(manifest))
        answer = client.call("DELETE", path, {"preconditions": preconditions, "dryRun": ["All"] * dry_run})
        gone = answer["kind"] == "Status"  # Otherwise it is the object, held by a finalizer.
        if not dry_run:
            self._wrote(kind, manifest if gone else answer, deleted=gone)

    def authorize(self, verb: str, kind: Kind, name: str = "") -> None:
        if not self._may(verb, kind, name):
            namespace = self._backend.namespace
            raise errors.Forbidden(f"this token may not {verb} {kind.plural} in the namespace {namespace}")

    def permitted(self, verb: str, kind: Kind, wanted: Collection[str]) -> set[str]:
        if len(wanted) > 1:
            if self._may(verb, kind):
                return set(wanted)
            # The identity's rules only say which names are worth a question. Kubernetes decides each of those.
            review = self._client.call("POST", url(_RULES_REVIEW), {"spec": {"namespace": self._backend.namespace}})
            rules = [rule for rule in review["status"]["resourceRules"] or () if {verb, "*"} & {*rule["verbs"]}]
            wanted = {name for rule in rules for name in rule.get("resourceNames", ()) if name in wanted}
        return {name for name in wanted if self._may(verb, kind, name)}

    def install_key(self) -> bytes | None:
        may_keep = partial(self._may, "update", names.SECRET, install_key.SECRET)
        return install_key.read(self._client, self._backend.namespace, may_keep)

    def _may(self, verb: str, kind: Kind, name: str = "") -> bool:
        resource, _, subresource = kind.plural.partition("/")
        action = {
            "verb": verb,
            "group": kind.group,
            "resource": resource,
            "subresource": subresource,
            "namespace": self._backend.namespace,
            "name": name,
        }
        review = self._client.call("POST", url(_ACCESS_REVIEW), {"spec": {"resourceAttributes": action}})
        return bool(paths.get(review, "status", "allowed"))

    def transaction(self) -> AbstractContextManager[object]:
        return nullcontext()

    def get_by_listing(self, kind: Kind, name: str) -> Manifest | None:
        return next(self._client.items(self._url(kind), {"fieldSelector": f"metadata.name={name}"}), None)

    def replace_status(self, kind: Kind, manifest: Manifest) -> Manifest:
        path = self._url(kind, names.name_of(manifest), status=True)
        return self._wrote(kind, self._client.call("PUT", path, manifest))

    def _clusters_of(self, tenant: str) -> Iterator[Manifest]:
        """Yield a tenant's clusters, with its label or with none yet. No selector says both, so there are two lists."""
        path = self._url(names.CLUSTER)

        def select(selector: str) -> Iterator[Manifest]:
            found = self._client.items(path, {"labelSelector": selector})
            return (item for item in found if paths.get(item, "spec", "tenantRef", "name") == tenant)

        seen = set()
        with ThreadPoolExecutor(1) as beside:
            unlabelled = beside.submit(list, select(f"!{names.TENANT_LABEL}"))
            if names.LABEL_VALUE.fullmatch(tenant):
                for item in select(f"{names.TENANT_LABEL}={tenant}"):
                    seen.add(names.name_of(item))
                    yield item
            yield from (item for item in unlabelled.result() if names.name_of(item) not in seen)

    def _url(self, kind: Kind, name: str | None = None, status: bool = False) -> str:
        return url(kind, self._backend.namespace, name, "status" if status else "")

    def _wrote(self, kind: Kind, manifest: Manifest, *, deleted: bool = False) -> Manifest:
        if informer := self._backend.informers.get(kind):
            informer.expect(manifest, deleted=deleted)
        return manifest


def _ask_for_name(client: Client) -> str:
    """Return the name that Kubernetes has for the client's identity. Before version 1.28 it does not tell."""
    try:
        review = client.call("POST", url(_SUBJECT_REVIEW), {})
    except (errors.NotFound, errors.Forbidden):
        return ""
    return paths.get(review, "status", "userInfo", "username") or ""


def _token_digest(client: Client) -> bytes | None:
    return None if client.token is None else hashlib.sha256(client.token.encode()).digest()


def _options(dry_run: bool) -> dict[str, str]:
    return {"dryRun": "All"} if dry_run else {}
