"""This edit lets `--adopt` take over those strings of a tenant that differ from the templates only in spelling."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from lieutenant_shim import errors
from lieutenant_shim.fleet.edits.subject import Subject
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.store import Store
from lieutenant_shim.templating import managers
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE
from lieutenant_shim.templating.public import render_text


@dataclass(frozen=True)
class Respell:
    store: Store

    def apply(self, subject: Subject) -> bool:
        """Give a string the templates' spelling if both render alike for each cluster, and for one yet to come."""
        tenant, applied = subject.manifest, managers.of(subject.manifest).applied
        for path, own, given, _ in subject.settled.overrides:
            is_text = isinstance(own, str) and isinstance(given, str) and "{{" in own + given
            if path[:2] != CLUSTER_TEMPLATE or not is_text or path in applied or subject.get(path) != own:
                continue
            future = _future_cluster(tenant, own + " " + given)
            clusters = chain([future], self.store.scan(names.CLUSTER, tenant=names.name_of(tenant)))
            alike = (_rendered(own, cluster, tenant) == _rendered(given, cluster, tenant) for cluster in clusters)
            if _rendered(own, future, tenant) is not None and all(alike):
                subject.assign(path, given)
        return True

    def unmatched(self) -> str:
        return ""


def _future_cluster(tenant: Manifest, text: str) -> Manifest:
    """Return a cluster that has a value of its own for every fact which the text could read."""
    facts = {word: str(number) for number, word in enumerate(re.findall(r"[\w-]+", text), 1000)}
    spec = {"displayName": "Yet to come", "tenantRef": {"name": names.name_of(tenant)}, "facts": facts}
    return {"kind": names.CLUSTER.kind, "metadata": {"name": "c-yet-to-come"}, "spec": spec}


def _rendered(text: str, cluster: Manifest, tenant: Manifest) -> str | None:
    with suppress(errors.TemplateError):
        return render_text(text, cluster, tenant)
    return None
