"""A Document is a manifest with its place in a file. The models type each scalar, so `1.10` stays as typed."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from lieutenant_shim.model import Manifest, meta, names, paths, resources, shapes, syn, template_tests
from lieutenant_shim.model.problems import FieldPath, Problem
from lieutenant_shim.model.shapes import Shape
from lieutenant_shim.yamlfiles import parsing, scalars
from lieutenant_shim.yamlfiles.parsing import Node
from lieutenant_shim.yamlfiles.text import ManifestError, Text

KINDS: dict[str, tuple[str, type[BaseModel]]] = {
    **{kind: (names.TENANT.api_version, model) for kind, model in syn.MODELS.items()},
    resources.TEMPLATE.kind: (resources.TEMPLATE.api_version, resources.ResourceTemplate),
    template_tests.KIND: (template_tests.API_VERSION, template_tests.TemplateTest),
}
_GROUPS_AND_VERSIONS = {part for api_version, _ in KINDS.values() for part in api_version.split("/")}


class Document:
    manifest: Manifest
    kind: str
    """This is the key of `KINDS` that is meant, misspelt or not, or '' for somebody else's kind."""
    unquoted: list[Problem]
    """These name text that we kept as typed, but that kubectl would refuse or alter."""

    def __init__(self, text: Text, root: Node, api_version: str, kind: str) -> None:
        self.file, self._text, self._root = text.file, text, root
        self.kind, self.unquoted = _our_kind(api_version, kind), []
        shape = shapes.of(KINDS[self.kind][1] if self.kind else meta.Resource)
        self.manifest = {"apiVersion": "", "kind": ""} | self._value(root, shape, ())
        self.manifest |= {"apiVersion": api_version, "kind": kind}  # They may be the list's.

    def position(self, path: FieldPath = (), offset: int | None = None) -> tuple[int, int]:
        """Return the line and column of a field's key or of an offset in its string, or else of its parent."""
        node, start = self._root, self._root.start
        for key in path:
            if isinstance(node.value, dict) and node.keys and key in node.keys:
                start, node = node.keys[str(key)].start, node.value[str(key)]
            elif isinstance(node.value, list) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                start = node.start
            else:
                return self._text.position(start)
        if offset is not None and isinstance(node.value, str):
            start = node.start + _align(node.value, offset, self._text.content[node.start : node.end])
        return self._text.position(start)

    def has(self, path: FieldPath) -> bool:
        return self.position(path) != self.position(path[:-1])

    def strings(self) -> Iterator[tuple[FieldPath, str]]:
        """Yield every string in the spec, with its path."""
        return paths.strings(self.manifest.get("spec"), ("spec",))

    def inside(self, key: str) -> list["Document"]:
        """Return the manifests that a valid spec lists under the key. Our own kinds need no apiVersion there."""
        spec = self._root.value.get("spec") if isinstance(self._root.value, dict) else None
        listed = spec.value.get(key) if spec and isinstance(spec.value, dict) else None
        found = []
        for node in listed.value if listed and isinstance(listed.value, list) else ():
            fields = node.value if isinstance(node.value, dict) else {}
            kind = _word(fields, "kind")
            api_version = _word(fields, "apiVersion") or (KINDS[kind][0] if kind in KINDS else "")
            found.append(Document(self._text, node, api_version, kind))
        return found

    def mismatches(self) -> list[tuple[int, int, str]]:
        """Return the line, column and reason wherever kubectl would silently read the file otherwise."""
        return [(*self._text.position(offset), reason) for offset, reason in sorted(self._text.mismatches.items())]

    def error(self, problem: Problem) -> ManifestError:
        return ManifestError(str(problem), self.file, *self.position(problem.path))

    def _value(self, node: Node, shape: Shape, path: FieldPath) -> Any:
        if isinstance(node.value, list):
            return [self._value(item, shape.child(at), (*path, at)) for at, item in enumerate(node.value)]
        if isinstance(node.value, dict):
            for name, key in (node.keys or {}).items():
                if key.plain and scalars.mistaken_for(name) and not scalars.alters_key(name):
                    reason = f'kubectl apply -f takes this key as typed, but -k refuses it: write "{name}"'
                    self.unquoted.append(Problem.warning("unquoted", reason, (*path, name)))
                elif key.plain:
                    self._keep(name, (*path, name))
            return {
                key: self._value(item, _child(shape, node.value, key), (*path, key)) for key, item in node.value.items()
            }
        value = scalars.resolve(node.value) if node.plain else node.value
        if node.plain and value is not None and shape.kind == "string":
            return self._keep(node.value, path)
        return value

    def _keep(self, text: str, path: FieldPath) -> str:
        if reading := scalars.mistaken_for(text):
            self.unquoted.append(Problem(path, f'kubectl takes the unquoted {text} for {reading}: write "{text}"'))
        return text


def read(text: Text) -> list[Document]:
    """Return the text's manifests, with lists flattened and empty documents left out."""
    return list(stream(text))


def stream(text: Text) -> Iterator[Document]:
    """Yield what `read` returns one by one, since a document takes twenty times the memory of its text."""
    roots = parsing.parse(text)
    try:
        for root in roots:
            yield from _flatten(text, root, "", "")
    except ManifestError:
        for _ in roots:  # This raises a syntax error further on, which is the likelier cause.
            pass
        raise


def _flatten(text: Text, node: Node, api_version: str, kind: str) -> Iterator[Document]:
    """Yield the manifests in a node. The items of a typed list take their kind from the list."""
    if isinstance(node.value, list):
        for item in node.value:
            yield from _flatten(text, item, api_version, kind)
    elif isinstance(node.value, dict):
        api_version, kind = _word(node.value, "apiVersion") or api_version, _word(node.value, "kind") or kind
        if kind.endswith("List") and "items" in node.value:
            yield from _flatten(text, node.value["items"], api_version, kind.removesuffix("List"))
        elif api_version and kind:
            yield Document(text, node, api_version, kind)
        elif node.value:
            missing = "apiVersion" if kind else "kind"
            raise text.error(node.start, f"a manifest needs the key {missing!r}, spelt so and with a value")
    elif scalars.resolve(node.value) is not None:
        raise text.error(node.start, "expected a manifest, with apiVersion and kind, but found plain text")


def _child(shape: Shape, fields: dict[str, Node], key: str) -> Shape:
    """Return a field's shape. Even in a kind that we have no model of, some maps are known to hold strings."""
    child = shape.child(key)
    holds_data = key in ("data", "stringData") and _word(fields, "kind") in ("ConfigMap", "Secret")
    if child.kind == "any" and fields[key].keys and (holds_data or key in ("labels", "annotations", "matchLabels")):
        return Shape("map", item=Shape("string"))
    return child


def _word(fields: dict[str, Node], key: str) -> str:
    value = fields[key].value if key in fields else ""
    return value if isinstance(value, str) else ""


def _our_kind(api_version: str, kind: str) -> str:
    """Return the kind of ours that is meant, or ''. Others have a Tenant too, so the group must be near ours."""
    name = closest(kind, KINDS)
    if not name or kind == resources.INSTANCE.kind:
        return ""
    return name if closest(api_version.partition("/")[0], _GROUPS_AND_VERSIONS) else ""


def closest(word: str, known: Iterable[str]) -> str:
    """Return the known word that this one is, or is most likely a slip for, or ''."""
    folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(unicodedata.normalize("NFKC", word[:100]).casefold(), folded, 1, 0.8)
    return folded[close[0]] if close else ""


def _align(value: str, offset: int, source: str) -> int:
    """Return where a string's character stands in its source, despite quotes, escapes, folding and indentation."""
    at = source.find("\n") + 1 if source[:1] in ("|", ">") else int(source[:1] in ("'", '"'))
    # Count our way to the last action that opens by then, as escapes before it could mislead the walk.
    pieces = value[: offset + 2].split("{{")
    for _ in pieces[1:]:
        at = source.find("{{", at) + 2
    done = len("{{".join(pieces[:-1])) + 2 if len(pieces) > 1 else 0
    if done > offset:
        return max(at - (done - offset), 0)
    for character in value[done : offset + 1]:
        if not character.isspace():
            at = source.find(character, at) + 1 or at
    return max(at - 1, 0)
