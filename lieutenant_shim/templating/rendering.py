"""This module renders the strings inside a value, and words the engine's errors with template and field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lieutenant_shim import errors, gotemplate
from lieutenant_shim.model import masking
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.shapes import Shape


@contextmanager
def located(template: str | None = None, path: FieldPath = ()) -> Iterator[None]:
    try:
        yield
    except gotemplate.Error as error:
        raise ours(error, template, path) from error


def ours(error: gotemplate.Error, template: str | None, path: FieldPath) -> errors.TemplateError:
    kind = errors.UnsupportedTemplate if isinstance(error, gotemplate.Unsupported) else errors.TemplateError
    return kind.of(problem(error, path)._replace(holder=template or ""))


def problem(error: gotemplate.Error, path: FieldPath) -> Problem:
    code = {gotemplate.Unsupported: "unsupported", gotemplate.LimitError: "limit"}.get(type(error), "template")
    return Problem(path, error.reason, code, line=error.line, column=error.column)


def discreet(found: Problem, holder: Any, at: FieldPath = ()) -> Problem:
    """Return a string's problem without its reason if that may quote a masked value. `holder` stands `at` a path."""
    if masking.covers(holder, found.path[len(at) :]):
        return found._replace(reason="this masked value is read as a template, and cannot be rendered")
    return found


def strings(value: Any, shape: Shape, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    """Yield the strings that hold an action, of those that the operator renders: no keys and no named types."""
    if _has_action(value, shape):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings(item, shape.child(key), (*path, key))


def render(
    value: Any, shape: Shape, data: Any, budget: gotemplate.Budget, path: FieldPath
) -> tuple[Any, Problem | None]:
    """Return a rendered copy of a value, and its first problem.

    One with the code `no-value` matters only if the copy is stored.
    """
    failures: list[Problem] = []
    holes: list[Problem] = []

    def walk(value: Any, shape: Shape, path: FieldPath) -> Any:
        if isinstance(value, dict):
            return {key: walk(item, shape.child(key), (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item, shape.child(index), (*path, index)) for index, item in enumerate(value)]
        if failures or not _has_action(value, shape):
            return value
        try:
            rendered = gotemplate.parse(value).render(data, budget)
        except gotemplate.Error as error:
            failures.append(problem(error, path))
            return value
        for hole in rendered.holes[:1]:
            reason = f"{hole.key} is missing, so '<no value>' would be stored"
            holes.append(Problem(path, reason, "no-value", line=hole.line, column=hole.column))
        return rendered.text

    return walk(value, shape, path), discreet(failures[0], value, path) if failures else next(iter(holes), None)


def _has_action(value: Any, shape: Shape) -> bool:
    return isinstance(value, str) and "{{" in value and not shape.choices
