"""The annotation `lieutenant-shim.dev/omit` keeps the templates away from the fields that it names."""

from collections.abc import Callable

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import leaves
from lieutenant_shim.templating.declarations import MAPS

Omitted = Callable[[paths.Path], bool]


def parse_field(text: str, kind: str) -> paths.Path | None:
    """Return the path of a field, a label or an annotation as people write it, or None if there is no such field."""
    plain = text.strip().removeprefix(".").removeprefix("metadata.").removesuffix('"]').replace('["', ".", 1)
    section, _, key = plain.partition(".")
    if section in ("labels", "annotations"):
        return (*MAPS[section], key) if key else MAPS[section]
    return leaves.parse_field(text, leaves.spec_of(kind))


def words(manifest: Manifest, kind: str) -> dict[str, paths.Path | None]:
    """Return each word in the annotation, with its field if it names one."""
    return {text: parse_field(text, kind) for text in names.annotation(manifest, names.OMIT).replace(",", " ").split()}


def of(manifest: Manifest, kind: str) -> Omitted:
    """Return a function that says whether the object omits a field, or one that holds it."""
    fields = set(words(manifest, kind).values())
    return lambda path: bool(fields) and any(path[:length] in fields for length in range(2, len(path) + 1))
