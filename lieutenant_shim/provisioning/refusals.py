"""This module knows what the API server's refusals and warnings mean, and how much of them may be shown.

Kubernetes and its webhooks quote what they refuse, which must not happen to a Secret's value.
"""

import re
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest

_WITHHELD = "withheld, as it may quote a Secret"

# Kubernetes gives no details for any of these, so its words are all there is.
_MALFORMED = re.compile(r"failed to (?:create typed patch|convert new) object \(.*?\)(?: to proper version)?: ")
_SCHEMA = re.compile(
    r"(?:errors:\s+)?\.((?:[\w./-]|\[[^\]]*\])+): "
    r"(field not declared in schema|duplicate entries|expected (?:string|boolean|numeric|map|list))"
)
_DENIED = re.compile(r'\S+ "[^"]*" is forbidden: (User "[^"]*" cannot \w+ resource "[^"]*")')
_IMMUTABLE = re.compile(r"immutable|(?:cannot|may not|can not) (?:be )?(?:change|update)|updates to .* are forbidden")
_HARMLESS_WARNING = re.compile(r'would violate PodSecurity "[\w:.]+"|[\w./]+ \w+ is deprecated(?: in v[\d.]+\+)?')


def causes(error: errors.ShimError) -> list[Manifest]:
    return list(error.details.get("causes") or ())


def immutable_fields(error: errors.ShimError) -> list[str]:
    found = causes(error) if isinstance(error, errors.Invalid) else []
    # An invalid value is quoted first and may hold any words, so only what follows it counts.
    rules = ((cause, re.sub(r'(?s)^Invalid value: .*["}\]]: ', "", cause.get("message", ""))) for cause in found)
    return [cause.get("field") or "it" for cause, rule in rules if _IMMUTABLE.search(rule)]


def without_refused_nulls(manifest: Manifest, error: errors.ShimError) -> Manifest:
    """Return a manifest without the nulls that its schema refused. `kubectl create` leaves those out too."""
    refused = {cause.get("field") for cause in causes(error)}

    def kept(value: Any, path: str) -> Any:
        if isinstance(value, list):
            items = ((f"{path}[{index}]", item) for index, item in enumerate(value))
            return [kept(item, at) for at, item in items if item is not None or at not in refused]
        if isinstance(value, dict):
            fields = ((key, f"{path}.{key}".removeprefix("."), item) for key, item in value.items())
            return {key: kept(item, at) for key, at, item in fields if item is not None or at not in refused}
        return value

    result: Manifest = kept(manifest, "")
    return result


def as_invalid(error: errors.ShimError) -> errors.ShimError:
    """Return `Invalid` for the 500 with which server-side apply answers a manifest that does not fit its schema."""
    if isinstance(error, errors.Unavailable) and (start := _MALFORMED.search(str(error))):
        return errors.Invalid(str(error)[start.end() :])
    return error


def explain(error: errors.ShimError, *, confidential: bool) -> str:
    text = str(error)
    schema = _SCHEMA.match(text)
    if not confidential:
        return f"the template's object does not fit its schema: {text.lstrip('.')}" if schema else text
    if schema:
        safe = f"the template's object does not fit its schema: {_without_keys(schema[1])}: {schema[2]}"
    elif denied := _DENIED.match(text):
        safe = denied[1]
    elif isinstance(error, errors.Invalid) and (field := next(iter(error.problems), None)) and field.path:
        safe = f"{_without_keys('.'.join(map(str, field.path)))} is invalid"
    elif isinstance(error, errors.Invalid):
        safe = "the template's object is invalid"
    else:
        safe = f"not applied ({type(error).__name__})"
    return f"{safe}; the rest of the answer is {_WITHHELD}"


def warning(text: str, *, confidential: bool) -> str:
    if not confidential:
        return text
    safe = _HARMLESS_WARNING.match(text)
    return f"{safe[0]}; the rest is {_WITHHELD}" if safe else f"a warning is {_WITHHELD}"


def _without_keys(field: str) -> str:
    """Return a field's path without the keys of list items, which are values of the object."""
    return re.sub(r"\[(?!\d+\])[^\]]*\]", "[]", field)
