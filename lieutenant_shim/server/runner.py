"""A WSGI application is served here by gunicorn's master and one worker of our class."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.server import listening
from lieutenant_shim.server.client_socket import TLS
from lieutenant_shim.settings import Settings

log = logging.getLogger(__name__)

# Our settings take their place, and gunicorn would fail on a bad value as it loads.
_UNUSED_VARIABLES = ("WEB_CONCURRENCY", "FORWARDED_ALLOW_IPS", "SENDFILE")


def run(settings: Settings, load: Callable[[], Any], on_ready: Callable[[str], None], tls: TLS | None = None) -> None:
    """Serve until stopped, and give `on_ready` the base URL.

    `load` makes the application in each new worker. Only it may start threads, since no thread outlives a fork.
    `tls` is asked for each new connection's context, so a renewed certificate needs no restart.
    """
    for name in _UNUSED_VARIABLES:
        os.environ.pop(name, None)
    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter

    from lieutenant_shim.server import worker

    listener = listening.listen(settings.host, settings.port)
    url = f"{'https' if tls else 'http'}://{listening.address(listener)}{os.environ.get('SCRIPT_NAME', '')}"
    options = worker.SETTINGS | {"bind": f"fd://{listener.detach()}", "when_ready": lambda arbiter: on_ready(url)}

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            self.tls = tls
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            try:
                return load()
            except errors.ShimError as error:
                log.error("cannot start", extra={"reason": str(error)})
                sys.exit(Arbiter.APP_LOAD_ERROR)  # The master then stops, and does not try again.

    gc.freeze()  # Or the collector would write to the pages that the worker shares with the master.
    gc.set_threshold(10_000)  # By default it would run several times within one decoded answer.
    master = os.getpid()
    try:
        Application().run()
    except SystemExit as ending:
        sys.exit(1 if ending.code and os.getpid() == master else ending.code)
