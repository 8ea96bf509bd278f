"""The webhook holds a tenant's move to the rules that would bind its clusters."""

from tests.support.commands import run
from tests.support.library import facts, marked
from tests.support.webhook import TEMPLATE, cluster, tenant
from tests.webhook.test_admitting import patch


def test_a_tenants_move_is_refused_until_its_clusters_have_the_new_inputs(webhook):
    kube, move = webhook.kube, {"metadata": {"labels": {TEMPLATE: "zoned"}}}
    kube.apply(tenant("t-acme"), cluster("c-moss"))
    refused = patch(kube, "Tenant", "t-acme", move)
    assert (refused.status_code, "these clusters invalid: c-moss" in refused.text) == (403, True)
    mended = {"metadata": {"annotations": {"owner": "ops"}}, "spec": {"facts": {"zone": "a"}}}
    assert patch(kube, "Cluster", "c-moss", mended).ok
    assert patch(kube, "Tenant", "t-acme", move).ok


def test_a_rollout_may_move_a_tenant_ahead_of_the_clusters_that_move_along(webhook):
    kube, sizes = webhook.kube, ("old", "new")
    kube.apply(
        *(marked(facts(name, size=name), inputs={"cluster": {"facts.size": {"enum": [name]}}}) for name in sizes)
    )
    kube.apply(tenant("t-acme", "old"), cluster("c-moss", "old"))
    run(webhook, "rollout", "--template", "old", "--to", "new", "--apply")
    assert kube.get("Cluster", "c-moss")["spec"]["facts"]["size"] == "new"
