"""These checks look at what guards a write: the admission policy and the webhook."""

import secrets
from collections.abc import Iterator

from lieutenant_shim import errors
from lieutenant_shim.doctor.findings import Result
from lieutenant_shim.doctor.installation import API, CONTROLLER, WEBHOOK, WEBHOOK_NAME, Installation, shipped
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.names import Kind

_POLICY = Kind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies")
_BINDING = Kind(_POLICY.api_version, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")
_APPLY_POLICY = "Apply your install again, or deploy/policy alone."
_MEND_WEBHOOK = "Look at the pods of lieutenant-shim-webhook, their /readyz and log, and any NetworkPolicy."


def policy(site: Installation) -> Iterator[Result]:
    """Check the policy that limits customers' tokens. An overlay or the chart may have added to its name."""
    [wanted] = shipped("policy/policy.yaml", _POLICY.kind)
    is_served, name = site.serves(_POLICY), names.name_of(wanted)
    found = [each for each in site.client.items(url(_POLICY)) if name in names.name_of(each)] if is_served else []
    bindings = [each["spec"] for each in site.client.items(url(_BINDING))] if found else []
    bound = {spec["policyName"] for spec in bindings if "Deny" in spec["validationActions"]}
    enforced = [each for each in found if names.name_of(each) in bound]
    risk = "so a cluster's token may change all of its Cluster."
    if not found:
        is_due = site.is_known_to_have(API, CONTROLLER)  # Both bring it.
        advice = _APPLY_POLICY if is_served else "Upgrade Kubernetes to 1.30, and apply deploy/policy."
        yield Result("error" if is_due else "note", f"The policy {name} is not installed, {risk}", advice)
    elif not enforced:
        yield Result("error", f"No binding enforces the policy {name}, {risk}", _APPLY_POLICY)
    elif _rules(wanted) not in map(_rules, enforced):
        yield Result("warning", f"The policy {name} differs from that of this release.", _APPLY_POLICY)
    else:
        yield Result("ok", "The policy limits the tokens of clusters and tenants.")


def _rules(policy: Manifest) -> list[list[str]]:
    """Return the words of a policy's expressions. kustomize changes the space between them."""
    parts = ("matchConditions", "variables", "validations")
    return [each["expression"].split() for part in parts for each in policy["spec"].get(part, ())]


def webhook(site: Installation) -> Iterator[Result]:
    """Check that the webhook answers, by the dry run of a new cluster, to which it adds its record."""
    probe = {
        "apiVersion": names.CLUSTER.api_version,
        "kind": names.CLUSTER.kind,
        "metadata": {"name": f"c-doctor-{secrets.token_hex(4)}"},
        "spec": {},
    }
    query = {"dryRun": "All", "fieldManager": "lieutenant-shim-doctor"}  # The webhook trusts our usual name.
    try:
        made = site.client.call("POST", url(names.CLUSTER, site.namespace), probe, query=query, seconds=40)
        answers = bool(names.annotation(made, names.SOURCES))
    except errors.ShimError as error:
        if "failed calling webhook" in str(error):
            advice = _MEND_WEBHOOK if WEBHOOK_NAME in str(error) else "Mend that webhook, which is not ours."
            yield Result("error", f"Tenants and clusters cannot be written. {error}", advice)
            return
        if f'webhook "{WEBHOOK_NAME}" denied' not in str(error):
            # A site's own policy may refuse the probe with any status, which says nothing about the webhook.
            is_refusal = isinstance(error, errors.Invalid | errors.BadRequest)
            raise errors.Forbidden(str(error)) if is_refusal else error from None
        answers = True
    if answers:
        yield Result("ok", "The webhook answers.")
    elif site.webhook_configuration or site.is_known_to_have(WEBHOOK):
        message = "The webhook is installed, but a write passes without it, so nothing is filled or guarded."
        yield Result("error", message, f"Apply your install again, for its configuration. {_MEND_WEBHOOK}")
    else:
        message = "No webhook sees the writes to this namespace, so those of kubectl are not checked."
        yield Result("note", message, "To add it, apply deploy/webhook.")
