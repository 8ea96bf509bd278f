"""The audit trail is one line in the log for each write, with every changed field but never a secret."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lieutenant_shim.model import Manifest, masking, names, paths
from lieutenant_shim.templating.edit import CONTENT

log = logging.getLogger(__name__)

_TOKEN = ("status", "bootstrapToken", "token")
_BOOKKEEPING = {
    ("metadata", "labels", names.TENANT_LABEL),
    *(("metadata", "annotations", key) for key in (names.SOURCES, names.IMPORTING, names.LAST_APPLIED)),
}
_LOGIN = re.compile(r"(?<=://)[^/@\s:]*:[^/\s]*(?=@)|(?:(?<=http://)|(?<=https://))[^/\s]+(?=@)")


class Change(NamedTuple):
    path: paths.Path
    old: Any
    new: Any

    def shown(self) -> Manifest:
        """Return the field with its values as they may be shown. One that is absent is left out."""
        hidden = [value and masking.MASK for value in self[1:]] if self.path == _TOKEN else masking.hide(*self)
        values = zip(("old", "new"), map(_without_logins, hidden), strict=True)
        return {"field": paths.dotted(self.path)} | {key: value for key, value in values if value is not None}


def changes(before: Manifest | None, after: Manifest | None) -> list[Change]:
    """Return the fields that differ in the spec, the labels, the annotations and the status. A list is one field."""
    parts = (_between(paths.get(before, *part), paths.get(after, *part), part) for part in (*CONTENT, ("status",)))
    return [change for part in parts for change in part if change.path not in _BOOKKEEPING]


def write(
    before: Manifest | None, after: Manifest | None, changed: list[Change], *, user: str, via: str, dry_run: bool
) -> None:
    """Log one write."""
    if log.isEnabledFor(logging.INFO):
        verb = "delete" if not after else "update" if before else "create"
        line = {"user": user, "via": via, "verb": verb, "object": names.describe(after or before or {})}
        log.info("audit", extra=line | {"dryRun": dry_run, "changes": [change.shown() for change in changed]})


def _between(old: Any, new: Any, path: paths.Path) -> Iterator[Change]:
    if old == new:
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for key in sorted(old.keys() | new.keys()):
            yield from _between(old.get(key), new.get(key), (*path, key))
    else:
        yield Change(path, old, new)


def _without_logins(value: Any) -> Any:
    """Hide the password or token that a repository's URL may hold before its host."""
    return _LOGIN.sub(masking.MASK, value) if isinstance(value, str) and "@" in value else value
