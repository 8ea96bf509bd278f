"""Go's regular expressions run on RE2 here, which takes linear time whatever the pattern."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lieutenant_shim.gotemplate import unicode
from lieutenant_shim.gotemplate.errors import Error
from lieutenant_shim.gotemplate.limits import Budget

_REFERENCE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)\})")
_ESCAPE = re.compile(rb"\\Q.*?(?:\\E|\Z)|\\.", re.DOTALL)
_NUMBER = re.compile(r"0|[1-9][0-9]{0,7}")


def regex_replace(pattern: str, replacement: str, text: str) -> str | None:
    """Replace every match, with `${1}` or `${name}` for a group. Return None if nothing matches.

    Raises ValueError for a bad pattern, or a result over the limits.
    """
    try:
        result = replace(Budget(), pattern.encode(), replacement.encode(), text.encode())
        return None if result is None else unicode.storable(result)
    except Error as error:
        raise ValueError(error.reason) from None


def regex_fullmatch(pattern: str, text: str) -> bool:
    """Return whether the whole text matches. Raise ValueError for a bad pattern, or for work over the limits."""
    try:
        return matches(Budget(), pattern.encode(), text.encode(), whole=True)
    except Error as error:
        raise ValueError(error.reason) from None


def matches(budget: Budget, pattern: bytes, text: bytes, *, whole: bool = False) -> bool:
    compiled = _paid_for(budget, pattern)
    budget.step(len(text) * compiled.programsize // 4096)
    return bool(compiled.fullmatch(text) if whole else compiled.search(text))


def replace(budget: Budget, pattern: bytes, replacement: bytes, text: bytes) -> bytes | None:
    compiled = _paid_for(budget, pattern)
    budget.step(replacement.count(b"$"))
    # Literal text, then the three groups of a reference, and so on.
    template = _REFERENCE.split(unicode.decode(replacement))
    names = compiled.groupindex
    matched = False

    def parts() -> Iterator[bytes]:
        nonlocal matched
        position = copied = 0
        while position <= len(text):
            # Each search may read the rest of the text with every instruction of the program.
            budget.step(1 + len(template) // 4 + (len(text) - position + 256) * compiled.programsize // 4096)
            match = compiled.search(text, position)
            if not match:
                break
            matched = True
            yield text[copied : match.start()]
            # Go skips an empty match that touches the match before it.
            if match.end() > copied or match.start() == 0:
                yield from _expand(template, match, names)
            copied = match.end()
            character = unicode.encode(unicode.decode(text[position : position + 4])[:1])
            position = max(copied, position + (len(character) or 1))
        yield text[copied:]

    result = budget.join(parts())
    return result if matched else None


def _expand(template: list[str], match: Any, names: dict[bytes, int]) -> Iterator[bytes]:
    yield unicode.encode(template[0])
    for index in range(1, len(template), 4):
        dollar, bare, braced, text = template[index : index + 4]
        name = bare or braced
        if dollar:
            yield b"$"
        else:
            group = int(name) if _NUMBER.fullmatch(name) else names.get(name.encode())
            if group is not None and group <= match.re.groups:
                yield match[group] or b""
        yield unicode.encode(text)


def _paid_for(budget: Budget, pattern: bytes) -> Any:
    budget.step(len(pattern))
    compiled = _small(pattern) or _large(pattern)
    if not compiled:
        raise ValueError("bad regular expression: pattern too large")
    budget.step(compiled.programsize // 16)
    return compiled


@lru_cache(maxsize=16)
def _small(pattern: bytes) -> Any:
    return _compile(pattern, 1024 * 1024)


@lru_cache(maxsize=2)
def _large(pattern: bytes) -> Any:
    r"""Compile a pattern that needs more room, such as `\pL{1,63}`. Few of those are kept."""
    return _compile(pattern, 6 * 1024 * 1024)


def _compile(pattern: bytes, memory: int) -> Any:
    """Compile a pattern, or return None if it does not fit in this much memory."""
    import re2  # Most processes never need it.

    if rb"\C" in _ESCAPE.findall(pattern):  # Any one byte, which RE2 has and Go lacks.
        raise ValueError("bad regular expression: invalid escape sequence")
    options = re2.Options()
    options.log_errors = False
    options.max_mem = memory
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        # What follows the colon is a piece of the pattern, which may have come from the data.
        problem = error.args[0].partition(b":")[0].decode()
        if problem.startswith("pattern too large"):
            return None
        raise ValueError(f"bad regular expression: {problem}") from None
    finally:
        re2.purge()  # Its own cache could hold 128 times `max_mem`.
