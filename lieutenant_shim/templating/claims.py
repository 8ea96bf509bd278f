"""This module tells which repositories an object uses, and when two objects would share one."""

import posixpath
import re
import sys
from typing import NamedTuple
from urllib.parse import unquote

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import repositories

_KINDS = {kind.kind: kind for kind in (names.TENANT, names.CLUSTER)}
FIELDS = (repositories.URL, repositories.PATH, repositories.NAME, repositories.SECRET_NAME)
_URL = re.compile(
    r"""(?P<scheme>[\w+]+://)? (?:[^/]*@)? (?P<host>\[[^\]]*\]|[^/:]*)
        (?(scheme)(?::\d*)?|:?) (?P<path>[^?#]*) .*""",
    re.VERBOSE | re.DOTALL,
)


class Claim(NamedTuple):
    """A Claim says that an object uses a repository, in words that do not depend on how its URL is spelt."""

    kind: Kind
    name: str
    path: str
    host: str
    secret: str
    """A managed repository has no URL at first, and then only its Secret tells on which server it is."""
    exclusive: bool
    """A claim is exclusive except for an unmanaged tenant, whose repository nothing overwrites or deletes."""

    def clashes(self, other: "Claim") -> bool:
        """Tell whether two objects claim one repository. Servers count as the same unless they are known to differ."""
        if self.path != other.path or (self.kind, self.name) == (other.kind, other.name):
            return False
        known = [(a, b) for a, b in ((self.host, other.host), (self.secret, other.secret)) if a and b]
        return (self.exclusive or other.exclusive) and (not known or any(a == b for a, b in known))

    def shared_with(self, owner: str) -> Problem:
        """Return the problem that this claim has because of another owner."""
        reason = f"the repository {self.path} is also that of {owner}, and they would overwrite each other's files"
        return Problem(
            repositories.NAME if self.secret or not self.host else repositories.URL, reason, "shared-repository"
        )


def of(manifest: Manifest | None) -> tuple[Claim, ...]:
    """Return an object's claims. It has two if its URL names another repository than the operator would manage."""
    if not manifest or not (kind := _KINDS.get(manifest["kind"])):
        return ()
    url, group, name, secret = (str(paths.get(manifest, *field) or "").strip() for field in FIELDS)
    managed = repositories.repo_type([manifest.get("spec")]) == "auto"
    parts = _URL.fullmatch(url)
    host, at_url = (parts["host"].lower().rstrip("."), _tidy(unquote(parts["path"]))) if parts else ("", "")
    location = _tidy(f"{group}/{name}") if managed and group and name else ""
    return tuple(
        Claim(
            kind,
            names.name_of(manifest),
            path,
            sys.intern(host) if path == at_url else "",
            sys.intern(secret) if path == location else "",
            bool(location) or kind == names.CLUSTER,
        )
        for path in sorted({at_url, location} - {""})
    )


def _tidy(path: str) -> str:
    return posixpath.normpath(f"/{path}").strip("/").lower().removesuffix(".git")
