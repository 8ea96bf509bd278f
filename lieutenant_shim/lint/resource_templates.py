"""This module shows in a ResourceTemplate's file what the controller would find wrong with it."""

from collections.abc import Iterator

from lieutenant_shim import provisioning
from lieutenant_shim.lint import strings
from lieutenant_shim.lint.findings import Finding, located
from lieutenant_shim.yamlfiles import Document


def check(document: Document) -> Iterator[Finding]:
    for path, text in document.strings():
        yield from strings.foreign(document, path, text)
    invalid = provisioning.problems(document.manifest)
    rule = "resource-template" if invalid else "resource-entry"
    for problem in invalid or provisioning.likely_mistakes_in(document.manifest):
        yield located(document, problem._replace(code=rule))
