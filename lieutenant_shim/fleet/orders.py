"""This module foresees whether a tenant's next cluster would be refused."""

from dataclasses import replace

from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.problems import AWAITED_CODES, Problem
from lieutenant_shim.templating import roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.edit import Edit

_MEANT_TO_REFUSE = ("missing-input", *AWAITED_CODES)


def refusals(tenant: Manifest, context: Context) -> list[Problem]:
    """Return a warning for each reason to refuse a cluster that gives only its tenant, apart from declared inputs."""
    spec = {"displayName": "Next", "tenantRef": {"name": names.name_of(tenant)}}
    cluster = {"kind": names.CLUSTER.kind, "metadata": {"name": "c-next"}, "spec": spec}
    site = replace(context.site, instance="instance", operator_may_follow=True)
    done = complete(Edit(cluster, whole=True), replace(context, tenant=tenant, site=site), roads.API)
    return [
        Problem.warning("order-refused", f"a cluster that gives nothing but this tenant would be refused: {reason}")
        for reason in (problem._replace(holder="") for problem in done.errors if problem.code not in _MEANT_TO_REFUSE)
    ]
