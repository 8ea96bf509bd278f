"""This module renders the pages. Every value is escaped, and the filters here put values into words."""

import hashlib
import shlex
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import orjson

from lieutenant_shim.model import Manifest, masking, names, paths, times, words
from lieutenant_shim.settings import Settings
from lieutenant_shim.yamlfiles import writing

STATIC = Path(__file__).with_name("static")

_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
# Where the service has no key for install URLs, the token in the status is the URL's secret.
_TOKEN = ("status", "bootstrapToken", "token")


def render(page: str, /, **values: Any) -> str:
    return _environment().get_template(page).render(**values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "ago": _ago,
        "counted": words.counted,
        "dotted": paths.dotted,
        "sentence": _sentence,
        "text": _text,
        "yaml": _yaml,
    }
    version = hashlib.sha256((STATIC / "console.css").read_bytes()).hexdigest()[:10]
    environment.globals |= {
        "hide": masking.hide,
        "names": names,
        "rollout_line": _rollout_line,
        "stylesheet_version": version,
    }
    return environment


def _text(value: Any) -> str:
    """Return a string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def _sentence(reason: object) -> str:
    """Return a message with a full stop, and with a capital unless it starts with an id or a field."""
    text = str(reason)
    if text.partition(" ")[0].isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."


def _ago(time: str | datetime) -> str:
    """Return how far away a time is, such as `3 hours ago` or `in 2 days`. Any other text stays as it is."""
    try:
        seconds = (times.now() - (times.parse(time) if isinstance(time, str) else time)).total_seconds()
    except ValueError:
        return str(time)
    for unit, length in _UNITS:
        if abs(seconds) >= length:
            span = words.counted(round(abs(seconds) / length), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now"


def _rollout_line(settings: Settings, *selection: str) -> str:
    """Return the command that rolls out a selection in this service's store."""
    store = ["-n", settings.namespace]
    if settings.store == "embedded":
        store = ["--store", "embedded", "--data-dir", str(settings.data_dir)]
    return shlex.join(["lieutenant-shim", "rollout", *store, *selection, "--apply"])


def _yaml(manifest: Manifest) -> str:
    """Return a manifest as people may read it, without masked values and without Kubernetes' bookkeeping."""
    (shown,) = masking.hide((), manifest)
    paths.remove(shown, ("metadata", "managedFields"))
    if paths.get(shown, *_TOKEN):
        paths.put(shown, _TOKEN, masking.MASK)
    return writing.dump(shown, {})
