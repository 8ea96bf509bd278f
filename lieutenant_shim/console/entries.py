"""This module holds what a user has typed into the form of a tenant or cluster.

All of it travels in the form and in the URL, so that Back, a reload and a new sign-in lose nothing. A form for a
stored object also carries the values that it was drawn with, which tell the user's edits from somebody else's.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from lieutenant_shim.console.visit import Visit
from lieutenant_shim.fleet.views import View
from lieutenant_shim.model import paths

ID, TENANT, TEMPLATES = ("id",), ("tenant",), ("templates",)
NAME, REPOSITORY = ("displayName",), ("gitRepo", "url")
MAPS = ("facts", "labels", "annotations")

_WAS = "was."


@dataclass
class Entries:
    stored: dict[paths.Path, str]
    """These are the object's values as they are now, by their place in a request's body. A new object has none."""
    edits: dict[paths.Path, str] = field(default_factory=dict)
    """The user has changed these values. An empty one is to be removed."""
    outdated: dict[paths.Path, str] = field(default_factory=dict)
    """The form was drawn with these values, and somebody else has changed them since."""
    resets: list[str] = field(default_factory=list)
    """These overrides are to go back to the templates."""
    half_fact: dict[str, str] = field(default_factory=dict)
    """This holds the name or the value of a new fact, if only one of the two was typed."""

    @classmethod
    def read(cls, visit: Visit, view: View | None) -> "Entries":
        entries, sent = cls(_values(view) if view else {}, resets=visit.every("reset")), dict(visit.fields)
        for name, text in sent.items():
            place = _place(name)
            if not place or (view and place in (ID, TENANT)):
                continue
            was = unquote(sent[_WAS + name]) if _WAS + name in sent else entries.stored.get(place, "")
            if was != entries.stored.get(place, ""):
                entries.outdated[place] = was
            if _as_sent(text) != _as_sent(was):
                entries.set(place, _as_sent(text).strip())
        new = {name: visit.one(name) for name in ("new-fact", "new-value") if visit.one(name)}
        if len(new) == 2:
            entries.set(("facts", new["new-fact"]), new["new-value"])
        else:
            entries.half_fact = new
        if visit.one("chosen"):
            chosen = [value for name, value in visit.fields if name.startswith("choice") and value]
            kept = [name for name in entries.templates if name in chosen]  # Their order says which is the strongest.
            entries.set(TEMPLATES, ",".join(dict.fromkeys([*kept, *chosen])))
        return entries

    def get(self, place: paths.Path) -> str:
        return self.edits.get(place, self.stored.get(place, ""))

    def set(self, place: paths.Path, text: str) -> None:
        self.edits[place] = text
        if text == self.stored.get(place, ""):
            del self.edits[place]

    @property
    def templates(self) -> list[str]:
        return self.get(TEMPLATES).replace(",", " ").split()

    def are_in(self, view: View) -> bool:
        """Tell whether an object has every value that was typed. Its id may have gained a prefix."""
        values = _values(view)
        return all(values.get(place) == text for place, text in self.edits.items() if place != ID)

    def body(self) -> View:
        """Return the edits as the body of a POST or a PATCH."""
        body: View = {}
        for place, text in self.edits.items():
            paths.put(body, place, text or None)
        return body

    def fields(self) -> list[tuple[str, str]]:
        """Return the fewest fields from which `read` gives these entries again."""
        found = [("reset", name) for name in self.resets] + list(self.half_fact.items())
        for place in self.edits | self.outdated:
            was = self.outdated.get(place, self.stored.get(place, ""))
            found += [(name_of(place), self.edits.get(place, was)), *self.origin(place, was)]
        return found

    def origin(self, place: paths.Path, was: str | None = None) -> list[tuple[str, str]]:
        """Return the hidden field that says which value a control was drawn with. A new object needs none."""
        text = self.stored.get(place, "") if was is None else was
        return [(_WAS + name_of(place), quote(text, safe=" ,/:@"))] if self.stored else []


def name_of(place: paths.Path) -> str:
    """Return the name of a value's control, such as `facts.zone`. A key may hold any character."""
    return ".".join(quote(part, safe="/") for part in place)


def _place(name: str) -> paths.Path | None:
    section, _, key = name.partition(".")
    place = (section, unquote(key)) if key else (section,)
    return place if place in (ID, TENANT, TEMPLATES, NAME, REPOSITORY) or (key and section in MAPS) else None


def _values(view: View) -> dict[paths.Path, str]:
    values = {place: paths.get(view, *place) or "" for place in (ID, TENANT, NAME, REPOSITORY)}
    values[TEMPLATES] = ",".join(view.get("templates", ()))
    return values | {(section, key): text for section in MAPS for key, text in view.get(section, {}).items()}


def _as_sent(text: str) -> str:
    """Return a text as it comes back from a browser, which changes line ends and cannot show a NUL."""
    return re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
