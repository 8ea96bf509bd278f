"""This module finds mistakes that leave a template valid: they fail an entry, or give what was hardly meant."""

import re
from collections.abc import Iterator
from typing import Any

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.resources import Entry
from lieutenant_shim.provisioning import checking, kinds
from lieutenant_shim.provisioning.world import NAMESPACES, Ref

_ACTIONS = re.compile(r"\s*\{\{.*\}\}\s*", re.DOTALL)
_SPELLINGS = {kind.lower() + plural: kind for kind in kinds.COMMON for plural in ("", "s")}


def find(template: Manifest) -> list[Problem]:
    """Return the likely mistakes in a template that has no `checking.problems`."""
    return [
        problem._replace(path=("spec", "resources", index, *problem.path))
        for index, entry in enumerate(checking.parse(template).resources)
        for problem in _entry(entry)
    ]


def _entry(entry: Entry) -> Iterator[Problem]:
    for key, text in (("when", entry.when), ("readyWhen", entry.readyWhen)):
        if text is not None and "{{" not in text and text.strip().lower() not in ("true", "false"):
            yield Problem((key,), f"is plain text, and neither true nor false; did you mean {{{{ {text} }}}}?")
    if related := entry.related:
        yield from _kind(Ref(related.apiVersion, related.kind), ("related",), ("namespace",), related.namespace)
    if source := entry.object:
        ref, rewrite = Ref(source["apiVersion"], source["kind"]), related and related.namespace
        namespace = paths.get(source, "metadata", "namespace") or (rewrite and rewrite.rewrite)
        yield from _kind(ref, ("object",), ("metadata", "namespace"), namespace)
        yield from _names(ref, source)
        yield from _policies(entry, source)
        yield from _values(source, ("object",), keeps_null=not kinds.is_built_in(ref.api_version))


def _kind(ref: Ref, path: FieldPath, namespace_path: FieldPath, namespace: object) -> Iterator[Problem]:
    meant = _SPELLINGS.get(ref.kind.lower(), ref.kind)
    if meant != ref.kind and kinds.is_built_in(ref.api_version):
        yield Problem((*path, "kind"), f"Kubernetes has no kind {ref.kind}; did you mean {meant}?")
    if kinds.namespaced(ref) and not namespace:
        yield Problem((*path, *namespace_path), f"is required, as a {ref.kind} has one")


def _names(ref: Ref, source: Manifest) -> Iterator[Problem]:
    for key, named in (("name", ref), ("namespace", NAMESPACES)):
        text = paths.get(source, "metadata", key)
        # One letter stands for all from the first action to the last, so only what every owner gets is judged.
        sample = _ACTIONS.sub("x", text or "")
        if sample and (problem := kinds.name_problem(named._replace(name=sample))):
            yield Problem(("object", "metadata", key), problem.replace(repr(sample[:80]), repr(text[:80]), 1))


def _policies(entry: Entry, source: Manifest) -> Iterator[Problem]:
    if entry.ifExists == "Adopt" and entry.applyPolicy == "Patch":
        yield _warning(("ifExists",), "has no effect, since a patched object stays somebody else's")
    if entry.ifImmutable == "Recreate" and entry.applyPolicy != "Always":
        yield _warning(("ifImmutable",), "has no effect unless applyPolicy is Always")
    elif entry.ifImmutable == "Recreate" and (kinds.is_precious(source) or entry.deletionPolicy == "Retain"):
        what = source["kind"] if kinds.is_precious(source) else "retained object"
        yield _warning(("ifImmutable",), f"has no effect: a {what} is never recreated")


def _values(value: Any, path: FieldPath, *, keeps_null: bool) -> Iterator[Problem]:
    if value is None and keeps_null:
        reason = "kubectl drops this null from the template unless it is applied with --server-side"
        yield Problem(path, reason, severity="note")
    if isinstance(value, list) and path[-1] == "env":
        named = [paths.get(item, "name") for item in value]
        for index, name in enumerate(named):
            if isinstance(name, str) and name in named[:index]:
                yield _warning((*path, index), f"{name} is listed twice, which server-side apply refuses")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if "{{" in str(key):
                mend = """to compute keys, write the whole map as {{ dict .Name "value" | typed }}"""
                yield _warning((*path, key), f"a key is never rendered; {mend}")
            yield from _values(item, (*path, key), keeps_null=keeps_null)


def _warning(path: FieldPath, reason: str) -> Problem:
    return Problem(path, reason, severity="warning")
