"""This module has what all commands share: the flags that choose a store, and how a failure is shown."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import click
import platformdirs
from click.core import ParameterSource

from lieutenant_shim import errors, logs
from lieutenant_shim.model import names
from lieutenant_shim.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])

CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 110}


class Command(click.Command):
    """A Command shows a bad value, or any failure of ours, as one line without usage or traceback."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.BadParameter as error:
            raise _UsageLine(error.format_message()) from error

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except errors.ShimError as error:
            raise click.ClickException(logs.printable(str(error))) from error


class _UsageLine(click.ClickException):
    exit_code = 2


def setting(flag: str, **attributes: Any) -> Callable[[F], F]:
    """Add a flag that is also a variable, as `--data-dir` is SHIM_DATA_DIR."""
    variable = "SHIM_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **attributes)


class Port(click.IntRange):
    """A Port takes `tcp://...` for unset, since a Service called `shim` sets SHIM_PORT so in every pod beside it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if param and str(value).startswith(("tcp://", "udp://", "sctp://")):
            value = param.default
        return super().convert(value, param, ctx)


def data_dir(command: F) -> F:
    return setting(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        default=lambda: platformdirs.user_data_path("lieutenant-shim"),
        help="The embedded store's folder. Default: your data folder.",
    )(command)


def kubernetes(command: F) -> F:
    """Add --kubeconfig, --context and -n, whose values are for `settings`."""
    command = namespace(command, "", "that of the kubeconfig's context, or else default")
    command = click.option("--context", default="", metavar="NAME", help="The kubeconfig's context to use.")(command)
    return click.option(
        "--kubeconfig",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The kubeconfig to use, in place of KUBECONFIG and ~/.kube/config.",
    )(command)


def namespace(command: F, default: str = "default", described: str = "default") -> F:
    return click.option(
        "-n",
        "--namespace",
        envvar="NAMESPACE",
        show_envvar=True,
        default=default,
        metavar="NAME",
        callback=lambda _context, _flag, name: name.strip() or default,
        help=f"Where tenants, clusters and templates live. Default: {described}.",
    )(command)


def output(command: F) -> F:
    choice = click.Choice(["text", "json"], case_sensitive=False)
    return click.option("-o", "--output", type=choice, default="text", help="Default: text.")(command)


def store(command: F) -> F:
    """Add --store, --data-dir, --templates and the flags of `kubernetes`, whose values are for `settings`."""
    command = setting(
        "--templates",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The embedded store's folder of TenantTemplates.",
    )(kubernetes(command))
    return setting(
        "--store",
        type=click.Choice(["kubernetes", "embedded"], case_sensitive=False),
        help="Default: kubernetes with --kubeconfig, --context, -n, KUBECONFIG or in a pod, and else embedded.",
    )(data_dir(command))


def settings(**flags: Any) -> Settings:
    """Return the settings for a command's flags. Without --store among them, the store is Kubernetes."""
    if "store" in flags:
        flags["store"] = _choose_store(flags["store"])
    chosen = Settings(**flags)
    if chosen.store == "kubernetes" and chosen.templates:
        raise errors.BadSetting(
            "--templates (SHIM_TEMPLATES) is for the embedded store: on Kubernetes, apply the templates "
            "with kubectl, or else add --store embedded"
        )
    if chosen.api_secret_ref_name and not names.DNS_NAME.fullmatch(chosen.api_secret_ref_name):
        raise errors.BadSetting(f"DEFAULT_API_SECRET_REF_NAME: {chosen.api_secret_ref_name!r} cannot name a Secret")
    return replace(chosen, namespace=chosen.namespace or _namespace_of_context(chosen) or "default")


def _namespace_of_context(chosen: Settings) -> str:
    if chosen.store == "kubernetes":
        from lieutenant_shim.kube import config  # Only here, since the embedded store needs none of it.

        with suppress(errors.BadSetting):  # Connecting says what is wrong with it.
            return config.Config(chosen).namespace
    return ""


def _choose_store(named: str | None) -> str:
    names_a_cluster = _typed("kubeconfig") or _typed("context")
    if named == "embedded" and names_a_cluster:
        raise errors.BadSetting("--kubeconfig and --context are for Kubernetes, but the store is the embedded one")
    has_a_cluster = os.environ.get("KUBECONFIG") or os.environ.get("KUBERNETES_SERVICE_HOST")
    chosen = named or ("kubernetes" if names_a_cluster or _typed("namespace") or has_a_cluster else "embedded")
    if chosen == "kubernetes" and _typed("data_dir"):
        tell("Warning: --data-dir has no effect on Kubernetes. For the embedded store, add --store embedded.")
    return chosen


def _typed(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) is ParameterSource.COMMANDLINE


def tell(line: str) -> None:
    """Print a line on standard error, so that a command's output can be piped."""
    click.echo(logs.printable(line), err=True)


def warner() -> Callable[[str], None]:
    """Return a function that prints each warning once, though many objects may cause it."""
    return cache(lambda warning: tell(f"Warning: {warning}"))
