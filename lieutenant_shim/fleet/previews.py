"""A preview is a dry run. This module says what it shows, and whether a later write would give the same."""

import hashlib
from typing import NamedTuple

import orjson

from lieutenant_shim.fleet import audit, inspect
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import origins
from lieutenant_shim.templating.edit import CONTENT
from lieutenant_shim.templating.library import named_by


class Result(NamedTuple):
    fields: list[origins.Field]
    """These are all values of the object as it would be, with their origins."""
    differences: list[audit.Change]
    """These fields would change, whether the request or a template changes them."""


def result(caller: Caller, outcome: Outcome) -> Result:
    """Return what a create or an update leaves, for a person to check."""
    after, overrides = outcome.manifest, [change for change in outcome.pending if change.kind == "override"]
    return Result(inspect.fields(after, caller.tenant_of(after), overrides), audit.changes(outcome.before, after))


def basis(caller: Caller, asked: object, stored: Manifest | None, tenant: str, templates: list[str]) -> str:
    """Return a digest of all that a result depends on: the request, the object, its tenant and their templates.

    Take it before the dry run, and again before the write. The result itself cannot be compared, since a template may
    use the time. A status does not count, so a cluster's reports outdate no preview.
    """
    owner = caller.tenant_of({"spec": {"tenantRef": {"name": tenant}}})
    named = [*templates, *named_by(owner or {}), names.DEFAULT_TEMPLATE]
    library = caller.library(named)
    involved = [stored, owner, *(library.family(named) if library else ())]
    contents = [[paths.get(manifest, *part) for part in CONTENT] for manifest in involved]
    return hashlib.sha256(orjson.dumps([asked, contents], option=orjson.OPT_SORT_KEYS)).hexdigest()[:20]
