"""This module has a file's text, and the error that points into it."""

import bisect
import re
from dataclasses import dataclass, field
from functools import cached_property

import yaml

from lieutenant_shim import errors


class ManifestError(errors.ShimError):
    """A file cannot be read as manifests."""

    def __init__(self, reason: str, file: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"{file}:{line}:{column}: {reason}")
        self.reason = reason
        self.file = file
        self.line = line
        self.column = column


@dataclass(frozen=True)
class Text:
    file: str
    content: str
    mismatches: dict[int, str] = field(default_factory=dict, compare=False)
    """This says what kubectl would silently read otherwise, by offset. Parsing notes it."""

    def position(self, offset: int) -> tuple[int, int]:
        """Return an offset's line and column, counted in characters from 1."""
        line = bisect.bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_at(self, offset: int) -> tuple[int, str]:
        """Return where the line that holds an offset starts, and that line."""
        start, end = self.content.rfind("\n", 0, offset) + 1, self.content.find("\n", offset)
        return start, self.content[start : end if end >= 0 else None]

    def error(self, offset: int, reason: str) -> ManifestError:
        return ManifestError(reason, self.file, *self.position(offset))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.content))]


class _Decoder(yaml.reader.Reader):
    def check_printable(self, data: str) -> None:
        """Leave this check to the parser, since JSON allows more characters than YAML does."""


def decode(data: bytes, file: str) -> Text:
    """Return the text of a file in UTF-8, or in UTF-16 with a byte-order mark."""
    try:
        return Text(file, _tidy(_Decoder(data).buffer.removesuffix("\0")))
    except yaml.reader.ReaderError as error:
        reason = f"byte 0x{data[error.position]:02x} is not valid here: save the file as UTF-8"
        raise ManifestError(reason, file, data.count(b"\n", 0, error.position) + 1) from None


def _tidy(content: str) -> str:
    """Return the text with one kind of line end, and without the byte-order marks that `cat` leaves between files."""
    return re.sub("(?m)^\ufeff+", "", content.replace("\r\n", "\n").replace("\r", "\n"))
