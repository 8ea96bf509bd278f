"""This is the command `lieutenant-shim render`."""

import json
from collections.abc import Iterable, Sequence

import click

from lieutenant_shim import logs
from lieutenant_shim.cli import options, sources, terminal
from lieutenant_shim.lint import Finding
from lieutenant_shim.lint.preview import Preview, PreviewResult
from lieutenant_shim.model import names, resources, template_tests
from lieutenant_shim.model.paths import dotted, remove
from lieutenant_shim.settings import Settings
from lieutenant_shim.yamlfiles import writing


@click.command(cls=options.Command)
@sources.arguments
@options.namespace
@click.option("--objects-only", is_flag=True, help="Print only tenants and clusters, as for kubectl create.")
@click.option("--explain", is_flag=True, help="Show where each field came from.")
@click.option(
    "--no-sources",
    is_flag=True,
    help=f"Leave out {names.SOURCES}. For reading: stored without it, no field follows a rollout.",
)
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), default="yaml", help="Default: yaml.")
def render(
    paths: tuple[str, ...],
    files: tuple[str, ...],
    templates: str | None,
    namespace: str,
    objects_only: bool,
    explain: bool,
    no_sources: bool,
    output: str,
) -> None:
    """Print tenants and clusters as the API would fill them, then the resources that they would get.

    A PATH is a file, a folder or - for standard input. It works offline, and only the templates that you give
    count. Like the API, it reads DEFAULT_API_SECRET_REF_NAME and LIEUTENANT_INSTANCE. If any object fails, none
    is printed.
    """
    documents, unreadable = sources.load([*files, *paths], templates)
    passed_over = [template_tests.KIND, *([resources.TEMPLATE.kind] if objects_only else [])]
    documents = [document for document in documents if document.kind not in passed_over]
    _report(unreadable)
    _report(sources.faults(documents))
    kinds = {document.kind for document in documents}
    if not kinds & {names.TENANT.kind, names.CLUSTER.kind}:
        click.echo("warning: there is no Tenant or Cluster to render", err=True)
    elif not kinds & {names.TENANT_TEMPLATE.kind, resources.TEMPLATE.kind}:
        click.echo("warning: no template was given, so none fills anything; add --templates DIR", err=True)

    preview = Preview(documents, Settings(namespace=namespace))
    _report(finding for finding in preview.findings if explain or finding.severity != "note")
    for result in preview.results if no_sources else ():
        remove(result.manifest, ("metadata", "annotations", names.SOURCES))
    if output == "json":
        _print_json(preview.results, explain)
    else:
        terminal.show_document("---\n".join(_yaml(result, explain) for result in preview.results), "yaml")


def _report(findings: Iterable[Finding]) -> None:
    found = list(findings)
    for finding in found:
        terminal.show(finding, stderr=True)
    if any(finding.severity == "error" for finding in found):
        raise click.exceptions.Exit(1)


def _yaml(result: PreviewResult, explain: bool) -> str:
    origins = {path: logs.printable(f"from {origin}") for path, origin in result.origins.items()}
    return writing.dump(result.manifest, origins if explain else {})


def _print_json(results: Sequence[PreviewResult], explain: bool) -> None:
    """Print the results as one List. JSON has no comments, so the explanation goes to standard error."""
    for result in results if explain else ():
        for path, origin in result.origins.items():
            line = f"{names.describe(result.manifest)}: {dotted(path)}: from {origin}"
            click.echo(logs.printable(line), err=True)
    whole = {"apiVersion": "v1", "kind": "List", "items": [result.manifest for result in results]}
    terminal.show_document(json.dumps(whole, indent=2) + "\n", "json")
