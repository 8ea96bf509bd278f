"""Every program logs one JSON object per line on standard error."""

import json
import logging
import sys
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

request_id: ContextVar[str] = ContextVar("request_id", default="")


def configure() -> None:
    """Send every logger's records there. Fields given as `extra=` become keys."""
    logging.basicConfig(level=logging.INFO, handlers=[_as_json(logging.StreamHandler())], force=True)
    logging.captureWarnings(True)


def configure_only(logger: logging.Logger) -> None:
    """Send one logger's records there, for a command that says all else in plain text."""
    logger.handlers, logger.propagate = [_as_json(_AboveProgress())], False
    logger.setLevel(logging.INFO)


def printable(text: str) -> str:
    """Return a text on one line, with control and direction characters spelt out, as for a terminal or an Event."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _as_json(handler: logging.Handler) -> logging.Handler:
    handler.addFilter(_add_request_id)
    handler.setFormatter(_Formatter(["levelname", "message"], rename_fields={"levelname": "level"}, timestamp="time"))
    return handler


class _AboveProgress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Look standard error up for each line, since a progress bar takes its place while it shows."""
        sys.stderr.write(f"{self.format(record)}\n")


class _Formatter(OrjsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        """Return JSON with such characters as U+009B and U+202E escaped, since a terminal acts on them."""
        line = super().format(record)
        if line.isprintable():
            return line
        return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)


def _add_request_id(record: logging.LogRecord) -> bool:
    if current := request_id.get():
        record.request_id = current
    return True
