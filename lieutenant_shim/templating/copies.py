"""The operator copies three fields into `gitRepoTemplate` once, and acts on the copy. So the copy must follow."""

from collections.abc import Iterable, Iterator

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import provenance, repositories
from lieutenant_shim.templating.completion import Change
from lieutenant_shim.templating.provenance import Record

POLICIES: tuple[paths.Path, ...] = (("spec", "deletionPolicy"), ("spec", "creationPolicy"))
COPIES = {outer: (*repositories.TEMPLATE, outer[1]) for outer in (*POLICIES, ("spec", "displayName"))}


def tied(manifest: Manifest, previous: Manifest | None, record: Record) -> list[paths.Path]:
    """Return the fields whose copy equals what they held before. Without the previous object, the record knows that."""
    found = []
    for outer, inner in COPIES.items():
        copy = paths.get(manifest, *inner)
        if not copy or (previous and paths.get(previous, *inner) != copy):
            continue
        recorded = record.sources[outer].digest if outer in record.sources else record.own.get(outer)
        if copy == paths.get(previous or manifest, *outer) or provenance.digest(copy) == recorded:
            found.append(outer)
    return found


def follow(manifest: Manifest, record: Record, outers: Iterable[paths.Path]) -> list[Change]:
    """Bring the copies of these fields up to them, unless a template gives the copy, and return what changed."""
    changes = []
    for outer in outers:
        inner, value = COPIES[outer], paths.get(manifest, *outer) or None
        if inner not in record.sources and (copy := paths.get(manifest, *inner)) != value:
            changes.append(Change(inner, copy, value, "derive"))
            paths.assign(manifest, inner, value)
    return changes


def note_policies(manifest: Manifest, record: Record, fields: Iterable[paths.Path]) -> None:
    """Keep the digests of own policies among these fields, so that a copy can follow an edit that we did not see."""
    for outer in set(fields).intersection(POLICIES):
        if (value := paths.get(manifest, *outer)) and outer not in record.sources:
            record.own[outer] = provenance.digest(value)


def overrides(manifest: Manifest, record: Record) -> Iterator[Change]:
    """Yield each copy of a policy that differs from it, and that no template gives."""
    for outer in POLICIES:
        value, copy = paths.get(manifest, *outer), paths.get(manifest, *COPIES[outer])
        if value and copy and value != copy and COPIES[outer] not in record.sources:
            yield Change(COPIES[outer], copy, value, "override")


def warning(override: Change) -> Problem:
    reason = f"the operator acts on this, which stays {override.old}, and not on spec.{override.path[-1]}"
    return Problem.warning("copy-differs", reason, override.path)
