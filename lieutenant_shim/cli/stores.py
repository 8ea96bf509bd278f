"""How a command opens its store: it says which one, before anything can be written to the wrong one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click
from click.core import ParameterSource

from lieutenant_shim import errors, store
from lieutenant_shim.cli import options
from lieutenant_shim.kube import kubeconfig
from lieutenant_shim.kube.client import Client
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded import folder
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend


@contextmanager
def opened(settings: Settings) -> Iterator[store.Store]:
    """Open the store as the user's own identity."""
    backend = kubernetes(settings, options.tell) if settings.store == "kubernetes" else _embedded(settings)
    yield backend.as_service()


def warn(warning: str) -> None:
    options.tell(f"Warning: {warning}")


def kubernetes(settings: Settings, tell: Callable[[str], object]) -> KubernetesBackend:
    """Connect, and `tell` where to. A server passes its logger's method."""
    backend = KubernetesBackend(settings)
    introduce(backend, settings, tell)
    return backend


def introduce(backend: KubernetesBackend, settings: Settings, tell: Callable[[str], object]) -> None:
    connection, namespace = backend.client.connection, settings.namespace
    _check_namespace(backend.client, namespace)
    tell(f"Using the namespace {namespace} on {connection.server}.")
    if connection.namespace not in ("", namespace) and not _namespace_given():
        tell(f"Warning: the context names the namespace {connection.namespace}. For that one, add -n.")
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


def _namespace_given() -> bool:
    source = click.get_current_context().get_parameter_source("namespace")
    return source is ParameterSource.COMMANDLINE or bool(os.environ.get("NAMESPACE", "").strip())


def _embedded(settings: Settings) -> store.Backend:
    if not (settings.data_dir / folder.DATABASE).is_file():
        can_choose = "store" in click.get_current_context().params
        hint = "Name its folder with --data-dir" + (", or add --store kubernetes." if can_choose else ".")
        raise errors.BadSetting(f"there is no embedded store in {settings.data_dir}. {hint}")
    options.tell(f"Using the embedded store in {settings.data_dir}.")
    return store.connect(settings)
