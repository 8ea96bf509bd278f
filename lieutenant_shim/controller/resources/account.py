"""An account makes one pass's lookups and writes as the template's ServiceAccount, and follows what it reads."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.controller.resources.discovery import Discovery, Served
from lieutenant_shim.controller.resources.watches import ReadSet, Scope, Watches
from lieutenant_shim.kube.client import APPLY_PATCH, MERGE_PATCH, Client, url
from lieutenant_shim.model import Manifest, selectors
from lieutenant_shim.model.resources import Selector
from lieutenant_shim.provisioning import refusals
from lieutenant_shim.provisioning.decision import FIELD_MANAGER
from lieutenant_shim.provisioning.world import NotYet, Ref
from lieutenant_shim.store.conflicts import if_unchanged

log = logging.getLogger(__name__)


class Account:
    def __init__(self, client: Client, discovery: Discovery, watches: Watches, reads: ReadSet) -> None:
        self.warnings: list[str] = []
        """The API server gave these warnings on the last apply."""
        self.was_forbidden = False
        self.discovery = discovery
        self._client, self._watches, self._reads = replace(client, warnings=self.warnings), watches, reads

    def served(self, ref: Ref) -> Served:
        if served := self.discovery.find(ref):
            return served
        raise self._no_kind(ref)

    def get(self, ref: Ref) -> Manifest | None:
        self._watches.follow(self._reads, ref.identity)
        live = None
        with suppress(errors.NotFound):
            live = self._call("GET", ref)
        self._saw(ref, live)
        return live

    def select(self, where: Ref, selector: Selector) -> list[Manifest]:
        self._watches.follow(self._reads, where.identity, selector)
        kind = self.served(where).kind
        try:
            listed = self._client.items(url(kind, where.namespace), {"labelSelector": selectors.spell(selector)})
            found = [{"apiVersion": kind.api_version, "kind": kind.kind} | item for item in listed]
        except errors.NotFound:
            raise self._no_kind(where) from None
        except errors.Forbidden:
            self.was_forbidden = True
            raise
        self._cover(where)
        for item in found:
            self._saw(Ref.to(item), item)
        return found

    def create(self, manifest: Manifest) -> Manifest:
        """Create an object by an apply, which raises `Conflict` if it exists, since none has this version.

        After a POST, a field that the template drops later would stay.
        """
        return self._apply(manifest, {"resourceVersion": "1"}, FIELD_MANAGER, "created")

    def update(self, manifest: Manifest, live: Manifest, manager: str) -> Manifest:
        return self._apply(manifest, {"uid": live["metadata"]["uid"]}, manager, "updated")

    def adopt(self, manifest: Manifest, live: Manifest) -> Manifest:
        """Apply to an object only if it is as it was read, since another instance may be adopting it too."""
        return self._apply(manifest, {"resourceVersion": live["metadata"]["resourceVersion"]}, FIELD_MANAGER, "adopted")

    def edit(self, live: Manifest, patch: Manifest) -> Manifest:
        """Send a merge patch, unless the object has changed since it was read."""
        ref = Ref.to(live)
        try:
            live = self._call("PATCH", ref, if_unchanged(live, patch), content_type=MERGE_PATCH)
        except (errors.Conflict, errors.NotFound):
            raise self.unwatchable(f"{ref} changed just before it was to be written") from None
        self._saw(ref, live)
        return live

    def require_valid(self, manifest: Manifest) -> None:
        """Raise what creating the object would, if its name were free. Kubernetes looks at the name last."""
        ref = Ref.to(manifest)
        with suppress(errors.AlreadyExists):
            self._client.call("POST", url(self.served(ref).kind, ref.namespace), manifest, query={"dryRun": "All"})

    def delete(self, live: Manifest) -> bool:
        """Delete the object unless it has changed since it was read, and say whether it is gone."""
        ref = Ref.to(live)
        preconditions = {key: live["metadata"][key] for key in ("uid", "resourceVersion")}
        try:
            self._call("DELETE", ref, {"preconditions": preconditions, "propagationPolicy": "Background"})
        except (errors.Conflict, errors.NotFound):
            raise self.unwatchable(f"{ref} changed just before it was to be deleted") from None
        log.info("deleted", extra={"instance": self._reads.key.name, "object": str(ref)})
        return self.get(ref) is None

    def _apply(self, manifest: Manifest, precondition: Manifest, manager: str, verb: str) -> Manifest:
        ref, body = Ref.to(manifest), manifest | {"metadata": manifest["metadata"] | precondition}
        self._watches.follow(self._reads, ref.identity)
        self.warnings.clear()
        query = {"fieldManager": manager, "force": "true"}
        try:
            live = self._call("PATCH", ref, body, query=query, content_type=APPLY_PATCH)
        except errors.NotFound as error:
            if error.details.get("kind") == "namespaces":
                raise self.unwatchable(f"there is no Namespace {ref.namespace}") from None
            raise self.unwatchable(f"{ref} refers to something missing, such as a binding's role") from None
        except errors.ShimError as error:
            if any(cause.get("reason") == "NamespaceTerminating" for cause in refusals.causes(error)):
                raise self.unwatchable(f"Namespace {ref.namespace} is being deleted") from None
            if (mended := refusals.without_refused_nulls(manifest, error)) != manifest:
                return self._apply(mended, precondition, manager, verb)
            raise refusals.as_invalid(error) from None
        self._saw(ref, live)
        log.info(verb, extra={"instance": self._reads.key.name, "object": str(ref)})
        return live

    def _call(self, method: str, ref: Ref, body: Any = None, **options: Any) -> Manifest:
        """Send a request about one object. A missing kind raises `NotYet`, and never looks like a missing object."""
        try:
            return self._client.call(method, url(self.served(ref).kind, ref.namespace, ref.name), body, **options)
        except errors.Forbidden:
            self.was_forbidden = True
            raise
        except errors.NotFound as error:
            if error.details.get("name"):
                raise
            raise self._no_kind(ref) from None

    def _saw(self, ref: Ref, live: Manifest | None) -> None:
        self._reads.saw(ref.identity, live)
        self._cover(ref)

    def _cover(self, ref: Ref) -> None:
        self._watches.cover(self._reads, Scope(self._client.user, self.served(ref).kind, ref.namespace))

    def _no_kind(self, ref: Ref) -> NotYet:
        self.discovery.forget(ref)
        meant = self.discovery.closest(ref)
        hint = f"; did you mean {meant}?" if meant else ""
        return self.unwatchable(f"Kubernetes has no kind {ref.kind} in {ref.api_version}{hint}")

    def unwatchable(self, reason: str) -> NotYet:
        """Return the error for a wait whose end no watch would show, so that the pass is tried again."""
        self._reads.unwatchable = True
        return NotYet(reason)
