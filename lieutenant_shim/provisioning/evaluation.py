"""This module renders the strings of an entry for one owner. Each is rendered alone, and none is parsed as YAML."""

import base64
import binascii
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lieutenant_shim import errors, gotemplate
from lieutenant_shim.model import Manifest, names, paths, validation
from lieutenant_shim.model.problems import FieldPath
from lieutenant_shim.model.resources import Regex
from lieutenant_shim.provisioning import fleet, kinds
from lieutenant_shim.templating import scope
from lieutenant_shim.templating.rendering import located

_SECRET_FIELDS = ("data", "stringData")


def failure(path: FieldPath, reason: str) -> errors.TemplateError:
    return errors.TemplateError(reason, field=paths.dotted(path))


def lacks_key(error: Exception) -> bool:
    return isinstance(error.__cause__, gotemplate.MissingKey)


def is_secret(manifest: Any) -> bool:
    return (paths.get(manifest, "apiVersion"), paths.get(manifest, "kind")) == ("v1", "Secret")


def substitute(regex: Regex, text: str, path: FieldPath) -> str:
    try:
        result = gotemplate.regex_replace(regex.pattern, regex.replacement, text)
    except ValueError as error:
        raise failure(path, str(error)) from None
    if result is None:
        raise failure(path, "the pattern does not match")
    return result


@dataclass(frozen=True)
class Context:
    """A context holds what the strings see, and what they may still spend."""

    owner: Manifest
    tenant: Manifest | None
    """The tenant is None unless the owner is a cluster."""
    extra: dict[str, Any]
    budget: gotemplate.Budget = field(default_factory=gotemplate.Budget)

    def adding(self, **extra: Any) -> "Context":
        """Return a context with more fields, and with the budget for another object."""
        return Context(self.owner, self.tenant, self.extra | extra)

    @cached_property
    def public(self) -> "Context":
        """Return the context without the values of Secrets, for names, which end up in the inventory and messages."""
        return replace(self, extra=_without_secrets(self.extra, depth=3))

    @cached_property
    def _data(self) -> scope.Data:
        if self.owner["kind"] == fleet.KIND:
            return fleet.data(self.owner, self.extra)
        return scope.of(self.owner, self.tenant, extra=self.extra)

    def value(self, value: Any, path: FieldPath) -> Any:
        """Return a copy with its strings rendered. A string that gives nil goes, while a written null stays."""
        if isinstance(value, dict):
            fields = ((key, self.value(item, (*path, key))) for key, item in value.items())
            return {key: item for key, item in fields if item is not None or value[key] is None}
        if isinstance(value, list):
            items = (self.value(item, (*path, index)) for index, item in enumerate(value))
            return [item for item, source in zip(items, value, strict=True) if item is not None or source is None]
        if not isinstance(value, str) or "{{" not in value:
            return value
        with located(path=path):
            template = gotemplate.parse(value, extended=True)
            if template.typed:
                return template.evaluate(self._data, self.budget)
            return template.render(self._data, self.budget, strict=True).text

    def name(self, source: str, path: FieldPath) -> str:
        name = self.public.value(source, path)
        if not name or not isinstance(name, str):
            raise failure(path, "should give a name, but gives nothing or no string")
        return name

    def truth(self, source: str, path: FieldPath) -> bool:
        """Return whether a string gives true. Anything but true and false raises, so that a slip removes nothing."""
        answer = str(self.value(source, path)).strip().lower()
        if answer not in ("true", "false"):
            raise failure(path, "should give true or false")
        return answer == "true"

    def items(self, source: str) -> list[Any]:
        """Return what `forEach` gives. Names are made from the items, so it cannot read a Secret's values."""
        items = self.public.value(source, ("forEach",))
        if items is None:
            raise failure(("forEach",), "gives nil; if that means no items, put `| default list` before `| typed`")
        if not isinstance(items, list):
            raise failure(("forEach",), "should give a list")
        return items

    def manifest(self, source: Manifest) -> Manifest:
        """Return an entry's rendered `object`, without its name and namespace."""
        metadata = source.get("metadata") or {}
        unnamed = {key: item for key, item in metadata.items() if key not in ("name", "namespace")}
        result: Manifest = self.value(source | {"metadata": unnamed}, ("object",))
        # Kubernetes' own kinds cannot hold a null, and would store a zero for it, such as a CPU limit of 0.
        result["metadata"] = validation.without_nulls(result["metadata"])
        if kinds.is_built_in(result["apiVersion"]):
            result = kinds.without_what_kubernetes_fills(_without_null_items(validation.without_nulls(result)))
        for section in ("labels", "annotations"):
            _require_strings(result["metadata"].get(section, {}), ("object", "metadata", section))
        for section in _SECRET_FIELDS if is_secret(result) else ():
            _require_strings(result.get(section, {}), ("object", section))
        for key, text in result.get("data", {}).items() if is_secret(result) else ():
            _require_base64(text, ("object", "data", key))
        return fold_string_data(result)


def fold_string_data(manifest: Manifest) -> Manifest:
    """Move a Secret's `stringData` into `data`. If Kubernetes did that, a key that is dropped later would stay."""
    if not is_secret(manifest) or not isinstance(texts := manifest.get("stringData"), dict):
        return manifest
    data = {key: base64.b64encode(str(text).encode()).decode() for key, text in texts.items()}
    folded: Manifest = paths.patched(manifest, {"stringData": None, "data": data})
    return folded


def _require_strings(value: Any, path: FieldPath) -> None:
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        raise failure(path, "should be a map of strings")


def _require_base64(text: str, path: FieldPath) -> None:
    try:
        base64.b64decode(text.replace("\n", "").replace("\r", "").encode(), validate=True)
    except binascii.Error:
        raise failure(path, "should be base64; plain text goes under stringData") from None


def _without_null_items(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_null_items(item) for item in value if item is not None]
    return {key: _without_null_items(item) for key, item in value.items()} if isinstance(value, dict) else value


def _without_secrets(value: Any, depth: int) -> Any:
    """Return a value without the data of its Secrets, looking as deep as `.Resources.entry[0]`."""
    if is_secret(value):
        public = paths.copy({key: item for key, item in value.items() if key not in _SECRET_FIELDS})
        paths.remove(public, ("metadata", "annotations", names.LAST_APPLIED))
        return public
    if depth and isinstance(value, list):
        return [_without_secrets(item, depth - 1) for item in value]
    if depth and isinstance(value, dict):
        return {key: _without_secrets(item, depth - 1) for key, item in value.items()}
    return value
