"""Every road to a filled object, behind one interface.

`send` gives a road a manifest, and raises `Refused` with what the road says against it. `objects` is what the road
has made of all that it was sent.
"""

import json

import yaml

from lieutenant_shim import TemplateError, fill_cluster, fill_tenant
from lieutenant_shim.model import names, paths
from lieutenant_shim.templating.library import named_by
from tests.support.processes import eventually, shim

VARIABLES = {"LIEUTENANT_INSTANCE": "prod"}
KINDS = ("Tenant", "Cluster")


class Refused(Exception):
    pass


def comparable(manifest, *, record=True):
    """Without what a store adds."""
    metadata = manifest["metadata"]
    annotations = dict(metadata.get("annotations", {}))
    stored = json.loads(annotations.pop(names.SOURCES, "{}"))
    shown = {"labels": metadata.get("labels"), "annotations": annotations, "spec": manifest.get("spec")}
    return paths.without_zeros(shown | ({"record": stored} if record else {}))


class Offline:
    """Keeps the latest version of each manifest, and fills them all whenever it is asked."""

    takes_any_order = takes_early_clusters = True

    def __init__(self, folder):
        self.folder, self.given = folder, {}

    def clear(self):
        self.given.clear()

    def send(self, manifest):
        self.given[manifest["kind"], names.name_of(manifest)] = manifest

    def of_kind(self, kind):
        return [manifest for (each, _), manifest in self.given.items() if each == kind]

    def roll_out(self):
        pass


class Python(Offline):
    def objects(self):
        templates = self.of_kind("TenantTemplate")
        try:
            found = {names.name_of(each): fill_tenant(each, templates) for each in self.of_kind("Tenant")}
            for cluster in self.of_kind("Cluster"):
                tenant = cluster["spec"]["tenantRef"]["name"]
                # The two things that its Site leaves out.
                label, fact = {"labels": {names.TENANT_LABEL: tenant}}, {"facts": {names.INSTANCE_FACT: "prod"}}
                given = paths.patched(cluster, {"metadata": label, "spec": fact})
                found[names.name_of(cluster)] = fill_cluster(given, found[tenant], templates)
        except TemplateError as error:
            raise Refused(str(error)) from error
        return found


class Render(Offline):
    def objects(self):
        text = yaml.safe_dump_all(self.given.values())
        done = shim("render", "-f", "-", "--objects-only", "-o", "json", stdin=text, **VARIABLES)
        if done.returncode:
            raise Refused(done.stderr)
        return {names.name_of(each): each for each in json.loads(done.stdout)["items"]}


class Stored:
    def roll_out(self):
        done = shim("rollout", "--apply", **self.variables)
        assert done.returncode == 0, done.stdout + done.stderr


class Api(Stored):
    """Edits by PUT, or else creates by POST and edits by PATCH."""

    takes_any_order, takes_early_clusters = False, True

    def __init__(self, service, method):
        self.service, self.method, self.sent = service, method, {}
        if service.kube:
            self.variables = {"KUBECONFIG": service.kube.plane.kubeconfig(), "NAMESPACE": service.kube.namespace}
        else:
            self.variables = {"SHIM_DATA_DIR": service.data_dir}

    def clear(self):
        self.service.empty()
        self.sent.clear()

    def send(self, manifest):
        if manifest["kind"] == "TenantTemplate":
            return self.service.add_templates(manifest)
        name, route, body = names.name_of(manifest), f"/{manifest['kind'].lower()}s", self._body(manifest)
        if self.method == "POST" and name not in self.sent:
            answer = self.service.post(route, json=body | {"id": name})
        elif (
            self.method == "POST"
            and None not in dict(paths.leaves(change := paths.diff(self.sent[name], body))).values()
        ):
            answer = self.service.patch(f"{route}/{name}", json=change)
        else:  # A PATCH can remove a field, but cannot hand it back to the templates.
            answer = self.service.put(f"{route}/{name}", json=body)
        if not answer.ok:
            raise Refused(answer.json()["reason"])
        self.sent[name] = body
        return None

    def objects(self):
        routes = {name: "tenants" if name.startswith("t-") else "clusters" for name in self.sent}
        return {name: self.service.manifest(f"/{route}/{name}") for name, route in routes.items()}

    def _body(self, manifest):
        metadata, spec = manifest["metadata"], dict(manifest["spec"])
        tenant = {"tenant": spec.pop("tenantRef")["name"]} if "tenantRef" in spec else {}
        labels = {key: value for key, value in metadata.get("labels", {}).items() if key != names.TEMPLATE_LABEL}
        annotations = {key: value for key, value in metadata.get("annotations", {}).items() if key != names.TEMPLATES}
        return spec | tenant | {"templates": named_by(manifest), "labels": labels, "annotations": annotations}


class Kubectl(Stored):
    """Server-side apply, with the controller running or through the webhook."""

    def __init__(self, kube, controller=None):
        self.kube, self.controller = kube, controller
        self.takes_any_order = self.takes_early_clusters = bool(controller)  # The webhook leaves those to it.
        self.variables = {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace}

    def clear(self):
        for kind in (*reversed(KINDS), "TenantTemplate"):
            self.kube.delete(kind, "")
        self.settle()
        self.kube.delete("Event", "", api_version="v1")

    def send(self, manifest):
        try:
            self.kube.apply(manifest)
        except AssertionError as error:
            raise Refused(json.loads(str(error).partition("\n")[0])["message"]) from error
        self.settle()

    def roll_out(self):
        super().roll_out()
        self.settle()

    def objects(self):
        found = {names.name_of(each): each for kind in KINDS for each in self.kube.list(kind)}
        for name, stored in found.items():
            if '"state":"waiting"' in names.annotation(stored, names.SOURCES):
                raise Refused(" ".join(message for _, message in self.controller.events(name)))
        return found

    def settle(self):
        """Until a whole turn of the controller has changed nothing."""

        def versions():
            return [each["metadata"]["resourceVersion"] for kind in KINDS for each in self.kube.list(kind)]

        def is_still():
            before = versions()
            self.controller.catch_up()
            return versions() == before

        if self.controller:
            eventually(is_still)
