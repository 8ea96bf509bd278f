"""This module writes a form as the JSON Schema of a request's body."""

import re
from typing import Any

from lieutenant_shim.fleet.forms import Field, Form
from lieutenant_shim.model import names

Schema = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
_LEADING_FLAGS = re.compile(r"(?:\(\?([ims]+)\))?(.*)", re.DOTALL)


def of(form: Form) -> Schema:
    """Return the schema. It allows the other fields of a request, and says nothing of them."""
    body: Schema = {"$schema": DIALECT, "title": f"A new {form.kind.kind.lower()}", "type": "object", "properties": {}}
    if form.kind == names.CLUSTER:
        _add(body, "tenant", {"type": "string"} | ({"default": form.tenant} if form.tenant else {}), required=True)
    if form.templates:
        _add(body, "templates", {"type": "array", "items": {"type": "string"}, "default": form.templates})
    for field in form.fields:
        holder, (*sections, name) = body, field.place
        for section in sections:
            holder = body["properties"].get(section) or {"type": "object", "properties": {}}
            _add(body, section, holder, required=field.must_give)
        _add(holder, name, _of_field(field), required=field.must_give)
    return body


def _add(holder: Schema, name: str, schema: Schema, *, required: bool = False) -> None:
    holder["properties"][name] = schema
    if required and name not in holder.setdefault("required", []):
        holder["required"].append(name)


def _of_field(field: Field) -> Schema:
    rule = field.rule
    schema: Schema = {"title": field.title, "type": rule.type, **rule.limits()}
    if rule.description:
        schema["description"] = rule.description
    if field.default is not None:
        schema["default"] = rule.typed(field.default)
    if field.choices:
        schema["enum"] = [rule.typed(value) for value in field.choices]
    elif rule.contradiction or field.choices is not None:
        schema["not"] = {}
    elif field.must_give and rule.type == "string":  # An empty value counts as a missing one.
        schema["minLength"] = rule.length.least or 1
    if rule.patterns:
        first, *others = ({"pattern": _anchored(pattern)} for pattern in rule.patterns)
        schema |= first | ({"allOf": others} if others else {})
    return schema


def _anchored(pattern: str) -> str:
    """Return a pattern that matches only whole values. Flags such as `(?i)` move onto its group."""
    return _LEADING_FLAGS.sub(r"^(?\1:\2)$", pattern, count=1)
