"""Puts the manifests of a backup into a store. It only ever adds, so it can be run again."""

from collections.abc import Sequence
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.fleet import backup, commit
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.store.conflicts import retry_on_conflict
from lieutenant_shim.templating import repositories

UNFINISHED = "lieutenant-shim.dev/importing"
"""Marks a cluster until its spent token is stored.

Kubernetes takes an object and its status in two writes, and between them the controller or the operator may issue
a token. After an interruption, only this annotation tells such a token from one that somebody asked for.
"""

Result = Literal["copy", "finish", "present", "differs"]
"""`finish` is a copy that an interruption left without its status."""

_TOKEN = ("status", "bootstrapToken")


class Restore:
    def __init__(self, store: Store, manifests: Sequence[Manifest], *, apply: bool) -> None:
        """Fails at once if the store is out of reach, or lacks a CRD."""
        self._store, self._apply, self._author = store, apply, commit.Author(store, "import")
        self.problems: list[Problem] = []
        """The store's warnings collect here."""
        self.manifests = backup.in_order(map(backup.portable, manifests))
        wanted = set(map(names.describe, self.manifests))
        self._present = {
            names.describe(stored): stored
            for kind in backup.KINDS.values()
            for stored in store.scan(kind)
            if names.describe(stored) in wanted
        }

    def run(self, manifest: Manifest) -> Result:
        kind, name = backup.KINDS[manifest["kind"]], names.name_of(manifest)
        try:
            if present := self._present.get(names.describe(manifest)):
                return self._compare(manifest, present)
            if self._apply:
                self._create(manifest)
        except errors.Conflict:  # Somebody wrote after the list was read.
            return retry_on_conflict(self._store, lambda: self._compare(manifest, self._store.get(kind, name)))
        return "copy"

    def _create(self, manifest: Manifest) -> None:
        marked = {"metadata": {"annotations": {UNFINISHED: "true"}}}
        with self._store.transaction():
            copy = paths.patched(manifest, marked) if paths.get(manifest, *_TOKEN) else manifest
            created = self._noted(commit.create(self._author, copy))
            if "status" in manifest:  # The store may have failed to add it, and has then only warned.
                self._compare(manifest, created)

    def _compare(self, manifest: Manifest, present: Manifest) -> Result:
        spec = present.get("spec") or {}
        unfinished = paths.get(present, "metadata", "annotations", UNFINISHED)
        # The operator may have added to our copy, but anything else is somebody's edit, or somebody else's object.
        if not unfinished and paths.without_zeros(paths.patched(spec, manifest["spec"])) != paths.without_zeros(spec):
            return "differs"
        there = present.get("status") or {}
        missing = {
            key: value
            for key, value in manifest.get("status", {}).items()
            if value and not paths.without_zeros(there.get(key)) and there.get(key) != value
        }
        spent = paths.get(manifest, *_TOKEN)
        if unfinished and spent and paths.get(present, *_TOKEN) != spent:
            missing["bootstrapToken"] = spent | {"token": None}
        if missing and self._apply:
            present = self._noted(commit.update(self._author, present, paths.patched(present, {"status": missing})))
        if unfinished and self._apply:
            finished = paths.patched(present, {"metadata": {"annotations": {UNFINISHED: None}}})
            self._noted(commit.update(self._author, present, finished, merge=True))
        return "finish" if missing or unfinished else "present"

    def _noted(self, outcome: Outcome) -> Manifest:
        self.problems += outcome.problems
        return outcome.manifest


def has_managed_repository(manifest: Manifest) -> bool:
    """Whether an operator would make one. It takes a URL for a managed repository too, unless told otherwise."""
    type_ = repositories.repo_type([manifest["spec"]]) or ("auto" if manifest["spec"].get("gitRepoURL") else "")
    return manifest["kind"] != names.TENANT_TEMPLATE.kind and type_ == "auto"
