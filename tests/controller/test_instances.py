import base64
import json

import pytest

from tests.support.controller import ACCOUNT, OURS, entry, resource_template
from tests.support.kube import RBAC, Kube, manifest, rule
from tests.support.processes import eventually

LABEL = "lieutenant-shim.dev/instance"


def with_data(name, data, **fields):
    return entry(name, body={"data": data}, **fields)


def states(status):
    return {each["name"]: each["state"] for each in status["entries"]}


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def test_an_entry_waits_until_what_it_depends_on_is_ready_while_others_go_on(case):
    case.apply(
        with_data("user", {"from": "{{ .Resources.base.data.phase }}"}, dependsOn=["base"]),
        entry("base", readyWhen='{{ eq .Self.data.phase "up" }}'),
        entry("other"),
    )
    status = case.reaches("Waiting", "does not meet readyWhen yet")
    assert states(status) == {"base": "Waiting", "other": "Ready", "user": "Waiting"}
    assert not case.get("user")
    case.patch("base", {"data": {"phase": "up"}})
    case.reaches("Ready")
    assert case.data("user") == {"from": "up"}


def test_a_workload_is_ready_once_it_is_rolled_out(case):
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": pod}
    case.apply(entry("web", "Deployment", api_version="apps/v1", body={"spec": spec}), entry("next", dependsOn=["web"]))
    case.reaches("Waiting", "is not rolled out")
    generation = case.get("web", "Deployment", api_version="apps/v1")["metadata"]["generation"]
    status = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1)
    patch = {"status": status | {"observedGeneration": generation}}
    case.kube.patch("Deployment", f"{case.tenant}-web/status", patch, api_version="apps/v1")
    case.reaches("Ready")


def widget_definition(group, *versions):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    listed = [{"name": name, "served": True, "storage": name == versions[0], "schema": schema} for name in versions]
    return {"group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": listed}


def test_a_crd_a_namespace_and_a_custom_resource_listed_backwards_come_up_and_go(case):
    group = f"{case.name}.example.org"
    case.apply(
        entry("widget", "Widget", api_version=f"{group}/v1", within="{{ .Name }}"),
        entry("space", "Namespace", "{{ .Name }}", within=None, deletionPolicy="Retain"),
        entry(
            "definition",
            "CustomResourceDefinition",
            f"widgets.{group}",
            api_version="apiextensions.k8s.io/v1",
            within=None,
            body={"spec": widget_definition(group, "v1")},
            deletionPolicy="Delete",
        ),
    )
    case.reaches("Ready")
    widget = case.get("widget", "Widget", api_version=f"{group}/v1", namespace=case.tenant)
    assert LABEL in widget["metadata"]["labels"]
    assert "ownerReferences" not in widget["metadata"]
    logged = [json.loads(line) for line in case.controller.process.output.splitlines() if case.name in line]
    assert {(each["level"], each["message"]) for each in logged} <= {
        ("INFO", m) for m in ("audit", "filled", "created", "waiting", "ready")
    }

    case.kube.delete("Tenant", case.tenant)
    eventually(lambda: not case.controller.instance(case.name, case.tenant))
    where = {"api_version": "apiextensions.k8s.io/v1", "namespace": ""}
    assert not case.kube.get("CustomResourceDefinition", f"widgets.{group}", **where)
    assert case.kube.get("Namespace", case.tenant, api_version="v1", namespace="")["status"]["phase"] == "Active"


def test_a_kind_and_a_namespace_may_come_later_and_a_new_version_is_the_same_object(case):
    group, kube = f"{case.name}.example.org", case.kube

    def define(*versions):
        spec = widget_definition(group, *versions)
        kube.apply(
            manifest("CustomResourceDefinition", f"widgets.{group}", spec, api_version="apiextensions.k8s.io/v1"),
            namespace="",
        )

    def apply(version):
        case.apply(entry("widget", "Widget", api_version=f"{group}/{version}", within="{{ .Name }}"))

    apply("v1")
    case.reaches("Waiting", "no kind Widget")
    define("v1", "v2")
    case.reaches("Waiting", f"there is no Namespace {case.tenant}")
    Kube(kube.plane, case.tenant)
    case.reaches("Ready")
    before = case.get("widget", "Widget", api_version=f"{group}/v1", namespace=case.tenant)
    apply("v2")
    assert [item["apiVersion"] for item in case.reaches("Ready")["inventory"]] == [f"{group}/v2"]
    after = case.get("widget", "Widget", api_version=f"{group}/v1", namespace=case.tenant)
    assert after["metadata"]["uid"] == before["metadata"]["uid"]

    path = f"widgets.{group}"
    versions = widget_definition(group, "v1", "v2")["versions"]
    versions[1]["served"] = False
    kube.patch(
        "CustomResourceDefinition",
        path,
        {"spec": {"versions": versions}},
        api_version="apiextensions.k8s.io/v1",
        namespace="",
    )
    case.controller.delete_template(case.name)
    assert not case.get("widget", "Widget", api_version=f"{group}/v1", namespace=case.tenant)


def test_a_cycle_is_reported_whole_and_nothing_is_applied(case):
    case.apply(
        entry("free"),
        entry("space", "Namespace", within=None, deletionPolicy="Delete", dependsOn=["b"]),
        entry("b", dependsOn=["a"]),
        entry("a"),
    )
    valid = eventually(lambda: case.controller.condition(case.name, "Valid"))
    assert valid["status"] == "False"
    assert (
        "a follows space (the default sortOrder puts Namespace before ConfigMap), "
        "space follows b (dependsOn), b follows a (dependsOn)"
    ) in valid["message"]
    case.controller.catch_up()
    assert not case.get("free")
    assert not case.controller.instance(case.name, case.tenant)


def test_each_apply_policy_treats_edits_and_deletions_as_it_says(case):
    def apply(data):
        policies = {"always": "Always", "absent": "IfNotPresent", "once": "Once"}
        case.apply(*(with_data(name, data, applyPolicy=policy) for name, policy in policies.items()))
        case.reaches("Ready")

    apply({"a": "1", "b": "2"})
    for name in ("once", "absent", "always"):
        case.patch(name, {"data": {"a": "edited", "mine": "x"}})
    eventually(lambda: case.data("always") == {"a": "1", "b": "2", "mine": "x"})
    case.patch("always", {"data": {"b": None}})
    eventually(lambda: "b" in case.data("always"))

    apply({"a": "3"})
    assert case.data("always") == {"a": "3", "mine": "x"}
    assert case.data("once") == case.data("absent") == {"a": "edited", "b": "2", "mine": "x"}

    for name in ("once", "absent", "always"):
        case.delete(name)
    eventually(lambda: case.data("always") == case.data("absent") == {"a": "3"})
    apply({"a": "4"})
    assert not case.get("once")


def test_a_key_dropped_from_string_data_leaves_the_secret(case):
    for keys in ("ab", "a"):
        case.apply(entry("secret", "Secret", body={"stringData": dict.fromkeys(keys, "x")}))
        case.reaches("Ready")
        assert case.data("secret", "Secret") == dict.fromkeys(keys, encoded("x"))


def test_what_is_skipped_or_no_longer_yielded_is_pruned_unless_retained(case):
    optional = entry("optional", when='{{ ne (index .Annotations "off") "yes" }}')
    case.apply(optional, entry("dropped"), entry("kept", deletionPolicy="Retain"), entry("renamed"))
    case.reaches("Ready")
    kept, renamed = case.get("kept"), case.get("renamed")
    case.annotate({"off": "yes"})
    eventually(lambda: not case.get("optional"))

    case.apply(optional, entry("newName", called="{{ .Name }}-renamed"))
    assert [item["entry"] for item in case.reaches("Ready")["inventory"]] == ["newName"]
    assert (case.get("dropped"), case.get("kept"), case.get("renamed")) == (None, kept, renamed)

    case.apply(with_data("kept", {"taken": "back"}))
    case.reaches("Ready")
    assert (case.data("kept"), case.get("kept")["metadata"]["uid"]) == ({"taken": "back"}, kept["metadata"]["uid"])


def test_an_owner_that_stops_matching_loses_its_resources(case):
    case.apply(entry("a"))
    case.reaches("Ready")
    case.kube.apply(resource_template(case.name, entry("a"), owners=[]))
    case.controller.settle(case.name, instances=0)
    assert not case.get("a")


def test_a_related_object_is_found_by_reference_and_followed(case):
    reference = {
        "path": r"metadata.annotations.example\.com/profile",
        "regex": {"pattern": "^profile:(.+)$", "replacement": "${1}"},
    }
    related = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": {"reference": {"path": "metadata.namespace"}}}
    case.apply(
        {"name": "settings", "related": related | {"name": {"reference": reference}}},
        with_data("copy", {"size": "{{ .Resources.settings.data.size }}"}, dependsOn=["settings"]),
    )
    case.reaches("Waiting", "has no metadata.annotations")
    case.annotate({"example.com/profile": f"profile:{case.tenant}-big"})
    case.reaches("Waiting", f"there is no ConfigMap {case.tenant}-big")
    for size in ("1", "2"):
        source = case.put("big", data={"size": size})
        eventually(lambda size=size: case.data("copy") == {"size": size})
    assert case.get("big") == source

    case.delete("big")
    case.reaches("Waiting", "there is no ConfigMap")
    case.annotate({"example.com/profile": "private"})
    case.reaches("Failed", "the pattern does not match")
    assert case.data("copy") == {"size": "2"}


def test_copies_follow_many_sources_and_never_bear_their_names(case):
    kube, mark = case.kube, {"for": case.tenant}
    spaces = [f"{case.tenant}-{side}" for side in ("east", "west")]
    for name in (*spaces, *(f"{space}-copies" for space in spaces)):
        kube.apply(manifest("Namespace", name, api_version="v1", labels=mark if name in spaces else None), namespace="")
    selector = {"matchExpressions": [{"key": "for", "operator": "In", "values": ["{{ .Tenant.Name }}"]}]}
    related = {
        "apiVersion": "v1",
        "kind": "Secret",
        "namespace": {"selector": selector, "rewrite": {"template": "{{ .Value }}-copies"}},
        "name": {
            "selector": selector,
            "rewrite": {"regex": {"pattern": "^.*internal-(.+)$", "replacement": "pull-${1}"}},
        },
        "ifMissing": "Skip",
    }
    copy = {"apiVersion": "v1", "kind": "Secret", "data": "{{ .Item.data | typed }}"}
    case.apply(
        {"name": "pull", "related": related, "object": copy},
        with_data("index", {"all": "{{ range .Resources.pull }}{{ .metadata.name }} {{ end }}"}, dependsOn=["pull"]),
    )
    assert states(case.reaches("Ready")) == {"pull": "Skipped", "index": "Ready"}

    def put(name, space, value):
        case.put(name, "Secret", space, labels=mark, annotations={"note": "internal"}, data={"key": encoded(value)})

    def copies():
        found = [
            each for space in spaces for each in kube.list("Secret", api_version="v1", namespace=f"{space}-copies")
        ]
        assert "internal" not in json.dumps(found)
        return {each["metadata"]["name"]: base64.b64decode(each["data"]["key"]).decode() for each in found}

    put("internal-b", spaces[0], "1")
    put("internal-a", spaces[0], "2")
    put("internal-c", spaces[1], "3")
    case.put("internal-unlabelled", "Secret", spaces[0])
    eventually(lambda: case.data("index") == {"all": "pull-a pull-b pull-c "})
    put("internal-b", spaces[0], "4")
    case.delete("internal-a", "Secret", namespace=spaces[0])
    eventually(lambda: copies() == {"pull-b": "4", "pull-c": "3"})

    put("private", spaces[0], "5")
    case.reaches("Failed", "the pattern does not match")
    assert copies() == {"pull-b": "4", "pull-c": "3"}
    for space in spaces:
        kube.patch("Namespace", space, {"metadata": {"labels": None}}, api_version="v1", namespace="")
    eventually(lambda: copies() == {})


def test_a_selector_ignores_the_instances_own_output(case):
    name = {"selector": {"matchLabels": {"for": "{{ .Name }}"}}, "rewrite": {"template": "{{ .Value }}-copy"}}
    related = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": {"template": "{{ .Namespace }}"}, "name": name}
    metadata = {"namespace": "{{ .Namespace }}", "labels": "{{ .Item.metadata.labels | typed }}"}
    case.put("source", labels={"for": case.tenant})
    case.apply(
        {"name": "copy", "related": related, "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}}
    )
    case.reaches("Ready")
    case.put("second", labels={"for": case.tenant})
    eventually(lambda: case.get("second-copy"))
    case.controller.catch_up()
    assert len(case.reaches("Ready")["inventory"]) == 2


@pytest.mark.parametrize(
    ("broken", "state", "message"),
    [
        (with_data("a", {"x": "{{ .Labels.tpyo }}"}), "Failed", "object.data.x, line 1"),
        (entry("a", when='{{ index .Labels "tpyo" }}'), "Failed", "should give true or false"),
        (entry("a", "ConfigMop"), "Waiting", "no kind ConfigMop"),
        (entry("a", within=None), "Failed", "object.metadata.namespace: is required"),
        (entry("a", body={"dtaa": {}}), "Failed", "dtaa"),
        (entry("new", readyWhen="{{ false }}"), "Waiting", "readyWhen"),
    ],
)
def test_a_slip_or_an_unready_dependency_removes_nothing(case, broken, state, message):
    case.apply(entry("a"), entry("dropped"))
    case.reaches("Ready")
    before = case.get("a"), case.get("dropped")
    case.apply(broken)
    case.reaches(state, message)
    assert (case.get("a"), case.get("dropped")) == before
    case.controller.delete_template(case.name)
    assert (case.get("a"), case.get("dropped")) == (None, None)


def test_an_invalid_template_removes_nothing_until_it_is_deleted(case):
    case.apply(entry("a"))
    case.reaches("Ready")
    case.kube.apply(resource_template(case.name, with_data("b", {"x": "{{ .Nmae }}"}), owners=["t-tpyo"]))
    assert "Nmae" in eventually(lambda: case.controller.condition(case.name, "Valid"))["message"]
    case.controller.catch_up()
    assert case.get("a")
    case.controller.delete_template(case.name)
    assert not case.get("a")


def test_somebody_elses_object_is_never_changed_or_deleted(case):
    theirs = case.put("taken", data={"owner": "them"})
    case.apply(with_data("taken", {"owner": "us"}), entry("replaced"), entry("released"))
    status = case.reaches("Failed", "is not this instance's")
    assert {item["entry"] for item in status["inventory"]} == {"replaced", "released"}
    eventually(lambda: any("is not this instance's" in text for _, text in case.controller.events(case.tenant)))

    case.kube.apply(resource_template(f"{case.name}-rival", entry("replaced"), owners=[case.tenant]))
    case.controller.reaches(
        f"{case.name}-rival", case.tenant, "Failed", f"belongs to {case.kube.namespace}/{case.name}."
    )
    case.controller.delete_template(f"{case.name}-rival")

    case.apply(entry("replaced"), entry("released"), suspend=True)
    case.reaches("Suspended")
    case.delete("replaced")
    replaced, released = case.put("replaced"), case.patch("released", {"metadata": {"labels": None}})
    case.kube.apply(resource_template(case.name, owners=[]))
    case.controller.settle(case.name, instances=0)
    assert [case.get(name) for name in ("taken", "replaced", "released")] == [theirs, replaced, released]


def limited_account(case, *rules):
    """An account that the controller may impersonate, as the guide says to add one."""
    case.kube.account(case.name, list(rules))
    allowed = rule("serviceaccounts", "impersonate", case.name, group="")
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": f"as-{case.name}"}
    subjects = [{"kind": "ServiceAccount", "name": ACCOUNT}]
    case.kube.apply(
        manifest("Role", role["name"], api_version=RBAC, rules=[allowed]),
        manifest("RoleBinding", role["name"], api_version=RBAC, roleRef=role, subjects=subjects),
    )
    eventually(lambda: case.kube.allows(ACCOUNT, allowed))
    return case.name


def test_a_template_can_do_no_more_than_its_account(case):
    case.kube.account("unlisted", [rule("*", "*", group="*")])
    case.apply(entry("a"), account="unlisted")
    case.reaches("Failed", "cannot impersonate")

    account = limited_account(
        case, rule("configmaps", "*", group=""), rule("roles", "get create patch", group="rbac.authorization.k8s.io")
    )
    case.put("private", "Secret")
    lookup = {
        "apiVersion": "v1",
        "kind": "Secret",
        "namespace": {"template": "{{ .Namespace }}"},
        "name": {"template": "{{ .Name }}-private"},
    }
    case.apply(
        entry("a"),
        entry("elsewhere", within="default"),
        entry("secret", "Secret"),
        entry("role", "Role", api_version=RBAC, body={"rules": [rule("secrets", "get", group="")]}),
        {"name": "lookup", "related": lookup},
        account=account,
    )
    entries = {each["name"]: each for each in case.reaches("Failed")["entries"]}
    assert entries.pop("a")["state"] == "Ready"
    assert [each["state"] for each in entries.values() if "is forbidden" in each["message"]] == ["Failed"] * 4

    case.delete("a")
    eventually(lambda: case.get("a"))  # Through a watch on the one namespace that the account may see.
    for resource, verb in (("configmaps", "create"), ("secrets", "get")):
        assert not case.kube.allows(ACCOUNT, rule(resource, verb, group=""))


def test_a_403_removes_nothing_and_suspend_is_the_way_out_of_a_stuck_teardown(case):
    account = limited_account(case, rule("configmaps", "*", group=""))
    case.apply(entry("a"), entry("b"), account=account)
    case.reaches("Ready")
    case.kube.account(account, [rule("configmaps", "delete", group="")])
    eventually(lambda: not case.kube.allows(account, rule("configmaps", "get", group="")))
    case.apply(entry("a"), account=account)
    assert len(case.reaches("Failed", "is forbidden")["inventory"]) == 2

    case.kube.delete("RoleBinding", account, api_version=RBAC)
    case.kube.delete("ServiceAccount", account, api_version="v1")
    case.kube.delete("ResourceTemplate", case.name, api_version=OURS)
    eventually(lambda: "spec.suspend" in case.controller.condition(case.name, "Ready").get("message", ""))
    case.kube.patch("ResourceTemplate", case.name, {"spec": {"suspend": True}}, api_version=OURS)
    eventually(lambda: not case.controller.template(case.name))
    assert not case.controller.instance(case.name, case.tenant)
    assert case.get("a")
    assert case.get("b")


def test_suspend_stops_repairs_and_removal_until_it_is_lifted(case):
    case.apply(entry("a"), entry("b"))
    case.reaches("Ready")
    case.apply(entry("a"), suspend=True)
    case.reaches("Suspended")
    case.delete("a")
    case.controller.catch_up()
    assert (bool(case.get("a")), bool(case.get("b"))) == (False, True)
    case.apply(entry("a"))
    case.reaches("Ready")
    assert (bool(case.get("a")), bool(case.get("b"))) == (True, False)


def test_a_deleted_record_is_rebuilt_from_the_objects_that_bear_its_label(case):
    case.apply(entry("a"))
    inventory, before = case.reaches("Ready")["inventory"], case.get("a")
    case.kube.delete("ResourceTemplateInstance", f"{case.name}.tenant.{case.tenant}", api_version=OURS)
    assert (case.reaches("Ready")["inventory"], case.get("a")) == (inventory, before)


def test_a_secrets_value_appears_in_no_status_event_or_log(case):
    canary, value = "canary-5d1e!", "{{ .Resources.source.data.key | b64dec }}"
    case.put("source", "Secret", stringData={"key": canary, "word": "canary"})
    lookup = {"apiVersion": "v1", "kind": "Secret", "namespace": {"template": "{{ .Namespace }}"}}
    word = "{{ .Resources.source.data.word | b64dec }}"
    leaks = [
        entry("label", body={"metadata": {"labels": {"x": value}}}),
        entry("shouted", body={"metadata": {"labels": {"x": "{{ .Resources.source.data.key | b64dec | upper }}"}}}),
        entry("name", called=word),
        entry("namespace", within=word),
        entry("number", body={"data": {"x": "{{ .Resources.source.data.key | b64dec | atoi }}"}}),
        entry("type", body={"immutable": value}),
        entry("encoding", "Secret", body={"data": {"x": value}}),
        entry("when", when=value),
        {"name": "lookup", "related": lookup | {"name": {"template": word}}},
        {"name": "selector", "related": lookup | {"name": {"selector": {"matchLabels": {"x": word}}}}},
    ]
    source = {"name": "source", "related": lookup | {"name": {"template": "{{ .Name }}-source"}}}
    case.apply(source, *(leak | {"dependsOn": ["source"]} for leak in leaks))
    status = case.reaches("Failed")
    assert {name for name, state in states(status).items() if state != "Failed"} <= {"source", "number"}
    assert "metadata.labels is invalid" in json.dumps(status)
    eventually(lambda: case.controller.events(case.tenant))
    eventually(lambda: case.controller.condition(case.name, "Ready").get("reason") == "Failed")

    shown = [status, case.controller.template(case.name), case.controller.events(case.tenant)]
    text = json.dumps(shown) + case.controller.process.output
    assert "canary" not in text.lower()
    assert encoded("canary") not in text


def test_kubectl_get_shows_the_state_of_both_kinds(case):
    case.apply(entry("a", readyWhen="{{ false }}"))
    eventually(lambda: "readyWhen" in case.controller.condition(case.name, "Ready").get("message", ""))
    selector = f"lieutenant-shim.dev/resource-template={case.name}"
    template = case.kube.kubectl("get", "resourcetemplate", case.name).stdout.splitlines()[1]
    instance = case.kube.kubectl("get", "resourcetemplateinstances", "-l", selector).stdout.splitlines()[1]
    assert template.split()[1:8] == ["Tenant", "True", "False", "1", "1", "0", "0"]
    assert instance.split()[1:5] == [case.name, case.tenant, "Waiting", "a:"]
