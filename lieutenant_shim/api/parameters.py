"""This module reads a request's query and preconditions. What a route does not understand, it refuses."""

import re

from falcon import Request

from lieutenant_shim import errors
from lieutenant_shim.fleet import versions
from lieutenant_shim.model import names

SELECTION = ("tenant", "cluster", "template", "fact", "labelSelector")


def check(req: Request, *known: str) -> None:
    """Raise `BadRequest` for a parameter that is neither among these nor one that every route takes."""
    by_folded = {_fold(name): name for name in (*known, "dryRun", "pretty")}
    for key in req.params:
        if _fold(key) not in by_folded:
            hint = names.nearest(key, by_folded.values()) or f"; this route takes {', '.join(by_folded.values())}"
            raise errors.BadRequest(f"unknown parameter {key[:100]!r}, so nothing was done{hint}")


def every(req: Request, name: str) -> list[str]:
    """Return the values of a parameter, whose name counts in any case, and with or without `-` and `_`."""
    found = (value for key, value in req.params.items() if _fold(key) == _fold(name))
    return [item.strip() for value in found for item in ([value] if isinstance(value, str) else value)]


def one(req: Request, name: str, *choices: str) -> str:
    """Return the value of a parameter that can be given once, or ''."""
    found = every(req, name)
    if len(found) > 1:
        raise errors.BadRequest(f"the parameter {name} is given twice")
    if not found or not choices:
        return "".join(found)
    for choice in choices:
        if choice.lower() == found[0].lower():
            return choice
    raise errors.BadRequest(f"the parameter {name} should be {' or '.join(filter(None, choices))}")


def is_dry_run(req: Request) -> bool:
    return bool(one(req, "dryRun", "All"))


def expected_versions(req: Request) -> versions.Expected:
    """Return the versions in a write's `If-Match`. A weak tag counts, since a proxy that compresses weakens ours."""
    if req.get_header("If-None-Match") is not None:
        raise errors.BadRequest("a write takes no If-None-Match: use POST to create an object only if it is absent")
    return None if req.get_header("If-Match") is None else [str(tag) for tag in req.if_match or ()]


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
