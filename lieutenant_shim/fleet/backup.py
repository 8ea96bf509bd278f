"""This module takes templates, tenants and clusters out of a store, and writes and reads them as a file."""

import re
from collections.abc import Callable, Iterable, Iterator

import orjson

from lieutenant_shim import errors
from lieutenant_shim.fleet import progress, selection, tokens
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.selection import Matcher, Selection, Source
from lieutenant_shim.model import Manifest, names, paths, validation
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating import managers, provenance, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library
from lieutenant_shim.yamlfiles import documents, loading, schema, writing
from lieutenant_shim.yamlfiles.text import Text

KINDS = {kind.kind: kind for kind in (names.TENANT_TEMPLATE, names.TENANT, names.CLUSTER)}
"""Each of these kinds comes after the kinds that it refers to."""

Warn = Callable[[str], object]

# Both marks are part of a stored format. They are comments, so that any program can read the file.
_START = "# lieutenant-shim backup:"
_END = "# end of the backup"
_MARKS = re.compile(rf"^(?:(?P<start>{_START})|{_END}[^\S\n]*$)", re.MULTILINE)


class Backup:
    """A Backup holds portable manifests as JSON, since decoded they would take ten times the memory."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[str, bytes]] = {kind: {} for kind in KINDS}

    def add(self, manifest: Manifest) -> None:
        encoded = orjson.dumps(portable(manifest))
        self._kept[manifest["kind"]][names.name_of(manifest)] = bytes(memoryview(encoded))  # That has room to spare.

    def ids(self, kind: Kind) -> Iterable[str]:
        return self._kept[kind.kind].keys()

    def counts(self) -> dict[str, int]:
        return {kind: len(kept) for kind, kept in self._kept.items()}

    def get_by_listing(self, kind: Kind, name: str) -> Manifest | None:
        found: Manifest | None = orjson.loads(self._kept[kind.kind].get(name, b"null"))
        return found

    def scan(self, kind: Kind, *, tenant: str = "") -> Iterator[Manifest]:
        for _, encoded in sorted(self._kept[kind.kind].items()):
            manifest = orjson.loads(encoded)
            if tenant in ("", paths.get(manifest, "spec", "tenantRef", "name")):
                yield manifest

    def __iter__(self) -> Iterator[Manifest]:
        return (manifest for kind in KINDS.values() for manifest in self.scan(kind))

    def __len__(self) -> int:
        return sum(self.counts().values())


def export(store: Store, chosen: Selection, warn: Warn) -> Backup:
    """Return the selected objects with the templates that they use, or else everything."""
    return _select(store, read_library(store), chosen, warn)


def narrowed(saved: Backup, chosen: Selection, warn: Warn) -> Backup:
    """Return what `export` would have given for this selection."""
    return _select(saved, Library.of(saved.scan(names.TENANT_TEMPLATE)), chosen, warn) if chosen else saved


def _select(source: Source, library: Library, chosen: Selection, warn: Warn) -> Backup:
    chosen = selection.resolve(source, chosen)
    matcher, used, saved = Matcher(chosen, library), set[str](), Backup()
    tenants: dict[str, Manifest] = {}
    for manifest, traits, selected in selection.scan(source, chosen, matcher):
        if not traits.is_cluster:
            tenants[traits.id] = manifest
        if selected and paths.get(manifest, "metadata", "deletionTimestamp"):
            warn(f"{names.describe(manifest)} is being deleted, and is left out")
        elif selected:
            tenant = tenants.get(traits.tenant) if traits.is_cluster else None
            saved.add(_with_writers_noted(manifest, Context(library, tenant)))
            used |= matcher.uses(traits)
    for problem in matcher.unknown_facts():
        warn(str(problem))
    used = library.ancestry(sorted(used))
    for name, template in library.items():
        if not chosen or name in used:
            saved.add(template)
    return saved


def _with_writers_noted(stored: Manifest, context: Context) -> Manifest:
    """Return the object with a record that says what only its managedFields tell so far, as a backup has none."""
    writers, record = managers.of(stored), names.annotation(stored, names.SOURCES)
    if not record or not (writers.applied or writers.operator):
        return stored
    done = complete(Edit.empty(stored), context, roads.CONTROLLER["manual"])
    noted = paths.editable(stored)
    paths.put(noted, provenance.ANNOTATION, names.annotation(done.manifest, names.SOURCES))
    return noted if noted == done.manifest else stored


def dump(saved: Backup, track: progress.Track = progress.silently) -> Iterator[str]:
    """Yield the text of a backup piece by piece. Its first line announces its last, so that a cut shows."""
    if not saved:
        raise errors.NotFound("there is nothing to export")
    yield f'{_START} it is whole only if it ends with the line "{_END}"\n'
    yield from (f"---\n{writing.dump(manifest, {})}" for manifest in track(saved, "Writing"))
    yield f"{_END}\n"


def load(files: Iterable[str], warn: Warn) -> Backup:
    """Read and check backups or other manifests in files, folders and `-`. It raises at the first fault."""
    saved, seen = Backup(), dict[str, str]()
    for text in loading.texts(files):
        _check_whole(text)
        for document in documents.stream(text):
            name = names.describe(document.manifest)
            if document.kind not in KINDS:
                warn(f"{name} is of another kind, and is left out.")
                continue
            schema.check([document])
            if name in seen:
                raise document.error(Problem(("metadata", "name"), f"{name} is also in {seen[name]}: keep one"))
            seen[name] = text.file
            saved.add(document.manifest)
    if not saved:
        raise errors.BadRequest(f"there is no TenantTemplate, Tenant or Cluster in {', '.join(files)}")
    return saved


def portable(manifest: Manifest) -> Manifest:
    """Return a manifest without secrets and without what ties it to one store, such as its UID and finalizers."""
    kind = KINDS[manifest["kind"]]
    metadata = paths.patched(manifest["metadata"], {"annotations": {names.TAKE_OVER: None, names.IMPORTING: None}})
    metadata = {key: value for key in ("name", "labels", "annotations") if (value := metadata.get(key))}
    copy = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": manifest.get("spec") or {}}
    status = dict(manifest.get("status") or {})
    token, unused = status.pop("bootstrapToken", None), tokens.unused(manifest)
    if token is not None and (unused is None or unused.expired):
        # A cluster without any token is given a new one, so the trace of a spent one must stay.
        status["bootstrapToken"] = {"tokenValid": False, "validUntil": token.get("validUntil")}
    result: Manifest = validation.without_nulls(copy | ({"status": status} if status else {}))
    return result


def _check_whole(text: Text) -> None:
    """Raise unless each backup that starts in the text ends too. Older backups and other files have neither mark."""
    is_open = False
    for mark in _MARKS.finditer(text.content):
        if is_open and mark["start"]:
            break
        is_open = bool(mark["start"])
    if is_open:
        raise errors.BadRequest(f'{text.file}: this backup was cut short, since it lacks its last line "{_END}"')
