"""This module reads the files that `render`, `lint` and `test` are given."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from lieutenant_shim import yamlfiles
from lieutenant_shim.lint import Finding, fields
from lieutenant_shim.model import names, resources
from lieutenant_shim.yamlfiles import Document

F = TypeVar("F", bound=Callable[..., Any])

_SOURCE = click.Path(exists=True, allow_dash=True)


def arguments(command: F) -> F:
    """Add the arguments `paths`, `files` and `templates`, whose values are for `load`."""
    command = click.option(
        "--templates",
        type=click.Path(exists=True),
        metavar="DIR",
        help="A folder of templates. ResourceTemplates in its subfolders do not count: give them as a PATH.",
    )(command)
    command = click.option(
        "-f", "--filename", "files", type=_SOURCE, multiple=True, help="The same as a PATH, as in kubectl."
    )(command)
    return click.argument("paths", nargs=-1, type=_SOURCE, metavar="PATH...")(command)


def load(paths: Sequence[str], templates: str | None) -> tuple[list[Document], list[Finding]]:
    """Return the manifests, and a finding for each file that cannot be read."""
    if not paths:
        raise click.UsageError("give a file, a folder, or - for standard input")
    given = yamlfiles.expand(paths)
    others = yamlfiles.expand([*paths, templates])[len(given) :] if templates else []
    documents, unreadable = [], []
    for index, file in enumerate([*given, *others]):
        try:
            found = yamlfiles.load([file])
        except yamlfiles.ManifestError as error:
            unreadable.append(Finding.unreadable(error))
        else:
            documents += [each for each in found if index < len(given) or _counts(each, Path(templates or ""))]
    return documents, unreadable


def faults(documents: Sequence[Document]) -> Iterable[Finding]:
    """Return what stands in the way of filling. Text that kubectl would misread only warns, as we read it as typed."""
    findings = fields.check(documents)
    return (each._replace(severity="warning") if each.rule in fields.KUBECTL_RULES else each for each in findings)


def _counts(document: Document, folder: Path) -> bool:
    """Say whether a document belongs to the library, whose subfolders' ResourceTemplates are optional."""
    if document.kind == resources.TEMPLATE.kind:
        return folder in (Path(document.file), Path(document.file).parent)
    return document.kind == names.TENANT_TEMPLATE.kind
