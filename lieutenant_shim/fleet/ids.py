"""This module makes the ids of tenants and clusters, and checks those that callers give."""

import secrets

from lieutenant_shim import errors
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem

_ADJECTIVES = """
    agile amber ample azure balmy brave breezy bright brisk calm candid civil clear clever coral cosy crisp dapper
    deft eager early even fair fleet fond frank fresh gentle glad golden grand hardy hazel honest humble ivory jolly
    keen kind level lively lucid lunar mellow merry mild modest neat nimble noble olive placid plucky polar prompt
    quiet rapid rustic serene silver solar steady sunny tidy"""
_NOUNS = """
    acorn alder anchor aspen badger basin beacon beech birch bison brook canyon cedar cliff clover comet cove crane
    creek delta dune elm ember falcon fern finch fjord glade grove harbor heath heron island juniper lagoon larch
    lark linden lynx maple marsh meadow mesa moss oak orchard otter pebble pine plover prairie quartz raven reef
    ridge river robin sedge spruce summit thicket tundra valley willow"""


def generate(kind: Kind) -> str:
    adjective, noun = (secrets.choice(words.split()) for words in (_ADJECTIVES, _NOUNS))
    return prefixed(kind, f"{adjective}-{noun}-{1000 + secrets.randbelow(9000)}")


def prefixed(kind: Kind, given: str) -> str:
    prefix = "t-" if kind == names.TENANT else "c-"
    return given if given.startswith(prefix) else prefix + given


def candidates(kind: Kind, given: str) -> list[str]:
    """Return the names that an id may stand for, the exact one first."""
    return list(dict.fromkeys((given, prefixed(kind, given))))


def for_new(kind: Kind, given: str) -> str:
    if not names.DNS_LABEL.fullmatch(name := prefixed(kind, given)):
        reason = _fault("id", given)
        raise errors.BadRequest(reason, problems=[Problem(("id",), reason, "bad-request")])
    return name


def existing(given: str, what: str = "id") -> str:
    """Return an id if an object can have it. One made with kubectl may have any name that Kubernetes takes."""
    if not names.DNS_NAME.fullmatch(given):
        raise errors.BadRequest(_fault(what, given))
    return given


def _fault(what: str, given: str) -> str:
    rule = "lower-case letters, digits and '-', ending in a letter or digit"
    return f"{what} {given[:80]!r} is not valid: use {rule}, and at most 63 with the prefix"
