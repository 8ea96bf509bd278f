"""What people really provision, each kind of fault once on the real API server."""

import json
import secrets

import pytest

from lieutenant_shim.controller import repair_backoff
from tests.support.controller import entry, resource_template
from tests.support.kube import RBAC, manifest
from tests.support.processes import eventually

APPS, BATCH = {"api_version": "apps/v1"}, {"api_version": "batch/v1"}


def pod(image="i", **container):
    return {"containers": [{"name": "main", "image": image, **container}]}


def deployment(container=None, **spec):
    template = {"metadata": {"labels": {"a": "b"}}, "spec": pod(**container or {})}
    body = {"spec": {"selector": {"matchLabels": {"a": "b"}}, "template": template, **spec}}
    return entry("app", "Deployment", body=body, readyWhen="true", **APPS)


def put_deployment(case):
    made = manifest("Deployment", f"{case.tenant}-app", deployment()["object"]["spec"], **APPS)
    case.kube.kubectl("create", "-f", "-", stdin=json.dumps(made))


def job(image="i", **fields):
    spec = {"ttlSecondsAfterFinished": 0, "template": {"spec": pod(image) | {"restartPolicy": "Never"}}}
    return entry("job", "Job", body={"spec": spec}, **BATCH, **fields)


def finish(case, *types):
    then = "2026-01-01T00:00:00Z"
    status = {"startTime": then, "conditions": [{"type": name, "status": "True"} for name in types]}
    status |= {"completionTime": then} if "Complete" in types else {}
    case.kube.patch("Job", f"{case.tenant}-job/status", {"status": status}, **BATCH)
    eventually(lambda: case.get("job", "Job", **BATCH)["spec"]["ttlSecondsAfterFinished"] == 0)


def data(name, values, **fields):
    return entry(name, body={"data": values}, **fields)


def copies(case, name, **fields):
    """Copies each marked ConfigMap, and marks the copy too."""
    mark, rewrite = {"share": case.name}, {"template": "{{ .Name }}-{{ .Value | sha256sum | trunc 8 }}-" + name}
    related = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": {"template": "{{ .Namespace }}"}}
    related["name"] = {"selector": {"matchLabels": mark}, "rewrite": rewrite}
    copy = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "{{ .Namespace }}", "labels": mark}}
    return {"name": "copies", "related": related, "object": copy | {"data": "{{ .Item.data | typed }}"}, **fields}


@pytest.fixture(scope="module")
def widgets(controller):
    """The API version of a kind whose `values` take anything and whose `size` takes no null."""
    group, anything = f"x{secrets.token_hex(4)}.example.org", {"x-kubernetes-preserve-unknown-fields": True}
    fields = {"values": {"type": "object", **anything}, "size": {"type": "integer"}, "part": {"type": "object"}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}}
    spec["versions"] = [version | {"deprecated": True}]
    api_version = "apiextensions.k8s.io/v1"
    controller.kube.apply(
        manifest("CustomResourceDefinition", f"widgets.{group}", spec, api_version=api_version), namespace=""
    )
    return f"{group}/v1"


def test_copies_are_never_copied_again_by_the_entry_that_made_them(case):
    other = f"{case.tenant}-b"
    case.kube.apply(manifest("Tenant", other, {}))
    case.put("source", labels={"share": case.name}, data={"pem": "root"})
    case.kube.apply(resource_template(case.name, copies(case, "a"), owners=[case.tenant, other]))
    case.controller.settle(case.name, 2)
    case.controller.catch_up()
    for owner in (case.tenant, other):
        assert len(case.controller.instance(case.name, owner)["status"]["inventory"]) == 1


def test_a_source_that_fails_stops_neither_the_others_nor_prunes(case):
    for name in "az":
        case.put(name, labels={"share": case.name}, data={"key": name})
    case.apply(copies(case, "a"), entry("dropped"))
    case.reaches("Ready")
    case.put("empty", labels={"share": case.name})
    case.put("later", labels={"share": case.name}, data={"key": "later"})
    case.apply(copies(case, "a"))
    status = case.reaches("Failed", f"for ConfigMap {case.kube.namespace}/{case.tenant}-empty: object.data")
    assert [item["entry"] for item in status["inventory"]] == ["copies"] * 3 + ["dropped"]


def test_a_fight_is_slowed_down_and_names_the_field_and_the_manager(case):
    case.apply(data("a", {"size": "ours"}))
    for _ in range(repair_backoff.FREE_ROUNDS + 1):
        eventually(lambda: case.data("a") == {"size": "ours"})
        case.put("a", data={"size": "theirs"})
    case.reaches("Failed", "data.size keeps being changed by the field manager test")
    assert case.data("a") == {"size": "theirs"}
    case.apply(data("a", {"size": "new"}))
    case.reaches("Ready")


def test_a_failed_job_is_not_ready_for_having_gone(case):
    case.apply(job(applyPolicy="Once"), entry("next", dependsOn=["job"]))
    case.reaches("Waiting", "is not complete")
    finish(case, "FailureTarget", "Failed")
    status = case.reaches("Failed", "has failed")
    assert {each["type"]: each["status"] for each in status["conditions"]} == {"Ready": "False", "Stalled": "True"}
    assert "has failed" in eventually(lambda: dict(case.controller.events(case.tenant)).get("Failed"))
    case.kube.delete("Job", f"{case.tenant}-job?propagationPolicy=Background", **BATCH)
    case.reaches("Failed", "has failed and is gone")
    assert not case.get("next")


def test_a_finished_job_runs_again_only_when_it_changes(case):
    case.apply(job())
    case.reaches("Waiting")
    assert case.get("job", "Job", **BATCH)["spec"]["ttlSecondsAfterFinished"] == 86400
    finish(case, "SuccessCriteriaMet", "Complete")
    case.reaches("Ready")
    case.kube.delete("Job", f"{case.tenant}-job?propagationPolicy=Background", **BATCH)
    case.apply(job(), entry("other"))
    case.reaches("Ready")
    assert not case.get("job", "Job", **BATCH)
    case.apply(job("newer"))
    case.reaches("Waiting", "is not complete")


def test_a_value_that_is_overwritten_without_a_change_of_owner_is_put_back(case):
    case.apply(entry("login", "Secret", body={"stringData": {"password": "ours"}}))
    case.reaches("Ready")
    ours = case.data("login", "Secret")
    assert case.put("login", "Secret", stringData={"password": "theirs"})["data"] != ours
    eventually(lambda: case.data("login", "Secret") == ours)


def test_an_edited_port_is_repaired_and_an_added_one_stays(case):
    def apply(target, **spec):
        ports = [{"name": "http", "port": 80, "targetPort": target}]
        case.apply(entry("web", "Service", body={"spec": {"ports": ports}}), **spec)

    def edit(**ports):
        patch = {"spec": {"ports": [{"name": name, "port": port, "targetPort": 1} for name, port in ports.items()]}}
        case.kube.patch("Service", f"{case.tenant}-web", patch, api_version="v1")

    def ports():
        return {each["port"]: each["targetPort"] for each in case.get("web", "Service")["spec"]["ports"]}

    apply(8000)
    case.reaches("Ready")
    for name in ("http", "renamed"):
        edit(**{name: 8080})
        eventually(lambda: ports() == {80: 8000})
    apply(8000, suspend=True)
    case.reaches("Suspended")
    edit(http=8080)
    apply(9000)
    eventually(lambda: ports() == {80: 9000})
    edit(http=80, metrics=90)
    eventually(lambda: ports() == {80: 9000, 90: 1})


def test_a_list_that_the_template_gives_as_empty_stays_empty(case):
    where = {"api_version": "networking.k8s.io/v1"}
    case.apply(entry("deny", "NetworkPolicy", body={"spec": {"podSelector": {}, "ingress": []}}, **where))
    case.reaches("Ready")
    case.kube.patch("NetworkPolicy", f"{case.tenant}-deny", {"spec": {"ingress": [{}]}}, **where)
    eventually(lambda: "ingress" not in case.get("deny", "NetworkPolicy", **where)["spec"])


@pytest.mark.parametrize("verb", [["create"], ["apply", "--server-side"]])
def test_a_dropped_field_goes_after_a_restore(case, verb):
    case.apply(data("a", {"region": "north", "debug": "yes"}))
    case.reaches("Ready")
    case.apply(data("a", {"region": "north", "debug": "yes"}), suspend=True)
    case.reaches("Suspended")
    backup = case.patch("a", {"data": {"theirs": "x"}})
    backup["metadata"] = {key: backup["metadata"][key] for key in ("name", "labels", "annotations")}
    case.delete("a")
    case.kube.kubectl(*verb, "-f", "-", stdin=json.dumps(backup))
    for values in ({"region": "north", "debug": "yes"}, {"region": "north"}):
        case.apply(data("a", values))
        case.reaches("Ready")
    assert case.data("a") == {"region": "north", "theirs": "x"}


def test_a_default_that_the_template_rules_out_is_cleared(case):
    for spec in ({}, {"strategy": {"type": "Recreate"}}):
        case.apply(deployment(**spec))
        case.reaches("Ready")
    assert case.get("app", "Deployment", **APPS)["spec"]["strategy"] == {"type": "Recreate"}


def test_a_null_arrives_where_it_can_be_held_and_a_warning_is_shown(case, widgets):
    spec = {"values": {"written": None, "copied": '{{ dict "cpu" nil | typed }}'}, "size": None, "part": None}
    case.apply(entry("a", "Widget", api_version=widgets, body={"spec": spec}))
    status = case.reaches("Ready", "warning: Widget")
    assert "is deprecated" in status["entries"][0]["warning"]
    assert case.get("a", "Widget", api_version=widgets)["spec"] == {
        "values": {"written": None, "copied": {"cpu": None}}
    }
    case.apply(entry("a", "Widget", api_version=widgets, body={"spec": spec}), entry("b"))
    case.reaches("Ready", "is deprecated")


def test_a_malformed_object_is_the_templates_fault(case):
    twice = [{"name": "LEVEL", "value": value} for value in ("info", "debug")]
    case.apply(deployment({"env": twice}), entry("login", "Secret", body={"stringDate": {"password": "canary"}}))
    app, login = (each["message"] for each in case.reaches("Failed")["entries"])
    assert 'schema: spec.template.spec.containers[name="main"].env: duplicate entries' in app
    assert "schema: stringDate: field not declared" in login
    assert "canary" not in login


def test_for_each_makes_an_object_for_each_item_and_prunes_a_dropped_one(case):
    case.annotate({"envs": "dev,prod"})
    each = '{{ splitList "," .Annotations.envs | typed }}'
    case.apply(data("env", {"env": "{{ .Each }}"}, called="{{ .Name }}-{{ .Each }}", forEach=each))
    case.reaches("Ready")
    assert (case.data("dev"), case.data("prod")) == ({"env": "dev"}, {"env": "prod"})
    case.annotate({"envs": "prod,test"})
    eventually(lambda: case.get("test") and not case.get("dev"))


def test_an_object_is_adopted_unless_another_instance_has_it(case):
    before = case.put("a", data={"size": "1", "old": "x", "theirs": "x"})
    case.put("once", data={"size": "1"})
    once = data("once", {"size": "2"}, ifExists="Adopt", applyPolicy="Once")
    case.apply(data("a", {"size": "2", "old": "x"}, ifExists="Adopt"), once)
    case.reaches("Ready")
    case.apply(data("a", {"size": "2"}, ifExists="Adopt"), once)
    case.reaches("Ready")
    assert (case.data("a"), case.data("once")) == ({"size": "2", "theirs": "x"}, {"size": "1"})
    assert case.get("a")["metadata"]["uid"] == before["metadata"]["uid"]

    case.kube.apply(resource_template(f"{case.name}-rival", entry("a", ifExists="Adopt"), owners=[case.tenant]))
    case.controller.reaches(f"{case.name}-rival", case.tenant, "Failed", "belongs to")
    case.controller.delete_template(f"{case.name}-rival")
    case.controller.delete_template(case.name)
    assert (case.data("a"), case.data("once")) == ({"size": "2", "theirs": "x"}, {"size": "1"})


@pytest.mark.parametrize(
    ("body", "message"), [({"dta": {"a": "1"}}, "dta: field not declared"), ({"data": {"a": "2"}}, "is immutable")]
)
def test_a_refused_adoption_leaves_the_object_as_it_was(case, body, message):
    before = case.put("a", data={"a": "1"}, immutable=True)
    case.apply(entry("a", body=body, ifExists="Adopt"))
    case.reaches("Failed", message)
    case.controller.delete_template(case.name)
    assert case.get("a")["metadata"]["resourceVersion"] == before["metadata"]["resourceVersion"]


def test_an_adoption_clears_a_default_and_recreates_as_an_update_does(case):
    put_deployment(case)
    case.put("a", data={"a": "1"}, immutable=True)
    adopted = deployment(strategy={"type": "Recreate"}) | {"ifExists": "Adopt"}
    case.apply(adopted, data("a", {"a": "2"}, ifExists="Adopt", ifImmutable="Recreate"))
    case.reaches("Ready")
    assert case.get("app", "Deployment", **APPS)["spec"]["strategy"] == {"type": "Recreate"}
    assert case.data("a") == {"a": "2"}


def test_a_patch_that_becomes_an_adoption_loses_its_dropped_fields(case):
    case.put("a", data={"theirs": "x"})
    case.apply(data("a", {"kept": "1", "dropped": "1"}, applyPolicy="Patch"))
    case.reaches("Ready")
    case.apply(data("a", {"kept": "1"}, ifExists="Adopt"))
    case.reaches("Ready")
    assert case.data("a") == {"theirs": "x", "kept": "1"}


def test_a_patch_is_taken_back_after_a_refused_adoption(case):
    case.put("a", data={"theirs": "x"})
    case.apply(data("a", {"ours": "1"}, applyPolicy="Patch"))
    case.reaches("Ready")
    case.apply(entry("a", body={"dta": {}}, ifExists="Adopt"))
    case.reaches("Failed")
    case.controller.delete_template(case.name)
    assert case.data("a") == {"theirs": "x"}


def test_of_a_removed_patch_only_a_required_field_stays(case):
    put_deployment(case)
    spec = pod("new", env=[{"name": "LEVEL", "value": "debug"}])
    spec["containers"].append({"name": "sidecar", "image": "s"})
    body = {"spec": {"template": {"metadata": {"labels": {"ours": "x"}}, "spec": spec}}}
    case.apply(entry("app", "Deployment", body=body, applyPolicy="Patch", readyWhen="true", **APPS))
    case.reaches("Ready")
    case.controller.delete_template(case.name)
    template = case.get("app", "Deployment", **APPS)["spec"]["template"]
    (container,) = template["spec"]["containers"]
    assert (container["image"], container.get("env"), template["metadata"]["labels"]) == ("new", None, {"a": "b"})


def test_a_volume_is_never_recreated(case):
    for path, state, message in (("/one", "Ready", ""), ("/two", "Failed", "never recreated")):
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": path}}
        case.apply(entry("a", "PersistentVolume", within=None, body={"spec": spec}, ifImmutable="Recreate"))
        case.reaches(state, message)
    volume = json.loads(case.kube.kubectl("get", "pv", f"{case.tenant}-a", "-o", "json").stdout)
    assert (volume["spec"]["hostPath"]["path"], volume["metadata"].get("deletionTimestamp")) == ("/one", None)


def test_a_patch_waits_for_its_object_and_takes_back_only_its_own_fields(case):
    def account():
        return case.get("a", "ServiceAccount")

    body = {"imagePullSecrets": [{"name": "registry"}]}
    case.apply(entry("a", "ServiceAccount", body=body, applyPolicy="Patch"))
    case.reaches("Waiting", "to patch")
    case.put("a", "ServiceAccount", automountServiceAccountToken=False)
    case.reaches("Ready")
    assert body.items() <= account().items()
    assert "labels" not in account()["metadata"]
    case.kube.patch("ServiceAccount", f"{case.tenant}-a", {"imagePullSecrets": None}, api_version="v1")
    eventually(lambda: "imagePullSecrets" in account())

    case.controller.delete_template(case.name)
    assert ("imagePullSecrets" in account(), account()["automountServiceAccountToken"]) == (False, False)


def test_an_immutable_object_is_recreated_only_on_request_and_only_if_the_new_one_is_valid(case):
    def apply(role, subjects=(), **fields):
        body = {
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": role},
            "subjects": subjects,
        }
        case.apply(entry("a", "RoleBinding", api_version=RBAC, body=body, **fields))

    def role():
        return case.get("a", "RoleBinding", api_version=RBAC)["roleRef"]["name"]

    apply("one")
    case.reaches("Ready")
    for fields, message in (
        ({}, "roleRef is immutable, and the template has changed it; ifImmutable: Recreate"),
        ({"ifImmutable": "Recreate", "deletionPolicy": "Retain"}, "never recreated"),
        ({"ifImmutable": "Recreate", "subjects": [{"kind": "Usr", "name": "a"}]}, "subjects[0].kind"),
    ):
        apply("two", **fields)
        case.reaches("Failed", message)
        assert role() == "one"
    apply("two", ifImmutable="Recreate")
    case.reaches("Ready")
    assert role() == "two"


def test_the_fleet_lists_its_members_and_a_burst_makes_one_write(case):
    names = '{{ range .Clusters }}{{ if eq .Tenant.Name "' + case.tenant + '" }}{{ .Name }} {{ end }}{{ end }}'
    listing = data("all", {"clusters": names}, called=f"{case.tenant}-all")
    case.kube.apply(resource_template(case.name, listing, kind="Fleet"))
    case.controller.settle(case.name)
    clusters = [f"c-{case.name}-{number}" for number in range(5)]
    case.kube.apply(*(manifest("Cluster", name, {"tenantRef": {"name": case.tenant}}) for name in clusters))
    eventually(lambda: case.data("all")["clusters"].split() == clusters)
    writes = case.controller.process.output.count(f"{case.tenant}-all")
    assert 2 <= writes <= 3  # The creation and the burst, which a stalled machine may split.
    case.controller.delete_template(case.name)
    assert not case.get("all")


def test_only_a_change_that_a_template_reads_wakes_its_instance(case):
    def apply(text):
        case.kube.apply(resource_template(case.name, data("a", {"x": text}), counted, kind="Cluster", owners=[name]))
        case.controller.settle(case.name)

    def report(nodes):
        case.kube.patch("Cluster", f"{name}/status", {"status": {"facts": {"nodes": nodes}}})

    name, counted = f"c-{case.name}", entry("counted", "LimitRange")  # No other test reads this kind.
    case.kube.apply(manifest("Cluster", name, {"tenantRef": {"name": case.tenant}}))
    apply("{{ .Tenant.Spec.DisplayName }}")
    case.controller.catch_up()
    before = case.kube.requests_made("get", "limitranges")
    report("3")
    case.kube.patch("Cluster", name, {"metadata": {"annotations": {"a": "b"}}})
    case.kube.patch("Tenant", f"{case.tenant}/status", {"status": {"compilePipeline": {"clusters": [name]}}})
    case.controller.catch_up()
    assert case.kube.requests_made("get", "limitranges") == before

    def value():
        return case.kube.get("ConfigMap", f"{name}-a", api_version="v1")["data"]["x"]

    case.kube.patch("Tenant", case.tenant, {"spec": {"displayName": "Acme"}})
    eventually(lambda: value() == "Acme")
    apply("{{ .Status.Facts.nodes }}")
    assert value() == "3"
    report("4")
    eventually(lambda: value() == "4")


def test_slips_in_a_template_are_named(case):
    case.kube.patch("Tenant", case.tenant, {"spec": {"displayName": "a\x07\u202e"}})
    case.apply(entry("a", "Configmap"), entry("b", called="{{ .Spec.DisplayName }}"), entry("c"), account="provisoner")
    status = case.reaches("Failed", "there is no ServiceAccount provisoner")
    assert "did you mean ConfigMap?" in status["entries"][0]["message"]
    assert r"a\x07\u202e" in status["entries"][1]["message"]
    eventually(lambda: case.controller.condition(case.name, "Stalled"))
    assert "did you mean ConfigMap?" in case.controller.condition(case.name, "Valid")["message"]

    case.kube.apply(resource_template(f"{case.name}-b", entry("a"), owners=[case.name]))
    ready = eventually(lambda: case.controller.condition(f"{case.name}-b", "Ready"))
    assert ready["message"].endswith(f"no Tenant matches spec.owners; for {case.name}, did you mean {case.tenant}?")


def test_instances_can_be_listed_by_tenant_and_waited_for(case):
    case.apply(entry("a"))
    case.reaches("Ready")
    selector = f"syn.tools/tenant={case.tenant},lieutenant-shim.dev/owner={case.tenant}"
    done = case.kube.kubectl("wait", "--for=condition=Ready", "rti", "-l", selector)
    assert f"{case.name}.tenant.{case.tenant} condition met" in done.stdout
