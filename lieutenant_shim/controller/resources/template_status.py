"""This module reconciles a ResourceTemplate itself: its finalizer, a request to prune, and its status."""

import difflib
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources import cascade, conditions
from lieutenant_shim.controller.resources.cached import Summary, Template
from lieutenant_shim.controller.resources.inventory import asks_to_prune, describe_leftovers
from lieutenant_shim.kube.client import MERGE_PATCH, Client, url
from lieutenant_shim.model import Manifest, names, paths, resources, selectors
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.store.conflicts import if_unchanged

_TRIES = 5


class Templates:
    def __init__(self, client: Client, cache: Cache) -> None:
        self._client, self._cache = client, cache
        self._with_dependent: dict[str, str] = {}
        """For each template's name, this has the UID that is known to have its dependent."""

    def reconcile(self, name: str) -> None:
        template = self._cache.template(name)
        if not template:
            self._with_dependent.pop(name, None)
            return
        if not template.deleted and self._with_dependent.get(name) != template.uid:
            cascade.add_dependent(self._client, template)
            self._with_dependent[name] = template.uid
        finalizers = template.manifest["metadata"].get("finalizers", [])
        # Either means that the template has changed, and the change brings us back here.
        with suppress(errors.Conflict, errors.NotFound):
            if not template.deleted and not template.guarded:
                self._patch(template, {"metadata": {"finalizers": [*finalizers, resources.FINALIZER]}})
            elif asks_to_prune(template.manifest):
                self._pass_on_prune(template)
            elif template.deleted and template.guarded and not self._has_work_left(template):
                cascade.remove_dependent(self._client, template)
                others = [each for each in finalizers if each != resources.FINALIZER]
                self._patch(template, {"metadata": {"finalizers": others}})
            else:
                hint = _why_nobody(template, self._cache.owners_of(template.owner_kind))
                leftovers = [name for each in self._stored(template) for name in each.leftovers]
                status = _status(template, self._summaries(template), sorted(leftovers), hint)
                if status != template.manifest.get("status"):
                    self._patch(template, {"status": status}, "status")

    def _pass_on_prune(self, template: Template) -> None:
        """Move the annotation to the instances that have leftovers, so that it acts once.

        If it came along with an edit, nobody has seen what that edit leaves over, and it does nothing.
        """
        self._patch(template, {"metadata": {"annotations": {names.PRUNE: None}}})
        if paths.get(template.manifest, "status", "observedGeneration") == template.generation:
            for summary in (each for each in self._stored(template) if each.leftovers):
                self._ask_to_prune(summary.key)

    def _ask_to_prune(self, key: InstanceKey) -> None:
        path, patch = url(resources.INSTANCE, self._cache.namespace, key.name), {"annotations": {names.PRUNE: "true"}}
        for _ in range(_TRIES):
            with suppress(errors.Conflict, errors.NotFound):
                self._client.call("PUT", path, paths.patched(self._client.call("GET", path), {"metadata": patch}))
                return

    def _stored(self, template: Template) -> list[Summary]:
        return [summary for summary in self._cache.instances.items() if summary.key.template == template.name]

    def _has_work_left(self, template: Template) -> bool:
        """Return whether an instance still needs the template. One that has only leftovers outlives it."""
        if any(summary.state != "Leftover" for summary in self._stored(template)):
            return True
        live = map(Summary.of, self._client.items(url(resources.INSTANCE, self._cache.namespace)))
        return any(each.key.template == template.name and each.state != "Leftover" for each in live)

    def _summaries(self, template: Template) -> list[Summary]:
        """Return the instances that should exist or are being removed. One that has not caught up is waiting."""
        cache = self._cache
        keys = {summary.key for summary in self._stored(template) if summary.state != "Leftover"}
        selected = map(template.key, filter(template.selects, cache.owners_of(template.owner_kind)))
        keys.update(key for key in selected if not cache.inputs(key).unwanted)
        return [
            summary
            if (summary := cache.summary(key)) and summary.generation == template.generation
            else Summary(key, "", "Waiting", "", 0)
            for key in sorted(keys)
        ]

    def _patch(self, template: Template, patch: Manifest, subresource: str = "") -> None:
        path = url(resources.TEMPLATE, self._cache.namespace, template.name, subresource)
        self._client.call("PATCH", path, if_unchanged(template.manifest, patch), content_type=MERGE_PATCH)


def _status(template: Template, instances: list[Summary], leftovers: list[str], hint: str) -> Manifest:
    failed = [each for each in instances if each.state == "Failed"]
    waiting = [each for each in instances if each.state not in ("Ready", "Failed")]
    ready = len(instances) - len(failed) - len(waiting)
    example = next((f"; {each.key.owner}: {each.message}" for each in failed + waiting if each.message), "")
    if template.deleted:
        reason, message = "Removing", f"instances left to remove: {len(instances)}{example}"
    elif template.checked.problems:
        reason, message = "Invalid", template.checked.problems[0]
    elif template.suspended:
        reason, message = "Suspended", "spec.suspend is set"
    else:
        reason = "Failed" if failed else "Waiting" if waiting else "Ready"
        message = f"{ready} of {len(instances)} instances are ready{example}{hint}"
    if leftovers:
        message += f"; {describe_leftovers(leftovers, 'this template')}"
    valid, findings = (
        not template.checked.problems,
        "; ".join(template.checked.problems or template.checked.likely_mistakes),
    )
    listed = [
        conditions.condition(template.manifest, "Valid", valid, "Valid" if valid else "Invalid", findings),
        *conditions.readiness(template.manifest, reason, message),
    ]
    return {
        "observedGeneration": template.generation,
        "conditions": [each | {"observedGeneration": template.generation} for each in listed],
        "instances": len(instances),
        "ready": ready,
        "waiting": len(waiting),
        "failed": len(failed),
        "leftovers": len(leftovers),
    }


def _why_nobody(template: Template, owners: list[Owner]) -> str:
    """Return a hint for a template that means to select somebody and does not, or ''."""
    if not template.plan or any(map(template.selects, owners)):
        return ""
    wanted, known = template.plan.spec.owners, [owner.name for owner in owners]
    if wanted.names == [] or (wanted.names is None and wanted.selector is None):
        return ""
    hint = f"; no {wanted.kind} matches spec.owners"
    for name in sorted(set(wanted.names or ()) - set(known))[:5]:
        if close := difflib.get_close_matches(name, known, 1):
            return f"{hint}; for {name}, did you mean {close[0]}?"
    if wanted.selector and names.TEMPLATE_LABEL in selectors.spell(wanted.selector):
        return f"{hint}; the label {names.TEMPLATE_LABEL} names an owner's own template, never a parent"
    return hint
