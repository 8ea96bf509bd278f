"""This is the command `lieutenant-shim controller`."""

import logging
import signal
import threading
from typing import Any

import click

from lieutenant_shim import logs
from lieutenant_shim.cli import options


@click.command(cls=options.Command)
@options.setting("--host", default="127.0.0.1", show_default=True, help="The address for health and metrics.")
@options.setting(
    "--port", type=options.Port(1, 65535), default=8081, show_default=True, help="The port for health and metrics."
)
@options.setting(
    "--resync",
    type=click.IntRange(1, 86400),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="How often everything is looked at, for the changes that no watch shows.",
)
@options.setting(
    "--rollout",
    type=click.Choice(["manual", "additions", "auto"], case_sensitive=False),
    default="manual",
    show_default=True,
    help="What an edited template does to complete objects: nothing, fill new fields, or all that `rollout` would.",
)
@options.kubernetes
def controller(host: str, port: int, resync: int, **flags: Any) -> None:
    """Fill the tenants and clusters in NAMESPACE, and provision their resources.

    It finds Kubernetes through KUBECONFIG, the pod's ServiceAccount or ~/.kube/config.
    """
    # Imported here, because `--help` loads every command and these take a while.
    from lieutenant_shim.cli import stores
    from lieutenant_shim.controller import running
    from lieutenant_shim.server import probes

    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From another thread, as this one may be holding the event's lock when the signal comes.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    settings = options.settings(**flags)
    news: list[str] = []  # Logged once it has started, so that a bad setting gives one line.
    process = running.Controller(stores.kubernetes(settings, news.append), settings)
    probes.serve(host, port, process.trouble)
    logs.configure()
    for line in news:
        logging.getLogger(__name__).info(line)
    process.run(stop, resync)
