"""This module finds what is wrong with a document's fields.

A key that the models lack may belong to a newer operator, so it is an error only where it looks like a slip:
near a known key, or known one level up or down.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from lieutenant_shim.model import meta, names, paths, shapes, syn, template_tests, validation
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.model.shapes import Shape
from lieutenant_shim.yamlfiles import documents
from lieutenant_shim.yamlfiles.documents import Document

_KUBERNETES_OWN = {("metadata", "managedFields"), ("status",)}
_CHOICES = (names.TEMPLATE_LABEL, names.TEMPLATES, names.OMIT, names.EXTENDS, names.INPUTS, names.DEPRECATED, names.FOR)
_OUR_KEYS = {
    "labels": [names.TEMPLATE_LABEL],
    "annotations": [
        *_CHOICES[1:],
        names.GROUP,
        names.MEANT_FOR,
        names.DESCRIPTION,
        names.SOURCES,
        names.TAKE_OVER,
        names.PRUNE,
    ],
}


class UnknownKey(NamedTuple):
    """This is a key that the models lack, with what was probably meant, or ''."""

    path: tuple[str | int, ...]
    mend: str

    @property
    def problem(self) -> Problem:
        newer = "Kubernetes refuses it unless its CRDs are newer than ours"
        return Problem(self.path, f"unknown key; {self.mend or newer}")


def check(ours: Sequence[Document]) -> None:
    """Raise a ManifestError for the first problem or duplicate."""
    for document in ours:
        misspelt = [unknown.problem for unknown in unknown_keys(document) if unknown.mend]
        for problem in misspelt + problems(document):
            raise document.error(problem)
    for document, problem in duplicates(ours):
        raise document.error(problem)


def duplicates(ours: Sequence[Document]) -> Iterator[tuple[Document, Problem]]:
    """Yield each document that has an earlier one's kind and name. Their metadata must be valid."""
    seen: dict[str, Document] = {}
    for document in ours:
        name, path = names.describe(document.manifest), ("metadata", "name")
        if (first := seen.setdefault(name, document)) is not document:
            yield document, Problem(path, f"{name} is also at {first.file}:{first.position(path)[0]}: rename one")


def name_of(document: Document) -> str:
    """Return a document's name, or ''. The document need not be valid."""
    name = paths.get(document.manifest, "metadata", "name")
    return name if isinstance(name, str) else ""


def problems(document: Document) -> list[Problem]:
    """Return what Kubernetes would refuse, but for unknown keys. Of others' kinds, only the metadata is checked."""
    if not document.kind:
        try:
            meta.Resource.model_validate(validation.without_nulls(document.manifest))
        except ValidationError as error:
            return validation.explain(error)
        return []
    api_version, model = documents.KINDS[document.kind]
    found = [
        Problem((key,), f"should be {expected}")
        for key, expected in (("apiVersion", api_version), ("kind", document.kind))
        if document.manifest[key] != expected
    ]
    if not paths.get(document.manifest, "metadata", "name"):
        return [*found, Problem(("metadata", "name"), "is missing")]
    return found + validation.problems(model, document.manifest)


def unknown_keys(document: Document) -> list[UnknownKey]:
    shape = shapes.of(documents.KINDS[document.kind][1])
    in_fields = (_in_spec(document, unknown) for unknown in _in_fields(document.manifest, shape, shapes.ANY, ()))
    return [*in_fields, *_in_metadata(document)]


def _in_spec(document: Document, unknown: UnknownKey) -> UnknownKey:
    """Add advice to an unknown key that is one of our labels or annotations, or that is in a TemplateTest."""
    if document.kind == template_tests.KIND:
        return unknown._replace(mend=unknown.mend or "a TemplateTest has nothing of this name")
    key = f"{names.PREFIX}{unknown.path[-1]}"
    if document.kind in syn.MODELS and unknown.path[:-1] in ((), ("spec",), ("metadata",)) and key in _CHOICES:
        section = "labels" if key in _OUR_KEYS["labels"] else "annotations"
        return unknown._replace(mend=f"write it under metadata.{section}, as {key}")
    return unknown


def _in_fields(value: Any, shape: Shape, parent: Shape, path: tuple[str | int, ...]) -> Iterator[UnknownKey]:
    if shape.kind == "any" or not isinstance(value, dict if shape.kind != "list" else list):
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if (*path, key) in _KUBERNETES_OWN:
            continue
        if shape.kind == "struct" and key not in shape.fields:
            yield UnknownKey((*path, key), _mend(str(key), shape, parent))
        else:
            yield from _in_fields(item, shape.child(key), shape, (*path, key))


def _mend(key: str, shape: Shape, parent: Shape) -> str:
    if holders := [name for name, child in shape.fields.items() if key in child.fields]:
        return f"it belongs under {' or '.join(holders)}"
    if key in parent.fields:
        return "it belongs one level up, so indent it less"
    meant = documents.closest(key, shape.fields)
    return meant and f"did you mean {meant}?"


def _in_metadata(document: Document) -> Iterator[UnknownKey]:
    ours = {key.partition("/")[2]: (section, key) for section, keys in _OUR_KEYS.items() for key in keys}
    for section, known in _OUR_KEYS.items():
        present = paths.get(document.manifest, "metadata", section)
        for key in present if isinstance(present, dict) else ():
            prefix, _, name = key.partition("/")
            if key in known or not documents.closest(prefix, ["lieutenant-shim.dev"]):
                continue
            if meant := documents.closest(name, ours):
                home, spelling = ours[meant]
                mend = f"did you mean {spelling}?" if home == section else f"{spelling} belongs under {home}"
                yield UnknownKey(("metadata", section, key), mend)
