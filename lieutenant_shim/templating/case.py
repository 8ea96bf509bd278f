"""The first step of `complete`: take the edit, and decide what the occasion is. No template fills anything yet."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import checks, copies, edits, inputs, leaves, provenance, repositories, stated
from lieutenant_shim.templating.library import Library, named_by
from lieutenant_shim.templating.provenance import Record
from lieutenant_shim.templating.site import Intent, Site

Occasion = Literal["", "first", "move"]
_TENANT_LABEL = ("metadata", "labels", names.TENANT_LABEL)


@dataclass(frozen=True)
class Call:
    """The arguments of `complete`."""

    draft: Manifest
    previous: Manifest | None
    tenant: Manifest | None
    library: Library
    can_read: bool
    """Whether the templates could be read. If not, the library is empty."""
    site: Site
    now: datetime
    intent: Intent

    @property
    def kind(self) -> str:
        return "Tenant" if self.draft.get("kind") == "Tenant" else "Cluster"

    @property
    def is_edit(self) -> bool:
        """Somebody changes the object, and asks nothing of the templates."""
        return self.previous is not None and self.intent.follow == "nothing"


@dataclass(frozen=True)
class Case(Call):
    manifest: Manifest
    """The draft once the edit is taken."""
    stored: Record
    record: Record
    """The record before the edit, and after it."""
    occasion: Occasion
    omitted: edits.Omitted
    dropped: set[paths.Path]
    """Own fields that went, and whose place the templates may take."""
    tied: list[paths.Path]
    """Fields whose copy in `gitRepoTemplate` follows them."""
    rules: list[inputs.Input]
    malformed: list[Problem]
    """What is wrong with the declarations that `rules` come from."""
    warnings: list[Problem]

    @property
    def is_first(self) -> bool:
        return self.occasion == "first"

    @property
    def is_old(self) -> bool:
        """It has no record, but its bootstrap token shows that it was in use before anybody completed it."""
        return self.stored.state == "new" and paths.get(self.draft, "status", "bootstrapToken") is not None

    @property
    def follows_whole(self) -> bool:
        return bool(self.occasion) or self.intent.follow == "all"


def open_case(call: Call) -> Case:
    draft, previous, intent = call.draft, call.previous, call.intent
    spec = leaves.spec_of(call.kind)
    if draft is not previous:  # No store may have checked its types yet.
        leaves.split(draft.get("spec"), spec, ("spec",), names.describe(draft))
    stored = provenance.read(draft if names.annotation(draft, names.SOURCES) else previous or draft)
    manifest, record, warnings = paths.editable(draft), stored.copy(), list[Problem]()
    # A template that is missing, or part of a cycle, asks for nothing here. Filling reports it.
    asking = call.library.family([*named_by(draft), *named_by(call.tenant or {}), names.DEFAULT_TEMPLATE])
    rules, malformed = inputs.merged(asking, call.kind)

    occasion, omitted = _occasion(call, record), edits.omitted_by(manifest, spec)
    pinned = _pinned(call, [*record.sources, *copies.COPIES.values()])
    edits.pin(record, pinned - repositories.HELD)
    droppable: set[paths.Path] = set()
    if previous and previous is not draft:
        kept = edits.restore(manifest, previous, record, intent.nulls)
        warnings += kept if occasion != "move" else ()  # A move may take them away after all.
        warnings += _leave_out_broken_facts(manifest, previous, rules) if intent.report else ()
        if previous.get("spec") != manifest.get("spec"):
            droppable |= edits.own_fields(previous, spec)
        if intent.locates and (occasion != "first" or not call.can_read):
            edits.relocate(manifest, previous)
        if call.site.operator_may_follow and occasion != "first":
            warnings += checks.new_repository(manifest, previous)
    if not call.site.layers_only:
        droppable |= edits.lost_with_their_map(manifest, record)
    tied = [outer for outer in copies.tied(manifest, previous, record) if copies.COPIES[outer] not in pinned]
    dropped = edits.settle(manifest, droppable, record, intent.nulls if previous else (), omitted)
    if occasion == "move":  # The new templates must not bring a fact that the same request removes.
        record.sources |= {path: provenance.REMOVED for path in intent.nulls if path[:2] == ("spec", "facts")}

    if not call.site.layers_only:
        is_removed = edits.INSTANCE in record.sources or omitted(edits.INSTANCE)
        lost_facts = record.templates is not None and paths.get(manifest, "spec", "facts") is None
        _identify(call, manifest, gives_fact=(occasion == "first" or lost_facts) and not is_removed)
        known = list(checks.likely_mistakes(previous, call.kind)) if previous and call.is_edit else []
        warnings += [slip for slip in checks.likely_mistakes(manifest, call.kind) if slip not in known]
    found = (manifest, stored, record, occasion, omitted, dropped, tied, rules, malformed, warnings)
    return Case(draft, previous, call.tenant, call.library, call.can_read, call.site, call.now, intent, *found)


def _pinned(call: Call, fields: list[paths.Path]) -> set[paths.Path]:
    before = stated.by_client(call.previous, fields) if call.previous and call.previous is not call.draft else set()
    return stated.by_client(call.draft, fields) | before | set(fields).intersection(call.intent.applied)


def _occasion(call: Call, record: Record) -> Occasion:
    """An object without a record that is only edited may be an old one that the operator filled."""
    named = named_by(call.draft)
    if record.state == "waiting" or (record.state == "new" and not call.previous):
        return "first"
    if call.previous and named != named_by(call.previous):
        return "move"
    if call.is_edit or record.state == "new":
        return ""
    if record.templates is not None:
        return "move" if named != record.templates else ""
    # An older record has no names. It shows a move if other templates filled the object, and its own did not.
    filled_by = {source.template for source in record.sources.values() if source.template}
    others = filled_by - call.library.ancestry([*named, names.DEFAULT_TEMPLATE])
    unused = [name for name in named if name not in filled_by and paths.get(call.library, name, "spec")]
    return "move" if others and unused else ""


def _identify(call: Call, manifest: Manifest, *, gives_fact: bool) -> None:
    """Give a cluster its tenant's label, and the instance fact. An edit only keeps a label that was there."""
    if call.kind != "Cluster":
        return
    tenant = paths.get(manifest, *repositories.TENANT_REF)
    if tenant and (not call.is_edit or paths.get(call.previous, *_TENANT_LABEL)):
        paths.put(manifest, _TENANT_LABEL, tenant)
    if gives_fact and call.site.instance is not None and paths.get(manifest, *edits.INSTANCE) is None:
        paths.put(manifest, edits.INSTANCE, call.site.instance)


def _leave_out_broken_facts(manifest: Manifest, previous: Manifest, rules: list[inputs.Input]) -> list[Problem]:
    warnings = []
    for path, problem in inputs.broken(manifest, rules).items():
        old = paths.get(previous, *path)
        if path[:2] != ("spec", "facts") or old == paths.get(manifest, *path):
            continue
        if old is None:
            paths.remove(manifest, path)
        else:
            paths.put(manifest, path, old)
        warnings.append(problem._replace(reason=f"left out, as it {problem.reason}", severity="warning"))
    return warnings
