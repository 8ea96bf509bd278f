"""This module checks each string that holds a template, or looks as if it were meant to."""

import re
from collections.abc import Collection, Iterator

from lieutenant_shim import gotemplate
from lieutenant_shim.lint import reads, repositories
from lieutenant_shim.lint.findings import Finding, in_string, located
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.problems import FieldPath, Problem, Severity
from lieutenant_shim.templating import layers, scope
from lieutenant_shim.yamlfiles import Document

_JINJA = re.compile(r"\{%-?\s*(?:if|for|set|raw|include|macro|block)\b|\{# .{0,200}?#\}")
_ACTION = re.compile(r"(?<!\$)\{\{-?\s*[.$]")
_DOLLAR = re.compile(r"\$\{\{-?\s*\.")
_FILES = {"templateFiles", "pipelineFiles", "ciVariables", "data", "stringData"}


def check(manifest: Manifest, own_kind: str, certain: Collection[reads.Entry]) -> Iterator[Problem]:
    """Yield the faults of a manifest's strings. Every object has the `certain` facts, labels and annotations."""
    for path, text in paths.strings(manifest.get("spec"), ("spec",)):
        if "{{" in str(path[-1]):
            yield Problem(path, "a key is never rendered; write it out", "unrendered", "warning")
        if path[-1] == "tokenLifeTime" and text and "{{" not in text and not _is_duration(text):
            yield Problem(path, "should be a Go duration, such as 30m or 168h", "schema")
        if kind := _rendered_against(own_kind, path):
            yield from _foreign(path, text)
            if "{{" in text:
                yield from _template(path, text, kind, certain)
        elif (action := _ACTION.search(text)) and path[-1] != "displayName":
            where = "a TenantTemplate" if layers.is_rendered(path) else "a clusterTemplate"
            reason = f"this is stored as typed, because only {where} would render it"
            severity: Severity = "warning" if layers.is_rendered(path) else "note"
            yield in_string(severity, "unrendered", path, reason, text, action.start())


def _rendered_against(own_kind: str, path: FieldPath) -> str:
    if own_kind != names.CLUSTER.kind and path[:2] == ("spec", "clusterTemplate"):
        return names.CLUSTER.kind
    return names.TENANT.kind if own_kind == names.TENANT_TEMPLATE.kind and layers.is_rendered(path) else ""


def foreign(document: Document, path: FieldPath, text: str) -> Iterator[Finding]:
    return (located(document, problem) for problem in _foreign(path, text))


def _foreign(path: FieldPath, text: str) -> Iterator[Problem]:
    """Find another language's syntax, which Go copies as text. In a file, that may be what the author wants."""
    severity: Severity = "warning" if _FILES.intersection(path) else "error"
    if jinja := _JINJA.search(text):
        reason = "this is Jinja, and would be stored as text; Go has {{ if .X }}...{{ end }} and {{/* comments */}}"
        yield in_string(severity, "foreign-syntax", path, reason, text, jinja.start())
    if dollar := _DOLLAR.search(text):
        reason = "${{ }} is not Go's syntax, so the $ would be stored too; write {{ }}"
        yield in_string(severity, "foreign-syntax", path, reason, text, dollar.start())


def _template(path: FieldPath, text: str, kind: str, certain: Collection[reads.Entry]) -> Iterator[Problem]:
    try:
        template = gotemplate.parse(text)
        errors = template.check(scope.blank(kind, filling=True))
    except gotemplate.Error as error:
        errors = [error]
    for problem in errors:
        if isinstance(problem, gotemplate.Unsupported):
            # The operator renders a clusterTemplate that we leave to it, but never a tenant's own fields.
            severity: Severity = "warning" if kind == names.CLUSTER.kind else "error"
            rule = "unsupported"
        else:
            severity = "error"
            rule = "template-field" if isinstance(problem, gotemplate.ExecError) else "template-syntax"
        yield Problem(path, problem.reason, rule, severity, line=problem.line, column=problem.column)
    if not errors:
        yield from repositories.holes(reads.String(path, kind, template), text, certain)


def _is_duration(text: str) -> bool:
    try:
        times.duration(text)
    except ValueError:
        return False
    return True
