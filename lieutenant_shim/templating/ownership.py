"""These rules bring the record up to what people did to an object: which fields became own, removed or free again."""

from collections.abc import Collection
from typing import Any

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import copies, leaves, managers, provenance, repositories
from lieutenant_shim.templating.edit import CONTENT, Edit
from lieutenant_shim.templating.omit import Omitted
from lieutenant_shim.templating.provenance import EMPTY, REMOVED, Record

INSTANCE = ("spec", "facts", names.INSTANCE_FACT)
_ALWAYS_KEPT = repositories.HELD - {repositories.URL}  # The operator itself clears the URL until it knows it.


def pin(manifest: Manifest, record: Record, fields: Collection[paths.Path]) -> None:
    """Count the fields that a person spelt out as own, even where they are empty or equal what was filled or copied."""
    for path in fields:
        value = paths.get(manifest, *path)
        if path in repositories.HELD or value is None or path in CONTENT:
            continue
        if _is_empty(value):
            record.make_own(path, EMPTY)
        elif path in record.sources or (path in copies.COPIES.values() and path not in record.own):
            record.make_own(path)


def take_applied(manifest: Manifest, record: Record, applied: set[paths.Path]) -> None:
    """Count what an apply spells out as own. Kubernetes merges a deploy key with the filled one, so undo that."""
    for path in applied.intersection(record.filled()):
        members = paths.get(manifest, *path) if path[-2] == "deployKeys" else None
        if given := {key: value for key, value in (members or {}).items() if (*path, key) in applied}:
            paths.put(manifest, path, given)
    pin(manifest, record, applied)


def release_shared(manifest: Manifest, previous: Manifest | None, record: Record, writers: managers.Writers) -> None:
    """Drop what a server-side apply has let go of, and what stays only because we once wrote the same value."""
    has_applier = bool(writers.applied) and bool(writers.ours)
    for path, digest in list(record.shared.items()):
        if provenance.digest(paths.get(manifest, *path)) != digest:
            del record.shared[path]
        elif has_applier and path in writers.ours - writers.applied:
            del record.shared[path]
            paths.remove(manifest, path)
    for path in writers.applied & writers.ours & record.own.keys():
        value = paths.get(manifest, *path)
        if value and value == paths.get(previous or manifest, *path) and path not in repositories.HELD:
            record.shared[path] = provenance.digest(value)


def is_replacement(manifest: Manifest, previous: Manifest, record: Record) -> bool:
    """Return whether an update that lacks the record was sent whole, as by `kubectl replace`.

    The record also goes when somebody removes just that, and when a server-side apply drops its last annotation.
    """
    had_annotation = any(path[:2] == ("metadata", "annotations") for path in managers.of(previous).applied)
    if had_annotation and not paths.get(manifest, "metadata", "annotations"):
        return False
    return any(paths.get(manifest, *path) is None for path in provenance.intact(previous, record.sources))


def restore(
    manifest: Manifest, previous: Manifest, record: Record, removed: Collection[paths.Path], *, everything: bool
) -> list[Problem]:
    """Put back any held field, and the filled ones that went with their map. With `everything`, put back all."""
    filled, held = provenance.intact(previous, record.sources), set(_ALWAYS_KEPT)
    if paths.get(previous, *repositories.TYPE) == "auto" and repositories.TYPE not in {*filled, *record.own}:
        held.remove(repositories.TYPE)  # The operator's own default means the same as none.

    def is_lost(path: paths.Path) -> bool:
        if paths.get(previous, *path) is None or record.sources.get(path) == REMOVED:
            return False
        if path in repositories.HELD and paths.get(manifest, *path) == "":
            return bool(paths.get(previous, *path))
        went_with_more = everything or paths.get(manifest, *path[:-1]) is None
        return paths.get(manifest, *path) is None and (went_with_more or path in held)

    candidates = {*filled, *repositories.HELD, INSTANCE} - {repositories.TEMPLATE, *removed}
    lost = sorted(filter(is_lost, candidates))
    for path in lost:
        paths.put(manifest, path, paths.get(previous, *path))
    warnings = []
    if shown := ", ".join(paths.dotted(path) for path in lost if path in filled):
        how = f"to remove one, PATCH it to null or name it in the annotation {names.OMIT}"
        warnings.append(Problem.warning("kept", f"left out, but kept since templates filled them ({how}): {shown}"))
    if shown := ", ".join(paths.dotted(path) for path in lost if path in held and path not in filled):
        warnings.append(Problem.warning("held", f"left out, but kept so that the repository stays: {shown}"))
    return warnings


def update_record(
    edit: Edit, manifest: Manifest, record: Record, writers: managers.Writers, omitted: Omitted
) -> set[paths.Path]:
    """Note each field that is no longer as recorded, and return those whose place the templates may take.

    Afterwards every filled field holds what its layer wrote.
    """
    was_own = _own_fields(edit.previous, edit.kind) if edit.previous and edit.is_update else set()
    dropped, nulls = set(), {path for path in edit.removed if path[0] == "spec"}
    for path in {*record.sources, *record.own, *was_own.difference(edit.removed), *nulls}:
        present, source = paths.get(manifest, *path), record.sources.get(path)
        if source and source.wrote(present):
            if omitted(path) and (path not in repositories.HELD or record.state == "waiting"):
                paths.remove(manifest, path)
                record.make_own(path)
        elif present:
            if source or record.own.get(path) == EMPTY:
                record.make_own(path)
        elif _is_empty(present) and path not in repositories.HELD:
            if source != REMOVED:
                record.make_own(path, EMPTY)
        elif path in edit.removed or source == REMOVED or _is_dropped_by_operator(edit, record, writers, path):
            record.give(path, REMOVED)
        elif omitted(path):
            if source:
                record.make_own(path)
        elif source and present is None and paths.get(manifest, *path[:-1]) is not None:
            record.give(path, REMOVED)
        else:  # It was own, or it went with its whole map, as when an apply drops the last of its keys.
            dropped.add(path)
            if source or path in record.own:
                record.make_own(path)
    return dropped


def _is_empty(value: Any) -> bool:
    return value is False or value in ("", [])


def _is_dropped_by_operator(edit: Edit, record: Record, writers: managers.Writers, path: paths.Path) -> bool:
    """Return whether an empty own value may have gone only because Go leaves such values out when it writes."""
    if record.own.get(path) != EMPTY or path[-2] in ("facts", "labels", "annotations"):
        return False
    now, before = (managers.entries(each, managers.OPERATOR) for each in (edit.manifest, edit.previous))
    return path in writers.applied or now != (before if edit.is_update else [])


def _own_fields(manifest: Manifest, kind: str) -> set[paths.Path]:
    filled = provenance.intact(manifest, provenance.read(manifest).sources)
    found = leaves.split(manifest.get("spec"), leaves.spec_of(kind), ("spec",), names.describe(manifest))
    marks = {(*part, key) for part in CONTENT[1:] for key in paths.get(manifest, *part) or ()}
    return ({leaf.path for leaf in found if leaf.value} | marks) - {*filled, provenance.ANNOTATION}
