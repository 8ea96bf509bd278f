"""A Problem says as data what is wrong with an object. HTTP, lint, Events and admission each format it."""

from typing import Any, Literal, NamedTuple

from lieutenant_shim.model import paths

FieldPath = tuple[str | int, ...]
Severity = Literal["error", "warning", "note"]

AWAITED_CODES = ("missing-tenant", "unknown-template")
"""These codes say that another object is missing, which may still come."""
INPUT_CODES = ("missing-input", "bad-input")


class Problem(NamedTuple):
    path: FieldPath
    """This is the field at fault: the template's if the fault is in one, and otherwise the object's."""
    reason: str
    code: str = "invalid"
    """Clients may rely on the codes. docs/api.md lists them."""
    severity: Severity = "error"
    template: str = ""
    """This names the TenantTemplate that is at fault, or that asks for the input."""
    holder: str = ""
    """This names the object in which `path` is, if that is not the object being completed."""
    line: int | None = None
    column: int | None = None
    """The line and the column count within the string at `path`."""
    description: str = ""
    allowed: tuple[str, ...] = ()
    """These repeat what an input's declaration says."""

    @classmethod
    def warning(cls, code: str, reason: str, path: FieldPath = (), template: str = "") -> "Problem":
        return cls(path, reason, code, "warning", template)

    @property
    def field(self) -> str:
        return paths.dotted(self.path)

    def __str__(self) -> str:
        place = [self.holder, self.field, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        where = ", ".join(str(part) for part in place if part)
        return f"{where}: {self.reason}" if where else self.reason

    def as_json(self) -> dict[str, Any]:
        known = {key: getattr(self, key) for key in ("template", "line", "column", "description", "allowed")}
        always = {"code": self.code, "field": self.field, "reason": self.reason}
        return always | {key: value for key, value in known.items() if value}
