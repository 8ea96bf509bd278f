"""Whatever is edited, and whenever the controller is away, no data or credential is lost while its owner exists."""

import random
from copy import deepcopy

import pytest

from lieutenant_shim.model import names
from tests.controller.test_slips import ACCOUNT, BINDING, PRUNE, claim, space, token
from tests.support.controller import EVERYTHING, OURS, Controller, entry, grant_everywhere, resource_template
from tests.support.kube import manifest
from tests.support.library import facts
from tests.support.processes import eventually

STEPS = 45
PROD = {"selector": {"matchLabels": {"tier": "prod"}}}


def settled_world(unique):
    """The manifests by name. The owners' names are unique, as some of their objects are outside the namespace."""
    sources = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": {"template": "{{ .Namespace }}"}}
    sources["name"] = {"selector": {"matchLabels": {"disk": "yes"}}}
    disks = claim(called="{{ .Name }}-{{ .Item.metadata.name }}", related=sources) | {"name": "disks"}
    backups = claim(when='{{ eq (index .Spec.Facts "backups") "yes" }}')
    made = entry("made", "Cluster", api_version="syn.tools/v1alpha1", body={"spec": {}})
    tenants, prod = [f"t-{unique}-{side}" for side in "ab"], {"tier": "prod"}
    labels = prod | {names.TEMPLATE_LABEL: "backed-up"}
    world = [
        facts("backed-up", backups="yes"),
        *(manifest("ConfigMap", name, api_version="v1", labels={"disk": "yes"}) for name in ("fast", "slow")),
        *(manifest("Tenant", name, {}, labels=prod) for name in tenants),
        *(manifest("Cluster", f"c{name[1:]}", {"tenantRef": {"name": name}}, labels=labels) for name in tenants),
        resource_template("home", space(), claim(within="{{ .Name }}-space"), made, BINDING, owners=PROD),
        resource_template("access", ACCOUNT, token(), BINDING, backups, disks, kind="Cluster", owners=PROD),
    ]
    return {names.name_of(each): deepcopy(each) for each in world}


class Player:
    """Each edit starts from the settled manifest, so it also undoes the last edit of that object."""

    def __init__(self, controller, seed):
        self.controller, self.kube, self.chance = controller, controller.kube, random.Random(seed)
        self.world, self.running = settled_world(self.kube.namespace), True
        self.kube.apply(*self.world.values())

    def pick(self, *kinds):
        return deepcopy(self.chance.choice([each for each in self.world.values() if each["kind"] in kinds]))

    def put(self, body):
        """Replace the object as `kubectl replace` does, which drops what was filled."""
        url = self.kube.url(body["kind"], names.name_of(body), api_version=body["apiVersion"])

        def replace():
            live = self.kube.plane.http.get(url)
            if live.status_code == 404:
                return self.kube.apply(body)
            kept = {key: live.json()["metadata"].get(key) for key in ("resourceVersion", "finalizers")}
            answer = self.kube.plane.http.put(url, json=body | {"metadata": body["metadata"] | kept})
            assert answer.ok, answer.text
            return True

        eventually(replace)

    def mistype_a_selector(self):
        template = self.pick("ResourceTemplate")
        template["spec"]["owners"] |= self.chance.choice(
            [{"selector": {"matchLabels": {"tier": "prdo"}}}, {"names": []}]
        )
        self.put(template)

    def edit_an_entry(self):
        template = self.pick("ResourceTemplate")
        entries = template["spec"]["resources"]
        chosen = self.chance.choice(entries)
        match self.chance.choice(["remove", "skip", "rename", "move", "break"]):
            case "remove":
                entries.remove(chosen)
            case "skip":
                chosen["when"] = "false"
            case "rename":
                chosen["name"] += "2"
            case "move":
                chosen["object"]["metadata"]["name"] += "-tpyo"
            case "break":
                chosen["when"] = self.chance.choice(["{{ .Nmae }}", "{{ .Labels.tpyo }}"])
        self.put(template)

    def copy_a_template(self):
        template = self.pick("ResourceTemplate")
        template["metadata"]["name"] += "-2"
        self.put(template)

    def delete_a_template_or_a_source(self):
        chosen = self.pick("ResourceTemplate", "TenantTemplate", "ConfigMap")
        suffix = self.chance.choice(["", "-2"]) if chosen["kind"] == "ResourceTemplate" else ""
        self.delete(chosen, suffix)

    def delete(self, body, suffix):
        url = self.kube.url(body["kind"], names.name_of(body) + suffix, api_version=body["apiVersion"])
        assert self.kube.plane.http.delete(url).status_code in (200, 404)

    def edit_an_owner(self):
        owner = self.pick("Tenant", "Cluster")
        slips = [("labels", "tier", "dev"), ("labels", names.TEMPLATE_LABEL, "tpyo")]
        if owner["kind"] == "Cluster":
            slips += [("spec", "facts", {"backups": "no"}), ("spec", "tenantRef", {"name": "t-tpyo"})]
        part, key, value = self.chance.choice(slips)
        (owner["spec"] if part == "spec" else owner["metadata"]["labels"])[key] = value
        self.put(owner)

    def undo_an_edit(self):
        self.put(self.pick("ResourceTemplate", "TenantTemplate", "ConfigMap", "Tenant", "Cluster"))

    def stop_or_start(self):
        self.running = not self.running
        if self.running:
            self.controller.restart()
            self.controller.wait()
        else:
            self.controller.process.kill()

    def step(self):
        weights = {
            self.mistype_a_selector: 2,
            self.edit_an_entry: 5,
            self.copy_a_template: 1,
            self.delete_a_template_or_a_source: 3,
            self.edit_an_owner: 4,
            self.undo_an_edit: 6,
            self.stop_or_start: 1 if self.running else 6,
        }
        (edit,) = self.chance.choices(list(weights), list(weights.values()))
        edit()
        if self.chance.random() < 0.6 and self.running:  # Otherwise the next edit races with this one's passes.
            eventually(lambda: self.controller.metric("leader") and not self.controller.metric("backlog"))
        return edit.__name__

    def undo_everything(self):
        if not self.running:
            self.stop_or_start()
        for name, body in self.world.items():
            if body["kind"] == "ResourceTemplate":
                self.delete(body, "-2")
                eventually(lambda name=name: self.is_not_deleted(name))
            self.put(body)

    def is_not_deleted(self, template):
        return "deletionTimestamp" not in (self.controller.template(template) or {}).get("metadata", {})


def precious(kube):
    """The UID of each object that a template made and that holds data or a credential, unless it is deleted."""
    lists = [kube.list("Cluster"), *(kube.list(kind, api_version="v1") for kind in ("ServiceAccount", "Secret"))]
    lists += [kube.list(kind, api_version="v1", namespace="") for kind in ("Namespace", "PersistentVolumeClaim")]
    return {
        each["metadata"]["uid"]: names.name_of(each)
        for found in lists
        for each in found
        if names.annotation(each, "lieutenant-shim.dev/made-by").startswith(f"{kube.namespace}/")
        and "deletionTimestamp" not in each["metadata"]
    }


@pytest.mark.parametrize("seed", [1, 2])
def test_random_edits_lose_no_data_and_no_credential(kube, tmp_path, seed):
    def all_are_ready():
        for name in ("home", "access"):
            assert controller.condition(name, "Ready").get("message", "").startswith("2 of 2 instances are ready")
        return not any(controller.template(f"{name}-2") for name in ("home", "access"))

    grant_everywhere(kube, "provisioner", EVERYTHING)
    with Controller(tmp_path, kube) as controller:
        player = Player(controller, seed)
        eventually(all_are_ready)
        settled = seen = precious(kube)
        assert len(settled) == 16

        played = []
        for _ in range(STEPS):
            played.append(player.step())
            before, seen = seen, precious(kube)
            assert before.items() <= seen.items(), played
        player.undo_everything()
        eventually(all_are_ready)
        controller.catch_up()
        eventually(all_are_ready)
        assert seen.items() <= precious(kube).items(), played

        for instance in kube.list("ResourceTemplateInstance", api_version=OURS):
            kube.patch("ResourceTemplateInstance", names.name_of(instance), PRUNE, api_version=OURS)
        controller.catch_up()
        assert settled.items() <= precious(kube).items(), played
