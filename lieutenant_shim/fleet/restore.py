"""This module puts a backup into a store. After an interruption, it can be run again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import orjson

from lieutenant_shim import errors, lint
from lieutenant_shim.fleet import backup, commit, progress
from lieutenant_shim.fleet.backup import Backup, Warn
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.model import Manifest, masking, names, paths
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import retry_on_conflict
from lieutenant_shim.templating import managers, provenance, repositories
from lieutenant_shim.templating.library import Library

Result = Literal["copy", "finish", "overwrite", "present", "differs", "failed"]
"""`finish` is for a copy that an interruption left unfinished, or that lacks parts of its status."""

_TOKEN = ("status", "bootstrapToken")
_FILES = (*repositories.TEMPLATE, "templateFiles")
_ANNOTATIONS = ("metadata", "annotations")
_UNSHOWN = {(*_ANNOTATIONS, key) for key in (names.SOURCES, names.LAST_APPLIED)}
_OUR_FIELDS: Manifest = {"f:metadata": {"f:annotations": {f"f:{key}": {} for key in (names.SOURCES, names.TAKE_OVER)}}}


@dataclass(frozen=True)
class Request:
    selection: Selection
    apply: bool = False
    overwrite: bool = False


class Restored(NamedTuple):
    """A Restored says what became of one object of the backup, or in a preview what would."""

    name: str
    result: Result
    changes: Sequence[dict[str, Any]] = ()
    """Each change has a `field`, its `old` value in the store and its `new` one in the backup, as they may be shown."""
    reason: str = ""
    gets_repository: bool = False
    """An operator would create a repository for it."""


def run(
    store: Store, saved: Backup, request: Request, warn: Warn, track: progress.Track = progress.silently
) -> list[Restored]:
    """Restore the selected objects and the templates that they use. One that fails does not stop the rest."""
    restore = _Restore(store, saved, request, warn)
    _lint(restore.wanted, read_library(store), warn)
    return [restore.one(manifest) for manifest in track(restore.wanted, "Copying" if request.apply else "Comparing")]


def _lint(saved: Backup, stored: Library, warn: Warn) -> None:
    templates = Library.of(saved.scan(names.TENANT_TEMPLATE))
    library = Library(stored | templates)
    for template in templates.values():
        for problem in lint.of_template(template, library):
            if problem.severity != "note":
                warn(f"lint finds this {problem.severity}: {problem} [{problem.code}]")


class _Restore:
    def __init__(self, store: Store, saved: Backup, request: Request, warn: Warn) -> None:
        """Read what the store has, which fails at once if it is out of reach or lacks a CRD."""
        self._store, self._request, self._warn = store, request, warn
        self._author = commit.Author(store, "import")
        self._class_files = {f"{name}.yml" for name in saved.ids(names.CLUSTER)}
        self.wanted = backup.narrowed(saved, request.selection, warn)
        self._present = {
            names.describe(stored): bytes(memoryview(orjson.dumps(stored)))
            for kind in backup.KINDS.values()
            for stored in store.scan(kind)
            if names.name_of(stored) in self.wanted.ids(kind)
        }

    def one(self, manifest: Manifest) -> Restored:
        name, manifest = names.describe(manifest), self._without_class_files(manifest)
        try:
            if name in self._present:
                return self._settle(manifest, orjson.loads(self._present.pop(name)))
            with suppress(errors.AlreadyExists):
                return self._create(manifest)
            return self._settle(manifest, None)
        except errors.ShimError as error:
            return Restored(name, "failed", reason=str(error))

    def _create(self, manifest: Manifest) -> Restored:
        """Store a new object. On Kubernetes that takes several writes, and it is marked until the last."""
        marks = {} if self._store.is_local else {names.IMPORTING: "true"}
        if manifest["kind"] != names.TENANT_TEMPLATE.kind:
            marks[names.TAKE_OVER] = "true"
        if self._request.apply:
            marked = paths.patched(manifest, {"metadata": {"annotations": marks}}) if marks else manifest
            self._settle(manifest, self._noted(commit.create(self._author, marked)))
        managed = self._store.operator_may_follow and _has_managed_repository(manifest)
        return Restored(names.describe(manifest), "copy", gets_repository=managed)

    def _settle(self, manifest: Manifest, present: Manifest | None) -> Restored:
        """Deal with an object that exists, and read it again if somebody else writes in between."""
        if present:
            with suppress(errors.Conflict):
                return self._compare(manifest, present)
        kind, name = backup.KINDS[manifest["kind"]], names.name_of(manifest)
        return retry_on_conflict(self._store, lambda: self._compare(manifest, self._store.get(kind, name)))

    def _compare(self, manifest: Manifest, present: Manifest) -> Restored:
        name, unfinished = names.describe(manifest), bool(names.annotation(present, names.IMPORTING))
        after = _put_back(manifest, present)
        changes = _differences(*(self._without_class_files(backup.portable(each)) for each in (present, after)))
        shown = [_shown(path, *values) for path, values in changes.items() if path not in _UNSHOWN]
        overwrites = bool(changes) and self._may_overwrite(manifest)
        if shown and not overwrites and not unfinished:
            return Restored(name, "differs", shown)
        if overwrites and repositories.TENANT_REF in changes:
            now, then = changes[repositories.TENANT_REF]
            raise errors.Invalid(f"its tenant is now {now}: first move it with `rollout --to-tenant {then}`")

        status = _missing_status(manifest, present, revoke=unfinished)
        if overwrites:
            present = self._write(present, after)
        if status:
            present = self._write(present, paths.patched(present, {"status": status}))
        if overwrites or unfinished:
            self._write(present, _given_up(present))
        if overwrites:
            return Restored(name, "overwrite", shown)
        return Restored(name, "finish" if status or unfinished else "present")

    def _may_overwrite(self, manifest: Manifest) -> bool:
        """Say whether the object was asked for. A template that only comes along serves other objects too."""
        chosen = self._request.selection
        comes_along = manifest["kind"] == names.TENANT_TEMPLATE.kind and bool(chosen)
        return self._request.overwrite and (not comes_along or names.name_of(manifest) in chosen.templates)

    def _without_class_files(self, manifest: Manifest) -> Manifest:
        """Return a tenant without the operator's entries for its clusters' files, which the operator adds again.

        It deletes from Git each file that has an entry and no cluster, and the clusters come after their tenant.
        """
        if manifest["kind"] != names.TENANT.kind or not self._store.operator_may_follow:
            return manifest
        manifest, by_operator = paths.copy(manifest), ("{delete}", f"classes:\n- {names.name_of(manifest)}.common\n")
        for file, content in list((paths.get(manifest, *_FILES) or {}).items()):
            if file in self._class_files or content in by_operator:
                paths.remove(manifest["spec"], (*_FILES[1:], file))
        return manifest

    def _write(self, before: Manifest, after: Manifest) -> Manifest:
        if not self._request.apply:
            return after
        is_file = "resourceVersion" not in before["metadata"]  # As a template of the embedded store is.
        return self._noted(commit.update(self._author, before, after, merge=is_file))

    def _noted(self, outcome: Outcome) -> Manifest:
        for problem in outcome.problems:
            self._warn(str(problem))
        return outcome.manifest


def _put_back(manifest: Manifest, present: Manifest) -> Manifest:
    """Return the stored object with the spec, labels and annotations of the backup.

    What the operator has added stays, and so does what templates filled if the backup has no record of its own.
    """
    after = paths.copy(present | {"spec": manifest["spec"]})
    for key in ("labels", "annotations"):
        after["metadata"].pop(key, None)
    after["metadata"] |= paths.copy(manifest["metadata"])
    added = {(*_ANNOTATIONS, names.TAKE_OVER), (*_ANNOTATIONS, names.IMPORTING), *managers.of(present).operator}
    if not names.annotation(manifest, names.SOURCES):
        added |= {provenance.ANNOTATION, *provenance.intact(present, provenance.read(present).sources)}
    holders = {path[:-1] for path in added}
    for path in added - holders:
        if paths.get(after, *path) is None and (value := paths.get(present, *path)) is not None:
            paths.put(after, path, value)
    return after


def _differences(old: Manifest, new: Manifest) -> dict[paths.Path, tuple[Any, Any]]:
    """Return the old and the new value of each field that differs, apart from the status and from zero values."""
    before, after = (dict(paths.leaves(paths.without_zeros(each | {"status": None}))) for each in (old, new))
    both = {path: (before.get(path), after.get(path)) for path in sorted(before | after)}
    return {path: values for path, values in both.items() if values[0] != values[1]}


def _shown(path: paths.Path, old: Any, new: Any) -> dict[str, Any]:
    old, new = masking.hide(path, old, new)
    return {"field": paths.dotted(path), "old": old, "new": new}


def _missing_status(manifest: Manifest, present: Manifest, *, revoke: bool) -> Manifest:
    """Return the parts of the backup's status that the stored object lacks, as a patch.

    Before a spent token is stored, the controller or the operator may issue a new one, which `revoke` takes back.
    """
    there, spent = present.get("status") or {}, paths.get(manifest, *_TOKEN)
    missing = {
        key: value
        for key, value in manifest.get("status", {}).items()
        if value and not paths.without_zeros(there.get(key)) and there.get(key) != value
    }
    if revoke and spent and paths.get(present, *_TOKEN) != spent:
        missing["bootstrapToken"] = spent | {"token": None}
    return missing


def _given_up(present: Manifest) -> Manifest:
    """Return the object without its mark, and with nothing but our annotations under our name in managedFields.

    Kubernetes keeps a field while any manager has it, so an apply could never drop one that we wrote. Our entry
    must stay, as the first apply would give all the fields of an object without any to a manager of its own.
    """
    after = paths.editable(present)
    paths.remove(after, (*_ANNOTATIONS, names.IMPORTING))
    for entry in managers.entries(after, managers.OURS):
        entry["fieldsV1"] = _OUR_FIELDS
    return after


def _has_managed_repository(manifest: Manifest) -> bool:
    """Say whether an operator would make a repository. It takes a URL for a managed one too, unless told otherwise."""
    type_ = repositories.repo_type([manifest["spec"]]) or ("auto" if manifest["spec"].get("gitRepoURL") else "")
    return manifest["kind"] != names.TENANT_TEMPLATE.kind and type_ == "auto"
