"""This module opens a command's store, and says which one before anything can be written to the wrong one."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from lieutenant_shim import errors, logs, store
from lieutenant_shim.cli import options
from lieutenant_shim.fleet import audit
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import Libraries
from lieutenant_shim.fleet.listing import Listing
from lieutenant_shim.kube import kubeconfig
from lieutenant_shim.kube.client import Client
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded import folder
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend


def opened(settings: Settings) -> store.Store:
    """Open the store as the user's own identity. Each write to it gets its line of the audit trail."""
    logs.configure_only(audit.log)
    return _connected(settings).as_service()


def as_caller(settings: Settings) -> Caller:
    """Open the store for what the API also does for its callers. The user stands in for the service too."""
    backend = _connected(settings)
    own = backend.as_service()
    read_tenant = partial(own.get, names.TENANT)
    return Caller(
        own,
        "api",
        service=own,
        read_tenant=read_tenant,
        libraries=Libraries(backend),
        settings=settings,
        listing=Listing(),
    )


def _connected(settings: Settings) -> store.Backend:
    backend = kubernetes(settings, options.tell) if settings.store == "kubernetes" else _embedded(settings)
    click.get_current_context().call_on_close(backend.close)
    return backend


def with_templates(
    flags: dict[str, Any], *, apply: bool = False
) -> tuple[store.Store, Settings, list[Manifest] | None]:
    """Open the store, and on Kubernetes also return the templates of --templates, which stand in for its own."""
    local, settings = flags["templates"], options.settings(**flags | {"templates": None})
    if settings.store == "embedded" or not local:
        settings = replace(settings, templates=local)
        return opened(settings), settings, None
    if apply:
        raise errors.BadSetting(
            "--templates (SHIM_TEMPLATES) only previews on Kubernetes: apply the templates with kubectl, "
            "and then run rollout --apply without it"
        )
    from lieutenant_shim import yamlfiles  # Only here, since loading it is a good part of a short run.

    found = opened(settings)
    options.tell(f"Using the templates in {local}, and not those on the server.")
    return found, settings, yamlfiles.load_templates(local)


@contextmanager
def created_if_absent(settings: Settings, *, for_good: bool) -> Iterator[store.Store]:
    """Open the store, and first make an embedded one if there is none. A preview leaves no store behind."""
    if settings.store == "kubernetes" or (settings.data_dir / folder.DATABASE).exists():
        yield opened(settings)
        return
    with tempfile.TemporaryDirectory() as scratch:
        target = settings if for_good else replace(settings, data_dir=Path(scratch))
        options.tell(f"There is no embedded store in {settings.data_dir} yet: --apply creates it.")
        with folder.claimed(target.data_dir):
            store.connect(target, serving=True).close()
        yield opened(target)


def kubernetes(settings: Settings, tell: Callable[[str], object]) -> KubernetesBackend:
    """Connect to Kubernetes, and `tell` where to. A server passes its logger's method."""
    backend = KubernetesBackend(settings)
    introduce(backend, settings, tell)
    return backend


def introduce(backend: KubernetesBackend, settings: Settings, tell: Callable[[str], object]) -> None:
    connection, namespace = backend.client.connection, settings.namespace
    _check_namespace(backend.client, namespace)
    tell(f"Using the namespace {namespace} on {connection.server}.")
    if kubeconfig.source(settings) == kubeconfig.POD and os.access(os.path.expanduser(kubeconfig.HOME), os.R_OK):  # noqa: PTH111
        tell(f"Warning: this is the pod's own cluster. To use {kubeconfig.HOME} as kubectl does, add --kubeconfig.")


def _check_namespace(client: Client, namespace: str) -> None:
    server = client.connection.server
    try:
        # Few accounts may read namespaces, and a server must start while Kubernetes is away.
        with suppress(errors.Forbidden, errors.Unauthenticated, errors.Unavailable):
            client.call("GET", f"/api/v1/namespaces/{namespace}", seconds=2)
    except errors.NotFound as error:
        if error.details:
            raise errors.BadSetting(f"-n or NAMESPACE: there is no namespace {namespace} on {server}") from error
        raise errors.BadSetting(f"{server} does not answer as a Kubernetes API server") from error


def _embedded(settings: Settings) -> store.Backend:
    introduce_embedded(settings)
    return store.connect(settings)


def introduce_embedded(settings: Settings) -> None:
    """Say which embedded store is used, or raise if there is none."""
    if not (settings.data_dir / folder.DATABASE).is_file():
        can_choose = "store" in click.get_current_context().params
        hint = "Name its folder with --data-dir" + (", or add --store kubernetes." if can_choose else ".")
        raise errors.BadSetting(f"there is no embedded store in {settings.data_dir}. {hint}")
    options.tell(f"Using the embedded store in {settings.data_dir}.")
