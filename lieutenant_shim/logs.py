"""Every program logs one JSON object per line on standard error."""

import json
import logging
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

request_id: ContextVar[str] = ContextVar("request_id", default="")


def configure() -> None:
    """Send every logger's records there. Fields given as `extra=` become keys."""
    handler = logging.StreamHandler()
    handler.addFilter(_add_request_id)
    handler.setFormatter(_Formatter(["levelname", "message"], rename_fields={"levelname": "level"}, timestamp="time"))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)


def printable(text: str) -> str:
    """Return a text on one line, with control and direction characters spelt out, as for a terminal or an Event."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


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
