"""This module shows findings and documents, coloured in a terminal and plain in a pipe. Users' text stays text."""

import click
from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from lieutenant_shim.lint import Finding
from lieutenant_shim.logs import printable
from lieutenant_shim.model import names

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}


def show(finding: Finding, *, stderr: bool = False) -> None:
    """Print a finding in the form that editors and CI systems know from compilers."""
    line = Text.assemble(
        (printable(f"{finding.file}:{finding.line}:{finding.column}: "), "bold"),
        (f"{finding.severity}: ", _STYLES[finding.severity]),
        printable(finding.message),
        (finding.rule and f" [{finding.rule}]", "dim"),
    )
    Console(stderr=stderr, soft_wrap=True).print(line)


def show_verdict(name: str, *, passed: bool) -> None:
    verdict = ("ok    ", "green") if passed else ("FAIL  ", _STYLES["error"])
    Console(soft_wrap=True).print(Text.assemble(verdict, printable(name)))


def show_document(text: str, language: str) -> None:
    console = Console(soft_wrap=True)
    if console.file.isatty():
        syntax = Syntax("", language, theme="ansi_dark", background_color="default")
        coloured = syntax.highlight(text)
        coloured.highlight_regex(f'(?m)^ +"?{names.SOURCES}.*', "dim")  # Long, and not meant for people.
        console.print(coloured, end="")
    else:
        click.echo(text.encode(), nl=False)
