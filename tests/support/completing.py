"""These helpers call `complete` directly, for the corners that no road shows more cheaply."""

import json

from lieutenant_shim.model import names
from lieutenant_shim.templating import roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library
from tests.support.kube import manifest

TENANT = manifest("Tenant", "t-acme", {"gitRepoURL": "ssh://git@example.com/a/b.git"})
BESIDE_OPERATOR = Site(operator_may_follow=True)
MODES = {"nothing": "manual", "additions": "additions", "all": "auto"}


def cluster(named=None, **spec):
    spec = {"tenantRef": {"name": "t-acme"}} | spec
    return manifest("Cluster", "c-moss", spec, labels=named and {names.TEMPLATE_LABEL: named})


def run(draft, *templates, previous=None, tenant=TENANT, site=BESIDE_OPERATOR, follow="nothing", **edit):
    """Complete an edit, and check that no argument is changed and that the result is left as it is by a second call."""
    given = json.dumps([draft, previous, tenant, templates])
    context = Context(Library.of(templates), tenant if draft["kind"] == "Cluster" else None, site)
    done = complete(Edit(draft, previous, **edit), context, roads.CONTROLLER[MODES[follow]])
    assert json.dumps([draft, previous, tenant, templates]) == given
    if done.state != "refused" and names.annotation(done.manifest, names.SOURCES):
        assert complete(Edit(done.manifest), context, roads.WEBHOOK).manifest == done.manifest
    return done


def roll_out(stored, *templates, **options):
    return run(stored, *templates, previous=stored, follow="all", **options)


def codes(done):
    return [problem.code for problem in done.problems]
