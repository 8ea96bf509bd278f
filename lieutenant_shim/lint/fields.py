"""This module checks manifests' keys, types and names, before any string is read as a template."""

from collections.abc import Iterator, Sequence

from lieutenant_shim.lint.findings import Finding, found
from lieutenant_shim.model import names, resources, template_tests
from lieutenant_shim.yamlfiles import Document, schema
from lieutenant_shim.yamlfiles.documents import KINDS

KUBECTL_RULES = ("unquoted", "kubectl-yaml")
"""These rules concern files that we read well, and that only kubectl would not."""

_API_VERSIONS = (names.TENANT.api_version, resources.TEMPLATE.api_version)
_MADE_BY_CONTROLLERS = ("GitRepo", resources.INSTANCE.kind)


def check(documents: Sequence[Document]) -> Iterator[Finding]:
    valid = []
    for document in documents:
        problems = schema.problems(document)
        yield from (found(document, "error", "schema", problem.path, problem.reason) for problem in problems)
        if not document.kind:
            api_version, kind = document.manifest["apiVersion"], document.manifest["kind"]
            if api_version in _API_VERSIONS and kind not in _MADE_BY_CONTROLLERS:
                reason = f"should be one of {', '.join(KINDS)}; this manifest is passed over"
                yield found(document, "warning", "schema", ("kind",), reason)
            continue
        for problem in document.unquoted if document.kind != template_tests.KIND else ():  # kubectl reads no test.
            yield found(document, problem.severity, "unquoted", problem.path, problem.reason)
        for unknown in schema.unknown_keys(document):
            if unknown.mend:
                yield found(document, "error", "misspelt-key", unknown.path, unknown.problem.reason)
            else:
                yield found(document, "warning", "unknown-key", unknown.path, unknown.problem.reason)
        if not problems:
            valid.append(document)
    applied = {each.file: each for each in documents if each.kind not in ("", template_tests.KIND)}
    for file, document in applied.items():
        for line, column, reason in document.mismatches():
            yield Finding(file, line, column, "error", "kubectl-yaml", reason)
    for document, problem in schema.duplicates(valid):
        yield found(document, "error", "duplicate-name", problem.path, problem.reason)
