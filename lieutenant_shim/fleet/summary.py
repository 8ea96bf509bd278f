"""A Summary holds what the table and the phase need of an object. A list keeps one for each, so it is small."""

import sys
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths, times
from lieutenant_shim.templating import managers, provenance, repositories

Obstacle = Literal["", "waiting", "deferred", "no-url", "no-url-yet"]
Install = Literal["no-token", "unused", "expired", "installed"]

_LONGEST_VERSION = 100


class Summary(NamedTuple):
    uid: str
    created: str
    last_compile: str
    kubernetes_version: str
    obstacle: Obstacle
    install: Install
    valid_until: str
    """An unused install URL expires at this time."""

    @classmethod
    def of(cls, manifest: Manifest) -> "Summary":
        metadata, status = manifest["metadata"], manifest.get("status") or {}
        token = status.get("bootstrapToken") or {}
        install = "installed" if status.get("facts") else _install(token)
        return cls(
            metadata.get("uid", ""),
            _stamp(metadata.get("creationTimestamp")),
            _stamp(paths.get(status, "compileMeta", "lastCompile")),
            sys.intern(_version(paths.get(status, "facts", "kubernetesVersion") or "")[:_LONGEST_VERSION]),
            _obstacle(manifest),
            install,
            _stamp(token.get("validUntil")) if install == "unused" else "",
        )


def _obstacle(manifest: Manifest) -> Obstacle:
    with suppress(errors.TemplateError):  # A newer release has filled it.
        state = provenance.read(manifest).state
        if state == "waiting":
            return "waiting"
        if state == "deferred" and not managers.entries(manifest, managers.OPERATOR):
            return "deferred"
    if paths.get(manifest, *repositories.URL):
        return ""
    is_managed = repositories.repo_type([manifest.get("spec")]) == "auto"
    return "no-url-yet" if is_managed and repositories.is_located(manifest) else "no-url"


def _install(token: Manifest) -> Install:
    """Return what became of a bootstrap token. We set a used one to false, and the operator drops that field."""
    if not token.get("token"):
        return "no-token"
    if token.get("tokenValid"):
        return "unused"
    was_used = "tokenValid" in token or _stamp(token.get("validUntil")) > times.stamp(times.now())
    return "installed" if was_used else "expired"


def _version(reported: str) -> str:
    """Return a version such as `v1.30.2-eks-1`. Steward reports the API server's whole answer, as JSON."""
    found: Any = reported
    with suppress(ValueError):
        found = decoded if isinstance(decoded := orjson.loads(reported), dict | str | None) else reported
    if not isinstance(found, dict):
        return found or ""
    major, minor = found.get("major"), found.get("minor")
    return str(found.get("gitVersion") or (f"v{major}.{minor}" if major and minor else ""))


def _stamp(text: str | None) -> str:
    """Return a time in UTC and whole seconds, in which form times sort as text."""
    with suppress(ValueError):
        return times.stamp(times.parse(text or ""))
    return ""
