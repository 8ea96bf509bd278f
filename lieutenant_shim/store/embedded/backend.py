"""This module keeps the Store contract on SQLite."""

import getpass
import hmac
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import orjson

from lieutenant_shim import bundled, errors
from lieutenant_shim.model import Manifest, names, paths, syn, times, validation
from lieutenant_shim.model.names import Kind
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded import folder, template_files
from lieutenant_shim.store.embedded.activities import EmbeddedActivities
from lieutenant_shim.store.embedded.database import Database
from lieutenant_shim.store.embedded.projections import Projections
from lieutenant_shim.store.embedded.template_folder import TemplateFolder

T = TypeVar("T")

MAX_OBJECT_BYTES = 1536 * 1024  # etcd's limit, so that whatever is stored here can move to Kubernetes.
_PAGE_SIZE = 40


class EmbeddedBackend:
    """A server creates the store and notes its template folder there. A command finds both as they were left."""

    def __init__(self, settings: Settings, *, serving: bool) -> None:
        path = settings.data_dir / folder.DATABASE
        if not serving and not path.is_file():
            raise errors.BadSetting(f"--data-dir {settings.data_dir}: there is no embedded store there")
        self.namespace = settings.namespace
        self.database = Database(path)
        self.activities = EmbeddedActivities(self.database)
        self.user = "token" if serving else _login_name()
        self._seen: dict[Kind, int] = {}
        self._token = folder.token(settings) if serving else ""
        chosen = str(settings.templates.absolute()) if settings.templates else ""
        if not serving and not chosen:
            chosen = self.database.run("SELECT value FROM state WHERE key = 'templates'")[0][0]
        self.own_templates = Path(chosen) if chosen else None
        self.templates = TemplateFolder(self.own_templates or bundled.TEMPLATES)
        self.templates.read()
        if serving:
            self.database.run("UPDATE state SET value = ?1 WHERE key = 'templates' AND value != ?1", chosen)

    def as_caller(self, token: str) -> "EmbeddedStore":
        if not self._token or not hmac.compare_digest(token.encode(), self._token.encode()):
            raise errors.Unauthenticated("this is not the store's token")
        return EmbeddedStore(self)

    def as_service(self) -> "EmbeddedStore":
        return EmbeddedStore(self)

    def watch(
        self, kind: Kind, project: Callable[[Manifest], T], group_of: Callable[[T], str], on_change: object
    ) -> Callable[[str], list[T] | None]:
        read = partial(self.as_service().get_by_listing, kind)
        return Projections(self.database, kind, read, project, group_of).current

    def watch_last_seen(self) -> Callable[[], None]:
        return lambda: None

    def may_have_missed(self, kind: Kind) -> bool:
        version: int = self.database.run("PRAGMA data_version")[0][0]  # Only another connection's write changes it.
        missed, self._seen[kind] = self._seen.get(kind) != version, version
        return missed

    def watched(self, token: str, kind: Kind, name: str) -> None:
        return None

    def accounts(self) -> None:
        return None

    def check(self) -> None:
        self.database.run("SELECT 1 FROM state")

    def close(self) -> None:
        self.database.close()


class EmbeddedStore:
    operator_may_follow = has_accounts = False
    is_local = True

    def __init__(self, backend: EmbeddedBackend) -> None:
        self._backend = backend
        self._run = backend.database.run
        self.activities = backend.activities

    def user(self) -> str:
        return self._backend.user

    def get(self, kind: Kind, name: str, *, status: bool = False) -> Manifest:
        rows = self._run("SELECT manifest FROM objects WHERE kind = ? AND name = ?", kind.kind, name)
        if not rows:
            raise errors.NotFound(f'{kind.plural}.{kind.group} "{name}" not found')
        return _decode(rows[0][0], name)

    def get_each(self, kind: Kind, wanted: Iterable[str]) -> list[Manifest]:
        return [found for name in wanted if (found := self.get_by_listing(kind, name))]

    def get_by_listing(self, kind: Kind, name: str) -> Manifest | None:
        with suppress(errors.NotFound):
            return self.get(kind, name)
        return None

    def scan(self, kind: Kind, *, tenant: str = "") -> Iterator[Manifest]:
        if kind == names.TENANT_TEMPLATE:
            yield from self._backend.templates.read()
            return
        select = f"SELECT name, manifest FROM objects WHERE kind = ? AND name > ?{' AND tenant = ?' if tenant else ''}"
        after = ""
        while rows := self._run(
            f"{select} ORDER BY name LIMIT {_PAGE_SIZE}", kind.kind, after, *filter(None, [tenant])
        ):
            yield from (_decode(text, name) for name, text in rows)
            after = rows[-1][0]

    def create(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> Manifest:
        if kind == names.TENANT_TEMPLATE:
            return template_files.add(self._backend.own_templates, manifest, dry_run=dry_run)
        name = names.name_of(manifest)
        born = {"namespace": self._backend.namespace, "uid": str(uuid.uuid4())}
        born["creationTimestamp"] = times.stamp(times.now())
        with self.transaction():
            if self._run("SELECT 1 FROM objects WHERE kind = ? AND name = ?", kind.kind, name):
                raise errors.AlreadyExists(f'{kind.plural}.{kind.group} "{name}" already exists')
            return self._write(kind, paths.patched(manifest, {"metadata": born}), dry_run)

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
        if kind == names.TENANT_TEMPLATE:
            template = next((each for each in self.scan(kind) if names.name_of(each) == name), None)
            if template is None:
                raise errors.NotFound(f"the template {name} is gone")
            return template_files.replace(self._backend.own_templates, paths.patched(template, patch), dry_run=dry_run)
        with self.transaction():
            stored = self._unchanged(kind, name, patch)
            changed = paths.patched(stored, {key: item for key, item in patch.items() if (key == "status") == status})
            return stored if changed == stored else self._write(kind, changed, dry_run)

    def replace_status(self, kind: Kind, manifest: Manifest) -> Manifest:
        name = names.name_of(manifest)
        with self.transaction():
            return self._write(kind, self._unchanged(kind, name, manifest) | {"status": manifest["status"]}, False)

    def delete(
        self, kind: Kind, manifest: Manifest, *, dry_run: bool = False, warnings: list[str] | None = None
    ) -> None:
        name = names.name_of(manifest)
        with self.transaction():
            stored = self._unchanged(kind, name, manifest)
            if not dry_run:
                self._run("DELETE FROM activities WHERE uid = ?", stored["metadata"]["uid"])
                self._run("DELETE FROM objects WHERE kind = ? AND name = ?", kind.kind, name)

    def authorize(self, verb: str, kind: Kind, name: str = "") -> None:
        """The one token may do everything."""

    def permitted(self, verb: str, kind: Kind, wanted: Collection[str]) -> set[str]:
        return set(wanted)

    def install_key(self) -> None:
        """There is no key, since there are no install URLs."""

    def transaction(self) -> AbstractContextManager[object]:
        return self._backend.database.transaction()

    def _unchanged(self, kind: Kind, name: str, since: Manifest) -> Manifest:
        stored = self.get(kind, name)
        if paths.get(since, "metadata", "resourceVersion") not in (None, stored["metadata"]["resourceVersion"]):
            raise errors.Conflict(f"{names.describe(stored)} has changed since it was read")
        return stored

    def _write(self, kind: Kind, manifest: Manifest, dry_run: bool) -> Manifest:
        if problems := validation.problems(syn.MODELS[kind.kind], manifest):
            raise errors.Invalid(
                f"{names.describe(manifest)} is invalid: {'; '.join(map(str, problems[:5]))}", problems=problems
            )
        revision = self._run("SELECT value + 1 FROM state WHERE key = 'revision'")[0][0]
        encoded = orjson.dumps(paths.patched(manifest, {"metadata": {"resourceVersion": str(revision)}}))
        if len(encoded) > MAX_OBJECT_BYTES:
            raise errors.TooLarge(f"{names.describe(manifest)} would be larger than 1.5 MiB")
        if dry_run:
            return manifest
        name, tenant = names.name_of(manifest), paths.get(manifest, "spec", "tenantRef", "name") or ""
        self._run("UPDATE state SET value = ? WHERE key = 'revision'", revision)
        self._run("REPLACE INTO objects VALUES (?, ?, ?, ?, ?)", kind.kind, name, tenant, encoded.decode(), revision)
        return _decode(encoded, name)


def _login_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return ""


def _decode(text: str | bytes, name: str) -> Manifest:
    try:
        manifest: Manifest = orjson.loads(text)
    except ValueError as error:
        raise errors.Unavailable(f"the stored {name} is damaged; restore the database from a backup") from error
    return manifest
