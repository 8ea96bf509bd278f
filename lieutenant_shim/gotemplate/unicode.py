"""To Go, a string is bytes, and each byte that is not UTF-8 counts as one character."""

import re
from collections.abc import Callable

from lieutenant_shim.gotemplate.errors import Unsupported
from lieutenant_shim.gotemplate.limits import Budget

_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ESCAPES = dict(zip("\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True))
# The printable characters that Go's Unicode 15 has and Python 3.11's Unicode 14 lacks.
_NEW = (
    "CF3 ECE 10EFD-10EFF 1123F-11241 11B00-11B09 11F00-11F10 11F12-11F3A 11F3E-11F59 1342F 13440-13455 "
    "1B132 1B155 1D2C0-1D2D3 1DF25-1DF2A 1E030-1E06D 1E08F 1E4D0-1E4F9 1F6DC 1F774-1F776 1F77B-1F77F "
    "1F7D9 1FA75-1FA77 1FA87-1FA88 1FAAD-1FAAF 1FABB-1FABD 1FABF 1FACE-1FACF 1FADA-1FADB 1FAE8 "
    "1FAF7-1FAF8 2B739 31350-323AF "
)
_IS_NEW = re.compile(f"[{re.sub('([0-9A-F]+) ?', lambda code: chr(int(code[1], 16)), _NEW)}]")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def storable(text: bytes | bytearray) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise Unsupported("the result is not valid UTF-8, so it cannot be stored") from None


def is_stray_byte(character: str) -> bool:
    return "\udc80" <= character <= "\udcff"


def is_printable(character: str) -> bool:
    return character.isprintable() or bool(_IS_NEW.match(character))


def trim(text: bytes) -> bytes:
    return encode(decode(text).strip(_WHITE_SPACE))


def translate(budget: Budget, text: bytes, convert: Callable[[str], str]) -> bytes:
    """Convert each character. Go in pieces, to stop early when the result is too long."""
    characters = decode(text)
    pieces = (characters[start : start + 4096] for start in range(0, len(characters), 4096))
    return budget.join(encode(piece.translate({ord(each): convert(each) for each in set(piece)})) for piece in pieces)


def quote(budget: Budget, text: bytes, mark: str = '"', *, ascii_only: bool = False) -> bytes:
    """Return the text as a Go literal between these quotation marks."""

    def escape(character: str) -> str:
        code = ord(character)
        if character == mark or character in _ESCAPES:
            return "\\" + _ESCAPES.get(character, mark)
        if (code < 0x80 or not ascii_only) and is_printable(character):
            return character
        if code < 0x80 or is_stray_byte(character):
            return f"\\x{code & 0xFF:02x}"
        return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

    return mark.encode() + translate(budget, text, escape) + mark.encode()
