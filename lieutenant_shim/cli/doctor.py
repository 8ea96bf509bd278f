"""This is the command `lieutenant-shim doctor`."""

import sys
from collections import Counter
from typing import Any

import click

from lieutenant_shim import doctor as checks
from lieutenant_shim.cli import options, printing, stores
from lieutenant_shim.model import words

_COLOURS = {"ok": "green", "note": None, "warning": "yellow", "error": "red"}
_SUBJECTS_SHOWN = 10


@click.command(cls=options.Command)
@options.output
@options.store
def doctor(output: str, **flags: Any) -> None:
    """Check an installation, and say what to do about each finding.

    It uses your own rights and changes nothing. The exit status is 1 only if something is broken. A part that is not
    installed, or that you may not see, is a note.
    """
    settings = options.settings(**flags)
    if settings.store == "kubernetes":
        found = checks.of_kubernetes(stores.kubernetes(settings, options.tell), settings)
    else:
        stores.introduce_embedded(settings)
        found = checks.of_embedded(settings)
    findings = []
    for finding in found:
        findings.append(finding)
        if output == "text":
            _say(finding)
    counts = Counter(finding.severity for finding in findings)
    if output == "json":
        printing.say_json({"findings": [finding._asdict() for finding in findings]})
    else:
        tally = ", ".join(words.counted(counts[severity], severity) for severity in ("error", "warning", "note"))
        printing.say(f"{tally}.", bold=True)
    sys.exit(1 if counts["error"] else 0)


def _say(finding: checks.Finding) -> None:
    printing.say(f"{finding.severity:<8} {finding.check}: {finding.message}", _COLOURS[finding.severity])
    shown, more = ", ".join(finding.subjects[:_SUBJECTS_SHOWN]), len(finding.subjects) - _SUBJECTS_SHOWN
    for line in filter(None, [f"{shown} and {more} more" if more > 0 else shown, finding.advice]):
        printing.say(f"{'':<8} {line}")
