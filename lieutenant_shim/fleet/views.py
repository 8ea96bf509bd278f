"""A view is a tenant or cluster as the API shows it. This module maps between views and manifests.

Only what differs between two views is written back. So whatever a view cannot show survives, and a view that is
sent back unchanged changes nothing.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.names import Kind
from lieutenant_shim.templating import library, repositories

View = dict[str, Any]

FIXED = ("id", "tenant")
STATUS = ("dynamicFacts", "compileMeta")

_COMMON: dict[paths.Path, paths.Path] = {
    ("id",): ("metadata", "name"),
    ("displayName",): ("spec", "displayName"),
    ("globalGitRepoRevision",): ("spec", "globalGitRepoRevision"),
    ("gitRepo", "url"): ("spec", "gitRepoURL"),
    ("gitRepo", "type"): (*repositories.TEMPLATE, "repoType"),
}
_STRINGS = {
    names.TENANT: {
        **_COMMON,
        ("globalGitRepoURL",): ("spec", "globalGitRepoURL"),
        ("gitRepo", "revision"): ("spec", "gitRepoRevision"),
    },
    names.CLUSTER: {
        **_COMMON,
        ("tenant",): ("spec", "tenantRef", "name"),
        ("tenantGitRepoRevision",): ("spec", "tenantGitRepoRevision"),
        ("gitRepo", "hostKeys"): ("spec", "gitHostKeys"),
    },
}
_MAPS: dict[str, paths.Path] = {
    "annotations": ("metadata", "annotations"),
    "labels": ("metadata", "labels"),
    "facts": ("spec", "facts"),
    "dynamicFacts": ("status", "facts"),
    "compileMeta": ("status", "compileMeta"),
}
_DEPLOY_KEY = (*repositories.TEMPLATE, "deployKeys", "steward")


@dataclass(frozen=True, slots=True)
class Fact:
    """A Fact is a dynamic fact as canonical JSON. Not being a dict, it is compared and replaced whole."""

    text: str

    @classmethod
    def read(cls, stored: str | bytes) -> "Fact":
        """Return the fact that a text holds, or raise ValueError if that is not JSON."""
        try:
            return cls(orjson.dumps(orjson.loads(stored), option=orjson.OPT_SORT_KEYS).decode())
        except TypeError as error:  # Nested too deeply to write again.
            raise ValueError(error) from error


def of(kind: Kind, manifest: Manifest) -> View:
    """Return the view of a manifest, with which it shares its maps."""
    view: View = {"id": "", "displayName": "", "gitRepo": {}}
    for shown, stored in _STRINGS[kind].items():
        if value := paths.get(manifest, *stored):
            paths.put(view, shown, value)
    if named := library.named_by(manifest):
        view |= {"template": named[0], "templates": named}
    maps: View = {
        name: {key: value for key, value in (paths.get(manifest, *_MAPS[name]) or {}).items() if is_shown(name, key)}
        for name in ("annotations", "labels")
    }
    if kind == names.CLUSTER:
        view.setdefault("tenant", "")
        if (key := paths.get(manifest, *_DEPLOY_KEY)) is not None:
            view["gitRepo"]["deployKey"] = f"{key.get('type', '')} {key.get('key', '')}"
        maps["facts"] = paths.get(manifest, *_MAPS["facts"])
        maps["dynamicFacts"] = _dynamic_facts(paths.get(manifest, *_MAPS["dynamicFacts"]) or {})
        maps["compileMeta"] = _compile_meta(paths.get(manifest, *_MAPS["compileMeta"]) or {})
    return view | {name: entries for name, entries in maps.items() if entries}


def manifest_path(kind: Kind, shown: paths.Path) -> paths.Path | None:
    """Return where a field of the view is stored, such as `spec.facts.zone` for `facts.zone`, or None."""
    return _translated(shown, _fields(kind))


def view_path(kind: Kind, stored: paths.Path) -> paths.Path | None:
    """Return the field of the view that shows a field of the manifest, or None if the view does not show it."""
    if stored in (library.LABEL, library.LIST):
        return ("templates",)
    shown = _translated(stored, {there: here for here, there in _fields(kind).items()})
    is_hidden = shown and len(shown) == 2 and shown[0] in ("labels", "annotations") and not is_shown(*shown)
    return None if is_hidden else shown


def _fields(kind: Kind) -> dict[paths.Path, paths.Path]:
    fields = _STRINGS[kind] | {("templates",): library.LIST}
    for name, path in _MAPS.items():
        if kind == names.CLUSTER or path[0] == "metadata":
            fields[(name,)] = path
    if kind == names.CLUSTER:
        fields["gitRepo", "deployKey"] = _DEPLOY_KEY
    return fields


def _translated(path: paths.Path, table: dict[paths.Path, paths.Path]) -> paths.Path | None:
    return next(((*new, *path[len(old) :]) for old, new in table.items() if path[: len(old)] == old), None)


def is_shown(section: str, key: str) -> bool:
    """Tell whether a view shows a label or an annotation. The others are the service's to set."""
    if section == "labels":
        return key != names.TENANT_LABEL and not key.startswith(names.PREFIX)
    return key not in (names.SOURCES, names.TEMPLATES)


def encode(value: Any) -> bytes:
    """Return a view, or anything else, as JSON."""
    return orjson.dumps(value, lambda fact: orjson.Fragment(fact.text), orjson.OPT_PASSTHROUGH_DATACLASS)


def changes(kind: Kind, old: View, new: View) -> Manifest:
    """Return the merge patch that makes an object which shows as `old` show as `new`."""
    patch: Manifest = {}
    for shown, stored in _STRINGS[kind].items():
        if (value := paths.get(new, *shown) or None) != (paths.get(old, *shown) or None):
            paths.put(patch, stored, value)
    for name, stored in _MAPS.items():
        for key, value in paths.diff(old.get(name, {}), new.get(name, {})).items():
            paths.put(patch, (*stored, key), value.text if isinstance(value, Fact) else value)
    before, after = (paths.get(view, "gitRepo", "deployKey") or "" for view in (old, new))
    if before.split()[:2] != after.split()[:2]:  # A comment or a newline does not make it another key.
        paths.put(patch, _DEPLOY_KEY, _deploy_key(after) | {"writeAccess": None} if after.strip() else None)
    if (named := new.get("templates", [])) != old.get("templates", []):
        for path, value in library.naming(named).items():
            if value or old:
                paths.put(patch, path, value)
    return patch


def named_in(old: View, body: View) -> list[str]:
    """Return the templates that a request asks for. The same request again must ask for the same."""
    before, one, many = old.get("templates", []), body.get("template"), body.get("templates")
    if one and many and one != many[0]:
        raise errors.BadRequest(f"template is {one!r}, but templates starts with {many[0]!r}: send only one of the two")
    if many:
        return list(many)
    if one:  # A client that knows only `template` sends back the first of several.
        return list(before) if [one] == before[:1] and "templates" not in body else [one]
    return [] if "template" in body or "templates" in body else list(before)


def nulls(kind: Kind, body: View) -> set[paths.Path]:
    """Return the fields of the spec that a body sets to null, but for those that say which repository it has."""
    return {path for path, value in _in_spec(kind, body).items() if value is None}


def spelt_out(kind: Kind, body: View) -> set[paths.Path]:
    """Return the fields of the spec to which a body gives a value. One with an id may be an answer, and has none."""
    return set() if body.get("id") else {path for path, value in _in_spec(kind, body).items() if value}


def _in_spec(kind: Kind, body: View) -> dict[paths.Path, Any]:
    shown = {**_STRINGS[kind], ("gitRepo", "deployKey"): _DEPLOY_KEY}
    shown |= {("facts", key): ("spec", "facts", key) for key in body.get("facts") or ()}
    found = {shown[path]: value for path, value in paths.leaves(body) if path in shown}
    return {path: value for path, value in found.items() if path[0] == "spec" and path not in repositories.HELD}


def _deploy_key(text: str) -> Manifest:
    """Return the key in a line of authorized_keys, without its comment."""
    parts = text.split()
    if len(parts) < 2 or text.lstrip().startswith("-"):
        raise errors.BadRequest("gitRepo.deployKey should be an SSH public key: '<type> <key>'")
    return {"type": parts[0], "key": parts[1]}


def _dynamic_facts(stored: dict[str, str]) -> dict[str, Fact]:
    return {name: fact for name, text in stored.items() if (fact := _stored_fact(text)).text != "null"}


def _stored_fact(text: str) -> Fact:
    try:
        return Fact.read(text)
    except ValueError:
        return Fact(orjson.dumps(text).decode())


def _compile_meta(stored: Manifest) -> Manifest:
    """Return compileMeta with its time in UTC and whole seconds, which is how the operator rewrites it."""
    with suppress(KeyError, ValueError):
        return stored | {"lastCompile": times.stamp(times.parse(stored["lastCompile"]))}
    return stored
