"""A plan is a valid ResourceTemplate, with all that can be worked out once for every owner."""

from collections.abc import Mapping

from lieutenant_shim.model import Manifest, names, selectors
from lieutenant_shim.provisioning import checking, evaluation, ordering
from lieutenant_shim.provisioning.reading import Reading


class ResourcePlan:
    def __init__(self, template: Manifest) -> None:
        """Work out the plan of a template that has no `checking.problems`."""
        self.name = names.name_of(template)
        self.spec = checking.parse(template)
        self.entries = {entry.name: entry for entry in self.spec.resources}
        self.follows = ordering.graph(self.spec)
        self.waves = ordering.waves(self.follows)
        self.wave_of = {name: number for number, wave in enumerate(self.waves) for name in wave}

        self.reads = {entry.name: checking.fields_read(entry, self.spec.owners.kind) for entry in self.spec.resources}
        self.reading = Reading(self.spec)
        self.feeds = {name: {name} for name in self.entries}
        """Each entry feeds itself and those that depend on it, however indirectly."""
        for name in reversed(self.wave_of):
            for other in self.entries[name].dependsOn:
                self.feeds[other] |= self.feeds[name]
        self.confidential: set[str] = set()
        """The objects of these entries may hold a Secret's value."""
        for name in self.wave_of:
            entry = self.entries[name]
            inherits = self.confidential.intersection(entry.dependsOn)
            related = entry.related and entry.related.model_dump()
            if inherits or evaluation.is_secret(entry.object) or evaluation.is_secret(related):
                self.confidential.add(name)

    def selects(self, kind: str, name: str, labels: Mapping[str, str]) -> bool:
        owners = self.spec.owners
        return (
            kind == owners.kind
            and (owners.names is None or name in owners.names)
            and (owners.selector is None or selectors.matches(owners.selector, labels))
        )

    @property
    def needs_tenant(self) -> bool:
        """Return whether an owner is selected only while its tenant exists."""
        return self.spec.owners.kind == "Cluster" and self.spec.owners.whenTenantGone == "Remove"
