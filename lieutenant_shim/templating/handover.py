"""These rules for ownership need the layers: what the operator filled, what a URL says, and what is handed back."""

from collections.abc import Iterator

from lieutenant_shim import errors
from lieutenant_shim.model import names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import copies, leaves, provenance, repositories
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.layers import Layers
from lieutenant_shim.templating.merge import can_take_back
from lieutenant_shim.templating.provenance import REMOVED, Source

_OPERATORS_OWN = {"gitRepoTemplate", "gitHostKeys", "globalGitRepoURL"}
"""The operator also writes these parts of a spec for reasons of its own."""
_CI_VARIABLES = (*repositories.TEMPLATE, "ciVariables")


def apply(draft: Draft, layers: Layers) -> Draft:
    """Return a copy of the draft in which those fields have their owners."""
    draft = draft.copy()
    if draft.is_first and not draft.was_in_use:
        _locate(draft, layers)
    if draft.writers.operator and (draft.occasion or not draft.edit.is_update or draft.record.state != "new"):
        _count_operators_as_filled(draft, layers)
    if draft.edit.adopt or draft.edit.reset:
        _adopt_or_reset(draft, layers)
    return draft


def _locate(draft: Draft, layers: Layers) -> None:
    """Let a new object's own URL say where its managed repository is, ahead of any template."""
    manifest, record = draft.manifest, draft.record
    own = paths.editable(manifest)
    for path in record.filled():
        paths.remove(own, path)
    earlier = {source.layer for source in record.sources.values()} & {provenance.URL, provenance.MANIFEST_URL}
    if not (url := paths.get(own, *repositories.URL)) or (draft.writers.operator and not earlier):
        return  # The operator has seen the object, so it may have a repository by now.
    # A request asks for a managed repository. A manifest's URL alone never does, as the operator might delete it.
    is_request, waits = draft.edit.whole or provenance.URL in earlier, bool(layers.obstacles)
    type_ = repositories.repo_type([own.get("spec"), *layers.specs().values()])
    is_located = paths.get(own, *repositories.PATH) and paths.get(own, *repositories.NAME)
    if type_ == "unmanaged" or not (is_request or ((type_ or waits) and not is_located)):
        return
    try:
        location = repositories.managed_at(url)
    except errors.BadRequest as error:
        draft.problems += error.problems if is_request or not waits else []
        return
    if waits:  # The layer that is still to come may say that the repository is unmanaged.
        del location[repositories.TYPE]
    for path, value in location.items():
        if not paths.get(own, *path):
            paths.put(manifest, path, value)
            record.sources.pop(path, None)
            if waits:
                layer = provenance.URL if is_request else provenance.MANIFEST_URL
                draft.located[path] = Source(layer, provenance.digest(value))


def _count_operators_as_filled(draft: Draft, layers: Layers) -> None:
    """Count what the operator filled as filled. What it filled before the object had a record stays own."""
    record, is_tenant = draft.record, layers.kind == "Tenant"
    layer = provenance.DEFAULT if is_tenant else provenance.TENANT
    if (spec := layers.specs().get(layer)) is None and not layers.tenant:
        return
    for leaf in leaves.split(draft.manifest.get("spec"), leaves.spec_of(layers.kind), ("spec",), layers.kind):
        path, digest = leaf.path, provenance.digest(leaf.value)
        if path not in draft.writers.operator or path in draft.writers.applied or not leaf.value:
            continue
        if path in (*repositories.HELD, _CI_VARIABLES, *record.filled()) or draft.omitted(path):
            continue
        if path[1] in _OPERATORS_OWN and not paths.get(spec, *path[1:]):
            continue
        if draft.stored.state == "new":
            record.make_own(path, digest)
        elif record.own.get(path) != digest:
            record.give(path, Source(layer, digest))


def _adopt_or_reset(draft: Draft, layers: Layers) -> None:
    """Count the fields to adopt or to reset as filled, so that they follow the templates."""
    manifest, record, edit = draft.manifest, draft.record, draft.edit
    draft.problems += _refused_resets(draft)
    offers, applied = layers.fill(draft).offers, draft.writers.applied

    def resets(path: paths.Path) -> bool:
        return any(path[: len(given)] == given for given in edit.reset)

    for path in sorted({*offers, *record.sources}):
        present, offer = paths.get(manifest, *path), offers.get(path)
        is_own = present is not None and path not in record.sources and not draft.omitted(path)
        if resets(path) and record.sources.get(path) == REMOVED:
            del record.sources[path]
        elif is_own and offer and can_take_back(path, offer):
            is_same, is_applied = provenance.digest(offer.value) == provenance.digest(present), path in applied
            if is_same and is_applied:
                continue  # Its manifest would take it back at once.
            if (edit.adopt and is_same) or (resets(path) and not repositories.is_held(manifest, path)):
                record.give(path, Source(offer.layer, provenance.digest(present)))
                if is_applied:
                    reason = "is in a manifest that was applied, so take it out there too, or the next apply sets it"
                    draft.problems.append(Problem.warning("applied", reason, path))
    for outer, inner in copies.COPIES.items():
        if inner in edit.reset:
            record.own.pop(inner, None)
            draft.tied.append(outer)


def _refused_resets(draft: Draft) -> Iterator[Problem]:
    for path in draft.edit.reset:
        if repositories.is_held(draft.manifest, path):
            yield Problem(path, "is held, as the operator would make another repository", "held")
        elif draft.omitted(path):
            yield Problem(path, f"is named in the annotation {names.OMIT}: take it out there", "omitted")
