"""This module adds up the rules that templates declare on an object's fields, and checks values against them."""

import difflib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import declarations
from lieutenant_shim.templating.declarations import MAPS, Rule, Type
from lieutenant_shim.templating.library import Library, named_by

MAX_BYTES = 32 * 1024
ANNOTATION = ("metadata", "annotations", names.INPUTS)

_TYPE_NAMES: dict[Type, str] = {"boolean": "true or false", "integer": "a whole number", "number": "a number"}
"""The narrowest type comes first."""


class Range(NamedTuple):
    """A range includes both of its ends, and either may be open."""

    least: float | None = None
    most: float | None = None

    def joined(self, other: "Range") -> "Range":
        lower = [end for end in (self.least, other.least) if end is not None]
        upper = [end for end in (self.most, other.most) if end is not None]
        return Range(max(lower, default=None), min(upper, default=None))

    def holds(self, number: float) -> bool:
        return (self.least is None or number >= self.least) and (self.most is None or number <= self.most)

    @property
    def is_empty(self) -> bool:
        return self.least is not None and not self.holds(self.least)

    def __str__(self) -> str:
        if self.least is None or self.most is None:
            return f"at most {self.most}" if self.least is None else f"at least {self.least}"
        return str(self.least) if self.least == self.most else f"between {self.least} and {self.most}"


class Input(NamedTuple):
    """An input is one field, with the rules of all templates for it."""

    key: str
    """The field is declared under this key, such as `facts.zone`."""
    path: paths.Path
    templates: tuple[str, ...]
    required: bool
    enum: tuple[str, ...] | None
    """Every template allows these values, so there are none if the templates contradict each other."""
    patterns: tuple[str, ...]
    description: str
    default: str | None = None
    """This text is stored if neither the object nor a layer gives one. The earliest template's wins."""
    default_from: str = ""
    """The template of this name gives the default."""
    title: str = ""
    types: frozenset[Type] = frozenset()
    bounds: Range = Range()
    length: Range = Range()

    @property
    def type(self) -> Type:
        """Return the narrowest of the declared types."""
        return next((each for each in _TYPE_NAMES if each in self.types), "string")

    def joined(self, weaker: "Input") -> "Input":
        enum = weaker.enum if self.enum is None else self.enum
        giver = weaker if self.default is None else self
        return self._replace(
            templates=self.templates + weaker.templates,
            required=self.required or weaker.required,
            enum=enum and tuple(value for value in enum if weaker.lists(value)),
            patterns=tuple(dict.fromkeys(self.patterns + weaker.patterns)),
            description=self.description or weaker.description,
            default=giver.default,
            default_from=giver.default_from,
            title=self.title or weaker.title,
            types=self.types | weaker.types,
            bounds=self.bounds.joined(weaker.bounds),
            length=self.length.joined(weaker.length),
        )

    def typed(self, text: str) -> Any:
        """Return a stored text as a value of this input's type, or None if it is not one."""
        return declarations.typed(text, self.type)

    def lists(self, text: str) -> bool:
        """Return whether the enum allows a value. For a number, `1.50` is the same as `1.5`."""
        if self.enum is None or text in self.enum:
            return True
        return self.typed(text) is not None and self.typed(text) in map(self.typed, self.enum)

    @property
    def contradiction(self) -> str:
        """Return why no value at all can meet the rules, or ''."""
        if self.enum == ():
            return "the enum leaves no value"
        if "boolean" in self.types and self.types & {"integer", "number"}:
            return "it cannot be both a boolean and a number"
        if self.bounds.is_empty:
            return "the minimum is above the maximum"
        return "the minLength is above the maxLength" if self.length.is_empty else ""

    def problem(self, value: Any) -> Problem | None:
        """Return what is wrong with a value. An empty value is a missing one, and breaks no rule but `required`."""
        if value:
            code, reason = "bad-input", self._fault(str(value))
        else:
            code, reason = "missing-input", f"is required{self._expected()}" if self.required else ""
        if not reason:
            return None
        reason += f" ({about})" if (about := self.description or self.title) else ""
        template, allowed = self.templates[0], self.enum or ()
        return Problem(self.path, reason, code, template=template, description=self.description, allowed=allowed)

    def _expected(self) -> str:
        if self.enum:
            return f", as one of {', '.join(self.enum)}"
        bounds = "" if self.bounds == Range() else f" that is {self.bounds}"
        return "" if self.type == "string" else f", as {_TYPE_NAMES[self.type]}{bounds}"

    def _fault(self, text: str) -> str:
        shown = repr(text[:80])
        if self.contradiction:
            return f"can have no value under the rules of {' and '.join(self.templates)}: {self.contradiction}"
        if not self.lists(text):
            return f"should be one of {', '.join(self.enum or ())}, not {shown}"
        if (value := self.typed(text)) is None:
            return f"should be {_TYPE_NAMES[self.type]}, not {shown}"
        if not self.bounds.holds(value):
            return f"should be {self.bounds}, not {text[:80]}"
        if not self.length.holds(len(text)):
            return f"should be {self.length} characters long, not {len(text)}"
        unmet = (pattern for pattern in self.patterns if not _matches(pattern, text))
        return next((f"should match {pattern} as a whole, which {shown} does not" for pattern in unmet), "")

    def limits(self) -> dict[str, float]:
        """Return the bounds that there are, under JSON Schema's keywords."""
        ends = zip(("minimum", "maximum", "minLength", "maxLength"), (*self.bounds, *self.length), strict=True)
        return {keyword: end for keyword, end in ends if end is not None}

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {"required": self.required, "templates": self.templates, **self.limits()}
        if self.enum is not None:
            shown["enum"] = self.enum
        if self.patterns:
            shown |= {"pattern": self.patterns[0], "patterns": self.patterns}
        texts = {"type": self.types and self.type, "default": self.default}
        texts |= {"title": self.title, "description": self.description}
        return shown | {keyword: text for keyword, text in texts.items() if text}


def declared(template: Manifest) -> tuple[dict[str, list[Input]], list[Problem]]:
    """Return one template's inputs for a "Tenant" and for a "Cluster", and what is malformed in their declaration."""
    text = names.annotation(template, names.INPUTS)
    if len(text) > MAX_BYTES:
        return {}, [_malformed(names.name_of(template), "it is longer than 32 KiB")]
    return _parse(names.name_of(template), text) if text.strip() else ({}, [])


def merged(templates: Iterable[Manifest], kind: str) -> tuple[list[Input], list[Problem]]:
    """Return the rules of these templates added up. The strongest one's title, description and default count."""
    found: dict[str, Input] = {}
    problems = []
    for template in {names.name_of(template): template for template in templates}.values():
        by_kind, malformed = declared(template)
        problems += malformed
        for each in by_kind.get(kind, ()):
            found[each.key] = found[each.key].joined(each) if each.key in found else each
    return list(found.values()), problems


def binding(
    manifest: Manifest, kind: str, tenant: Manifest | None, library: Library | None
) -> tuple[list[Input], list[Problem]]:
    """Return the rules that bind an object: those of its own templates, of its tenant's and of `default`."""
    named = [*named_by(manifest), *named_by(tenant or {}), names.DEFAULT_TEMPLATE]
    return merged(library.family(named) if library else [], kind)


def broken(manifest: Manifest, rules: Iterable[Input]) -> dict[paths.Path, Problem]:
    """Return the problem of each field that breaks its rules."""
    found = {rule.path: rule.problem(paths.get(manifest, *rule.path)) for rule in rules}
    return {path: problem for path, problem in found.items() if problem}


def misspelt(given: Iterable[paths.Path], rules: Iterable[Input]) -> Iterator[tuple[paths.Path, Input]]:
    """Yield each of these fields that is no input, but nearly spells one that is not among them."""
    given, by_path = set(given), {rule.path: rule for rule in rules}
    for path in sorted(given - by_path.keys()):
        for rule in by_path.values():
            if rule.path not in given and is_near(path, rule.path):
                yield path, rule
                break


def is_near(one: paths.Path, other: paths.Path) -> bool:
    """Return whether two facts, labels or annotations differ by no more than a slip of the hand."""
    if one[:-1] != other[:-1]:  # A label in the place of an annotation, or the reverse.
        return one[0] == other[0] and one[-1] == other[-1]
    if abs(len(one[-1]) - len(other[-1])) > 1:
        return False
    matcher = difflib.SequenceMatcher(None, one[-1].lower(), other[-1].lower())
    longest, alike = max(len(one[-1]), len(other[-1])), sum(block.size for block in matcher.get_matching_blocks())
    return alike >= max(longest - 1, 3)


def key_of(path: paths.Path) -> str:
    """Return the key under which a fact, label or annotation would be declared, such as `facts.zone`."""
    return ".".join(path[1:])


def entries(manifest: Manifest) -> list[paths.Path]:
    """Return the paths of an object's facts, labels and annotations."""
    return [(*path, key) for path in MAPS.values() for key in paths.get(manifest, *path) or ()]


@lru_cache(maxsize=64)
def _parse(name: str, text: str) -> tuple[dict[str, list[Input]], list[Problem]]:
    by_kind, faults = declarations.parse(text)
    found = {kind: [_input(name, key, rule) for key, rule in rules.items()] for kind, rules in by_kind.items()}
    for kind, rules in found.items():
        for rule in rules:
            if rule.default and (problem := rule.problem(rule.default)):
                faults.append(f"{kind.lower()}: {rule.key}: default: {problem.reason}")
    return found, [_malformed(name, fault) for fault in faults]


def _input(template: str, key: str, rule: Rule) -> Input:
    return Input(
        key=key,
        path=declarations.path_of(key),
        templates=(template,),
        required=rule.required,
        enum=None if rule.enum is None else tuple(dict.fromkeys(rule.enum)),
        patterns=(rule.pattern,) if rule.pattern else (),
        description=" ".join(rule.description.split()),
        default=rule.default or None,
        default_from=template if rule.default else "",
        title=" ".join(rule.title.split()),
        types=frozenset([rule.type] if rule.type else []),
        bounds=Range(rule.minimum, rule.maximum),
        length=Range(rule.minLength, rule.maxLength),
    )


def _matches(pattern: str, value: str) -> bool:
    try:
        return gotemplate.regex_fullmatch(pattern, value)
    except ValueError:  # The pattern is sound, so the value is too long for it.
        return False


def _malformed(name: str, reason: str) -> Problem:
    return Problem(ANNOTATION, reason, "bad-declaration", template=name, holder=f"TenantTemplate {name}")
