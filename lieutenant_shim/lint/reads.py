"""This module checks the facts, labels and annotations that strings read against what the library gives them."""

from collections.abc import Iterator
from typing import NamedTuple

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.templating import inputs, layers, leaves, rendering, scope
from lieutenant_shim.templating.inputs import Input
from lieutenant_shim.templating.library import Library

GoPath = tuple[str, ...]

_MAPS: dict[GoPath, paths.Path] = {
    ("Spec", "Facts"): ("spec", "facts"),
    ("Labels",): ("metadata", "labels"),
    ("Annotations",): ("metadata", "annotations"),
}
_FALSE_WORDS = {"false", "no", "off", "disabled"}


class String(NamedTuple):
    """A string of a template is rendered against one kind of object."""

    path: FieldPath
    kind: str
    parsed: gotemplate.Template

    def reads(self) -> list[GoPath]:
        return sorted(self.parsed.reads(scope.blank(self.kind)))


class Entry(NamedTuple):
    """An entry is one fact, label or annotation of a tenant or a cluster."""

    kind: str
    path: paths.Path


def strings(template: Manifest) -> Iterator[String]:
    """Yield the strings of a TenantTemplate that are rendered, unless they do not parse."""
    for path, text in rendering.strings(template.get("spec"), leaves.TENANT_SPEC, ("spec",)):
        for_cluster = path[:2] == layers.CLUSTER_TEMPLATE
        try:
            if for_cluster or layers.is_rendered(path):
                yield String(path, "Cluster" if for_cluster else "Tenant", gotemplate.parse(text))
        except gotemplate.Error:
            continue


def entry(read: GoPath, kind: str) -> Entry | None:
    """Return the entry that a string of this kind of object reads, if the object may lack it."""
    if read[:1] in (("Tenant",), ("Cluster",)):
        kind, read = read[0], read[1:]
    if read[:-1] not in _MAPS or read[-1] in (names.TENANT_LABEL, names.INSTANCE_FACT):
        return None
    return Entry(kind, (*_MAPS[read[:-1]], read[-1]))


def rules(templates: list[Manifest]) -> dict[Entry, Input]:
    """Return the inputs that these templates declare for both kinds of object."""
    return {
        Entry(kind, rule.path): rule for kind in ("Tenant", "Cluster") for rule in inputs.merged(templates, kind)[0]
    }


def given_facts(template: Manifest) -> list[Entry]:
    facts = paths.get(template, *layers.CLUSTER_TEMPLATE, "facts") or ()
    return [Entry("Cluster", ("spec", "facts", key)) for key in facts]


def check(template: Manifest, library: Library) -> Iterator[Problem]:
    """Yield the slips in what a template reads. Any template of the library may be named beside it."""
    if not (found := list(strings(template))):
        return
    everyone = [template, *library.values()]
    declared = rules(everyone) | rules(library.family([names.name_of(template), names.DEFAULT_TEMPLATE]))
    known = {*declared, *(fact for each in everyone for fact in given_facts(each))}
    for string in found:
        for read in string.reads():
            if (unknown := entry(read, string.kind)) and unknown not in known:
                yield from _unknown(string, unknown, known)
        for read in sorted(string.parsed.conditions(scope.blank(string.kind))):
            if (tested := entry(read, string.kind)) in declared:
                yield from _bare_condition(string, declared[tested])
        for read in sorted(string.parsed.ordered(scope.blank(string.kind))):
            if (tested := entry(read, string.kind)) in declared and declared[tested].type in ("integer", "number"):
                reason = f'{declared[tested].key} is text, in which "10" comes before "9"; list its values with eq'
                yield Problem.warning("input-is-text", reason, string.path)


def _unknown(string: String, read: Entry, known: set[Entry]) -> Iterator[Problem]:
    """Yield a problem for an entry that nothing gives.

    Labels and annotations also come from other programs, so only a likely slip counts among those.
    """
    near = [each.path for each in sorted(known) if each.kind == read.kind and inputs.is_near(read.path, each.path)]
    if near or read.path[0] == "spec":
        mend = f"did you mean {inputs.key_of(near[0])}?" if near else "declare it as an input"
        reason = f"reads {inputs.key_of(read.path)}, which no template gives or declares; {mend}"
        yield Problem.warning("undeclared-input", reason, string.path)


def _bare_condition(string: String, rule: Input) -> Iterator[Problem]:
    words = [word for word in rule.enum or () if word.lower() in _FALSE_WORDS]
    if rule.type == "boolean" or words:
        word = words[0] if words else "false"
        reason = f'{rule.key} is text, so "{word}" counts as true here; compare it with eq or ne'
        yield Problem.warning("input-is-text", reason, string.path)
