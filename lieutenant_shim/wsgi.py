"""`gunicorn lieutenant_shim.wsgi:app` serves the API, configured by the variables of `serve`."""

import threading
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from lieutenant_shim import logs
from lieutenant_shim.api import app as routes
from lieutenant_shim.cli import options, serve

__all__ = ["app"]

logs.configure()
_until_exit = ExitStack()
with serve.serve.make_context("serve", []) as _context:
    _settings = options.settings(**_context.params)
    _until_exit.enter_context(serve.prepared(_settings, shared=True))

_creating = threading.Lock()
_created: list[Any] = []


def app(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """Answer a request. The first one starts the watches, which under `--preload` would be lost in the fork."""
    with _creating:
        if not _created:
            _created.append(routes.create(replace(_settings, several_workers=environ["wsgi.multiprocess"])))
    answer: Iterable[bytes] = _created[0](environ, start_response)
    return answer
