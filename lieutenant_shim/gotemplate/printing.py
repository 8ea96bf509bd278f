"""These are Go's `print`, `println` and `printf`. They refuse where Go would print a complaint such as `%!d`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lieutenant_shim.gotemplate import limits, times, unicode, values
from lieutenant_shim.gotemplate.errors import ExecError, LimitError, Unsupported, shorten
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

NO_VALUE = b"<no value>"
_VERBS = "sdvqxXtf"
_DIRECTIVE = re.compile(rb"%([-+# 0]*)(\*|\d*)(?:\.(\*|\d*))?(?:\[(\d{1,6})\])?(.?)", re.DOTALL)
_BACKQUOTABLE = re.compile("[^`\0-\b\n-\x1f\x7f\ufeff\udc80-\udcff]*")
_WIDEST = 1_000_000


@dataclass(frozen=True, slots=True)
class Verb:
    letter: str = "v"
    flags: str = ""
    width: int = 0
    precision: int | None = None
    label: str = "%v"
    """An error may call the verb by this label."""


_PLAIN = Verb()


def show(budget: Budget, value: Value) -> bytes:
    """Return a value as `%v` prints it."""
    return value if isinstance(value, bytes) else budget.join(pieces(budget, _PLAIN, value))


def text_of(budget: Budget, value: Value) -> bytes:
    """Return a value as Sprig turns it into a string."""
    if isinstance(value, values.Pointer) and value.type.kind == "time":
        raise ExecError("the time is nil")
    return show(budget, value)


def shown(value: Value) -> Value:
    """Return what an action or an escaper prints in place of the value."""
    return NO_VALUE if isinstance(value, values.Missing) else values.dereference(value)


def sprint(budget: Budget, *arguments: Value) -> bytes:
    def parts() -> Iterator[bytes]:
        for index, value in enumerate(arguments):
            if index and not isinstance(value, bytes) and not isinstance(arguments[index - 1], bytes):
                yield b" "
            yield show(budget, value)

    return budget.join(parts())


def sprintln(budget: Budget, *arguments: Value) -> bytes:
    return budget.join((show(budget, value) for value in arguments), b" ") + b"\n"


def sprintf(budget: Budget, layout: Value, *arguments: Value) -> bytes:
    def parts() -> Iterator[bytes]:
        for text, verb, value in directives(values.string(layout, "printf's format"), arguments):
            budget.step()
            yield text
            if verb:
                yield from pieces(budget, verb, value)

    return budget.join(parts())


def directives(layout: bytes, arguments: Sequence[Value]) -> Iterator[tuple[bytes, Verb | None, Value]]:
    """Yield each run of text in a format, with the verb that follows it and that verb's argument."""
    position = used = 0
    reordered = False

    def take() -> Value:
        nonlocal used
        if not 0 <= used < len(arguments):
            raise Unsupported("printf has too few arguments for its format")
        used += 1
        return arguments[used - 1]

    def size(spelt: bytes) -> int:
        number = take() if spelt == b"*" else int(spelt.lstrip(b"0")[:9] or 0)
        if not isinstance(number, int) or isinstance(number, bool):
            raise Unsupported(f"printf's * needs an int, not {values.describe(number)}")
        if abs(number) > _WIDEST:
            raise LimitError(f"a width or precision in printf is over the limit of {_WIDEST:,}")
        return number

    for match in _DIRECTIVE.finditer(layout):
        text, position = layout[position : match.start()], match.end()
        flags, letter = match[1].decode(), match[5].decode("latin-1")
        label = shorten(match[0].decode(errors="replace")) if isinstance(layout, values.Written) else "a verb"
        width, precision = size(match[2]), None if match[3] is None else size(match[3])
        if precision and precision < 0:
            raise Unsupported("printf's precision is negative")
        if match[4]:
            used, reordered = int(match[4]) - 1, True
        if letter == "%":
            yield text + b"%", None, None
            continue
        if not letter or letter not in _VERBS or (letter == "v" and "#" in flags):
            raise Unsupported(f"printf: {label} is not supported; the verbs are %s %d %v %q %x %X %t %f %%")
        flags = "".join(set(flags.replace("+", "") if letter == "v" else flags)) + "-" * (width < 0)
        yield text, Verb(letter, flags, abs(width), precision, label), take()
    if used < len(arguments) and not reordered:
        raise Unsupported("printf has more arguments than its format uses")
    yield layout[position:], None, None


def pieces(budget: Budget, verb: Verb, value: Value, depth: int = 0) -> Iterator[bytes]:
    """Yield a value's text under a verb, which applies to each element of a map or list."""
    if isinstance(value, values.Map | values.List):
        limits.check_depth(depth + 1, "the nesting of a value")
        budget.step(len(value))
        is_map = isinstance(value, values.Map)
        yield b"map[" if is_map else b"["
        for index, (key, item) in enumerate(value.entries()):
            if index:
                yield b" "
            if is_map:
                yield _scalar(budget, verb, key) + b":"
            yield from pieces(budget, verb, item, depth + 1)
        yield b"]"
    elif depth and isinstance(value, values.Missing):
        yield b"<nil>"
    else:
        yield _scalar(budget, verb, value)


def _scalar(budget: Budget, verb: Verb, value: Value) -> bytes:
    budget.expect(verb.width)
    budget.step(values.weight(value) + (verb.precision or 0) // 256)
    letter = verb.letter
    if isinstance(value, values.Month) and letter != "d":
        value = times.MONTHS[value - 1].encode()
    elif isinstance(value, values.Struct):
        if value.type.kind != "time":
            raise Unsupported(f"printing a whole {value.type.name} is not supported; name one of its fields")
        value = times.format(value.data)
    match value:
        case bytes() if letter in "svqxX":
            return _pad(verb, _string(budget, verb, value))
        case bool():
            if letter in "tv":
                return _pad(verb, b"true" if value else b"false")
        case int() if letter in "dvxX":
            return _integer(verb, value)
        case int() if letter == "q":
            character = chr(value) if 0 <= value < 0xD800 or 0xE000 <= value < 0x110000 else "\ufffd"
            return _pad(verb, unicode.quote(budget, character.encode(), "'", ascii_only="+" in verb.flags))
        case float() if letter in "fv":
            return _float(verb, value)
        case values.Missing() | values.Pointer() if letter == "v" and _prints_as_nil(value, verb):
            return _pad(verb, b"<nil>")
    raise Unsupported(f"printing {values.describe(value)} with {verb.label} is not supported")


def _prints_as_nil(value: values.Missing | values.Pointer, verb: Verb) -> bool:
    """Return whether a value prints as nil, and not as an address or through its type's `String` method."""
    if isinstance(value, values.Missing):
        return True
    own_text = value.type.kind == "struct" and "String" in value.type.refused
    return not value and not own_text and not verb.width and verb.precision is None


def _pad(verb: Verb, text: bytes, filler: bytes | None = None) -> bytes:
    if not verb.width:
        return text
    missing = verb.width - len(unicode.decode(text))
    if "-" in verb.flags:
        return text + b" " * missing
    return (filler or (b"0" if "0" in verb.flags else b" ")) * missing + text


def _string(budget: Budget, verb: Verb, text: bytes) -> bytes:
    if verb.letter in "xX":
        text = text[: verb.precision]
        budget.expect(2 * len(text))
        digits = text.hex(" ") if " " in verb.flags else text.hex()
        if "#" in verb.flags and digits:
            digits = "0x" + digits.replace(" ", " 0x")
        return (digits.upper() if verb.letter == "X" else digits).encode()
    if verb.precision is not None:
        text = unicode.encode(unicode.decode(text)[: verb.precision])
    if verb.letter != "q":
        return text
    if "#" in verb.flags and _BACKQUOTABLE.fullmatch(unicode.decode(text)):
        return b"`" + text + b"`"
    return unicode.quote(budget, text, ascii_only="+" in verb.flags)


def _sign(verb: Verb, negative: bool) -> str:
    return "-" if negative else "+" if "+" in verb.flags else " " if " " in verb.flags else ""


def _zero_filled(verb: Verb, sign: str, digits: str) -> str:
    return digits.zfill(verb.width - len(sign)) if "0" in verb.flags and "-" not in verb.flags else digits


def _integer(verb: Verb, number: int) -> bytes:
    if verb.precision == 0 and number == 0:
        return b" " * verb.width
    sign, hexadecimal = _sign(verb, number < 0), verb.letter in "xX"
    digits = format(abs(number), verb.letter if hexadecimal else "d")
    digits = _zero_filled(verb, sign, digits) if verb.precision is None else digits.zfill(verb.precision)
    prefix = "0" + verb.letter if hexadecimal and "#" in verb.flags else ""
    return _pad(verb, (sign + prefix + digits).encode(), b" ")


def _float(verb: Verb, number: float) -> bytes:
    if verb.letter == "f":
        precision = 6 if verb.precision is None else verb.precision
        digits = format(abs(number), f"{'#' * ('#' in verb.flags)}.{precision}f")
    elif verb.precision is None:
        digits = shortest(abs(number), range(-4, 6))
    else:
        digits = format(abs(number), f".{verb.precision}g")
    sign = _sign(verb, repr(number).startswith("-"))
    return _pad(verb, (sign + _zero_filled(verb, sign, digits)).encode())


def shortest(number: float, plain_exponents: range) -> str:
    """Return the fewest digits that identify a float, with an exponent only outside the range."""
    exact = Decimal(repr(number)).normalize()
    if exact.adjusted() in plain_exponents:
        return f"{exact:f}"
    return f"{exact.scaleb(-exact.adjusted()):f}e{exact.adjusted():+03}"
