"""These edits change which templates an object names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lieutenant_shim.fleet.edits.subject import Subject
from lieutenant_shim.templating.library import named_by, naming


@dataclass(frozen=True)
class Replace:
    old: frozenset[str]
    new: Sequence[str]

    def apply(self, subject: Subject) -> bool:
        named = named_by(subject.manifest)
        return _name(subject, (name for each in named for name in (self.new if each in self.old else [each])))

    def unmatched(self) -> str:
        old = " or ".join(sorted(self.old))
        return f"No selected object itself names {old}, so none moves. To give them a template, use --add-template."


@dataclass(frozen=True)
class Add:
    name: str
    kind: str

    def apply(self, subject: Subject) -> bool:
        return subject.kind == self.kind and _name(subject, [*named_by(subject.manifest), self.name])

    def unmatched(self) -> str:
        return f"No selected {self.kind.lower()} lacks the template {self.name}.{_other_kind(self.kind)}"


@dataclass(frozen=True)
class Remove:
    name: str
    kind: str

    def apply(self, subject: Subject) -> bool:
        others = (name for name in named_by(subject.manifest) if name != self.name)
        return subject.kind == self.kind and _name(subject, others)

    def unmatched(self) -> str:
        return f"No selected {self.kind.lower()} itself names the template {self.name}.{_other_kind(self.kind)}"


def _name(subject: Subject, templates: Iterable[str]) -> bool:
    """Have the object name these templates, and return whether it named others before."""
    wanted = list(dict.fromkeys(templates))
    if differs := wanted != named_by(subject.manifest):
        for path, value in naming(wanted).items():
            subject.assign(path, value)
    return differs


def _other_kind(kind: str) -> str:
    return " For tenants, add --kind tenant." if kind == "Cluster" else ""
