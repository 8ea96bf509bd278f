"""The lexer splits a source into tokens, and drops comments and trimmed white space."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from lieutenant_shim.gotemplate.errors import ParseError


class Token(NamedTuple):
    kind: str
    """The kind is `text`, `open`, `eof`, or the name of a group in `_TOKEN`."""
    text: str
    offset: int
    spaced: bool = False
    """White space comes before the token."""


_SPACE = " \t\r\n"
_SPACES = re.compile(f"[{_SPACE}]*")
_OPEN = re.compile(rf"\{{\{{(-[{_SPACE}])?")
_CLOSE = re.compile(rf"([{_SPACE}]-)?\}}\}}")
_AFTER_NAME = re.compile(rf"[{_SPACE}.,|:()]|\}}\}}|\Z")
_TOKEN = re.compile(
    r"""(?P<close>-?\}\})
      | (?P<number>[-+]?\.?[0-9][0-9A-Za-z_.+-]*)
      | (?P<field>\.\w+)
      | (?P<dot>\.)
      | (?P<variable>\$\w*)
      | (?P<word>\w+)
      | (?P<string>"(?:[^"\\\n]++|\\.)*+"|`[^`]*`)
      | (?P<character>'(?:[^'\\\n]++|\\.)*+')
      | (?P<symbol>:=|[=|(),])""",
    re.VERBOSE,
)


def tokens(source: str) -> Iterator[Token]:
    position = 0
    while opening := _OPEN.search(source, position):
        text = source[position : opening.start()]
        if text := text.rstrip(_SPACE) if opening[1] else text:
            yield Token("text", text, position)
        if source.startswith("/*", opening.end()):
            position, trim = _comment(source, opening.end())
        else:
            yield Token("open", "{{", opening.start())
            position, trim = yield from _action(source, opening)
        if trim:
            position = _skip_space(source, position)
    if position < len(source):
        yield Token("text", source[position:], position)
    yield Token("eof", "", len(source))


def _skip_space(source: str, position: int) -> int:
    spaces = _SPACES.match(source, position)
    return spaces.end() if spaces else position


def _comment(source: str, start: int) -> tuple[int, bool]:
    end = source.find("*/", start + 2)
    if end < 0:
        raise ParseError("unclosed comment: expected */}}", start)
    closing = _CLOSE.match(source, end + 2)
    if not closing:
        raise ParseError("a comment must end with */}} or */ -}}", end)
    return closing.end(), bool(closing[1])


def _action(source: str, opening: re.Match[str]) -> Generator[Token, None, tuple[int, bool]]:
    """Yield an action's tokens. Return where it ends, and whether it trims what follows."""
    end = opening.end()
    while (start := _skip_space(source, end)) < len(source):
        match = _TOKEN.match(source, start)
        if not match or (match[0] == "-}}" and start == end):
            character = source[start]
            problem = "unclosed quote" if character in "\"'`" else "unexpected"
            raise ParseError(f"{problem} {character!r} in an action", start)
        token = Token(str(match.lastgroup), match[0], start, start > end)
        end = match.end()
        if token.kind in ("field", "dot", "variable", "word"):
            _check_name(source, token)
        yield token
        if token.kind == "close":
            return end, token.text == "-}}"
    raise ParseError("unclosed action: expected }}", opening.start())


def _check_name(source: str, token: Token) -> None:
    end = token.offset + len(token.text)
    if not token.text.isascii():
        # Python's \w also takes numerals such as ½, which Go does not.
        for offset, character in enumerate(token.text, token.offset):
            if not (character.isascii() or character.isalpha() or character.isdecimal()):
                raise ParseError(f"bad character {character!r} in a name", offset)
    if not _AFTER_NAME.match(source, end):
        reason = f"bad character {source[end]!r} after a name"
        if token.kind == "field" and source[end] in "-/[":
            reason += '; read such a key with index, as in: index .Labels "example.com/my-key"'
        raise ParseError(reason, end)
