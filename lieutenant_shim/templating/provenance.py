"""The record is the annotation that says who owns each field. It is a stored format: see docs/compatibility.md."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import orjson
from jsonpointer import JsonPointer, JsonPointerException

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.library import named_by

VERSION = 2
ANNOTATION = ("metadata", "annotations", names.SOURCES)

TENANT = "tenant"
SECRET = "secret"
FALLBACK = "fallback"
URL = "url"
MANIFEST_URL = "manifest-url"
"""These two have the location that a URL gave a waiting object, until it is known whether the repository is managed."""

EMPTY = "empty"
"""This marks an own field that somebody has set to an empty value."""

_RECORDED = ("/spec/", "/metadata/labels/", "/metadata/annotations/")
_REMEMBERED_LENGTH = 4096


class Source(NamedTuple):
    layer: str
    """A layer is `template/NAME`, `input/NAME` for an input's default, `removed`, or a constant above."""
    digest: str

    @property
    def template(self) -> str:
        """Return the TenantTemplate's name, or '' for another layer."""
        return self.layer.partition("/")[2]

    def wrote(self, value: Any) -> bool:
        """Return whether a field with this value still holds what the layer put there."""
        return value is not None and self.digest == digest(value)


REMOVED = Source("removed", "")
DEFAULT = f"template/{names.DEFAULT_TEMPLATE}"
Sources = dict[paths.Path, Source]


@dataclass
class Record:
    sources: Sources = field(default_factory=dict)
    """These are the filled fields and the removed ones."""
    own: dict[paths.Path, str] = field(default_factory=dict)
    """A template may take the place of these fields once they are dropped. Each has '', `EMPTY` or a digest."""
    shared: dict[paths.Path, str] = field(default_factory=dict)
    """An applier and we both manage these own fields, so Kubernetes keeps them when the manifest drops them."""
    state: Literal["new", "waiting", "deferred", "complete"] = "new"
    templates: list[str] = field(default_factory=list)
    """The object named these when it was completed."""
    default: bool = False
    """The template `default` has reached the object."""
    secret: str = ""
    """The tenant was created with this DEFAULT_API_SECRET_REF_NAME."""
    name: str = field(default="", compare=False)
    """The record was written for the object of this name. Not every record says."""
    declined: frozenset[paths.Path] = frozenset()
    """A layer gave these facts, and the object has removed, omitted or emptied them."""

    def copy(self) -> "Record":
        return replace(self, sources=dict(self.sources), own=dict(self.own), shared=dict(self.shared))

    def filled(self) -> Sources:
        """Return the sources without the removed fields."""
        return {path: source for path, source in self.sources.items() if source != REMOVED}

    def make_own(self, path: paths.Path, mark: str = "") -> None:
        self.sources.pop(path, None)
        self.own[path] = mark

    def let_go(self, path: paths.Path) -> None:
        """Forget that a fact overrode or declined a layer's value. An empty one stays marked as such."""
        self.declined -= {path}
        if self.own.get(path) != EMPTY:
            self.own.pop(path, None)

    def give(self, path: paths.Path, source: Source) -> None:
        """Count a field as filled or removed, and no longer as own."""
        self.sources[path] = source
        self.own.pop(path, None)
        self.shared.pop(path, None)


def layer_of(template: Manifest) -> str:
    return f"template/{names.name_of(template)}"


def digest(value: Any) -> str:
    """Return a short hash of a value, which stays the same when Kubernetes adds or drops empty members."""
    return _remembered_digest(value) if isinstance(value, str) and len(value) < 200 else _digest(value)


def intact(manifest: Manifest, sources: Mapping[paths.Path, Source]) -> Sources:
    """Return those of the sources whose fields nobody has changed."""
    return {path: source for path, source in sources.items() if source.wrote(paths.get(manifest, *path))}


def is_copy(manifest: Manifest) -> bool:
    """Return whether an object brings the record of another one."""
    return read(manifest).name not in ("", names.name_of(manifest))


def read(manifest: Manifest) -> Record:
    """Return an object's record. One that somebody garbled counts as none, so every field is taken as own."""
    try:
        text = paths.get(manifest, *ANNOTATION) or "{}"
        stored, sources = _remembered_decode(text) if len(text) < _REMEMBERED_LENGTH else _decode(text)
        if stored.get("version", 1) > VERSION:
            reason = f"a newer lieutenant-shim wrote its {names.SOURCES}"
            raise errors.TemplateError.of(Problem((), reason, "newer-format", holder=names.describe(manifest)))
        if "layers" not in stored:
            return Record()
        if stored.get("version", 1) < VERSION:
            stored, sources = _upgrade(stored, sources, manifest)
        return Record(
            dict(sources),
            _by_path(stored.get("own", {})),
            _by_path(stored.get("shared", {})),
            stored["state"] if stored.get("state") in ("new", "waiting", "deferred") else "complete",
            [str(name) for name in stored.get("templates", ())],
            bool(stored.get("default")),
            str(stored.get("secret", "")),
            str(stored.get("name", "")),
            frozenset(_by_path(dict.fromkeys(stored.get("declined", ()), ""))),
        )
    except (ValueError, TypeError, AttributeError, JsonPointerException):
        return Record()


def write(manifest: Manifest, record: Record) -> None:
    layers: dict[str, dict[str, str]] = {}
    for path, source in record.sources.items():
        layers.setdefault(source.layer, {})[_pointer(path)] = source.digest
    optional = {
        "name": names.name_of(manifest),
        "own": {_pointer(path): mark for path, mark in record.own.items()},
        "shared": {_pointer(path): mark for path, mark in record.shared.items()},
        "declined": sorted(map(_pointer, record.declined)),
        "state": "" if record.state == "complete" else record.state,
        "templates": record.templates,
        "default": record.default,
        "secret": record.secret,
    }
    stored = {"version": VERSION, "layers": layers} | {key: value for key, value in optional.items() if value}
    paths.put(manifest, ANNOTATION, orjson.dumps(stored, option=orjson.OPT_SORT_KEYS).decode())


def _upgrade(stored: Manifest, sources: Sources, manifest: Manifest) -> tuple[Manifest, Sources]:
    """Return what a record of version 1 means in version 2. The members that it may lack come from the object."""
    secret = ("spec", "gitRepoTemplate", "apiSecretRef", "name")
    gave_secret = secret in intact(manifest, sources) and sources[secret].layer == SECRET
    derived = {
        "templates": [] if "state" in stored else named_by(manifest),
        "default": manifest.get("kind") == "Cluster" or DEFAULT in stored["layers"],
        "secret": paths.get(manifest, *secret) if gave_secret else "",
    }
    if not {"templates", "state"} & stored.keys():  # Such a record has no layer for removals, so an absence is one.
        sources = {path: REMOVED if paths.get(manifest, *path) is None else each for path, each in sources.items()}
    return derived | stored, sources


def _decode(text: str) -> tuple[Manifest, Sources]:
    """Return a record's JSON and its sources. A newer format may have other layers, so those are left unread."""
    stored = orjson.loads(text)
    layers = stored.get("layers", {}).items() if stored.get("version", 1) <= VERSION else ()
    return stored, {path: Source(layer, value) for layer, fields in layers for path, value in _by_path(fields).items()}


def _digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(paths.without_zeros(value), option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def _by_path(fields: Mapping[str, Any]) -> dict[paths.Path, str]:
    return {tuple(JsonPointer(text).parts): str(mark) for text, mark in fields.items() if text.startswith(_RECORDED)}


@lru_cache(maxsize=1024)
def _pointer(path: paths.Path) -> str:
    return str(JsonPointer.from_parts(path).path)


# Most values are short strings that many objects share, and a tenant's record is read for each of its clusters.
_remembered_digest = lru_cache(maxsize=1024)(_digest)
_remembered_decode = lru_cache(maxsize=32)(_decode)
