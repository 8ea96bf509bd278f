"""An object's history is the recent part of the audit trail, kept in its Activity."""

from typing import Any, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.fleet import audit
from lieutenant_shim.model import Manifest, times
from lieutenant_shim.model.activity import Content
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store

KUBERNETES = "kubernetes"
"""This is the `via` of somebody else's write, which the controller saw in its watch."""

MOST_ENTRIES, MOST_BYTES = 20, 8 * 1024
_BYTES_OF_CHANGES = 3 * 1024  # In one entry, so that a large write does not push out all the others.
_LONGEST_VALUE, _LONGEST_NAME = 100, 300
_SHOWN: list[str] = ["time", "user", "via", "changes", "omitted"]


class History(NamedTuple):
    entries: list[Manifest]
    """The newest entry comes first."""
    problems: list[Problem]
    """These say why it is empty."""


def read(store: Store, stored: Manifest) -> History:
    """Return the history of an object that this identity has read. It also needs the right to get Activities."""
    try:
        entries = store.activities.read(stored).history
        reason = "" if entries else "no change was recorded: whoever writes needs the rights on Activities in deploy/"
    except (errors.Forbidden, errors.NotFound) as error:
        entries, reason = [], str(error)
    shown = [{key: entry[key] for key in _SHOWN if key in entry} for entry in entries]
    return History(shown, [Problem.warning("no-activities", f"the history is empty: {reason}")] if reason else [])


def record(store: Store, written: Manifest, changed: list[audit.Change], *, user: str, via: str) -> None:
    """Add the entry of one write, unless that changed only the status. `written` is the object as the write left it."""
    shown = [_shortened(change.shown()) for change in changed if change.path[0] != "status"]
    if not shown:
        return
    kept, version = _within(shown, _BYTES_OF_CHANGES), written["metadata"]["resourceVersion"]
    entry = {"time": times.stamp(times.now()), "user": user[:_LONGEST_NAME], "via": via, "version": version}
    entry |= {"changes": kept} | ({"omitted": len(shown) - len(kept)} if kept != shown else {})

    def add(content: Content) -> Content:
        # Kubernetes notes nobody for a write that only removes, so the controller may take one of ours for another's.
        others = [each for each in content.history if each["version"] != version]
        if via == KUBERNETES and others != content.history:
            return content
        entries = sorted([entry, *others], key=lambda each: int(each["version"]), reverse=True)
        return content._replace(history=_within(entries[:MOST_ENTRIES], MOST_BYTES))

    store.activities.change(written, add)


def _shortened(change: Manifest) -> Manifest:
    short = {key: _start(value, _LONGEST_NAME if key == "field" else _LONGEST_VALUE) for key, value in change.items()}
    return short if short == change else short | {"shortened": True}


def _start(value: Any, length: int) -> Any:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return value if len(text) <= length else f"{text[: length - 3]}..."


def _within(items: list[Manifest], size: int) -> list[Manifest]:
    """Return as many of the first items as fit into a JSON list of this many bytes."""
    room = size - 1
    return [item for item in items if (room := room - len(orjson.dumps(item)) - 1) >= 0]
