"""This module tells of invalid objects: once for each template that is to blame, and on a few of the objects."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from lieutenant_shim.controller.events import Events
from lieutenant_shim.fleet.libraries import used_by
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.library import Library

log = logging.getLogger(__name__)

MOST_EVENTS = 10
"""Of the objects that one template makes invalid, this many get an Event of their own."""

_Key = tuple[str, str]


def with_template(refusal: Problem, stored: Manifest, tenant: Manifest | None, library: Library) -> Problem:
    """Return why a rollout refuses an object. If that names no template, the strongest that gives the field is it."""
    section = ("spec", "clusterTemplate") if stored["kind"] == names.CLUSTER.kind else ("spec",)
    if not refusal.template and not refusal.holder and refusal.path[1:]:
        for template in library.family([*used_by(stored, tenant), names.DEFAULT_TEMPLATE]):
            if paths.get(template, *section, *map(str, refusal.path[1:])) is not None:
                return refusal._replace(template=names.name_of(template))
    return refusal


@dataclass
class _Blame:
    version: str = ""
    """This version of the template has been told of."""
    objects: set[_Key] = field(default_factory=set)
    with_event: set[_Key] = field(default_factory=set)


class InvalidObjects:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._blamed: dict[str, _Blame] = {}
        self._logged: dict[_Key, str] = {}
        """These objects are invalid through no template's fault, and the log has given this reason."""
        self._lock = threading.Lock()

    def note(self, key: _Key, faults: Sequence[Problem], library: Library) -> bool:
        """Note what makes an object invalid, if anything. Return False if enough others have an Event for the cause."""
        by_template = {fault.template: fault for fault in reversed(faults) if fault.template in library}
        with self._lock:
            for name in self._blamed.keys() - by_template.keys():
                self._acquit(name, key)
            may_tell = [self._blame(library[name], key, fault) for name, fault in by_template.items()]
            logged = self._logged.pop(key, "")
            if faults and not by_template:
                self._logged[key] = reason = str(faults[0])
                if reason != logged:
                    log.warning("is invalid", extra={"object": " ".join(key), "reason": reason})
        return not by_template or any(may_tell)

    def _blame(self, template: Manifest, key: _Key, fault: Problem) -> bool:
        name, version = names.name_of(template), template["metadata"]["resourceVersion"]
        blame = self._blamed.setdefault(name, _Blame())
        if blame.version != version:
            # Neither a count nor an id is in the Event, since each would call for another as the fleet is mended.
            blame.version, about = version, names.describe(template)
            log.warning("makes objects invalid", extra={"object": about, "first": " ".join(key), "reason": str(fault)})
            message = f"makes objects invalid, which `lieutenant-shim status --template {name}` lists: {fault}"
            self._events.record((names.TENANT_TEMPLATE.kind, name), template, "Invalid", message)
        blame.objects.add(key)
        if len(blame.with_event) < MOST_EVENTS:
            blame.with_event.add(key)
        return key in blame.with_event

    def _acquit(self, name: str, key: _Key) -> None:
        blame = self._blamed[name]
        blame.objects.discard(key)
        blame.with_event.discard(key)
        if not blame.objects:
            del self._blamed[name]
            self._events.clear((names.TENANT_TEMPLATE.kind, name))
