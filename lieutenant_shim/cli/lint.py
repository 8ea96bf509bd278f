"""This is the command `lieutenant-shim lint`."""

import json
from collections import Counter
from pathlib import Path

import click

from lieutenant_shim import lint as checks
from lieutenant_shim.cli import options, sources, terminal
from lieutenant_shim.lint import kustomizations
from lieutenant_shim.model import words


@click.command(cls=options.Command)
@sources.arguments
@options.output
def lint(paths: tuple[str, ...], files: tuple[str, ...], templates: str | None, output: str) -> None:
    """Check templates, tenants, clusters and TemplateTests, offline.

    A PATH is a file, a folder or - for standard input. The exit status is 1 if there are errors, or if there is
    nothing to check; warnings and notes do not count.
    """
    documents, findings = sources.load([*files, *paths], templates)
    findings += checks.check(documents, complete=not findings)
    findings += kustomizations.check(documents, [Path(path) for path in (*files, *paths, templates) if path])
    findings = sorted(set(findings))
    counts = Counter(finding.severity for finding in findings)
    checked = sum(bool(document.kind) for document in documents)

    if output == "json":
        report = {"findings": [finding._asdict() for finding in findings]}
        terminal.show_document(json.dumps(report, indent=2) + "\n", "json")
    else:
        for finding in findings:
            terminal.show(finding)
    if not documents and not findings:
        raise click.ClickException("there is no manifest to check; in a folder, .yaml, .yml and .json files count")
    if output == "text":
        tally = ", ".join(words.counted(counts[severity], severity) for severity in ("error", "warning", "note"))
        click.echo(f"Checked {words.counted(checked, 'manifest')}: {tally}.", err=True)
    raise click.exceptions.Exit(1 if counts["error"] else 0)
