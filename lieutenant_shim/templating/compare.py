"""The third step of `complete` compares a draft with all that its layers give, and makes the chosen changes."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import provenance, renames, repositories
from lieutenant_shim.templating.completion import Change, ChangeKind
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE, Layers
from lieutenant_shim.templating.merge import Filling, can_take_back
from lieutenant_shim.templating.provenance import EMPTY, REMOVED

_PROTECTED = ("metadata", "annotations", names.PROTECTED)


class Rendering(NamedTuple):
    """A Rendering is a draft with its layers, and with all that they give."""

    draft: Draft
    layers: Layers
    filling: Filling


def changes(now: Rendering, before: Rendering) -> Iterator[Change]:
    """Yield each difference between a draft and what its layers give. `before` is the object before the edit."""
    draft, _, filling = now
    sources, manifest = draft.record.sources, draft.manifest
    # What these layers once gave is never taken away.
    lasting = [provenance.SECRET, provenance.FALLBACK, *([provenance.TENANT] if filling.deferred else [])]
    for path in dict.fromkeys([*filling.sources, *draft.record.filled()]):
        old, fresh = paths.get(manifest, *path), filling.sources.get(path)
        if fresh and not fresh.wrote(old):
            new = paths.get(filling.manifest, *path)
            yield Change(path, old, new, _kind(now, before.filling, path))
        elif not fresh and path not in filling.unfilled and (draft.is_first or sources[path].layer not in lasting):
            yield Change(path, old, None, _kind(now, before.filling, path))
    for path, offer in filling.offers.items():
        present = paths.get(manifest, *path)
        differs = paths.without_zeros(present) != paths.without_zeros(offer.value)
        if can_take_back(path, offer) and differs and (_is_own(draft, path) or sources.get(path) == REMOVED):
            yield Change(path, present, offer.value, "override")


def _kind(now: Rendering, earlier: Filling, path: paths.Path) -> ChangeKind:
    draft, layers, filling = now
    record, was_filled = draft.record, path in draft.record.sources
    if path in draft.dropped:
        return "refill"
    if not draft.is_first and repositories.is_held(draft.manifest, path):
        return "held"
    if path == _PROTECTED and names.is_protected(draft.manifest):
        return "held"
    if path in draft.edit.reset:
        return "refill"
    if earlier.offered(path) != filling.offered(path) and (was_filled or not earlier.offered(path)):
        return "derive"
    if was_filled:
        return "update" if path in filling.sources else "remove"
    came_early = record.state == "deferred" or (
        record.state == "complete" and layers.has_default and not record.default
    )
    is_named = filling.sources[path].layer in map(provenance.layer_of, layers.named)
    return "refill" if came_early and not is_named and not draft.edit.is_update else "add"


def _is_own(draft: Draft, path: paths.Path) -> bool:
    is_set = paths.get(draft.manifest, *path) or draft.record.own.get(path) == EMPTY
    return path not in draft.record.sources and bool(is_set or draft.omitted(path))


def make(now: Rendering, found: Collection[Change], take: Collection[ChangeKind]) -> Draft:
    """Return the draft with the changes of these kinds made, and noted in its record."""
    draft, _, filling = now
    result, taken = draft.copy(), [change for change in found if change.kind in take]
    manifest, record = result.manifest, result.record
    for change in sorted(taken, key=lambda change: change.new is not None):  # A removal may hold what is added.
        paths.assign(manifest, change.path, change.new)
        if change.new is None:
            del record.sources[change.path]
        else:
            record.give(change.path, filling.sources[change.path])
    if "update" in take:  # A value that stays may come from another layer now, or override none any more.
        for path, source in provenance.intact(manifest, filling.sources).items():
            record.give(path, source)
        for path in renames.orphans(draft, filling):
            record.let_go(path)
    if any(filling.sources.get(change.path, REMOVED).layer == provenance.FALLBACK for change in taken):
        _show_what_is_left(manifest)

    for path in draft.dropped - filling.unfilled.keys():
        record.own.pop(path, None)
    # What the object overrides is never noted alone, to spare the fleet a write.
    is_written = draft.occasion or record.sources != draft.stored.sources or (draft.edit.is_update and "update" in take)
    offered = [path for path, offer in filling.offers.items() if offer.value] if is_written else []
    for path in offered:
        if _is_own(result, path) and path not in draft.located:
            record.own.setdefault(path, "")
    record.declined = renames.declined(result, [*record.declined, *offered])
    record.sources |= draft.located
    return result


def shown(found: Collection[Change]) -> list[Change]:
    """Return changes in order, without that of an empty struct whose own fields are among them."""
    holders = {change.path[:length] for change in found for length in range(2, len(change.path))}
    return sorted((change for change in found if change.path not in holders), key=lambda change: change.path)


def _show_what_is_left(tenant: Manifest) -> None:
    """Add the empty fields that tell a reader what the fallback leaves to be set."""
    cluster_template = paths.get(tenant, *CLUSTER_TEMPLATE)
    cluster_template["gitRepoTemplate"].setdefault("path", "")
    cluster_template.setdefault("tenantRef", {})
