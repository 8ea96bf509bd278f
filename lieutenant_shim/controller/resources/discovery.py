"""Discovery finds out which kinds the API server has, and where. A missing kind is asked for again each time."""

import difflib
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client
from lieutenant_shim.model.names import Kind
from lieutenant_shim.provisioning.world import Ref


class Served(NamedTuple):
    kind: Kind
    namespaced: bool


class Discovery:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._known: dict[tuple[str, str], Served] = {}

    def find(self, ref: Ref) -> Served | None:
        if (ref.api_version, ref.kind) not in self._known:
            with suppress(errors.NotFound):
                listed = self._client.call("GET", f"/{'apis' if ref.group else 'api'}/{ref.api_version}")
                for each in listed.get("resources") or ():
                    if "/" not in each["name"]:
                        kind = Kind(ref.api_version, each["kind"], each["name"])
                        self._known[kind.api_version, kind.kind] = Served(kind, each["namespaced"])
        return self._known.get((ref.api_version, ref.kind))

    def in_any_version(self, ref: Ref) -> Ref | None:
        """Return the same object in a version that is served, or None if its kind is gone, and so the object too."""
        if self.find(ref):
            return ref
        with suppress(errors.NotFound):
            for version in self._client.call("GET", f"/apis/{ref.group}")["versions"] if ref.group else ():
                if self.find(other := ref._replace(api_version=version["groupVersion"])):
                    return other
        return None

    def closest(self, ref: Ref) -> str:
        """Return the kind that a missing one may be a misspelling of."""
        known = {kind.lower(): kind for version, kind in list(self._known) if version == ref.api_version}
        return next((known[close] for close in difflib.get_close_matches(ref.kind.lower(), known, 1, 0.85)), "")

    def forget(self, ref: Ref) -> None:
        self._known.pop((ref.api_version, ref.kind), None)
