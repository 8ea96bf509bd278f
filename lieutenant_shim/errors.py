"""These errors say what can go wrong, in the product's own terms.

The API maps these to statuses, the commands to one line.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from lieutenant_shim.model.problems import Problem


class ShimError(Exception):
    """A ShimError is a failure whose message is meant for the user."""

    def __init__(
        self, message: str, *, problems: Sequence[Problem] = (), details: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.problems = list(problems)
        """These tell the fault field by field, where it is in fields."""
        self.details = details or {}
        """These are the `details` of the Status with which Kubernetes refused."""


class BadSetting(ShimError):
    """The process cannot start with a flag, a variable or a file."""


class BadRequest(ShimError):
    """The input is wrong whatever the store holds."""


class Unauthenticated(ShimError):
    """The token is missing or unknown."""


class Forbidden(ShimError):
    """The caller is known, and may not do this."""


class NotFound(ShimError):
    """The object does not exist, or its kind does not."""


class Conflict(ShimError):
    """The object changed after it was read."""


class AlreadyExists(Conflict):
    """The name is taken."""


class InUse(ShimError):
    """Another object is in the way, so trying again will not help."""


class Stale(ShimError):
    """The object is no longer in the state that the request insists on."""


class Expired(ShimError):
    """Kubernetes no longer has the version that a list or watch would continue from."""


class TooLarge(ShimError):
    """A body or an object is past a size limit."""


class Invalid(ShimError):
    """The store refuses the object's content."""


class NotSupported(ShimError):
    """This store cannot do it."""


class Unavailable(ShimError):
    """The store did not answer. A write may or may not have landed."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class InDoubt(Unavailable):
    """A create was sent, and got no answer."""


class Throttled(Unavailable):
    """The store asks for fewer requests. Nothing was written."""


class TemplateError(ShimError):
    """A template cannot fill an object. Attributes that do not apply are None."""

    def __init__(
        self,
        reason: str,
        *,
        template: str | None = None,
        field: str | None = None,
        line: int | None = None,
        column: int | None = None,
        problems: Sequence[Problem] = (),
    ) -> None:
        place = [template, field, line and f"line {line}", column and f"column {column}"]
        where = ", ".join(str(part) for part in place if part)
        super().__init__(f"{where}: {reason}" if where else reason, problems=problems)
        self.reason = reason
        self.template = template
        self.field = field
        self.line = line
        self.column = column

    @classmethod
    def of(cls, *problems: Problem) -> Self:
        """Return an error that has the attributes of the first problem, and all of them in its message."""
        first = problems[0]
        place: dict[str, Any] = {"line": first.line, "column": first.column}
        error = cls(first.reason, template=first.holder or None, field=first.field or None, problems=problems, **place)
        error.args = ("; ".join(map(str, problems)),)
        return error


class MissingTemplate(TemplateError):
    """A named template or one of its parents does not exist, though it may yet arrive."""


class UnsupportedTemplate(TemplateError):
    """We refuse a template that Go accepts, because a value is not known yet or not modelled."""
