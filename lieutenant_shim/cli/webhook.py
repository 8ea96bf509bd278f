"""This is the command `lieutenant-shim webhook`."""

import logging
import os
from pathlib import Path
from typing import Any

import click

from lieutenant_shim import errors, logs
from lieutenant_shim.cli import options

log = logging.getLogger(__name__)


@click.command(cls=options.Command)
@options.setting("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@options.setting("--port", type=options.Port(0, 65535), default=8443, show_default=True, help="0 takes a free one.")
@options.setting(
    "--tls-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with tls.crt and tls.key. It needs SHIM_ADMIT_KEY, the key in the path /admit/KEY. "
    "Without it, the webhook keeps its own certificate and key in a Secret.",
)
@options.setting(
    "--configuration",
    default="lieutenant-shim-webhook",
    show_default=True,
    metavar="NAME",
    help="The MutatingWebhookConfiguration whose caBundle and path it keeps, unless there is --tls-dir.",
)
@options.kubernetes
def webhook(tls_dir: Path | None, configuration: str, **flags: Any) -> None:
    """Complete tenants and clusters before Kubernetes stores them."""
    # Imported here, because `--help` loads every command.
    from lieutenant_shim.cli import stores
    from lieutenant_shim.server import runner
    from lieutenant_shim.webhook import admitting, app, tls

    settings = options.settings(**flags)
    logs.configure()
    key = os.environ.get("SHIM_ADMIT_KEY", "").strip()
    if key and not tls_dir:
        raise errors.BadSetting("SHIM_ADMIT_KEY goes with --tls-dir: without that, the webhook keeps its own key")
    given = tls.Folder(tls_dir, key) if tls_dir else None
    backend = stores.kubernetes(settings, log.info)
    identity: tls.Source = given or tls.Managed(backend.client, settings.namespace, configuration)
    runner.run(
        settings,
        lambda: app.create(admitting.Admission(backend, settings), identity.start()),
        lambda url: log.info("serving", extra={"url": url, "namespace": settings.namespace}),
        identity.context,
    )
