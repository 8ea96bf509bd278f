"""Takes templates, tenants and clusters out of a store, in a form that any store can take in again."""

from collections.abc import Callable, Iterable

from lieutenant_shim.fleet import selection, tokens
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.selection import Matcher, Selection
from lieutenant_shim.kube import encoding
from lieutenant_shim.model import Manifest, names, paths, validation
from lieutenant_shim.store import Store

KINDS = {kind.kind: kind for kind in (names.TENANT_TEMPLATE, names.TENANT, names.CLUSTER)}
"""Each after what it refers to."""


def export(store: Store, chosen: Selection, warn: Callable[[str], object]) -> list[Manifest]:
    """Return the selected objects with the templates that they use, or else everything."""
    library, chosen = read_library(store), selection.resolve(store, chosen)
    matcher, used = Matcher(chosen, library), set[str]()
    manifests = []
    for manifest, traits, selected in selection.scan(store, chosen, matcher):
        if selected and paths.get(manifest, "metadata", "deletionTimestamp"):
            warn(f"{names.describe(manifest)} is being deleted, and is left out")
        elif selected:
            manifests.append(portable(manifest))
            if isinstance(manifest, encoding.Pruned):
                warn(f"{names.describe(manifest)}: {manifest.reason}")
            used |= matcher.uses(traits)
    used = library.ancestry(sorted(used))
    manifests += (portable(template) for name, template in library.items() if not chosen or name in used)
    return in_order(manifests)


def in_order(manifests: Iterable[Manifest]) -> list[Manifest]:
    return sorted(manifests, key=lambda manifest: (list(KINDS).index(manifest["kind"]), names.name_of(manifest)))


def portable(manifest: Manifest) -> Manifest:
    """Without secrets, and without what ties it to one store, such as its UID, owners and finalizers."""
    kind = KINDS[manifest["kind"]]
    metadata = {key: value for key in ("name", "labels", "annotations") if (value := manifest["metadata"].get(key))}
    copy = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": manifest.get("spec") or {}}
    status = dict(manifest.get("status") or {})
    token, unused = status.pop("bootstrapToken", None), tokens.unused(manifest)
    if token is not None and (unused is None or unused.expired):
        # A cluster without any token is given a new one, so the trace of a spent one must stay.
        status["bootstrapToken"] = {"tokenValid": False, "validUntil": token.get("validUntil")}
    result: Manifest = validation.without_nulls(copy | ({"status": status} if status else {}))
    return result
