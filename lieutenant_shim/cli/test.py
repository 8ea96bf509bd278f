"""This is the command `lieutenant-shim test`."""

import json
from typing import Any

import click

from lieutenant_shim.cli import options, sources, terminal
from lieutenant_shim.lint import testing
from lieutenant_shim.model import names, resources, template_tests, words
from lieutenant_shim.settings import Settings


@click.command(cls=options.Command)
@sources.arguments
@options.namespace
@options.output
def test(paths: tuple[str, ...], files: tuple[str, ...], templates: str | None, namespace: str, output: str) -> None:
    """Run the TemplateTests among the files against the templates among them, offline.

    A PATH is a file, a folder or - for standard input. The exit status is 1 if a test fails, or if there is none.
    """
    documents, findings = sources.load([*files, *paths], templates)
    library = [each for each in documents if each.kind in (names.TENANT_TEMPLATE.kind, resources.TEMPLATE.kind)]
    tests = [each for each in documents if each.kind == template_tests.KIND]
    # A misspelt kind may be a test that would otherwise be passed over in silence.
    findings += sources.faults([*library, *tests, *(each for each in documents if not each.kind)])
    is_sound = not any(finding.severity == "error" for finding in findings)
    outcomes = [testing.run(each, library, Settings(namespace=namespace)) for each in tests] if is_sound else []
    failed = sum(bool(outcome.failures) for outcome in outcomes)

    if output == "json":
        report = {"tests": list(map(_as_json, outcomes)), "findings": [finding._asdict() for finding in findings]}
        terminal.show_document(json.dumps(report, indent=2) + "\n", "json")
    else:
        for finding in findings:
            terminal.show(finding)
        for outcome in outcomes:
            _show(outcome)
    if not is_sound:
        raise click.ClickException("no test was run, as a file is faulty")
    if not tests:
        raise click.ClickException("there is no TemplateTest among the files")
    if output == "text":
        click.echo(f"Ran {words.counted(len(tests), 'test')}: {len(tests) - failed} passed, {failed} failed.")
    raise click.exceptions.Exit(1 if failed else 0)


def _show(outcome: testing.Outcome) -> None:
    terminal.show_verdict(names.name_of(outcome.test.manifest), passed=not outcome.failures)
    for failure in outcome.failures:
        terminal.show(failure.finding._replace(rule=""))
    for warning in outcome.warnings if outcome.failures else ():
        terminal.show(warning)


def _as_json(outcome: testing.Outcome) -> dict[str, Any]:
    failures = [
        finding._asdict() | (difference._asdict() if difference else {}) for finding, difference in outcome.failures
    ]
    return {
        "name": names.name_of(outcome.test.manifest),
        "file": outcome.test.file,
        "line": outcome.test.position()[0],
        "passed": not failures,
        "failures": failures,
        "warnings": [warning._asdict() for warning in outcome.warnings],
    }
