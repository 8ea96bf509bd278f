"""This is the command `lieutenant-shim history`."""

from contextlib import suppress
from typing import Any

import click

from lieutenant_shim import errors
from lieutenant_shim.cli import changes, options, printing, stores
from lieutenant_shim.fleet import history as histories
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.model import Manifest, names, words

_KINDS = {"cluster": names.CLUSTER, "tenant": names.TENANT}


@click.command(cls=options.Command)
@click.argument("given", metavar="ID")
@options.output
@options.store
def history(given: str, output: str, **flags: Any) -> None:
    """Show who changed a tenant or a cluster, and what, newest first."""
    caller = stores.as_caller(options.settings(**flags))
    found = histories.read(caller.store, _find(caller, given.strip()))
    if output == "json":
        printing.say_json(found.entries)
    else:
        for entry in found.entries:
            _say(entry)
    for problem in found.problems:
        options.tell(f"Warning: {problem}")


def _find(caller: Caller, given: str) -> Manifest:
    """Return the one object with this id, which may be spelt `tenant/ID` or `cluster/ID` as in kubectl."""
    word, _, name = given.rpartition("/")
    found: list[Manifest] = []
    for kind in (kind for key, kind in _KINDS.items() if word.lower().removesuffix("s") in ("", key)):
        with suppress(errors.NotFound):
            found.append(caller.find(kind, name))
    if not found:
        raise errors.NotFound(f"there is no tenant or cluster {given!r}. A deleted one is only in the audit trail")
    if len(found) > 1:
        spellings = (f"{each['kind'].lower()}/{names.name_of(each)}" for each in found)
        raise errors.BadRequest(f"{given!r} names two objects: write {' or '.join(spellings)}")
    return found[0]


def _say(entry: Manifest) -> None:
    printing.say(f"{entry['time']}  {entry['user'] or 'somebody'} via {entry['via']}", bold=True)
    for change in entry["changes"]:
        old, new = (changes.value(change.get(key)) for key in ("old", "new"))
        printing.say(f"  {change['field']}: {old} -> {new}{' (shortened)' if change.get('shortened') else ''}")
    if omitted := entry.get("omitted"):
        printing.say(f"  and {words.counted(omitted, 'more field')}")
