"""The annotation that records who owns each field. It is a stored format: see docs/compatibility.md."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem

VERSION = 1
_REMEMBERED_LENGTH = 4096

TENANT = "tenant"
SECRET = "secret"
FALLBACK = "fallback"
URL = "url"
"""The location that a request's URL gave a cluster, until its tenant says whether the repository is managed."""

ANNOTATION = ("metadata", "annotations", names.SOURCES)


class Source(NamedTuple):
    layer: str
    """`template/NAME`, `removed`, or one of the constants above."""
    digest: str

    @property
    def template(self) -> str:
        """The TenantTemplate's name, or '' for another layer."""
        return self.layer.partition("template/")[2]

    def wrote(self, value: Any) -> bool:
        """Whether the field still holds what the layer put there."""
        return value is not None and self.digest == digest(value)


REMOVED = Source("removed", "")
Sources = dict[paths.Path, Source]


@dataclass
class Record:
    sources: Sources = field(default_factory=dict)
    """The filled fields and the removed ones."""
    own: dict[paths.Path, str] = field(default_factory=dict)
    """Own fields whose place a template may take once they are dropped. A policy has its digest, others ''."""
    state: Literal["new", "waiting", "deferred", "complete"] = "new"
    templates: list[str] | None = None
    """Those that the object named when it was completed. None in a record from before this was kept."""
    default: bool = False
    """Whether `default` has reached the object."""
    secret: str = ""
    """The DEFAULT_API_SECRET_REF_NAME that the tenant was created with."""

    def copy(self) -> "Record":
        return replace(self, sources=dict(self.sources), own=dict(self.own))


def layer_of(template: Manifest) -> str:
    return f"template/{names.name_of(template)}"


def digest(value: Any) -> str:
    """Most values are short strings, and the same in many objects."""
    return _remembered_digest(value) if isinstance(value, str) and len(value) < 200 else _digest(value)


def _digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(paths.without_zeros(value), option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


_remembered_digest = lru_cache(maxsize=1024)(_digest)


def read(manifest: Manifest) -> Record:
    """An annotation that somebody garbled counts as none, so every field is taken as own."""
    try:
        text = paths.get(manifest, *ANNOTATION) or "{}"
        stored, sources = _remembered_decode(text) if len(text) < _REMEMBERED_LENGTH else _decode(text)
        if stored.get("version", VERSION) > VERSION:
            reason = f"a newer lieutenant-shim wrote its {names.SOURCES}"
            raise errors.TemplateError.of(Problem((), reason, "newer-format", holder=names.describe(manifest)))
        # Older records do not say. A cluster has `default` through its tenant.
        had_default = manifest.get("kind") == "Cluster" or f"template/{names.DEFAULT_TEMPLATE}" in stored["layers"]
        return Record(
            dict(sources),
            _by_path(stored.get("own", {})),
            stored["state"] if stored.get("state") in ("new", "waiting", "deferred") else "complete",
            [str(name) for name in stored["templates"]] if "templates" in stored else None,
            bool(stored.get("default", had_default)),
            str(stored.get("secret") or _given_secret(manifest, sources)),
        )
    except (ValueError, TypeError, AttributeError, KeyError):
        return Record()


def _decode(text: str) -> tuple[Manifest, Sources]:
    """A newer format may have other layers, so they are left unread."""
    stored = orjson.loads(text)
    layers = stored["layers"].items() if stored.get("version", VERSION) <= VERSION else ()
    return stored, {path: Source(layer, value) for layer, fields in layers for path, value in _by_path(fields).items()}


_remembered_decode = lru_cache(maxsize=32)(_decode)  # A tenant's record is read for each of its clusters.


def write(manifest: Manifest, record: Record) -> None:
    layers: dict[str, dict[str, str]] = {}
    for path, source in record.sources.items():
        layers.setdefault(source.layer, {})[_pointer(path)] = source.digest
    stored = {
        "version": VERSION,
        "layers": layers,
        "own": {_pointer(path): value for path, value in record.own.items()} or None,
        "state": None if record.state == "complete" else record.state,
        "templates": record.templates,
        "default": record.default,
        "secret": record.secret or None,
    }
    known = {key: value for key, value in stored.items() if value is not None}
    paths.put(manifest, ANNOTATION, orjson.dumps(known, option=orjson.OPT_SORT_KEYS).decode())


def intact(manifest: Manifest, sources: Mapping[paths.Path, Source]) -> Sources:
    """Those of the sources whose fields nobody has changed."""
    return {path: source for path, source in sources.items() if source.wrote(paths.get(manifest, *path))}


def _given_secret(manifest: Manifest, sources: Sources) -> str:
    """An older record shows the variable's value only in the field that it filled."""
    path = ("spec", "gitRepoTemplate", "apiSecretRef", "name")
    source, value = sources.get(path), paths.get(manifest, *path)
    return str(value) if source and source.layer == SECRET and source.wrote(value) else ""


def _by_path(fields: Mapping[str, Any]) -> dict[paths.Path, str]:
    return {_parse_pointer(pointer): str(value) for pointer, value in fields.items() if pointer.startswith("/spec/")}


def _pointer(path: paths.Path) -> str:
    plain = "/" + "/".join(path)
    if "~" not in plain and plain.count("/") == len(path):
        return plain
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def _parse_pointer(pointer: str) -> paths.Path:
    if "~" not in pointer:
        return tuple(pointer.split("/")[1:])
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
