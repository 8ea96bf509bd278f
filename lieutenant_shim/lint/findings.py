"""A Finding is what lint reports: a problem with its place in a file.

`lint -o json` prints these fields, so their names and values never change.
"""

from typing import NamedTuple

from lieutenant_shim.model.problems import FieldPath, Problem, Severity
from lieutenant_shim.yamlfiles import Document, ManifestError

__all__ = ["Finding", "Severity", "found", "in_string", "located", "offset_of"]


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    severity: Severity
    rule: str
    message: str

    @classmethod
    def unreadable(cls, error: ManifestError) -> "Finding":
        return cls(error.file, error.line, error.column, "error", "unreadable", error.reason)


def found(
    document: Document, severity: Severity, rule: str, path: FieldPath, reason: str, offset: int | None = None
) -> Finding:
    """Return a finding at a field, or at an offset into its string."""
    return Finding(document.file, *document.position(path, offset), severity, rule, str(Problem(path, reason)))


def located(document: Document, problem: Problem) -> Finding:
    """Return a problem as a finding at its place in the file. Its code is the rule."""
    text = dict(document.strings()).get(problem.path) if problem.line else None
    offset = None if text is None else offset_of(text, problem.line or 1, problem.column or 1)
    return found(document, problem.severity, problem.code, problem.path, problem.reason, offset)


def in_string(severity: Severity, rule: str, path: FieldPath, reason: str, text: str, offset: int) -> Problem:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return Problem(path, reason, rule, severity, line=line, column=column)


def offset_of(text: str, line: int, column: int) -> int:
    return sum(len(before) + 1 for before in text.split("\n")[: line - 1]) + column - 1
