"""This module checks a TemplateTest's `absent`.

An object must be missing because the templates chose so, and not by a slip.
"""

import re
from collections.abc import Iterator, Sequence

from lieutenant_shim.lint.preview import Preview
from lieutenant_shim.model import Manifest, names, paths, resources
from lieutenant_shim.yamlfiles import Document

_ACTIONS = re.compile(r"\{\{.*\}\}", re.DOTALL)


def faults(kind: str, name: str, documents: Sequence[Document], preview: Preview) -> Iterator[str]:
    """Yield the reasons why a test that lists this object as absent fails."""
    described = f"{kind} {name}"
    for result in preview.results:
        if names.describe(result.manifest) == described:
            origin = result.origins.get(("kind",))
            yield f"{described} should be absent, but results{f' from {origin}' if origin else ''}"
            return
    entries = dict(_entries(documents))
    makers = [place for place, made in entries.items() if _could_be(made, kind, name)]
    if not makers:
        hint = names.nearest(kind, {str(made.get("kind")) for made in entries.values()} - {kind})
        yield f"no ResourceTemplate could ever make {described}, so its absence shows nothing{hint}"
    for finding in preview.findings:
        # The preview warns at an entry's place if that entry waits.
        if finding.severity == "warning" and (finding.file, finding.line, finding.column) in makers:
            yield f"{described} may be absent only because {finding.message}"


def _entries(documents: Sequence[Document]) -> Iterator[tuple[tuple[str, int, int], Manifest]]:
    """Yield the place of each entry of the ResourceTemplates, with the object that it makes."""
    for document in documents:
        if document.kind == resources.TEMPLATE.kind:
            for index, entry in enumerate(document.manifest["spec"]["resources"]):
                yield (document.file, *document.position(("spec", "resources", index))), entry.get("object") or {}


def _could_be(made: Manifest, kind: str, name: str) -> bool:
    return _could_give(made.get("kind"), kind) and _could_give(paths.get(made, "metadata", "name"), name)


def _could_give(source: object, text: str) -> bool:
    """Return whether the text has what stands before a string's first action and after its last."""
    start, *end = _ACTIONS.split(str(source))
    return text.startswith(start.strip()) and text.endswith(end[0].strip()) if end else text == start
