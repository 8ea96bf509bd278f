"""This module checks what a template declares in its annotations: its inputs and its marks."""

from collections.abc import Iterator

from lieutenant_shim.lint import reads
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import groups, inputs, layers
from lieutenant_shim.templating.inputs import Input
from lieutenant_shim.templating.library import Library, parents

_ANNOTATIONS = ("metadata", "annotations")
_OF_TEMPLATES = (names.EXTENDS, names.INPUTS, names.DEPRECATED, names.FOR, names.MEANT_FOR, names.GROUP)
_OF_OBJECTS = (names.TEMPLATE_LABEL, names.TEMPLATES, names.OMIT, names.PROTECTED)


def check(template: Manifest, chain: list[Manifest], library: Library) -> Iterator[Problem]:
    """Yield the faults in a template's inputs and marks. `chain` is the template and its parents."""
    yield from inputs.declared(template)[1]
    yield from _marks(template, library)
    name = names.name_of(template)
    family = library.family([name, names.DEFAULT_TEMPLATE])
    for kind in ("Tenant", "Cluster"):
        for rule in inputs.merged(family, kind)[0]:
            # A fault that lies wholly in one parent is reported there.
            is_ours = name in rule.templates or (len(parents(template)) > 1 and len(rule.templates) > 1)
            if reason := _unmeetable(rule):
                yield from [Problem(inputs.ANNOTATION, reason, "unmeetable-input")] * is_ours
            else:
                yield from _value(template, chain, kind, rule, is_ours)
                yield from _default(template, kind, rule) if is_ours else ()
    for rule in (rule for rules in inputs.declared(template)[0].values() for rule in rules):
        yield from _half_anchored(rule)
    yield from _misspelt(template, family)


def misplaced(manifest: Manifest) -> Iterator[Problem]:
    """Yield a warning for each label or annotation that is on the wrong kind of manifest."""
    is_template = manifest["kind"] == names.TENANT_TEMPLATE.kind
    for section in ("labels", "annotations"):
        for key in paths.get(manifest, "metadata", section) or ():
            if is_template and key in _OF_OBJECTS:
                reason = "has no effect on a template, which passes on its spec alone"
                reason += f"; give the input annotations.{key} a default" if key == names.PROTECTED else ""
            elif not is_template and key in _OF_TEMPLATES:
                reason = f"has no effect here, only on a TenantTemplate; {names.TEMPLATES} names several templates"
            else:
                continue
            yield Problem.warning("misplaced", reason, ("metadata", section, key))


def _marks(template: Manifest, library: Library) -> Iterator[Problem]:
    annotations = paths.get(template, *_ANNOTATIONS) or {}
    for key in (names.FOR, names.MEANT_FOR):
        if key in annotations and _kind(template, key) not in ("tenant", "cluster"):
            yield Problem((*_ANNOTATIONS, key), "should be tenant or cluster", "bad-mark")
    if _kind(template, names.FOR) == "cluster" and inputs.declared(template)[0].get("Tenant"):
        yield Problem.warning(
            "bad-mark", "no tenant can name this template, so none meets these rules", inputs.ANNOTATION
        )
    if names.GROUP in annotations and names.name_of(template) == names.DEFAULT_TEMPLATE:
        reason = "has no effect, as default applies beside whatever an object names"
        yield Problem.warning("bad-mark", reason, (*_ANNOTATIONS, names.GROUP))
    for conflict in groups.conflicts(library, parents(template)):
        yield conflict._replace(path=(*_ANNOTATIONS, names.EXTENDS))
    if names.annotation(template, names.DEPRECATED).strip():
        return
    if names.DEPRECATED in annotations:
        yield Problem.warning(
            "bad-mark", "is empty, so nobody is warned; say what to use", (*_ANNOTATIONS, names.DEPRECATED)
        )
    for parent in parents(template):
        if advice := names.annotation(library.get(parent, {}), names.DEPRECATED).strip():
            yield Problem.warning("deprecated", f"{parent} is deprecated: {advice}", (*_ANNOTATIONS, names.EXTENDS))


def _kind(template: Manifest, key: str) -> str:
    return names.annotation(template, key).strip().lower().removesuffix("s")


def _unmeetable(rule: Input) -> str:
    why = rule.contradiction
    if rule.enum and not why:
        allowed = [value for value in rule.enum if value and not rule.problem(value)]
        if not allowed:
            why = "no value of the enum matches the pattern, the type and the bounds"
        elif rule.path[1] == "labels" and not any(map(names.LABEL_VALUE.fullmatch, allowed)):
            why = "no value of the enum can be a label's"
    return why and f"nothing can meet the rules of {' and '.join(rule.templates)} for {rule.key}: {why}"


def _half_anchored(rule: Input) -> Iterator[Problem]:
    """Warn of a pattern that was written for JSON Schema, where a match anywhere in the value is enough."""
    for pattern in rule.patterns:
        starts, ends = pattern.startswith("^"), pattern.endswith("$")
        if starts != ends and not (pattern.endswith(".*") if starts else pattern.startswith(".*")):
            whole = f"{pattern}.*" if starts else f".*{pattern}"
            reason = f"{rule.key}: a pattern must match the whole value, not only one end; did you mean {whole}?"
            yield Problem.warning("partial-pattern", reason, inputs.ANNOTATION)


def _default(template: Manifest, kind: str, rule: Input) -> Iterator[Problem]:
    """Check a default against the rules of the other templates, and against the template's own spec."""
    if not rule.default:
        return
    if len(rule.templates) > 1 and (problem := rule.problem(rule.default)):
        reason = f"{rule.key}, as the default of {rule.default_from} gives it, {problem.reason}"
        yield problem._replace(path=inputs.ANNOTATION, reason=reason)
    path = _in_template(kind, rule)
    given = rule.path[0] == "spec" and paths.get(template, *path)
    if given and given != rule.default and "{{" not in given and rule.default_from == names.name_of(template):
        yield Problem.warning("unused-default", f"always wins over the default {rule.default}; keep one of them", path)


def _misspelt(template: Manifest, family: list[Manifest]) -> Iterator[Problem]:
    """Find a given fact that nearly spells a declared one, where this template gives or declares one of the two."""
    given = [fact.path for each in family for fact in reads.given_facts(each)]
    own = {fact.path for fact in reads.given_facts(template)}
    for path, rule in inputs.misspelt(given, inputs.merged(family, "Cluster")[0]):
        if path in own:
            reason = f"is no input, but {rule.key} is one; did you mean {rule.path[-1]}?"
            yield Problem.warning("misspelt-input", reason, (*layers.CLUSTER_TEMPLATE, *path[1:]))
        elif rule.templates[0] == names.name_of(template):
            reason = f"{rule.key} is not a fact that the templates give; did you mean {inputs.key_of(path)}?"
            yield Problem.warning("misspelt-input", reason, inputs.ANNOTATION)


def _in_template(kind: str, rule: Input) -> paths.Path:
    return rule.path if kind == "Tenant" else (*layers.CLUSTER_TEMPLATE, *rule.path[1:])


def _value(template: Manifest, chain: list[Manifest], kind: str, rule: Input, is_ours: bool) -> Iterator[Problem]:
    """Check the value that the template or its parents give, unless it depends on the object."""
    if rule.path[0] != "spec":
        return
    path = _in_template(kind, rule)
    giver = next((each for each in chain if paths.get(each, *path)), None)
    if giver is None or "{{" in str(value := paths.get(giver, *path)) or not (problem := rule.problem(value)):
        return
    if giver is template:
        yield problem._replace(path=path, reason=f"{problem.reason}, by the rules of {' and '.join(rule.templates)}")
    elif is_ours:
        reason = f"{rule.key}, as {names.name_of(giver)} gives it, {problem.reason}"
        yield problem._replace(path=inputs.ANNOTATION, reason=reason)
