"""The rules that templates declare on an object's fields, in the annotation `lieutenant-shim.dev/inputs`."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, names, paths, validation
from lieutenant_shim.model.problems import Problem

MAX_BYTES = 32 * 1024
ANNOTATION = ("metadata", "annotations", names.INPUTS)

_MAPS = {"facts": ("spec", "facts"), "annotations": ("metadata", "annotations"), "labels": ("metadata", "labels")}
_DISPLAY_NAME = ("spec", "displayName")


class _Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    required: bool = False
    enum: list[str] | None = None
    pattern: str | None = None
    description: str = ""
    default: str | None = None


class _Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    tenant: dict[str, _Rule] = {}
    cluster: dict[str, _Rule] = {}


class Input(NamedTuple):
    """The rules of all templates for one field."""

    key: str
    """As it is declared, such as `facts.zone`."""
    path: paths.Path
    templates: tuple[str, ...]
    required: bool
    enum: tuple[str, ...] | None
    """The values that every template allows, so none if they contradict each other."""
    patterns: tuple[str, ...]
    description: str
    default: str | None = None
    """The text to store if neither the object nor a layer gives one. The earliest template's wins."""
    default_from: str = ""
    """The name of the template that gives the default."""

    def joined(self, weaker: "Input") -> "Input":
        giver = weaker if self.default is None else self
        enum = weaker.enum if self.enum is None else self.enum
        return self._replace(
            templates=self.templates + weaker.templates,
            required=self.required or weaker.required,
            enum=enum and tuple(value for value in enum if weaker.enum is None or value in weaker.enum),
            patterns=tuple(dict.fromkeys(self.patterns + weaker.patterns)),
            description=self.description or weaker.description,
            default=giver.default,
            default_from=giver.default_from,
        )

    def problem(self, value: Any) -> Problem | None:
        """An empty value is a missing one, and breaks no rule but `required`."""
        allowed = self.enum or ()
        if not value:
            code, reason = "missing-input", "is required" if self.required else ""
            reason += f", as one of {', '.join(allowed)}" if reason and allowed else ""
        elif self.enum is not None and value not in allowed:
            code, reason = "bad-input", f"should be one of {', '.join(allowed)}, not {str(value)[:80]!r}"
            reason = reason if allowed else f"can have no value, as {' and '.join(self.templates)} allow none in common"
        else:
            unmet = [pattern for pattern in self.patterns if not _matches(pattern, str(value))]
            code, reason = "bad-input", f"should match {unmet[0]}, which {str(value)[:80]!r} does not" if unmet else ""
        if not reason:
            return None
        reason += f" ({self.description})" if self.description else ""
        template = self.templates[0]
        return Problem(self.path, reason, code, template=template, description=self.description, allowed=allowed)

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {"required": self.required, "templates": self.templates}
        if self.enum is not None:
            shown["enum"] = self.enum
        if self.patterns:
            shown |= {"pattern": self.patterns[0], "patterns": self.patterns}
        return shown | ({"description": self.description} if self.description else {})


def declared(template: Manifest) -> tuple[dict[str, list[Input]], list[Problem]]:
    """One template's inputs for a "Tenant" and for a "Cluster", and what is malformed in their declaration."""
    text = names.annotation(template, names.INPUTS)
    if len(text) > MAX_BYTES:
        return {}, [_malformed(names.name_of(template), "it is longer than 32 KiB")]
    return _parse(names.name_of(template), text) if text.strip() else ({}, [])


def merged(templates: Iterable[Manifest], kind: str) -> tuple[list[Input], list[Problem]]:
    """The rules of these templates added up. The strongest one's description counts."""
    found: dict[str, Input] = {}
    problems = []
    for template in {names.name_of(template): template for template in templates}.values():
        by_kind, malformed = declared(template)
        problems += malformed
        for each in by_kind.get(kind, ()):
            found[each.key] = found[each.key].joined(each) if each.key in found else each
    return list(found.values()), problems


def broken(manifest: Manifest, rules: Iterable[Input]) -> dict[paths.Path, Problem]:
    found = {rule.path: rule.problem(paths.get(manifest, *rule.path)) for rule in rules}
    return {path: problem for path, problem in found.items() if problem}


def may_differ(one: Manifest, other: Manifest) -> bool:
    """Whether the two differ in any field that could be an input."""
    return any(_plain(one, path) != _plain(other, path) for path in (_DISPLAY_NAME, *_MAPS.values()))


def _plain(manifest: Manifest, path: paths.Path) -> Any:
    value = paths.get(manifest, *path)
    return (paths.patched(value, {names.SOURCES: None}) if isinstance(value, dict) else value) or None


@lru_cache(maxsize=64)
def _parse(name: str, text: str) -> tuple[dict[str, list[Input]], list[Problem]]:
    try:
        # Without YAML's types, so that `enum: [1.10, no]` lists those very words.
        declaration = _Declaration.model_validate(yaml.load(text, yaml.BaseLoader) or {})
    except (yaml.YAMLError, RecursionError) as error:
        return {}, [_malformed(name, f"it is not YAML: {getattr(error, 'problem', None) or 'it is nested too deeply'}")]
    except ValidationError as error:
        return {}, [_malformed(name, _explain(problem)) for problem in validation.explain(error)[:10]]
    found: dict[str, list[Input]] = {"Tenant": [], "Cluster": []}
    problems = []
    for kind, rules in (("Tenant", declaration.tenant), ("Cluster", declaration.cluster)):
        for key, rule in rules.items():
            try:
                found[kind].append(_input(name, kind, key, rule))
            except ValueError as error:
                problems.append(_malformed(name, f"{kind.lower()}: {key}: {error}"))
    return found, problems


def _explain(problem: Problem) -> str:
    if len(problem.path) == 1 and problem.path[0] not in _Declaration.model_fields:
        return f"{problem.field}: should be tenant or cluster"
    if len(problem.path) == 3 and problem.path[2] not in _Rule.model_fields:
        return f"{problem.field}: should be one of {', '.join(_Rule.model_fields)}"
    return str(problem)


def _input(template: str, kind: str, key: str, rule: _Rule) -> Input:
    section, _, name = key.partition(".")
    if key != "displayName" and not (section in _MAPS and name):
        raise ValueError("a key is displayName, facts.KEY, annotations.KEY or labels.KEY")
    if section == "facts" and kind == "Tenant":
        raise ValueError("a tenant has no facts, so declare it under cluster")
    patterns = () if rule.pattern is None else (rule.pattern,)
    for pattern in patterns:
        gotemplate.regex_fullmatch(pattern, "")
    path = (*_MAPS[section], name) if name else _DISPLAY_NAME
    enum = None if rule.enum is None else tuple(dict.fromkeys(rule.enum))
    description, default = " ".join(rule.description.split()), rule.default or None
    return Input(
        key, path, (template,), rule.required, enum, patterns, description, default, template if default else ""
    )


def _matches(pattern: str, value: str) -> bool:
    try:
        return gotemplate.regex_fullmatch(pattern, value)
    except ValueError:  # The pattern is sound, so the value is too long for it.
        return False


def _malformed(name: str, reason: str) -> Problem:
    return Problem(ANNOTATION, reason, "bad-declaration", template=name, holder=f"TenantTemplate {name}")
