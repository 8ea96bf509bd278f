"""Reconciles a ResourceTemplate itself: its finalizer, and the status that sums up its instances."""

import difflib
from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.controller.resources import conditions
from lieutenant_shim.controller.resources.cached import Summary, Template
from lieutenant_shim.kube.client import MERGE_PATCH, Client, url
from lieutenant_shim.model import Manifest, names, resources, selectors
from lieutenant_shim.store.conflicts import if_unchanged


class Templates:
    def __init__(self, client: Client, cache: Cache) -> None:
        self._client, self._cache = client, cache

    def reconcile(self, name: str) -> None:
        template = self._cache.template(name)
        if not template:
            return
        finalizers = template.manifest["metadata"].get("finalizers", [])
        # Either means that the template has changed, and the change brings us back here.
        with suppress(errors.Conflict, errors.NotFound):
            if not template.deleted and not template.guarded:
                self._patch(template, {"metadata": {"finalizers": [*finalizers, resources.FINALIZER]}})
            elif template.deleted and template.guarded and not self._has_instances(template):
                others = [each for each in finalizers if each != resources.FINALIZER]
                self._patch(template, {"metadata": {"finalizers": others}})
            else:
                hint = _why_nobody(template, self._cache.owners_of(template.owner_kind))
                if (status := _status(template, self._summaries(template), hint)) != template.manifest.get("status"):
                    self._patch(template, {"status": status}, "status")

    def _has_instances(self, template: Template) -> bool:
        if any(summary.key.template == template.name for summary in self._cache.instances.items()):
            return True
        live = self._client.items(url(resources.INSTANCE, self._cache.namespace))
        return any(instance["spec"]["template"] == template.name for instance in live)

    def _summaries(self, template: Template) -> list[Summary]:
        """Every instance that exists or should. One that has not caught up with the template is waiting."""
        cache = self._cache
        keys = {summary.key for summary in cache.instances.items() if summary.key.template == template.name}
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


def _status(template: Template, instances: list[Summary], hint: str) -> Manifest:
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
    }


def _why_nobody(template: Template, owners: list[Owner]) -> str:
    """For a template that means to select somebody and does not."""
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
