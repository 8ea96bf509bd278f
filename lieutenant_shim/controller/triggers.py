"""The triggers say which jobs a change calls for. What no template reads wakes no instance."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lieutenant_shim.controller.cache import OWNER_KINDS, Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources import instances
from lieutenant_shim.controller.resources.cached import Summary, Template
from lieutenant_shim.controller.resources.watches import Version, Watches
from lieutenant_shim.model import names, resources
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import fleet


class ObjectKey(NamedTuple):
    kind: str
    name: str


Job = ObjectKey | InstanceKey


def template_job(name: str) -> ObjectKey:
    return ObjectKey(resources.TEMPLATE.kind, name)


class Triggers:
    def __init__(self, cache: Cache, watches: Watches) -> None:
        self._cache, self._watches = cache, watches

    def everything(self) -> list[Job]:
        templates = self._cache.templates.items()
        jobs: dict[Job, None] = dict.fromkeys(template_job(template.name) for template in templates)
        for kind in (*OWNER_KINDS, fleet.KIND):
            for owner in self._cache.owners_of(kind):
                if kind in OWNER_KINDS:
                    jobs[ObjectKey(kind, owner.name)] = None
                jobs |= dict.fromkeys(each.key(owner) for each in templates if each.selects(owner))
        return list(jobs | dict.fromkeys(summary.key for summary in self._cache.instances.items()))

    def of_change(self, kind: names.Kind, old: Any, new: Any) -> Iterator[Job]:
        if kind == names.TENANT_TEMPLATE:
            # What this changes in an owner is stored, and so comes back as that owner's change.
            yield from (job for job in self.everything() if isinstance(job, ObjectKey) or self._awaits_owner(job))
        elif kind == resources.TEMPLATE:
            yield from self._of_template(old, new)
        elif kind == resources.INSTANCE:
            yield from self._of_instance(old, new)
        else:
            yield from self._of_owner(kind.kind, old, new)
            if kind == names.TENANT:
                yield from self._of_clusters_tenant(old, new)

    def _of_template(self, old: Template | None, new: Template | None) -> Iterator[Job]:
        template = new or old
        assert template
        yield template_job(template.name)
        if not (old and new and old.revision == new.revision):
            yield from (
                template.key(each) for each in self._cache.owners_of(template.owner_kind) if template.selects(each)
            )
            yield from (each.key for each in self._cache.instances.items() if each.key.template == template.name)

    def _of_instance(self, old: Summary | None, new: Summary | None) -> Iterator[Job]:
        summary = new or old
        assert summary
        if not (old and new and old._replace(version=new.version) == new):
            yield template_job(summary.key.template)
            # The owner's other instances may wait for this one to let go, to take over, or to be gone.
            for other in self._cache.instances_of(summary.key.kind, summary.key.owner):
                waits = other.state == "Removing" or other.takes_over_from or (not new and other.state == "Waiting")
                if waits and other.key != summary.key:
                    yield other.key
        # The watches know the echo of an instance's own write, and wake it for anything else.
        change = Version(new.version, {}) if new else None
        if not self._watches.hear(instances.identity(self._cache.namespace, summary.key), change):
            yield summary.key

    def _of_owner(self, kind: str, old: Owner | None, new: Owner | None) -> Iterator[Job]:
        owner = new or old
        assert owner
        yield ObjectKey(kind, owner.name)  # Even after a report, which may have come between a read and a write.
        may_fill, replaced = self._may_fill(old, new), not (old and new and old.id == new.id)
        for summary in self._cache.instances_of(kind, owner.name):  # Also those that no template wants any more.
            if replaced or (may_fill and not summary.started):
                yield summary.key
        for template in self._cache.templates.items():
            if template.owner_kind == fleet.KIND and _shows(template, old, new):
                yield InstanceKey(template.name, fleet.KIND, self._cache.namespace)
            elif template.owner_kind == kind:
                key = template.key(owner)
                before, after = (template.selects(each) for each in (old, new))
                moved = old and new and old.tenant != new.tenant
                if before != after or not new or (after and (moved or replaced)):
                    yield from (key, template_job(template.name))
                elif after and (_shows(template, old, new) or (may_fill and self._awaits_owner(key))):
                    yield key

    def _of_clusters_tenant(self, old: Owner | None, new: Owner | None) -> Iterator[Job]:
        tenant = new or old
        assert tenant
        may_fill = self._may_fill(old, new)
        templates = [each for each in self._cache.templates.items() if each.owner_kind == "Cluster"]
        reading = [each for each in templates if _shows(each, old, new)]
        if not may_fill and not reading:
            return
        for cluster in self._cache.owners_of("Cluster"):
            if cluster.tenant == tenant.name:
                if may_fill:
                    yield ObjectKey("Cluster", cluster.name)
                for template in (each for each in templates if each.selects(cluster)):
                    if template in reading or (may_fill and self._awaits_owner(template.key(cluster))):
                        yield template.key(cluster)
        if not (old and new):
            yield from (template_job(template.name) for template in templates)

    def _may_fill(self, old: Owner | None, new: Owner | None) -> bool:
        return (
            not (old and new)
            or (old.body, old.managed) != (new.body, new.managed)
            or self._cache.fills_from_status(new)
        )

    def _awaits_owner(self, key: InstanceKey) -> bool:
        summary = self._cache.summary(key)
        return not (summary and summary.started)


def _shows(template: Template, old: Owner | None, new: Owner | None) -> bool:
    """Return whether the template can tell that a tenant or a cluster has changed."""
    if not (old and new):
        return True
    if not template.plan:
        return False
    reading = template.plan.reading
    if "ResourceVersion" in reading.spelt or reading.reported & old.reported_differently(new):
        return True
    if (old.body, old.status) == (new.body, new.status):
        return False
    before, after = old.decode(), new.decode()
    if new.kind == "Cluster":
        return reading.of(before, {}) != reading.of(after, {})
    if template.owner_kind == "Cluster":
        return reading.of({}, before) != reading.of({}, after)
    return reading.of(before, None) != reading.of(after, None)
