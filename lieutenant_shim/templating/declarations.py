"""This module reads the annotation `lieutenant-shim.dev/inputs`, and says what is wrong with its form."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, NonNegativeInt, TypeAdapter, ValidationError

from lieutenant_shim import gotemplate
from lieutenant_shim.model import names, paths, validation
from lieutenant_shim.yamlfiles import parsing
from lieutenant_shim.yamlfiles.text import ManifestError, Text

Type = Literal["string", "integer", "number", "boolean"]
Number = Annotated[int | FiniteFloat, Field(union_mode="left_to_right")]

MAPS = {"facts": ("spec", "facts"), "annotations": ("metadata", "annotations"), "labels": ("metadata", "labels")}
DISPLAY_NAME = ("spec", "displayName")

_KINDS = {"tenant": "Tenant", "cluster": "Cluster"}
_NULLS = ("", "~", "null", "Null", "NULL")
_MAX_FAULTS = 10
_MODELS: dict[Type, Any] = {"integer": int, "number": Number, "boolean": bool}
_READERS = {type_: TypeAdapter[Any](model, config=ConfigDict(defer_build=True)) for type_, model in _MODELS.items()}


class Rule(BaseModel):
    """A rule is what one template says of one field. Its keywords are JSON Schema's."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    required: bool = False
    type: Type | None = None
    enum: list[str] | None = None
    pattern: str = ""
    minimum: Number | None = None
    maximum: Number | None = None
    minLength: NonNegativeInt | None = None
    maxLength: NonNegativeInt | None = None
    default: str = ""
    title: str = ""
    description: str = ""


def typed(text: str, type_: Type) -> Any:
    """Return the value that a stored text stands for, or None unless it is that type as JSON writes it."""
    if type_ == "string":
        return text
    with suppress(ValidationError):
        return _READERS[type_].validate_json(text, strict=True) if text == text.strip() else None
    return None


def path_of(key: str) -> paths.Path:
    """Return the place in a manifest of an input such as `facts.zone`."""
    section, _, name = key.partition(".")
    return (*MAPS[section], name) if name else DISPLAY_NAME


def parse(text: str) -> tuple[dict[str, dict[str, Rule]], list[str]]:
    """Return the sound rules for a "Tenant" and for a "Cluster" by their keys, and the faults of the others."""
    try:
        documents = list(parsing.parse(Text("", text)))
    except ManifestError as error:
        return {}, [f"it is not YAML as we read it, on its line {error.line}: {error.reason}"]
    if len(documents) > 1:
        return {}, ["it should be one YAML document, without ---"]
    declaration = (_words(documents[0]) if documents else None) or {}
    if not isinstance(declaration, dict):
        return {}, ["it should be a map, with the keys tenant and cluster"]
    found: dict[str, dict[str, Rule]] = {kind: {} for kind in _KINDS.values()}
    faults = []
    for section, rules in declaration.items():
        if section not in _KINDS:
            faults.append(f"{section}: should be tenant or cluster{names.nearest(section, _KINDS)}")
        elif not isinstance(rules or {}, dict):
            faults.append(f"{section}: should be a map, with keys such as facts.zone")
        else:
            for key, written in (rules or {}).items():
                try:
                    found[_KINDS[section]][key] = _rule(section, key, written or {})
                except ValueError as error:
                    faults.append(f"{section}: {key}: {error}")
    return found, faults[:_MAX_FAULTS]


def _words(node: parsing.Node) -> Any:
    """Return the data without YAML's types, so that `enum: [1.10, no]` lists those very words. Only null is kept."""
    if isinstance(node.value, dict):
        return {key: None if _is_null(child) else _words(child) for key, child in node.value.items()}
    return [_words(child) for child in node.value] if isinstance(node.value, list) else node.value


def _is_null(node: parsing.Node) -> bool:
    return node.plain and node.value in _NULLS


def _rule(section: str, key: str, written: Any) -> Rule:
    """Return one rule, or raise a ValueError if it cannot mean what its author meant."""
    _check_key(section, key)
    if not isinstance(written, dict):
        raise ValueError("should be a map, such as {required: true}")
    for keyword in written.keys() - Rule.model_fields.keys():
        raise ValueError(f"{keyword}: {_unknown(keyword, written[keyword])}")
    try:
        rule = Rule.model_validate(validation.without_nulls(written))
    except ValidationError as error:
        problem = validation.explain(error)[0]
        raise ValueError(f"{problem.path[0]}: {_explain(str(problem.path[0]), problem.reason)}") from None
    if rule.type is None and (rule.minimum, rule.maximum) != (None, None):
        rule.type = "number"
    if rule.type == "boolean":
        rule.default = rule.default and _boolean(rule.default)
        rule.enum = rule.enum and [_boolean(word) for word in rule.enum]
    gotemplate.regex_fullmatch(rule.pattern, "")
    _check_keywords(key, rule)
    _check_default(key, rule.default)
    return rule


def _unknown(keyword: str, value: Any) -> str:
    meant = [known for known in Rule.model_fields if known.lower().startswith(keyword.lower().replace("_", ""))]
    hint = f"; did you mean {meant[0]}?" if meant else names.nearest(keyword, Rule.model_fields)
    if not hint and value is None:
        hint = "; within braces, a text with a comma needs quotes"
    return f"should be one of {', '.join(Rule.model_fields)}{hint}"


def _explain(keyword: str, reason: str) -> str:
    if keyword in ("minimum", "maximum"):
        return "should be a number"
    if keyword == "enum":
        return "should be a list of values, such as [a, b]"
    return f"{reason}; put it in quotes" if reason.endswith("string") else reason.partition(", unable")[0]


def _boolean(word: str) -> str:
    """Return `true` or `false` for YAML's other spellings, such as `yes`."""
    with suppress(ValidationError):
        return str(_READERS["boolean"].validate_python(word)).lower()
    return word


def _check_key(section: str, key: str) -> None:
    holder, _, name = key.partition(".")
    if key != "displayName" and not (holder in MAPS and name):
        raise ValueError("a key is displayName, facts.KEY, annotations.KEY or labels.KEY")
    if holder == "facts" and section == "tenant":
        raise ValueError("a tenant has no facts, so declare it under cluster")
    if holder in ("labels", "annotations") and not validation.is_key(holder, name):
        raise ValueError(f"Kubernetes takes only {holder} with a key such as owner or example.com/owner")
    if key == f"labels.{names.PROTECTED}":
        raise ValueError(f"only the annotation protects an object; did you mean annotations.{names.PROTECTED}?")


def _check_keywords(key: str, rule: Rule) -> None:
    is_text = rule.type in (None, "string")
    if key == "displayName" and not is_text:
        raise ValueError("a display name is always a string")
    if rule.type in ("string", "boolean") and (rule.minimum, rule.maximum) != (None, None):
        raise ValueError("minimum and maximum are for numbers; a string has minLength and maxLength")
    if not is_text and (rule.pattern or (rule.minLength, rule.maxLength) != (None, None)):
        raise ValueError("pattern, minLength and maxLength are for strings; a number has minimum and maximum")
    for word in rule.enum or ():
        if typed(word, rule.type or "string") is None:
            raise ValueError(f"enum: {word!r} is no {rule.type}")


def _check_default(key: str, default: str) -> None:
    holder, _, name = key.partition(".")
    if "{{" in default:
        raise ValueError("default: is never rendered; give a computed value in the template's spec")
    if default and (name.startswith(names.PREFIX) or name in (names.TENANT_LABEL, names.LAST_APPLIED)):
        raise ValueError("default: a template cannot give this one")
    if default and holder == "labels" and not names.LABEL_VALUE.fullmatch(default):
        raise ValueError("default: a label is at most 63 letters, digits, '-', '_' and '.'")
