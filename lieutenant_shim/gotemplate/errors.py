"""The engine raises these errors. The data may be secret, so a reason quotes only what the template itself spells."""


class Error(Exception):
    """A template failed at `line` and `column`, which count characters from 1."""

    def __init__(self, reason: str, offset: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset
        self.line = self.column = 1

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.reason}"

    def blame(self, offset: int) -> None:
        """Name the place in the source, unless a more exact one is known."""
        if self.offset is None:
            self.offset = offset


class ParseError(Error):
    """Go would not parse the template."""


class ExecError(Error):
    """Go would fail to run the template with the given data."""


class MissingKey(ExecError):
    """In strict mode, a map lacks the key, or a field of nil was asked for."""


class Unsupported(Error):
    """Go may accept the template, but it uses what is not modelled here or not known yet."""


class LimitError(Error):
    """The template is too large or too deep, or has used up its budget."""


def shorten(text: str) -> str:
    """Return a piece of the source, cut to fit in a reason."""
    return text if len(text) <= 120 else text[:117] + "..."
