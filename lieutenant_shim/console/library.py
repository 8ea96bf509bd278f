"""These pages show the library of templates, and one template with what its rollout would change."""

from collections import defaultdict

from lieutenant_shim.console.visit import Visit, unless_refused
from lieutenant_shim.fleet import catalog, ids, usage
from lieutenant_shim.fleet.views import View


def show_all(visit: Visit) -> None:
    groups: dict[str, list[View]] = defaultdict(list)
    for template in catalog.summaries(visit.caller.store):
        groups[next(iter(template["groups"]), "")].append(template)
    users, refusal = unless_refused(lambda: usage.counts(visit.caller))
    ordered = sorted(groups.items(), key=lambda each: (not each[0], each[0]))
    visit.render("templates.html", groups=ordered, users=users, refusal=refusal)


def show_one(visit: Visit, name: str) -> None:
    manifest, template = catalog.find(visit.caller.store, ids.existing(name, "name"))
    users, _ = unless_refused(lambda: usage.counts(visit.caller))
    rollout, refusal = unless_refused(lambda: usage.rollout(visit.caller, name))
    visit.render("template.html", manifest=manifest, template=template, users=users, rollout=rollout, refusal=refusal)
