"""This module says where each value of an object came from."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import leaves, provenance
from lieutenant_shim.templating.completion import Change

_VARIABLE = "DEFAULT_API_SECRET_REF_NAME"
_LAYERS = {provenance.SECRET: _VARIABLE, provenance.FALLBACK: f"{_VARIABLE}'s fallback"}
_LAYERS |= dict.fromkeys([provenance.URL, provenance.MANIFEST_URL], "its own URL")


class Field(NamedTuple):
    """A Field is one value of an object, with its owner and its origin."""

    path: paths.Path
    value: Any
    """The value is None for a removed field."""
    owner: Literal["filled", "own", "override", "removed"]
    layer: str = ""
    """This layer of the record filled it."""
    behind: str = ""
    """If the tenant filled it, this layer of the tenant's record filled the tenant."""
    offered: Any = None
    """The templates give this for an override or a removed field."""

    @property
    def template(self) -> str:
        """Return the template that gave the value, directly or through the tenant."""
        return (self.behind or self.layer).partition("/")[2]

    def origin(self, tenant: str = "the tenant") -> str:
        """Return where a filled value came from in words, such as `template eks, through the tenant`, or else ''."""
        layer = self.behind or self.layer
        if layer == provenance.TENANT:
            return tenant
        words = f"template {self.template}" if self.template else _LAYERS.get(layer, layer)
        words += ", as the input's default" if layer.startswith("input/") else ""
        return f"{words}, through {tenant}" if self.behind else words


def fields(manifest: Manifest, tenant: Manifest | None, overrides: Iterable[Change] = ()) -> list[Field]:
    """Return each field of the spec, each label and annotation that a template gives, and each removed field."""
    kind = str(manifest.get("kind"))
    found = leaves.split(manifest.get("spec"), leaves.spec_of(kind), ("spec",), names.describe(manifest))
    filled = provenance.intact(manifest, provenance.read(manifest).sources)
    inherited = provenance.read(tenant or {}).filled()
    offered = {change.path: change.new for change in overrides}
    result = []
    for path in sorted({*(leaf.path for leaf in found if leaf.value), *filled, *offered}):
        value = paths.get(manifest, *path)
        if path in filled:
            layer, behind = filled[path].layer, inherited.get(("spec", "clusterTemplate", *path[1:]))
            result.append(
                Field(path, value, "filled", layer, behind.layer if behind and layer == provenance.TENANT else "")
            )
        elif path in offered:
            result.append(Field(path, value, "removed" if value is None else "override", offered=offered[path]))
        else:
            result.append(Field(path, value, "own"))
    return result
