"""This edit gives objects another Secret for the same Git server."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from lieutenant_shim import errors
from lieutenant_shim.fleet.edits.subject import Subject, split
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating import provenance, repositories


@dataclass(frozen=True)
class Rotate:
    old: str
    new: str

    @classmethod
    def parse(cls, text: str, store: Store) -> Self:
        old, new = split(text, "--rotate-secret", "OLD=NEW")
        for name in (old, new):
            if not names.DNS_NAME.fullmatch(name):
                raise errors.BadRequest(f"{name[:100]!r} cannot be the name of a Secret")
        if not store.is_local:
            with suppress(errors.Forbidden):  # A rollout does not need the right to read Secrets.
                _check_same_server(store, old, new)
        return cls(old, new)

    def apply(self, subject: Subject) -> bool:
        record = subject.record
        fields = [path for path in repositories.SECRETS if subject.get(path) == self.old]
        for path in fields:
            subject.assign(path, self.new)
            if path in record.sources:
                record.give(path, record.sources[path]._replace(digest=provenance.digest(self.new)))
        if is_recorded := record.secret == self.old:
            record.secret = self.new
            subject.notes += [] if fields else [f"its record names the Secret {self.new}"]
        if subject.kind == names.TENANT.kind:
            subject.problems += self._still_given(subject.trial().manifest)
        return bool(fields) or is_recorded

    def unmatched(self) -> str:
        return f"No selected object names the Secret {self.old}."

    def _still_given(self, completed: Manifest) -> Iterator[Problem]:
        """Yield a problem for each field that a template gives the old Secret again, or whose string computes it."""
        sources = provenance.read(completed).filled()
        for path in repositories.SECRETS:
            if self.old in re.findall(r"[\w.-]+", paths.get(completed, *path) or ""):
                template = sources[path].template if path in sources else ""
                giver = f"the template {template}" if template else "its string"
                yield Problem(path, f"{giver} still gives {self.old}: edit it first", "old-secret", template=template)


def _check_same_server(store: Store, old: str, new: str) -> None:
    """Raise if the old Secret is there, and the new one is missing or is for another server."""
    found = {names.name_of(secret): _endpoint(secret) for secret in store.get_each(names.SECRET, (old, new))}
    if old in found and new not in found:
        raise errors.BadRequest(f"there is no Secret {new} beside {old}: create it first")
    if old in found and found[old] != found[new]:
        raise errors.BadRequest(
            f"the Secrets {old} and {new} differ in their endpoint, so the operator would make new repositories"
        )


def _endpoint(secret: Manifest) -> bytes:
    return base64.b64decode(paths.get(secret, "data", "endpoint") or "").rstrip(b"/")
