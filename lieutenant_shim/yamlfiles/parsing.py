"""This module parses text into trees of untyped nodes with offsets.

PyYAML parses, but its composer has no limits and overflows the stack on deep input, so we compose its events.
"""

import json
import re
from collections import ChainMap
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from lieutenant_shim.yamlfiles.text import ManifestError, Text

MAX_NESTING = 64
MAX_ALIAS_BYTES = 10 * 1024 * 1024

_NODE_BYTES = 16  # So that aliases of empty values are not free.
_STRING_TAGS = {"!", "tag:yaml.org,2002:str"}
_OTHER_TAGS = {None, *(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "map", "seq"))}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}]|[^][{}\s,:]+')
_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING}"
_QUOTE_IT = "YAML takes an unquoted {{ for a map: put the whole value in single quotes"


@dataclass(slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    start: int
    end: int
    plain: bool = False
    """The node is an unquoted scalar, whose type depends on how it looks."""
    keys: "dict[str, Node] | None" = None
    size: int = _NODE_BYTES
    """The size and the height count aliases as expanded."""
    height: int = 0


def parse(text: Text) -> Iterator[Node]:
    """Yield one node for each document, as it is read."""
    events = _json_events(text.content) if _is_json(text.content) else yaml.parse(text.content, yaml.CSafeLoader)
    composer = _Composer(text, events)
    try:
        yield from (composer.node(event, 1) for event in events if isinstance(event, yaml.NodeEvent))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except yaml.reader.ReaderError as error:
        character = chr(error.character)
        reason = f"YAML does not allow the character U+{ord(character):04X}: remove it, or save the file as UTF-8"
        raise text.error(max(text.content.find(character), 0), reason) from None
    except UnicodeDecodeError:
        raise text.error(0, "a YAML tag holds a malformed % escape") from None


@dataclass
class _Composer:
    text: Text
    events: Iterator[Any]
    anchors: dict[str, Node] = field(default_factory=dict)
    aliased: int = 0

    def node(self, event: Any, depth: int) -> Node:
        start = event.start_mark.index
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), start, depth)
        if event.tag not in _STRING_TAGS and event.tag not in _OTHER_TAGS:
            raise self.text.error(start, f"unknown YAML tag {event.tag}: if it is text, put it in quotes")
        node = Node("", start, event.end_mark.index)
        if isinstance(event, yaml.ScalarEvent):
            node.value, node.size = event.value or "", _NODE_BYTES + len(event.value)
            node.plain = event.tag not in _STRING_TAGS if event.tag else not event.style
            if not event.value.isascii() and re.search("[\ud800-\udfff]", event.value):
                raise self.text.error(start, "the string holds half of a \\u surrogate pair")
            if event.style in ("|", ">") and node.end == len(self.text.content):
                self._note_last_newline(start, event.value)
        else:
            self._check_depth(start, depth)
            children = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                children.append(self.node(inner, depth + 1))
            node.value = children
            node.size += sum(child.size for child in children)
            node.height = 1 + max((child.height for child in children), default=0)
            if isinstance(event, yaml.MappingStartEvent):
                self._pair(node, children)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, start: int, depth: int) -> Node:
        if anchor not in self.anchors:
            reason = f"no anchor &{anchor} ends before *{anchor}: if it is text, put it in quotes"
            raise self.text.error(start, reason)
        node = self.anchors[anchor]
        self.aliased += node.size
        if self.aliased > MAX_ALIAS_BYTES:
            raise self.text.error(start, "YAML aliases expand past the limit of 10 MiB")
        self._check_depth(start, depth + node.height - 1)
        return node

    def _check_depth(self, start: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.text.error(start, _TOO_DEEP)

    def _pair(self, node: Node, children: list[Node]) -> None:
        values: dict[str, Node] = {}
        keys: dict[str, Node] = {}
        bases: list[Node] = []
        inherited: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                if key.keys is None:
                    raise self.text.error(key.start, "a list cannot be a key: if it is text, put it in quotes")
                raise self.text.error(node.start, _QUOTE_IT)
            if key.plain and key.value == "<<":
                merged = value.value if isinstance(value.value, list) else [value]
                self._note_overridden(key, merged, ChainMap(keys, inherited))
                bases += merged
                for base in merged:
                    inherited |= base.keys or {}
            elif key.value in keys:
                line, _ = self.text.position(keys[key.value].start)
                mend = "put --- between manifests" if key.value in ("apiVersion", "kind") else "keep one"
                raise self.text.error(key.start, f"the key {key.value!r} is also on line {line}: {mend}")
            else:
                keys[key.value], values[key.value] = key, value
        for base in bases:
            if not isinstance(base.value, dict) or base.keys is None:
                raise self.text.error(base.start, "<< merges a map or a list of maps")
            for name, value in base.value.items():
                values.setdefault(name, value)
                keys.setdefault(name, base.keys[name])
        node.value, node.keys = values, keys

    def _note_last_newline(self, start: int, value: str) -> None:
        strips = re.match(r"[^|>]*[|>]\d?-", self.text.content[start:])
        if value[-1:] not in ("\n", "") and not strips:
            self.text.mismatches[start] = (
                "with kubectl this text gains a last newline: end the file with one, or write |-"
            )

    def _note_overridden(self, merge: Node, merged: list[Node], above: Container[str]) -> None:
        names = (name for base in merged for name in base.keys or ())
        if name := next((name for name in names if name in above), None):
            self.text.mismatches[merge.start] = (
                f"with kubectl apply -f, this << overrides the {name!r} above it: put one << first in the map"
            )


def _syntax_error(text: Text, error: yaml.MarkedYAMLError) -> ManifestError:
    offset = min(error.problem_mark.index if error.problem_mark else 0, len(text.content))
    start, line = text.line_at(offset)
    if indent := re.match(" *[\t\xa0]", line):
        return text.error(start + indent.end() - 1, "a tab or no-break space: indent YAML with plain spaces")
    if line.startswith("```"):
        return text.error(start, "this is Markdown's code fence: remove it")
    if (pasted := text.content.find(":\xa0", 0, start + len(line))) >= 0:
        return text.error(pasted + 1, "a no-break space after a key: type a plain space")
    reason = f"not valid YAML: {error.problem} {error.context or ''}".rstrip()
    if "nesting depth" in reason:  # libyaml reads ahead, and may meet its own limit before we meet ours.
        reason = _TOO_DEEP
    elif 0 <= line.find("{{") <= offset - start:
        reason += "; put the whole value in single quotes, and use double quotes inside it"
    elif "mapping values" in reason or "block" in reason:
        reason += "; check the indentation, and put a value that holds ': ' in quotes"
    elif error.context_mark and "scanning" in reason:
        offset = error.context_mark.index  # Where the quote opens, not where the parser gave up.
    return text.error(offset, reason)


def _is_json(content: str) -> bool:
    """Return whether the text is JSON, with one value or several. YAML would refuse or alter a few of its strings."""
    decoder, end = json.JSONDecoder(parse_int=str), 0
    try:
        while (end := _SPACE.match(content, end).end()) < len(content):  # type: ignore[union-attr]
            if content[end] not in "{[":
                return False
            _, end = decoder.raw_decode(content, end)
    except (ValueError, RecursionError):
        return False
    return True


def _json_events(content: str) -> Iterator[yaml.Event]:
    for found in _JSON_TOKEN.finditer(content):
        token = found[0]
        start, end = (yaml.Mark("", index, 0, 0, None, 0) for index in found.span())
        if token in "{[":
            opening = yaml.MappingStartEvent if token == "{" else yaml.SequenceStartEvent
            yield opening(None, None, True, start, end)
        elif token in "]}":
            yield yaml.CollectionEndEvent(start, end)
        else:
            style = '"' if token[0] == '"' else None
            yield yaml.ScalarEvent(None, None, (True, True), json.loads(token) if style else token, start, end, style)
