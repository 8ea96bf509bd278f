"""The first step of `complete` takes an edit, and notes who owns each field after it. It reads no template."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import copies, leaves, managers, omit, ownership, provenance, repositories
from lieutenant_shim.templating.completion import Occasion
from lieutenant_shim.templating.context import Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import named_by
from lieutenant_shim.templating.ownership import INSTANCE
from lieutenant_shim.templating.provenance import REMOVED, Record

_NO_MANAGED_FIELDS = {"metadata": {"managedFields": None}}
_TENANT_LABEL = ("metadata", "labels", names.TENANT_LABEL)


@dataclass
class Draft:
    """A Draft is an object after an edit, and before the templates have had their say."""

    edit: Edit
    manifest: Manifest
    record: Record
    stored: Record
    """This is the record as the object came with it."""
    writers: managers.Writers
    omitted: omit.Omitted
    occasion: Occasion
    dropped: set[paths.Path]
    """These own fields went, and the templates may take their place."""
    tied: list[paths.Path]
    """The copies of these fields in `gitRepoTemplate` follow them."""
    problems: list[Problem]
    located: provenance.Sources = field(default_factory=dict)
    """Its own URL gave these fields to an object that still waits."""

    @property
    def is_first(self) -> bool:
        return self.occasion == "first"

    @property
    def was_in_use(self) -> bool:
        """Return whether a bootstrap token shows that a cluster without a record is older than its first completion."""
        has_token = paths.get(self.manifest, "status", "bootstrapToken") is not None
        return has_token and self.stored.state == "new" and not provenance.is_copy(self.edit.manifest)

    def copy(self) -> "Draft":
        changed = replace(self, manifest=paths.editable(self.manifest), record=self.record.copy())
        return replace(changed, tied=list(self.tied), problems=list(self.problems), located={})


def take_edit(edit: Edit, site: Site) -> Draft:
    """Return the draft that an edit leaves. It raises TemplateError at a value of the wrong type."""
    if edit.manifest is not edit.previous:  # No store may have checked its types yet.
        leaves.split(edit.manifest.get("spec"), leaves.spec_of(edit.kind), ("spec",), names.describe(edit.manifest))
    manifest, writers = paths.editable(paths.patched(edit.manifest, _NO_MANAGED_FIELDS)), _writers(edit.manifest)
    writers.applied.update(edit.stated)
    if edit.is_ours:
        changed = {path for path in writers.operator if paths.get(manifest, *path) != paths.get(edit.previous, *path)}
        writers.operator.difference_update(changed)
    tied = copies.tied(manifest, edit.previous, provenance.read(manifest))
    seed = _forget_original(edit, manifest, writers) if provenance.is_copy(manifest) else None
    stored = _stored_record(manifest, edit.previous)
    record = seed or stored.copy()
    omitted = omit.of(manifest, edit.kind)
    draft = Draft(edit, manifest, record, stored, writers, omitted, _occasion(edit, record), set(), [], [])

    if draft.is_first:  # The operator's copies cannot be there yet, unless it has written them.
        given = managers.spelt_out(manifest) if edit.is_create and not seed else writers.others
        ownership.pin(manifest, record, given.intersection(copies.COPIES.values()))
    if edit.previous and edit.is_update:
        ownership.pin(edit.previous, record, _writers(edit.previous).applied)
        draft.problems += _carry_over(draft, edit.previous, site)
    ownership.pin(manifest, record, edit.pinned)
    ownership.take_applied(manifest, record, writers.applied)
    ownership.release_shared(manifest, edit.previous, record, writers)
    draft.dropped = ownership.update_record(edit, manifest, record, writers, omitted)
    draft.tied = [outer for outer in tied if copies.COPIES[outer] not in record.own]
    _identify(draft, site)
    return draft


def _writers(manifest: Manifest) -> managers.Writers:
    """Return who wrote each field. An applied record that names no object is a restore, and makes nothing own."""
    writers = managers.of(manifest)
    if provenance.ANNOTATION in writers.applied and not provenance.read(manifest).name:
        writers.applied.clear()
    return writers


def _stored_record(manifest: Manifest, previous: Manifest | None) -> Record:
    """Return the record that the edit brings, or else that of the stored object."""
    text = names.annotation(manifest, names.SOURCES)
    is_kept = previous is not None and text in ("", names.annotation(previous, names.SOURCES))
    return provenance.read(previous if previous and is_kept else manifest)


def _occasion(edit: Edit, record: Record) -> Occasion:
    """Return what is due. A stored object without a record may be an old one, which an edit does not complete."""
    if record.state == "waiting" or (record.state == "new" and not edit.previous):
        return "first"
    has_moved = record.state != "new" and record.templates != named_by(edit.manifest)
    return "move" if edit.renames_templates or has_moved else ""


def _forget_original(edit: Edit, manifest: Manifest, writers: managers.Writers) -> Record | None:
    """Take out of a copy what was filled for its original, and return the record to start from if it has no other."""
    original = provenance.read(manifest)
    filled = set(provenance.intact(manifest, original.sources))
    if repositories.NAME in filled:  # The operator wrote the URL of the original's repository.
        filled.add(repositories.URL)
    has_own_record = edit.previous is not None and not provenance.is_copy(edit.previous)
    if edit.is_create or has_own_record:  # Changing an applier's own write does not contend with it.
        writers.applied.difference_update({*filled, provenance.ANNOTATION})
    for path in filled - writers.applied:
        paths.remove(manifest, path)
    if provenance.ANNOTATION not in writers.applied:
        paths.remove(manifest, provenance.ANNOTATION)
    removed = {path: source for path, source in original.sources.items() if source == REMOVED}
    return None if has_own_record else Record(removed, original.own, state="waiting", secret=original.secret)


def _carry_over(draft: Draft, previous: Manifest, site: Site) -> Iterator[Problem]:
    """Put back what an update left out without meaning to, and follow its URL."""
    edit, manifest = draft.edit, draft.manifest
    lost_record = bool(names.annotation(previous, names.SOURCES)) and not names.annotation(manifest, names.SOURCES)
    if lost_record and ownership.is_replacement(manifest, previous, draft.record):
        draft.writers.applied.update(managers.spelt_out(manifest))
    kept = ownership.restore(manifest, previous, draft.record, edit.removed, everything=edit.whole or lost_record)
    yield from kept if draft.occasion != "move" else ()  # A move may take them away after all.
    if draft.is_first:
        return
    if edit.whole:
        repositories.relocate(manifest, previous)
    elif repositories.url_strays(manifest, previous):
        yield from _follow_url(draft, previous)
    if site.operator_may_follow:
        yield from repositories.another_one(manifest, previous)


def _follow_url(draft: Draft, previous: Manifest) -> Iterator[Problem]:
    """Move a managed repository to a request's URL, or refuse a manifest's URL that the operator would put back."""
    manifest, writers = draft.manifest, draft.writers
    if draft.edit.is_ours:
        location = repositories.locate(paths.get(manifest, *repositories.URL))
        for path, value in zip((repositories.PATH, repositories.NAME), location, strict=True):
            paths.put(manifest, path, value)
    elif managers.entries(previous, managers.OPERATOR) and repositories.URL not in writers.operator | writers.ours:
        reason = (
            "is not where the managed repository is, so the operator would put the old URL back: leave it out, "
            "or also change path and repoName in spec.gitRepoTemplate, or set its repoType to unmanaged"
        )
        yield Problem(repositories.URL, reason, "bad-url")


def _identify(draft: Draft, site: Site) -> None:
    """Give a cluster its tenant's label and the instance fact. An update only keeps a label that was there."""
    edit, manifest, record = draft.edit, draft.manifest, draft.record
    if edit.kind != "Cluster":
        return
    tenant = paths.get(manifest, *repositories.TENANT_REF)
    is_due = not edit.is_update or draft.occasion or paths.get(edit.previous, *_TENANT_LABEL)
    if tenant and site.labels_clusters and is_due:
        paths.put(manifest, _TENANT_LABEL, tenant)
    if site.instance is None or paths.get(manifest, *INSTANCE) is not None or INSTANCE in record.sources:
        return
    lost_facts = record.state != "new" and paths.get(manifest, "spec", "facts") is None
    if draft.is_first and draft.was_in_use and not named_by(manifest):
        record.give(INSTANCE, REMOVED)
    elif (draft.is_first or lost_facts) and not draft.omitted(INSTANCE):
        paths.put(manifest, INSTANCE, site.instance)
