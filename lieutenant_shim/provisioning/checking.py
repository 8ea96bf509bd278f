"""This module finds all that makes a ResourceTemplate invalid, whoever its owners are."""

import re
from collections.abc import Iterator

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, names, paths, selectors, validation
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.resources import (
    Entry,
    Locator,
    Regex,
    Related,
    ResourceTemplate,
    ResourceTemplateSpec,
    Selector,
)
from lieutenant_shim.provisioning import fleet, kinds, ordering
from lieutenant_shim.templating import scope

MAX_DEPTH = 64

_API_VERSION = re.compile(r"([a-z0-9][-.a-z0-9]*/)?[a-z][-a-z0-9]*")
_KIND = re.compile(r"[A-Za-z][-A-Za-z0-9]*")
_METADATA = ("name", "namespace", "labels", "annotations", "finalizers")
_NAMES = (("metadata", "name"), ("metadata", "namespace"))
_ESCAPE = "to keep another program's braces as text, write {{ `{{ theirs }}` }}"


def problems(template: Manifest) -> list[Problem]:
    template = paths.patched(template, {"status": None, "metadata": {"managedFields": None}})
    if paths.is_deeper(template, MAX_DEPTH):
        return [Problem((), f"is nested deeper than the limit of {MAX_DEPTH}")]
    if found := validation.problems(ResourceTemplate, template):
        return found
    if not names.DNS_LABEL.fullmatch(names.name_of(template)):
        return [Problem(("metadata", "name"), "should be at most 63 lower-case letters, digits and '-'")]
    return list(_spec(parse(template)))


def parse(template: Manifest) -> ResourceTemplateSpec:
    """Return a template's spec. A null counts as absent, except inside an entry's object."""
    spec = ResourceTemplateSpec.model_validate(validation.without_nulls(template["spec"]))
    for entry, written in zip(spec.resources, template["spec"]["resources"], strict=True):
        entry.forEach = entry.forEach and entry.forEach.rstrip()  # A block scalar ends in a newline.
        if entry.object is not None:
            entry.object = written["object"] | {"metadata": entry.object.get("metadata", {})}
    return spec


def _spec(spec: ResourceTemplateSpec) -> Iterator[Problem]:
    for key in ("selector", "names") if spec.owners.kind == fleet.KIND else ():
        if getattr(spec.owners, key) is not None:
            yield Problem(("spec", "owners", key), "has no use for the Fleet, which is one owner")
    if spec.owners.selector:
        yield from _selector(spec.owners.selector, ("spec", "owners", "selector"), templated=False)
    listed = [kind for group in spec.sortOrder or () for kind in group.kinds]
    for kind in sorted({kind for kind in listed if listed.count(kind) > 1}):
        yield Problem(("spec", "sortOrder"), f"lists {kind} more than once")

    known = [entry.name for entry in spec.resources]
    for index, entry in enumerate(spec.resources):
        path = ("spec", "resources", index)
        if known.index(entry.name) != index:
            yield Problem((*path, "name"), f"another entry is called {entry.name} too")
        for place, name in enumerate(entry.dependsOn):
            if name not in known:
                reason = f"no entry is called {name!r} (there are: {', '.join(known)})"
                yield Problem((*path, "dependsOn", place), reason)
        for problem in (*_entry(entry), *_syntax(entry, spec.owners.kind)):
            yield problem._replace(path=(*path, *problem.path))
    if len(set(known)) == len(known):
        for name, cycle in ordering.cycles(ordering.graph(spec)):
            yield Problem(("spec", "resources", known.index(name)), f"the entries form a cycle: {cycle}")


def _entry(entry: Entry) -> Iterator[Problem]:
    if entry.related:
        yield from _related(entry.related)
    if entry.object is not None:
        yield from _object(entry, entry.object)
    elif not entry.related:
        yield Problem((), "should have an object, a related object, or both")
    for part in ("name", "namespace"):
        rewrite = getattr(getattr(entry.related, part, None), "rewrite", None)
        given = paths.get(entry.object, "metadata", part)
        if rewrite and entry.object is None:
            yield Problem(("related", part, "rewrite"), "has no use without an object")
        elif rewrite and given is not None:
            yield Problem(("related", part, "rewrite"), f"cannot be used together with object.metadata.{part}")
        elif given is not None and (not given or not isinstance(given, str)):
            yield Problem(("object", "metadata", part), "should be a string that is not empty")
        elif part == "name" and entry.object is not None and not (rewrite or given):
            hint = ", or related.name.rewrite: a copy never takes its source's name" if entry.related else ""
            yield Problem(("object",), f"needs metadata.name{hint}")


def _object(entry: Entry, source: Manifest) -> Iterator[Problem]:
    yield from _kind(source.get("apiVersion"), source.get("kind"), ("object",))
    if source.get("kind") in kinds.NEED_A_POLICY and not entry.deletionPolicy and entry.applyPolicy != "Patch":
        yield Problem((), f"needs a deletionPolicy, Retain or Delete: a {source['kind']} takes data with it")
    metadata = source.get("metadata", {})
    if not isinstance(metadata, dict):
        yield Problem(("object", "metadata"), "should be an object")
        return
    for key in metadata:
        if key not in _METADATA:
            yield Problem(("object", "metadata", key), f"cannot be set, unlike {', '.join(_METADATA)}")


def _kind(api_version: object, kind: object, path: FieldPath) -> Iterator[Problem]:
    if not isinstance(api_version, str) or not _API_VERSION.fullmatch(api_version):
        yield Problem((*path, "apiVersion"), "should be a literal such as v1 or apps/v1")
    if not isinstance(kind, str) or not _KIND.fullmatch(kind):
        yield Problem((*path, "kind"), "should be a literal such as ConfigMap")


def _related(related: Related) -> Iterator[Problem]:
    yield from _kind(related.apiVersion, related.kind, ("related",))
    yield from _locator(related.name, ("related", "name"))
    if related.namespace:
        yield from _locator(related.namespace, ("related", "namespace"))


def _locator(locator: Locator, path: FieldPath) -> Iterator[Problem]:
    if sum(map(bool, (locator.template, locator.reference, locator.selector))) != 1:
        yield Problem(path, "should have exactly one of template, reference and selector")
    if locator.selector:
        yield from _selector(locator.selector, (*path, "selector"), templated=True)
    if locator.reference:
        yield from _regex(locator.reference.regex, (*path, "reference", "regex"))
    if rewrite := locator.rewrite:
        if bool(rewrite.regex) == bool(rewrite.template):
            yield Problem((*path, "rewrite"), "should have exactly one of regex and template")
        yield from _regex(rewrite.regex, (*path, "rewrite", "regex"))


def _regex(regex: Regex | None, path: FieldPath) -> Iterator[Problem]:
    try:
        if regex:
            gotemplate.regex_replace(regex.pattern, regex.replacement, "")
    except ValueError as error:
        yield Problem((*path, "pattern"), str(error))


def _selector(selector: Selector, path: FieldPath, *, templated: bool) -> Iterator[Problem]:
    terms: list[tuple[FieldPath, str, list[str]]] = [
        ((*path, "matchLabels", key), key, [value]) for key, value in selector.matchLabels.items()
    ]
    for index, rule in enumerate(selector.matchExpressions):
        terms.append(((*path, "matchExpressions", index), rule.key, rule.values))
        if bool(rule.values) != (rule.operator in ("In", "NotIn")):
            yield Problem(terms[-1][0], f"{rule.operator} {'takes no' if rule.values else 'needs'} values")
    for place, key, values in terms:
        if not selectors.is_key(key):
            yield Problem(place, "should have a key such as owner or example.com/owner")
        literal = (value for value in values if value and not (templated and "{{" in value))
        if not all(map(names.LABEL_VALUE.fullmatch, literal)):
            yield Problem(place, "should have values of at most 63 letters, digits, '-', '_' and '.'")


def _syntax(entry: Entry, owner: str) -> Iterator[Problem]:
    untyped = Problem(("forEach",), """should be one action that ends in typed, such as {{ list "a" "b" | typed }}""")
    if entry.forEach is not None and "{{" not in entry.forEach:
        yield untyped
    for path, source, data in templates(entry, owner):
        try:
            template = gotemplate.parse(source, extended=True)
            found, read = template.check(data), template.reads(data)
            if path == untyped.path and not template.typed:
                yield untyped
            elif path == untyped.path and owner == fleet.KIND and fleet.members_named_by(source):
                found = []
        except gotemplate.Error as error:
            found, read = [error], set()
        # An alert rule, a dashboard or a chart's values may have braces of their own.
        hint = f" ({_ESCAPE})" if path[0] == "object" and path[1:3] not in _NAMES else ""
        yield from (Problem(path, each.reason + hint, line=each.line, column=each.column) for each in found)
        for name in sorted({keys[1] for keys in read if keys[:1] == ("Resources",) and keys[1:]}):
            if name not in entry.dependsOn:
                yield Problem(path, f"reads .Resources.{name}, so dependsOn should list {name}")


def fields_read(entry: Entry, owner: str) -> set[str]:
    """Return which of `.Tenant`, `.Resources` and so on a valid entry uses."""
    return {
        keys[0]
        for _, source, data in templates(entry, owner)
        for keys in gotemplate.parse(source, extended=True).reads(data)
        if keys
    }


def templates(entry: Entry, owner: str) -> Iterator[tuple[FieldPath, str, scope.Data]]:
    """Yield the entry's strings that hold an action, each with the fields that it sees."""
    for path, text in paths.strings(entry.model_dump(exclude_none=True), ()):
        within = path[2:4] if path[0] == "related" else ()
        if "{{" not in text or within[:1] == ("reference",) or within == ("rewrite", "regex"):
            continue
        rewrites = within[:1] == ("rewrite",)
        sees = {
            "Resources": True,
            "Item": entry.related and entry.object and (rewrites or path[0] in ("object", "readyWhen")),
            "Each": entry.forEach is not None and path[0] not in ("when", "forEach"),
            "Self": path[0] == "readyWhen",
            "Value": rewrites,
        }
        extra = [name for name, seen in sees.items() if seen]
        yield path, text, fleet.data({}, dict.fromkeys(extra)) if owner == fleet.KIND else scope.blank(owner, extra)
