"""An Activity is kept beside a tenant or a cluster. Its fields and its name are stored, so they never change."""

import hashlib
from typing import Any, NamedTuple

from lieutenant_shim.model import Manifest, crds, names
from lieutenant_shim.model.meta import Model, Resource, Time

KIND = names.Kind("lieutenant-shim.dev/v1alpha1", "Activity", "activities")
LAST_SEEN = "lieutenant-shim.dev/last-seen"
"""The last report's time is an annotation, so that the API can watch it without reading every history."""


class Content(NamedTuple):
    """This is what an Activity holds, in either store."""

    last_seen: str
    history: list[Manifest]


class FieldChange(Model):
    field: str
    old: Any = None
    new: Any = None
    shortened: bool = False
    """Only the start of a long value is kept."""


class HistoryEntry(Model):
    time: Time
    user: str
    via: str
    version: str
    """The write gave the object this resourceVersion."""
    changes: list[FieldChange]
    omitted: int = 0
    """There was no room for so many further changes."""


class Activity(Resource):
    """An Activity holds the recent changes of the tenant or cluster that owns it."""

    history: list[HistoryEntry] = []
    """The newest entry comes first."""


def name_for(owner: Manifest) -> str:
    """Return the name of an object's Activity, such as `cluster.c-moss`."""
    whole = f"{owner['kind'].lower()}.{names.name_of(owner)}"
    digest = hashlib.sha256(whole.encode()).hexdigest()[:32]
    return whole if len(whole) <= 253 else f"{whole[:220].rstrip('.-')}-{digest}"


def definition() -> Manifest:
    return crds.define(
        KIND,
        Activity,
        ("Changed", "date", ".history[0].time"),
        ("By", "string", ".history[0].user"),
        ("Last Seen", "date", ".metadata.annotations." + LAST_SEEN.replace(".", r"\.")),
    )
