"""Extended templates add these functions. They behave as Sprig's do, and `required` and `toYaml` as Helm's."""

import base64
import hashlib
import re
from collections.abc import Callable

from lieutenant_shim.gotemplate import (
    arithmetic,
    containers,
    functions,
    helm,
    plain,
    printing,
    regex,
    schema,
    unicode,
    values,
)
from lieutenant_shim.gotemplate.errors import ExecError, shorten
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def _default(budget: Budget, fallback: Value, *given: Value) -> Value:
    return given[0] if given and given[0] else fallback


def _coalesce(budget: Budget, *given: Value) -> Value:
    return next(filter(None, given), values.NIL)


def _required(budget: Budget, message: Value, value: Value) -> Value:
    values.text(message)
    if isinstance(value, values.Missing) or value == b"":
        raise _failure(message, "a required value is empty")
    return value


def _fail(budget: Budget, message: Value) -> bytes:
    raise _failure(values.text(message), "the template calls fail; only a message in plain quotes is shown")


def _failure(message: bytes, otherwise: str) -> ExecError:
    """Return the error for a template's own message. One that it computed may hold a secret, and is not shown."""
    return ExecError(shorten(message.decode(errors="replace")) if isinstance(message, values.Written) else otherwise)


def _ternary(budget: Budget, yes: Value, no: Value, condition: Value) -> Value:
    if not isinstance(condition := values.dereference(condition), bool):
        raise ExecError(f"ternary's condition must be a bool, not {values.describe(condition)}")
    return yes if condition else no


def _indent(budget: Budget, width: Value, text: Value) -> bytes:
    if values.integer(width, "the indentation") < 0:
        raise ExecError("the indentation is negative")
    text = values.text(text)
    budget.expect(len(text) + width * (text.count(b"\n") + 1))
    margin: bytes = b" " * width
    return margin + bytes(text.replace(b"\n", b"\n" + margin))


def _case(convert: Callable[[str], str]) -> Callable[..., bytes]:
    return lambda budget, text: unicode.translate(
        budget,
        values.text(text),
        lambda character: "\ufffd" if unicode.is_stray_byte(character) else convert(character),
    )


def _upper(character: str) -> str:
    """Return a character in upper case. Go maps one character to one, so ß stays."""
    return next(each for each in (character.upper(), character.title(), character) if len(each) == 1)


def _replace(budget: Budget, old: Value, new: Value, text: Value) -> bytes:
    old, new, text = values.text(old), values.text(new), values.text(text)
    places = text.count(old) if old else len(unicode.decode(text)) + 1
    budget.expect(len(text) + places * (len(new) - len(old)))
    if old:
        return bytes(text.replace(old, new))
    return unicode.encode(unicode.decode(text).replace("", unicode.decode(new)))


def _trunc(budget: Budget, count: Value, text: Value) -> bytes:
    values.integer(count, "trunc's length")
    return values.text(text)[count:] if count < 0 else values.text(text)[:count]


def _regex_replace_all(budget: Budget, pattern: Value, text: Value, replacement: Value) -> bytes:
    try:
        result = regex.replace(budget, values.text(pattern), values.text(replacement), values.text(text))
    except ValueError as error:
        raise ExecError(str(error)) from None
    return values.text(text) if result is None else result


def _regex_match(budget: Budget, pattern: Value, text: Value) -> bool:
    """Return whether the pattern matches. A bad one is an error here, while in Sprig it matches nothing."""
    try:
        return regex.matches(budget, values.text(pattern), values.text(text))
    except ValueError as error:
        raise ExecError(str(error)) from None


def _split_list(budget: Budget, separator: Value, text: Value) -> values.List:
    separator, text = values.text(separator), values.text(text)
    budget.spend(len(text))
    budget.step(text.count(separator))
    items = text.split(separator) if separator else [unicode.encode(each) for each in unicode.decode(text)]
    return containers.list_of(items)


def _join(budget: Budget, separator: Value, items: Value) -> bytes:
    if isinstance(items, values.List):
        budget.step(len(items))
        given = (item for _, item in items.entries())
    else:
        given = (item for item in [items])
    texts = (printing.text_of(budget, item) for item in given if not isinstance(item, values.Missing))
    return budget.join(texts, values.text(separator))


def _quote(budget: Budget, *items: Value) -> bytes:
    texts = (printing.text_of(budget, item) for item in items if not isinstance(item, values.Missing))
    return budget.join((unicode.quote(budget, text) for text in texts), b" ")


def _b64dec(budget: Budget, text: Value) -> bytes:
    """Decode base64 or fail. Sprig would return its error message, which must not end up in a Secret."""
    encoded = values.text(text).translate(None, b"\r\n")
    if not _BASE64.fullmatch(encoded):
        raise ExecError("b64dec's argument is not base64")
    return base64.b64decode(encoded)


EXTENDED = {
    **functions.BUILT_IN,
    **arithmetic.FUNCTIONS,
    **containers.FUNCTIONS,
    **functions.table(
        schema.STRING,
        {
            "lower": _case(lambda character: character.lower()[0]),
            "upper": _case(_upper),
            "trim": lambda budget, text: unicode.trim(values.text(text)),
            "trimPrefix": lambda budget, prefix, text: values.text(text).removeprefix(values.text(prefix)),
            "trimSuffix": lambda budget, suffix, text: values.text(text).removesuffix(values.text(suffix)),
            "replace": _replace,
            "trunc": _trunc,
            "regexReplaceAll": _regex_replace_all,
            "join": _join,
            "quote": _quote,
            "b64enc": lambda budget, text: base64.b64encode(values.text(text)),
            "b64dec": _b64dec,
            "sha256sum": lambda budget, text: hashlib.sha256(values.text(text)).hexdigest().encode(),
            "indent": _indent,
            "nindent": lambda budget, width, text: b"\n" + _indent(budget, width, text),
            "toString": printing.text_of,
            "toJson": plain.to_json,
            "toYaml": helm.to_yaml,
        },
    ),
    **functions.table(
        schema.BOOL,
        {
            "empty": lambda budget, value: not value,
            "regexMatch": _regex_match,
            "contains": lambda budget, part, text: values.text(part) in values.text(text),
            "hasPrefix": lambda budget, prefix, text: values.text(text).startswith(values.text(prefix)),
            "hasSuffix": lambda budget, suffix, text: values.text(text).endswith(values.text(suffix)),
        },
    ),
    **functions.table(schema.ARRAY, {"splitList": _split_list}),
    **functions.table(
        schema.ANY,
        {
            "default": _default,
            "coalesce": _coalesce,
            "ternary": _ternary,
            "required": _required,
            "fromJson": plain.from_json,
        },
    ),
    **functions.table(schema.ANY, {"typed": lambda budget, value: value}),
    **functions.table(schema.STRING, {"fail": _fail}, by_value=True),
}
