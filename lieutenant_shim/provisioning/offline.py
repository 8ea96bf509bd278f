"""This module previews a template in a world of given manifests, where an object is ready once it is rendered."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths, selectors
from lieutenant_shim.model.resources import Entry, Selector
from lieutenant_shim.provisioning import checking, evaluation, kinds, walk
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.walk import ResourceStep
from lieutenant_shim.provisioning.world import Identity, Provided, Readiness, Ref, Wanted


def preview(
    template: Manifest, owner: Manifest, tenant: Manifest | None, given: Sequence[Manifest]
) -> list[list[ResourceStep]] | None:
    """Return the waves for an owner, or None if the template does not select it. An invalid template raises."""
    plan = _plan(orjson.dumps(template))
    if not plan.selects(owner["kind"], names.name_of(owner), walk.owner_labels(owner)):
        return None
    if owner["kind"] == "Cluster" and tenant is None:
        reason = f"waits for the tenant {walk.tenant_of(owner)}".strip()
        return [[ResourceStep(name, "Waiting", reason) for name in wave] for wave in plan.waves]

    namespace = paths.get(owner, "metadata", "namespace") or paths.get(template, "metadata", "namespace")
    placed = {"metadata": {"namespace": namespace or "default", "labels": walk.owner_labels(owner)}}
    owner = paths.patched(owner, placed)
    return walk.Walk(plan, owner, tenant, _Given([*given, owner], owner["metadata"]["namespace"])).run()


@lru_cache(maxsize=1)  # A template is previewed for one owner after another.
def _plan(encoded: bytes) -> ResourcePlan:
    template = orjson.loads(encoded)
    if found := checking.problems(template):
        raise errors.TemplateError("; ".join(map(str, found)), template=names.describe(template))
    return ResourcePlan(template)


class _Given:
    live = False

    def __init__(self, manifests: Iterable[Manifest], namespace: str) -> None:
        self._objects: dict[Identity, Manifest] = {}
        for manifest in manifests:
            if manifest.get("apiVersion") and manifest.get("kind") and names.name_of(manifest):
                # As `kubectl apply --namespace` would place it.
                ref = Ref.to(manifest)
                if not ref.namespace and (kinds.namespaced(ref) or ref.group == names.TENANT.group):
                    manifest = paths.patched(manifest, {"metadata": {"namespace": namespace}})
                self._add(evaluation.fold_string_data(manifest))

    def namespaced(self, ref: Ref) -> bool | None:
        return kinds.namespaced(ref)

    def get(self, ref: Ref) -> Manifest | None:
        return self._objects.get(ref.identity)

    def select(self, where: Ref, selector: Selector) -> list[Manifest]:
        return [
            manifest
            for identity, manifest in self._objects.items()
            if identity[:3] == where.identity[:3] and selectors.matches(selector, selectors.labels_of(manifest))
        ]

    def provide(self, entry: Entry, objects: list[Wanted]) -> list[Provided]:
        return [self._add(paths.patched(self.get(wanted.ref), wanted.manifest)) for wanted in objects]

    def remember(self, entry: Entry, wanted: Wanted, live: Manifest, readiness: Readiness) -> None:
        """Do nothing, since no object of a preview ever goes."""

    def _add(self, manifest: Manifest) -> Manifest:
        self._objects[Ref.to(manifest).identity] = manifest
        return manifest
