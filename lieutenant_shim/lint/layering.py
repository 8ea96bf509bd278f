"""This module finds a string that reads a field which its own layer gives.

It never sees that value, and `index` hides the gap.
"""

from collections.abc import Collection, Iterator
from typing import Any

from lieutenant_shim.lint import reads
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.templating import layers


def check(template: Manifest, chain: list[Manifest], declared: Collection[reads.Entry]) -> Iterator[Problem]:
    """Check a template against its `chain` of parents. A reader and a giver that are both parents are passed over."""
    for reader in chain:
        for path, base, read in _reads(reader):
            given = ((each, _field(paths.get(each, *base), read, base)) for each in chain)
            giver, field = next(((each, field) for each, field in given if field), (None, None))
            if giver is None or field is None or field == path or _is_settled(giver, field, declared):
                continue
            spelt, mend = ".".join(("", "Spec", *read)), "declare it as an input, or write the value out"
            if reader is template:
                reason = f"never sees the {spelt} that {names.name_of(giver)} gives, as both are one layer; {mend}"
                yield Problem.warning("same-layer", reason, path)
            elif giver is template:
                reason = f"{paths.dotted(path)} in {names.name_of(reader)} never sees this, as both are one layer"
                yield Problem.warning("same-layer", reason, field)


def _reads(template: Manifest) -> Iterator[tuple[FieldPath, paths.Path, paths.Path]]:
    """Yield each string's path, that of the spec which it fills, and each of Go's paths that it reads in that spec."""
    for string in reads.strings(template):
        base = layers.CLUSTER_TEMPLATE if string.kind == "Cluster" else ("spec",)
        yield from ((string.path, base, read[1:]) for read in string.reads() if read[0] == "Spec")


def _is_settled(giver: Manifest, field: paths.Path, declared: Collection[reads.Entry]) -> bool:
    """Return whether the field is an input whose value is written out, which every string sees."""
    kind, path = ("Cluster", ("spec", *field[2:])) if field[:2] == layers.CLUSTER_TEMPLATE else ("Tenant", field)
    return (kind, path) in declared and "{{" not in paths.get(giver, *field)


def _field(value: Any, read: paths.Path, path: paths.Path) -> paths.Path | None:
    """Return the manifest's path for Go's, if a string stands there. Go's fields differ from the keys only in case."""
    for name in read:
        keys = value if isinstance(value, dict) else ()
        key = next((key for key in keys if key == name or (path[-1] != "facts" and key.lower() == name.lower())), None)
        if key is None:
            return None
        value, path = value[key], (*path, key)
    return path if value and isinstance(value, str) else None
