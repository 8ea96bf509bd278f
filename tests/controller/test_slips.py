"""No slip in a template costs data or a credential: those go only with their owner, or on a person's word."""

import json

import pytest

from lieutenant_shim.model import names
from tests.support.controller import OURS, entry, resource_template
from tests.support.kube import RBAC, manifest
from tests.support.library import facts
from tests.support.processes import eventually

PRUNE = {"metadata": {"annotations": {names.PRUNE: "true"}}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
ROLE = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "any"}
ACCOUNT = entry("account", "ServiceAccount")
BINDING = entry("binding", "RoleBinding", api_version=RBAC, body={"roleRef": ROLE})


def space(policy="Delete"):
    return entry("space", "Namespace", within=None, deletionPolicy=policy)


def claim(policy="Delete", **fields):
    return entry("claim", "PersistentVolumeClaim", body={"spec": CLAIM}, deletionPolicy=policy, **fields)


def token(account="{{ .Name }}-account"):
    annotations = {"kubernetes.io/service-account.name": account}
    body = {"type": "kubernetes.io/service-account-token", "metadata": {"annotations": annotations}}
    return entry("token", "Secret", body=body, dependsOn=["account"])


def uid(case, name, kind, **where):
    """The object's UID, or None once it is deleted. No controller here lifts the finalizer of a claim."""
    found = case.get(name, kind, **({"namespace": ""} if kind == "Namespace" else where))
    return None if not found or "deletionTimestamp" in found["metadata"] else found["metadata"]["uid"]


def precious(case):
    kinds = {"space": "Namespace", "account": "ServiceAccount", "token": "Secret"}
    return {name: found for name, kind in kinds.items() if (found := uid(case, name, kind))}


def binding(case):
    return uid(case, "binding", "RoleBinding", api_version=RBAC)


def instance(case):
    return case.controller.instance(case.name, case.tenant)


def prune_instance(case):
    case.kube.patch("ResourceTemplateInstance", f"{case.name}.tenant.{case.tenant}", PRUNE, api_version=OURS)


def test_a_deselected_owner_loses_its_rights_and_keeps_its_data_until_it_is_selected_again(case):
    entries = space(), ACCOUNT, token(), BINDING
    case.apply(*entries)
    case.reaches("Ready")
    before = precious(case)
    case.kube.apply(resource_template(case.name, *entries, owners=["t-tpyo"]))
    said = case.reaches("Leftover", "no longer selects the owner")["message"]
    assert (precious(case), len(before), binding(case)) == (before, 3, None)

    told = eventually(lambda: dict(case.controller.events(case.tenant)).get("Leftovers"))
    eventually(lambda: case.controller.template(case.name).get("status", {}).get("leftovers") == 3)
    for message in (said, told, case.controller.condition(case.name, "Ready")["message"]):
        assert f"Namespace {case.tenant}-space" in message
        assert f"{names.PRUNE}=true" in message
    assert case.controller.metric(f'instances{{state="leftover",template="{case.name}"}}') == 1
    assert case.controller.metric(f'leftover_instances{{template="{case.name}"}}') == 1
    assert case.tenant not in case.controller.get("/metrics").text

    case.apply(*entries)
    case.controller.settle(case.name)
    assert (precious(case), bool(binding(case))) == (before, True)
    assert case.controller.metric(f'leftover_instances{{template="{case.name}"}}') == 0


@pytest.mark.parametrize("on", ["instance", "template"])
def test_prune_deletes_the_leftovers_once(case, on):
    case.apply(space(), ACCOUNT, entry("plain"))
    case.reaches("Ready")
    case.apply(ACCOUNT)
    case.reaches("Ready", "leftovers stay: Namespace")
    assert (list(precious(case)), case.get("plain")) == (["space", "account"], None)
    eventually(lambda: "leftovers stay" in case.controller.condition(case.name, "Ready").get("message", ""))
    if on == "template":
        case.kube.patch("ResourceTemplate", case.name, PRUNE, api_version=OURS)
    else:
        prune_instance(case)
    eventually(lambda: list(precious(case)) == ["account"])
    for holder in (instance(case), case.controller.template(case.name)):
        assert names.PRUNE not in holder["metadata"].get("annotations", {})

    case.apply()
    eventually(lambda: instance(case)["status"]["inventory"][-1].get("leftover"))
    case.controller.catch_up()
    assert list(precious(case)) == ["account"]


def test_prune_that_comes_with_an_edit_deletes_nothing(case):
    case.apply(ACCOUNT)
    case.controller.settle(case.name)
    edited = resource_template(case.name, ACCOUNT, owners=[])
    edited["metadata"] |= PRUNE["metadata"]
    case.kube.apply(edited)
    case.reaches("Leftover")
    eventually(lambda: not case.controller.template(case.name)["metadata"].get("annotations"))
    case.controller.catch_up()
    assert list(precious(case)) == ["account"]


@pytest.mark.parametrize("end", ["prune", "owner"])
def test_a_deleted_template_leaves_data_which_still_goes_with_its_owner_or_on_request(case, end):
    case.apply(space(), BINDING)
    case.reaches("Ready")
    case.controller.delete_template(case.name)
    assert (list(precious(case)), binding(case)) == (["space"], None)
    assert instance(case)["status"]["state"] == "Leftover"
    if end == "prune":
        prune_instance(case)
    else:
        case.kube.delete("Tenant", case.tenant)
    eventually(lambda: not precious(case))


def test_a_replaced_template_takes_its_leftovers_back(case):
    template = resource_template(case.name, ACCOUNT, token(), BINDING, owners=[case.tenant])
    case.kube.apply(template)
    case.reaches("Ready")
    before = precious(case)
    case.kube.kubectl("replace", "--force", "-f", "-", stdin=json.dumps(template))
    case.controller.settle(case.name)
    assert (precious(case), bool(binding(case))) == (before, True)


@pytest.mark.parametrize("order", ["apply first", "delete first"])
def test_a_renamed_template_takes_over(case, order):
    once = entry("once", applyPolicy="Once", body={"data": {"size": "1"}})
    entries, renamed = (space("Retain"), ACCOUNT, token(), BINDING, once), f"{case.name}-new"
    case.apply(*entries)
    case.reaches("Ready")
    case.patch("once", {"data": {"size": "edited"}})
    before, rights = precious(case), binding(case)
    if order == "delete first":
        case.controller.delete_template(case.name)
    case.kube.apply(resource_template(renamed, *entries, owners=[case.tenant]))
    if order == "apply first":
        case.controller.delete_template(case.name)
        assert (binding(case), case.data("once")) == (rights, {"size": "edited"})
    case.controller.settle(renamed)
    eventually(lambda: not instance(case))
    assert precious(case) == before


def test_a_token_is_not_pointed_at_another_account(case):
    case.apply(ACCOUNT, token())
    case.reaches("Ready")
    before = precious(case)
    case.apply(ACCOUNT, token("tpyo") | {"ifImmutable": "Recreate"})
    case.reaches("Failed", "its account is immutable, and the template has changed it; such an object is never")
    assert precious(case) == before


def test_a_cluster_keeps_its_claim_while_its_tenant_is_missing_or_it_waits_to_be_filled(case):
    kube, name = case.kube, f"c-{case.name}"

    def cluster(template=case.name, tenant=case.tenant):
        return manifest("Cluster", name, {"tenantRef": {"name": tenant}}, labels={names.TEMPLATE_LABEL: template})

    def made():
        found = (kube.get(kind, f"{name}-{entry}", api_version="v1") for entry, kind in kinds.items())
        return [each and (each["metadata"]["uid"], each["metadata"].get("deletionTimestamp")) for each in found]

    kinds, when = {"claim": "PersistentVolumeClaim", "plain": "ConfigMap"}, '{{ eq (index .Spec.Facts "disk") "yes" }}'
    kube.apply(facts(case.name, disk="yes"), cluster())
    kube.apply(resource_template(case.name, claim(when=when), entry("plain", when=when), kind="Cluster", owners=[name]))
    case.controller.reaches(case.name, name, "Ready")
    before = made()

    for slip in (cluster(template="tpyo"), cluster(tenant="t-tpyo")):
        case.controller.process.kill()  # Or it would remember the fact, and put it back.
        kube.kubectl("replace", "-f", "-", stdin=json.dumps(slip))
        case.controller.restart()
        case.controller.reaches(case.name, name, "Waiting", "the owner is not filled yet")
        assert made() == before
        kube.kubectl("replace", "-f", "-", stdin=json.dumps(cluster()))
        case.controller.reaches(case.name, name, "Ready")

    eventually(lambda: "disk" in kube.get("Cluster", name)["spec"].get("facts", {}))
    kube.delete("Tenant", case.tenant)
    case.controller.reaches(case.name, name, "Leftover", "the owner's tenant is gone")
    assert made() == [before[0], None]
    kube.apply(manifest("Tenant", case.tenant, {}))
    case.controller.settle(case.name)
    assert made()[0] == before[0]


def test_retain_counts_in_a_template_that_is_invalid_elsewhere(case):
    case.apply(claim("Delete"), entry("plain"))
    case.reaches("Ready")
    case.apply(claim("Retain"), entry("plain", body={"data": {"x": "{{ .Nmae }}"}}))
    case.kube.delete("Tenant", case.tenant)
    eventually(lambda: not instance(case))
    assert (bool(uid(case, "claim", "PersistentVolumeClaim")), case.get("plain")) == (True, None)


@pytest.mark.parametrize("holder", ["same template", "dropped entry", "another template", "a deleted template"])
def test_a_namespace_that_holds_a_retained_object_stays(case, holder):
    kept, other = entry("kept", within="{{ .Name }}-space", deletionPolicy="Retain"), f"{case.name}-b"
    own = holder in ("same template", "dropped entry")
    case.apply(space(), *[kept] * own)
    case.reaches("Ready")
    if not own:
        case.kube.apply(resource_template(other, kept, owners=[case.tenant]))
        case.controller.settle(other)
    if holder == "dropped entry":
        case.apply(space())
        case.reaches("Ready")
    if holder == "a deleted template":
        case.controller.delete_template(other)
    case.kube.delete("Tenant", case.tenant)
    eventually(lambda: not instance(case))
    assert list(precious(case)) == ["space"]


def test_a_namespace_waits_for_another_owners_data(case):
    kube, name, other = case.kube, f"c-{case.name}", f"{case.name}-b"
    case.apply(space())
    case.reaches("Ready")
    kube.apply(manifest("Cluster", name, {"tenantRef": {"name": case.tenant}}))
    kube.apply(resource_template(other, claim(within=f"{case.tenant}-space"), kind="Cluster", owners=[name]))
    case.controller.settle(other)
    kube.delete("Tenant", case.tenant)
    case.reaches("Removing", f"stays while it holds data of the instance {other}.cluster.{name}")
    assert list(precious(case)) == ["space"]


def test_a_retained_object_of_an_earlier_owner_is_a_conflict_until_it_is_taken_over(case):
    case.apply(entry("kept", deletionPolicy="Retain", ifExists="Adopt"), entry("next", dependsOn=["kept"]))
    case.reaches("Ready")
    before = case.get("kept")
    case.kube.delete("Tenant", case.tenant)
    case.kube.apply(manifest("Tenant", case.tenant, {}))
    status = case.reaches("Failed", "was made for an earlier Tenant of this id")
    assert f"annotate this Tenant with {names.TAKE_OVER}=true" in status["message"]
    assert (case.get("kept"), case.get("next")) == (before, None)
    assert case.controller.metric(f'instances{{state="failed",template="{case.name}"}}') == 1

    case.annotate({names.TAKE_OVER: "true"})
    case.reaches("Ready")
    case.annotate({names.TAKE_OVER: None})
    case.controller.catch_up()
    case.reaches("Ready")
    assert case.get("kept")["metadata"]["uid"] == before["metadata"]["uid"]


def test_an_adopted_object_is_retained_unless_its_entry_says_delete(case):
    for name in ("found", "doomed"):
        case.put(name)
    adopting = {"ifExists": "Adopt"}
    case.apply(
        entry("found", **adopting), entry("doomed", deletionPolicy="Delete", **adopting), entry("new", **adopting)
    )
    case.reaches("Ready")
    case.apply(entry("found"), entry("doomed", deletionPolicy="Delete"), entry("new"))
    case.reaches("Ready")
    case.kube.delete("Tenant", case.tenant)
    eventually(lambda: not instance(case))
    assert [name for name in ("found", "doomed", "new") if case.get(name)] == ["found"]


@pytest.mark.parametrize(("cascade", "stays"), [("Orphan", True), ("Foreground", False)])
def test_only_an_orphaning_deletion_leaves_everything_even_if_the_controller_was_away(case, cascade, stays):
    case.apply(entry("plain"))
    case.controller.settle(case.name)
    case.controller.process.kill()
    case.kube.delete("ResourceTemplate", f"{case.name}?propagationPolicy={cascade}", api_version=OURS)
    eventually(lambda: len(case.controller.template(case.name)["metadata"]["finalizers"]) == 1)
    case.controller.restart()
    eventually(lambda: not case.controller.template(case.name))
    assert (bool(case.get("plain")), instance(case)) == (stays, None)
