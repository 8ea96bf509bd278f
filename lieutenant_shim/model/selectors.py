"""Label selectors are read, matched and spelt here, whether typed as for kubectl or written in a manifest."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.resources import Selector

_COMMA = re.compile(r",(?![^(),]*+(?:,[^(),]*+)*+\))")  # One that is not inside brackets.
_TERM = re.compile(
    r"""(?P<absent>!)\s*(?P<lacking>[\w./-]++)
      | (?P<key>[\w./-]++)
        (?: \s*(?P<sign>==|=|!=|<|>)\s*(?P<value>[\w.-]*) | \s+(?P<word>in|notin)\s*\((?P<set>.*)\) )?
    """,
    re.VERBOSE | re.ASCII,
)
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", "<": "Lt", ">": "Gt"}
_MAX_LENGTH = 4096


class Requirement(NamedTuple):
    key: str
    operator: str
    """This is `In`, `NotIn`, `Exists`, `DoesNotExist`, `Lt` or `Gt`."""
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if value is None or not value.isdecimal():
            return False
        return int(value) < int(self.values[0]) if self.operator == "Lt" else int(value) > int(self.values[0])


def labels_of(manifest: Manifest) -> dict[str, str]:
    return paths.get(manifest, "metadata", "labels") or {}


def is_key(text: str) -> bool:
    """Return whether Kubernetes takes this text as the key of a label."""
    prefix, slash, name = text.rpartition("/")
    return bool(names.LABEL_VALUE.fullmatch(name) and (not slash or names.DNS_NAME.fullmatch(prefix)))


def matches(selector: Selector, labels: Mapping[str, str]) -> bool:
    """Return whether the labels meet a manifest's selector."""
    rules = (Requirement(rule.key, rule.operator, tuple(rule.values)) for rule in selector.matchExpressions)
    return selector.matchLabels.items() <= labels.items() and all_hold(rules, labels)


def all_hold(requirements: Iterable[Requirement], labels: Mapping[str, str]) -> bool:
    return all(requirement.holds(labels) for requirement in requirements)


def spell(selector: Selector) -> str:
    """Return a manifest's selector as the `labelSelector` of a list. Its keys and values must be valid."""
    forms = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}
    return ",".join(
        [f"{key}={value}" for key, value in selector.matchLabels.items()]
        + [forms[rule.operator].format(rule.key, ",".join(rule.values)) for rule in selector.matchExpressions]
    )


def parse(selector: str) -> list[Requirement]:
    """Return the requirements of a text such as `tier=gold,zone in (a, b),!canary`, or raise `ValueError`."""
    if len(selector) > _MAX_LENGTH:
        raise ValueError(f"a label selector may have at most {_MAX_LENGTH} characters")
    return [_requirement(term.strip()) for term in _COMMA.split(selector)] if selector.strip() else []


def _requirement(term: str) -> Requirement:
    found = _TERM.fullmatch(term)
    if not found:
        raise _malformed(term, "write KEY=VALUE, KEY!=VALUE, KEY in (A,B), KEY notin (A,B), KEY or !KEY")
    if found["absent"]:
        result = Requirement(found["lacking"], "DoesNotExist")
    elif found["word"]:
        values = tuple(value.strip() for value in found["set"].split(","))
        result = Requirement(found["key"], _OPERATORS[found["word"]], values)
    elif found["sign"]:
        result = Requirement(found["key"], _OPERATORS[found["sign"]], (found["value"],))
    else:
        result = Requirement(found["key"], "Exists")

    if not is_key(result.key):
        raise _malformed(term, "a label has a key such as tier or example.com/tier")
    if not all(names.LABEL_VALUE.fullmatch(value) for value in result.values if value):
        raise _malformed(term, "a label's value is at most 63 letters, digits, '-', '_' and '.'")
    if result.operator in ("Lt", "Gt") and not result.values[0].isdecimal():
        raise _malformed(term, f"after {found['sign']} comes a whole number")
    return result


def _malformed(term: str, rule: str) -> ValueError:
    return ValueError(f"the label selector has {term[:80]!r}: {rule}")
