"""These edits set a field, carry it to another name, or keep it where it is."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

from lieutenant_shim import errors
from lieutenant_shim.fleet.edits.subject import Subject, split
from lieutenant_shim.model import Manifest, names, paths, shapes, syn, validation
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import omit, provenance, renames, repositories

ByKind = dict[str, paths.Path]

_OMIT = ("metadata", "annotations", names.OMIT)
_OTHER_FLAGS = {
    repositories.SECRET_NAME: "--rotate-secret",
    repositories.TENANT_REF: "--to-tenant",
    ("metadata", "labels", names.TENANT_LABEL): "--to-tenant",
    ("metadata", "labels", names.TEMPLATE_LABEL): "--add-template",
    ("metadata", "annotations", names.TEMPLATES): "--add-template",
}


def parse(text: str) -> ByKind:
    """Return the path of a field in each kind that has it."""
    found = {kind: path for kind in ("Tenant", "Cluster") if (path := omit.parse_field(text, kind))}
    if not found or not all(map(all, found.values())):
        raise errors.BadRequest(f"{text[:100]!r} is no field of a tenant or cluster: write it as spec.facts.sla")
    return found


@dataclass(frozen=True)
class Set:
    field: ByKind
    value: str | bool

    @classmethod
    def parse(cls, text: str, only: names.Kind | None) -> Self:
        name, given = split(text, "--set", "FIELD=VALUE")
        field = {kind: path for kind, path in _single(name).items() if not only or kind == only.kind}
        if not field:
            raise errors.BadRequest(f"{name} is no field of the kind that --kind names")
        kind, path = next(iter(field.items()))
        is_bool = _shape(kind, path).kind == "bool"
        value = {"true": True, "false": False}.get(given.lower(), given) if is_bool else given
        sample: Manifest = {"metadata": {"name": "sample"}}
        paths.put(sample, path, value)
        if problems := validation.problems(syn.MODELS[kind], sample):
            raise errors.BadRequest(f"--set {problems[0]}")
        return cls(field, value)

    def apply(self, subject: Subject) -> bool:
        if path := self.field.get(subject.kind):
            subject.make_own(path, self.value)
        return bool(path)

    def unmatched(self) -> str:
        kind, path = next(iter(self.field.items()))
        return f"No {kind.lower()} is selected, so {paths.dotted(path)} is set nowhere."


@dataclass(frozen=True)
class Rename:
    old: ByKind
    new: ByKind

    @classmethod
    def parse(cls, text: str) -> Self:
        old, new = map(_with_cluster_template, split(text, "--rename", "OLD=NEW"))
        if old.keys() != new.keys() or _type(old) != _type(new):
            raise errors.BadRequest(f"--rename needs two fields of one kind and type, not {text[:200]!r}")
        return cls(old, new)

    def apply(self, subject: Subject) -> bool:
        """Carry over what a person did to the old field. A filled value goes and comes with the templates."""
        old, new, record = self.old.get(subject.kind), self.new.get(subject.kind), subject.record
        if not old or not new:
            return False
        value, is_removed = subject.get(old), record.sources.get(old) == provenance.REMOVED
        is_own = value is not None and old not in record.sources
        if is_own or is_removed:
            self._carry(subject, old, new)
        words = omit.words(subject.manifest, subject.kind)
        if is_omitted := old in words.values():
            renamed = (".".join(new) if path == old else word for word, path in words.items())
            subject.assign(_OMIT, ", ".join(dict.fromkeys(renamed)))
        return is_own or is_removed or is_omitted

    def unmatched(self) -> str:
        return (
            f"No selected object has its own value or a removal at {_named(self.old)}, so there is none to carry over."
        )

    @staticmethod
    def _carry(subject: Subject, old: paths.Path, new: paths.Path) -> None:
        value, record = subject.get(old), subject.record
        if new not in record.sources and subject.get(new) not in (None, value):
            reason = f"has a value of its own that differs from {paths.dotted(old)}: remove one of the two"
            subject.problems.append(Problem(new, reason, renames.CODE))
        elif value is None:
            subject.assign(new, None)
            record.give(new, provenance.REMOVED)
            subject.notes.append(f"{paths.dotted(new)} is removed, as {paths.dotted(old)} was")
        else:
            subject.make_own(new, value)
            subject.assign(old, None)
        record.sources.pop(old, None)


@dataclass(frozen=True)
class Keep:
    field: ByKind

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(_with_cluster_template(text))

    def apply(self, subject: Subject) -> bool:
        """Forget that a fact which the templates have dropped overrode them, so that it is like any own value."""
        path = self.field.get(subject.kind)
        if not path or path not in {*subject.record.own, *subject.record.declined}:
            return False
        if is_dropped := any((each.code, each.path) == (renames.CODE, path) for each in subject.trial().problems):
            subject.record.let_go(path)
        return is_dropped

    def unmatched(self) -> str:
        return f"No selected object overrides or leaves out {_named(self.field)} while the templates have dropped it."


def _single(text: str) -> ByKind:
    """Return the path in each kind of a field that holds one value, and that these edits may change."""
    found = parse(text)
    for kind, path in found.items():
        if path in _OTHER_FLAGS:
            raise errors.BadRequest(f"{text} is changed with {_OTHER_FLAGS[path]}")
        if path in repositories.HELD or path == provenance.ANNOTATION:
            raise errors.BadRequest(f"{text} is held: a rollout never changes it")
        if _shape(kind, path).kind not in ("string", "bool"):
            raise errors.BadRequest(f"{text} holds more than one value: name a single one, such as spec.facts.sla")
    return found


def _with_cluster_template(text: str) -> ByKind:
    """Return `_single`, where a field that only clusters have also stands for that in a tenant's clusterTemplate."""
    found = _single(text)
    return found if "Tenant" in found else found | {"Tenant": ("spec", "clusterTemplate", *found["Cluster"][1:])}


def _named(field: ByKind) -> str:
    return paths.dotted(field.get("Cluster") or field["Tenant"])


def _type(field: ByKind) -> tuple[str, tuple[str, ...]]:
    shape = _shape("Tenant", field["Tenant"])
    return shape.kind, shape.choices


def _shape(kind: str, path: paths.Path) -> shapes.Shape:
    return reduce(shapes.Shape.child, path, shapes.of(syn.MODELS[kind]))
