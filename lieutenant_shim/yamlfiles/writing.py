"""This module writes a manifest as YAML that kubectl reads back unchanged, with a comment beside any field."""

from collections.abc import Mapping

import yaml

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.yamlfiles import documents, parsing, scalars
from lieutenant_shim.yamlfiles.text import Text


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _string(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Represent a string in a style that lets a comment end its first line."""
    quoted = scalars.mistaken_for(text) or not text.replace("\n", "").isprintable()
    style = '"' if quoted else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _string)


def _escape(character: str) -> str:
    return f"\\u{ord(character):04X}" if ord(character) < 0x10000 else f"\\U{ord(character):08X}"


def dump(manifest: Manifest, comments: Mapping[paths.Path, str]) -> str:
    """Return a manifest as YAML. Each comment must be one printable line."""
    text = yaml.dump(manifest, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**31 - 1)
    # PyYAML leaves raw what a terminal obeys, such as U+202E. It stands in double quotes, where an escape will do.
    text = text.translate({ord(each): _escape(each) for each in set(text) - {"\n"} if not each.isprintable()})
    if not comments:
        return text
    source, lines = Text("<output>", text), text.split("\n")
    written = documents.Document(source, next(parsing.parse(source)), "", "")
    for path, comment in comments.items():
        lines[written.position(path)[0] - 1] += f"  # {comment}"
    return "\n".join(lines)
