"""This module walks a plan for one owner, wave by wave, and says what state each entry is in."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths, resources, selectors
from lieutenant_shim.model.resources import Entry, EntryState, InstanceKey
from lieutenant_shim.provisioning import evaluation, fleet, kinds, readiness, related
from lieutenant_shim.provisioning.evaluation import Context
from lieutenant_shim.provisioning.plan import ResourcePlan
from lieutenant_shim.provisioning.world import Identity, NotYet, Readiness, Ref, Wanted, World

MAX_OBJECTS = 1000

_OWNER_KINDS = {(kind.group, kind.kind) for kind in (names.TENANT, names.CLUSTER)}


@dataclass
class ResourceStep:
    entry: str
    state: EntryState = "Ready"
    reason: str = ""
    objects: list[Manifest] = field(default_factory=list)
    """The entry yields these objects, if it got as far as rendering."""

    @property
    def settled(self) -> bool:
        return self.state in ("Ready", "Skipped")


class _Source(NamedTuple):
    """A source is what one object of an entry is made from."""

    context: Context
    label: str = ""
    """Messages name the source by this, if the entry may have several."""


def tenant_of(cluster: Manifest) -> str:
    return str(paths.get(cluster, "spec", "tenantRef", "name") or "")


def owner_labels(owner: Manifest) -> dict[str, str]:
    """Return an owner's labels as they are once a cluster has been labelled with its tenant."""
    labels, tenant = selectors.labels_of(owner), tenant_of(owner)
    return labels | {names.TENANT_LABEL: tenant} if names.LABEL_VALUE.fullmatch(tenant) else labels


def _lineage(manifest: Manifest) -> set[str]:
    """Return the entries that multiplied an object or its sources. None of them takes it as a source again."""
    return set(str(paths.get(manifest, "metadata", "annotations", resources.LINEAGE) or "").split())


def _multiplies(entry: Entry) -> bool:
    return entry.forEach is not None or (entry.related is not None and related.is_many(entry.related))


def _inputs(context: Context) -> list[Manifest]:
    """Return the live objects that a context holds."""
    held = [context.extra.get("Item"), *context.extra["Resources"].values()]
    return [each for value in held if value for each in (value if isinstance(value, list) else [value])]


class Walk:
    """A walk is one pass over one instance. `tenant` is a cluster's tenant, if that exists."""

    def __init__(self, plan: ResourcePlan, owner: Manifest, tenant: Manifest | None, world: World) -> None:
        self._plan, self._world = plan, world
        self._orphan = owner["kind"] == "Cluster" and tenant is None
        self._context = Context(owner, (tenant or {}) if owner["kind"] == "Cluster" else None, {})
        key = InstanceKey(plan.name, owner["kind"], names.name_of(owner))
        self._namespace = paths.get(owner, "metadata", "namespace") or ""
        self._label, self._made_by = key.label(self._namespace), f"{self._namespace}/{key.name}"
        self._steps: dict[str, ResourceStep] = {}
        self._live: dict[str, Any] = {}
        self._claimed: dict[Identity, str] = {}
        self._troubles: list[tuple[EntryState, str]] = []
        """These are the troubles of the entry at hand."""

    def run(self) -> list[list[ResourceStep]]:
        for name in self._plan.wave_of:
            step = self._steps[name] = ResourceStep(name)
            self._troubles = []
            with self._noting(name):
                self._take(self._plan.entries[name], step)
            if self._troubles:
                step.state, step.reason = min(self._troubles, key=lambda trouble: trouble[0] != "Failed")
                step.reason += f" (and {len(self._troubles) - 1} more)" if self._troubles[1:] else ""
        return [[self._steps[name] for name in wave] for wave in self._plan.waves]

    def fixed_objects(self) -> Iterator[tuple[Entry, Ref]]:
        """Yield the objects whose names depend on the owner alone, so that one write can record them all."""
        for entry in self._plan.entries.values():
            with suppress(errors.ShimError):
                context = self._context.adding(Resources={})
                fixed = not entry.related and entry.forEach is None and entry.applyPolicy != "Patch"
                if entry.object and fixed and not self._why_skipped(entry, context):
                    yield entry, self._place(entry, entry.object, context)

    @contextmanager
    def _noting(self, entry: str, source: str = "") -> Iterator[None]:
        """Note what goes wrong within the block, and go on."""
        try:
            yield
        except errors.ShimError as error:
            waits = isinstance(error, NotYet) or self._needs_live_object(entry, error)
            self._troubles.append(
                ("Waiting" if waits else "Failed", f"for {source}: {error}" if source else str(error))
            )

    def _take(self, entry: Entry, step: ResourceStep) -> None:
        if unsettled := [name for name in self._plan.follows[entry.name] if not self._steps[name].settled]:
            raise NotYet(f"waits for {', '.join(unsettled)}")
        if self._orphan and "Tenant" in self._plan.reads[entry.name]:
            raise NotYet("reads .Tenant, and the tenant does not exist")
        context = self._context.adding(Resources={name: self._live[name] for name in entry.dependsOn})
        self._live[entry.name] = [] if _multiplies(entry) else None
        reason = self._why_skipped(entry, context)
        sources, reason = ([], reason) if reason else self._sources(entry, context)
        if not sources:
            step.state, step.reason = "Skipped", reason
            return

        if entry.object:
            live = self._make(entry, entry.object, sources, step)
        else:
            live = [source.context.extra["Item"] for source in sources]
            for match, source in zip(live, sources, strict=True):
                self._judge(entry, match, source)
        self._live[entry.name] = sorted(live, key=Ref.to) if _multiplies(entry) else next(iter(live), None)

    def _why_skipped(self, entry: Entry, context: Context) -> str:
        if self._mark(entry.name) in _lineage(context.owner):
            return "this entry made the owner"
        return "" if entry.when is None or context.truth(entry.when, ("when",)) else "when is false"

    def _sources(self, entry: Entry, context: Context) -> tuple[list[_Source], str]:
        """Return one source for each item and match, or else why there is none."""
        fed = {self._mark(name) for name in self._plan.feeds[entry.name]}

        def is_offspring(match: Manifest) -> bool:
            own = selectors.labels_of(match).get(resources.INSTANCE_LABEL) == self._label
            return own or not fed.isdisjoint(_lineage(match))

        items = [_Source(context)] if entry.forEach is None else self._items(entry.forEach, context, fed)
        sources, reason = [], "forEach gives no items"
        if not entry.related:
            return items, reason
        for item in items:
            with self._noting(entry.name, item.label):
                try:
                    for match in related.find(entry.related, item.context, self._world, is_offspring):
                        labels = item.label, str(Ref.to(match)) if related.is_many(entry.related) else ""
                        sources.append(_Source(item.context.adding(Item=match), ", ".join(filter(None, labels))))
                except related.Missing as missing:
                    if entry.related.ifMissing == "Wait":
                        raise
                    reason = str(missing)
            self._require_room(len(sources) if entry.object else 0)
        return sources, reason

    def _items(self, source: str, context: Context, fed: set[str]) -> list[_Source]:
        items: list[tuple[Any, str]]
        if context.owner["kind"] == fleet.KIND and (kind := fleet.members_named_by(source)):
            members = fleet.members(context.owner, kind)
            items = [(seen, names.describe(stored)) for stored, seen in members if fed.isdisjoint(_lineage(stored))]
        else:
            items = [(item, _item_label(item, index)) for index, item in enumerate(context.items(source))]
        self._require_room(len(items))
        return [_Source(context.adding(Each=item), label) for item, label in items]

    def _require_room(self, count: int) -> None:
        if len(self._claimed) + count > MAX_OBJECTS:
            raise errors.TemplateError(f"the instance would have more than the limit of {MAX_OBJECTS:,} objects")

    def _make(self, entry: Entry, template: Manifest, sources: list[_Source], step: ResourceStep) -> list[Manifest]:
        self._require_room(len(sources))
        rendered = []
        for ref, source in self._places(entry, template, sources):
            with self._noting(entry.name, source.label):
                rendered.append((self._render(entry, template, ref, source.context), source))
        step.objects = [wanted.manifest for wanted, _ in rendered]

        live = []
        provided = self._world.provide(entry, [wanted for wanted, _ in rendered])
        for (wanted, source), made in zip(rendered, provided, strict=True):
            with self._noting(entry.name, source.label):
                if isinstance(made, errors.ShimError):
                    raise made
                if made:
                    live.append(made)
                if made and self._world.live:
                    self._world.remember(entry, wanted, made, self._judge(entry, made, source))
        return live

    def _judge(self, entry: Entry, live: Manifest, source: _Source) -> Readiness:
        confidential = entry.name in self._plan.confidential
        found = readiness.judge(live, entry.readyWhen, source.context, confidential=confidential)
        if found.state != "Ready":
            self._troubles.append((found.state, f"{Ref.to(live)} {found.reason}"))
        return found

    def _places(self, entry: Entry, template: Manifest, sources: list[_Source]) -> list[tuple[Ref, _Source]]:
        """Return where each source's object goes. If two give one name, neither is made, as either may be wrong."""
        givers: dict[Ref, list[_Source]] = defaultdict(list)
        for source in sources:
            with self._noting(entry.name, source.label):
                givers[self._place(entry, template, source.context)].append(source)
        matches = {Ref.to(source.context.extra["Item"]).identity for source in sources if entry.related}
        places = []
        for ref, (source, *others) in givers.items():
            if ref.identity in matches:
                self._troubles.append(("Failed", f"{ref} is a source of this entry, and so is never written to"))
            elif others:
                what = "matches" if entry.forEach is None else "items"
                self._troubles.append(("Failed", f"two of its {what} give {ref}: {source.label} and {others[0].label}"))
            elif (other := self._claimed.setdefault(ref.identity, entry.name)) != entry.name:
                self._troubles.append(("Failed", f"the entry {other} also gives {ref}"))
            else:
                places.append((ref, source))
        return places

    def _render(self, entry: Entry, template: Manifest, ref: Ref, context: Context) -> Wanted:
        manifest = context.manifest(template)
        manifest["metadata"] = ref.manifest()["metadata"] | manifest["metadata"]
        if entry.applyPolicy == "Patch":
            paths.remove(manifest, ("metadata", "labels", resources.INSTANCE_LABEL))
            return Wanted(manifest)

        paths.put(manifest, ("metadata", "labels", resources.INSTANCE_LABEL), self._label)
        paths.put(manifest, ("metadata", "annotations", resources.MADE_BY), self._made_by)
        inputs = _inputs(context)
        if _multiplies(entry) or (ref.group, ref.kind) in _OWNER_KINDS:
            lineage = {self._mark(entry.name)}.union(*map(_lineage, [context.owner, *inputs]))
            paths.put(manifest, ("metadata", "annotations", resources.LINEAGE), " ".join(sorted(lineage)))
        # Not the UID of an earlier Job, or this one would count as changed when that is cleaned up.
        may_quote = entry.name in self._plan.confidential and self._plan.reads[entry.name] & {"Resources", "Item"}
        holders = [each for each in inputs if may_quote and each["kind"] in ("Secret", "ConfigMap")]
        return Wanted(manifest, " ".join(each["metadata"].get("uid", "") for each in holders))

    def _mark(self, entry: str) -> str:
        return f"{self._namespace}/{self._plan.name}/{entry}"

    def _place(self, entry: Entry, template: Manifest, context: Context) -> Ref:
        def part(key: str) -> str:
            if rewrite := getattr(getattr(entry.related, key, None), "rewrite", None):
                found = context.extra["Item"]["metadata"].get(key, "")
                return related.rewritten(rewrite, found, context, ("related", key, "rewrite"))
            given = paths.get(template, "metadata", key)
            return context.name(given, ("object", "metadata", key)) if given else ""

        ref = Ref(template["apiVersion"], template["kind"], part("namespace"), part("name"))
        if problem := kinds.name_problem(ref):
            raise errors.TemplateError(problem)
        namespaced = self._world.namespaced(ref)
        if namespaced is False or not (namespaced or ref.namespace):
            return ref._replace(namespace="")
        if not ref.namespace:
            raise evaluation.failure(("object", "metadata", "namespace"), f"is required, as a {ref.kind} has one")
        if not names.DNS_LABEL.fullmatch(ref.namespace):
            raise errors.TemplateError(f"{ref.namespace[:80]!r} cannot be the name of a namespace")
        return ref

    def _needs_live_object(self, name: str, error: errors.ShimError) -> bool:
        """Return whether an error only comes from a preview's object lacking what Kubernetes would add to it."""
        made = any(self._plan.entries[other].object for other in self._plan.entries[name].dependsOn)
        return not self._world.live and made and "Resources" in self._plan.reads[name] and evaluation.lacks_key(error)


def _item_label(item: Any, index: int) -> str:
    return f"item {index + 1}" if isinstance(item, dict | list) else f"item {orjson.dumps(item).decode()[:80]}"
