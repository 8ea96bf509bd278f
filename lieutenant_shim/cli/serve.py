"""`lieutenant-shim serve`, which is also `lieutenant-api`, serves the HTTP API."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import click

from lieutenant_shim import bundled, errors, logs
from lieutenant_shim.cli import options
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded import folder

log = logging.getLogger(__name__)


@click.command(cls=options.Command, context_settings=options.CONTEXT)
@options.setting("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@options.setting("--port", type=options.Port(0, 65535), default=8080, show_default=True, help="0 takes a free one.")
@options.setting("--console", type=bool, default=True, show_default=True, help="Whether to serve the console at /ui/.")
@options.store
def serve(**flags: Any) -> None:
    """Serve the HTTP API and the web console.

    Without --templates, the embedded store uses the library that ships with this program.
    """
    # Imported here, because `--help` loads every command.
    from lieutenant_shim.api import app
    from lieutenant_shim.server import runner

    settings = options.settings(**flags)
    logs.configure()
    with prepared(settings):
        runner.run(settings, lambda: app.create(settings), lambda url: _greet(settings, url))


@contextmanager
def prepared(settings: Settings, *, shared: bool = False) -> Iterator[None]:
    """Check that the store can be served, and leave nothing open that a fork would harm.

    An embedded store is created if need be, and claimed. Several processes of one server claim it as `shared`.
    """
    if settings.store == "kubernetes":
        _check_kubernetes(settings)
        yield
        return
    from lieutenant_shim.store.embedded.backend import EmbeddedBackend

    with folder.claimed(settings.data_dir, shared=shared):
        with folder.one_at_a_time(settings.data_dir):
            EmbeddedBackend(settings, serving=True).database.close()
        yield


def _check_kubernetes(settings: Settings) -> None:
    # Imported here, so that the embedded store's server holds none of it.
    from lieutenant_shim.cli import stores
    from lieutenant_shim.store.kubernetes.backend import KubernetesBackend

    backend = KubernetesBackend(settings)
    connection = backend.client.connection
    if connection.exposes_tokens:
        raise errors.BadSetting(f"{connection.server} is plain HTTP, so callers' tokens cannot be sent there")
    stores.introduce(backend, settings, log.info)
    connection.own_pool.close()


def _greet(settings: Settings, url: str) -> None:
    if settings.store == "kubernetes":
        log.info("serving", extra={"url": url, "namespace": settings.namespace})
        return
    token = "$SHIM_TOKEN" if settings.token else folder.token(settings)  # A token that was given stays out of logs.
    page = "" if settings.token else f"sign-in?token={quote(token)}"
    console = f"Open the console at {url}/ui/{page}\n" if settings.console else ""
    click.echo(
        f"Serving the embedded store in {settings.data_dir}\n"
        f"with the templates in {settings.templates or bundled.TEMPLATES}\n"
        f"{console}Browse {url}/docs, or create a tenant:\n\n"
        f"""  curl -H "Authorization: Bearer {token}" -d '{{"displayName": "Acme"}}' {url}/tenants\n"""
    )
