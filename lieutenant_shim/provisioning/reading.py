"""This module finds which parts of its owner a template may read, so that any other change costs nothing.

A template can reach a struct's field only by spelling its name, whichever way it came by the struct.
"""

import re
from typing import Any

from lieutenant_shim.gotemplate.schema import Type
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.resources import ResourceTemplateSpec
from lieutenant_shim.provisioning import checking, related
from lieutenant_shim.templating import scope

REPORTED = {"facts": "Facts", "compileMeta": "CompileMeta"}
"""These are the large fields of a cluster's status, with their names in a template."""


class Reading:
    def __init__(self, spec: ResourceTemplateSpec) -> None:
        sources = (source for entry in spec.resources for _, source, _ in checking.templates(entry, spec.owners.kind))
        self.spelt = {name for source in sources for name in re.findall(r"\.([A-Z]\w*)", source)}
        locators = (
            part for entry in spec.resources if entry.related for part in (entry.related.name, entry.related.namespace)
        )
        self._references = [related.keys_of(part.reference.path) for part in locators if part and part.reference]
        self.reported = {
            key
            for key, name in REPORTED.items()
            if {"Status", name} <= self.spelt or any(keys[:2] == ["status", key] for keys in self._references)
        }

    def of(self, owner: Manifest, tenant: Manifest | None) -> list[Any]:
        """Return what the template can see of an owner and its tenant, to compare two versions of them."""
        data = scope.of(owner, tenant)
        return [self._seen(data.type, data.data), *(paths.get(owner, *keys) for keys in self._references)]

    def _seen(self, type: Type, value: Any) -> Any:
        if type.kind != "struct":
            return value
        fields = (field for name, field in type.members.items() if name in self.spelt)
        return [type.pointer and value is None, *(self._seen(field.type, field.read(value)) for field in fields)]
