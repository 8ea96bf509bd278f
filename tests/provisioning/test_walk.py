import pytest
from hypothesis import given
from hypothesis import strategies as st

from lieutenant_shim import errors, provisioning
from lieutenant_shim.model.names import DNS_NAME
from lieutenant_shim.model.resources import InstanceKey
from tests.support.controller import entry, resource_template
from tests.support.kube import manifest

TENANT = manifest("Tenant", "t-acme", {})
ORDERED = [
    entry("hook", "ValidatingWebhookConfiguration", api_version="admissionregistration.k8s.io/v1", within=None),
    entry("user", dependsOn=["map"]),
    entry("map"),
    entry("secret", "Secret"),
    entry("space", "Namespace", deletionPolicy="Retain"),
]


def cluster(**facts):
    return manifest("Cluster", "c-moss", {"tenantRef": {"name": "t-acme"}, "facts": facts})


def preview(*entries, owner=None, given=(), **spec):
    return provisioning.preview(
        resource_template("t", *entries, kind="Cluster", **spec), owner or cluster(), TENANT, given
    )


def last(*entries, **options):
    return preview(*entries, **options)[-1][-1]


def names(waves):
    return [" ".join(step.entry for step in wave) for wave in waves]


def source(**name):
    return {"apiVersion": "v1", "kind": "Secret", "namespace": {"template": "default"}, "name": name}


@given(st.permutations(ORDERED))
def test_the_order_of_the_list_means_nothing(entries):
    assert names(preview(*entries)) == ["space", "map secret", "user", "hook"]


def test_sort_order_can_be_replaced_or_turned_off():
    assert names(preview(*ORDERED, sortOrder=[])) == ["hook map secret space", "user"]
    assert names(preview(*ORDERED, sortOrder=[{"kinds": ["Secret"]}])) == ["secret", "hook map space", "user"]


@pytest.mark.parametrize(
    ("owners", "selected"),
    [
        ({"selector": {"matchLabels": {"syn.tools/tenant": "t-acme"}}}, True),
        ({"selector": {"matchLabels": {"syn.tools/tenant": "t-acme"}}, "names": ["c-fern"]}, False),
        ({"selector": {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["b"]}]}}, True),
        ({"selector": {"matchExpressions": [{"key": "a", "operator": "Exists"}]}}, False),
        ({"selector": {"matchExpressions": [{"key": "syn.tools/tenant", "operator": "DoesNotExist"}]}}, False),
        ({"names": []}, False),
    ],
)
def test_names_and_selector_must_both_hold(owners, selected):
    assert (preview(entry("a"), owners=owners) is not None) == selected


def test_text_stays_text_unless_it_is_typed():
    spec = {
        "text": "{{ .Spec.Facts.count }}",
        "number": "{{ .Spec.Facts.count | atoi | typed }}",
        "gone": "{{ .Resources.skipped | typed }}",
        "{{ key }}": ["{{ .Spec.Facts.hostile }}", 1],
    }
    facts = {"count": "3", "hostile": "a: {{ .Name }}\n- b"}
    (made,) = last(
        entry("skipped", when="false"), entry("a", body={"spec": spec}, dependsOn=["skipped"]), owner=cluster(**facts)
    ).objects
    assert made["spec"] == {"text": "3", "number": 3, "{{ key }}": [facts["hostile"], 1]}


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([entry("a", called="{{ .Spec.Facts.path }}")], "'../x' cannot be the name of a ConfigMap"),
        ([entry("a", called="{{ .Name | upper }}")], "cannot be the name of a ConfigMap: it takes at most 253 lower"),
        ([entry("a", within="{{ .Spec.Facts.path }}")], "'../x' cannot be the name of a namespace"),
        ([entry("a", related=source(selector={"matchLabels": {"a": "{{ .Spec.Facts.labels }}"}}))], "label value"),
        ([entry("a", related=source(reference={"path": "spec.facts"}))], "should give a name"),
        ([entry("a", called="x"), entry("b", called="x")], "the entry a also gives ConfigMap default/x"),
        ([entry("a", related=source(selector={}))], "two of its matches give ConfigMap default/c-moss-a"),
        ([entry("a", "Secret", "one", related=source(template="one"))], "is a source of this entry"),
        ([entry("a", body={"metadata": {"labels": {"a": 1}}})], "labels: should be a map of strings"),
        ([entry("a", "Secret", body={"data": {"x": "plain text"}})], "object.data.x: should be base64"),
        ([entry("a", body={"data": {"x": "{{ range 200000 }}{{ end }}"}})], "100,000"),
    ],
)
def test_what_cannot_be_rendered_safely_fails_the_entry(entries, reason):
    secrets = [manifest("Secret", name, api_version="v1") for name in ("one", "two")]
    step = last(*entries, owner=cluster(path="../x", labels="b,c!=d"), given=secrets)
    assert (step.state, reason in step.reason) == ("Failed", True), step


def test_a_missing_source_holds_up_its_dependents_unless_it_may_be_skipped():
    reader = entry("b", dependsOn=["a"], body={"data": {"x": "{{ if .Resources.a }}some{{ else }}none{{ end }}"}})
    assert last({"name": "a", "related": source(template="x")}, reader).reason == "waits for a"
    step = last({"name": "a", "related": source(template="x") | {"ifMissing": "Skip"}}, reader)
    assert step.objects[0]["data"] == {"x": "none"}


def test_what_only_kubernetes_could_tell_is_waited_for():
    reader = entry("b", dependsOn=["a"], body={"data": {"x": "{{ .Resources.a.status.address }}"}})
    assert last(entry("a"), reader).state == "Waiting"
    template = resource_template("t", entry("a"), kind="Cluster")
    assert provisioning.preview(template, cluster(), None, [])[0][0].reason == "waits for the tenant t-acme"


def test_an_invalid_template_is_refused():
    with pytest.raises(errors.TemplateError, match=r"ResourceTemplate t: .* cycle"):
        preview(entry("a", dependsOn=["a"]))


def config_map(name, lineage=None, **data):
    annotations = lineage and {"lieutenant-shim.dev/lineage": lineage}
    return manifest("ConfigMap", name, api_version="v1", annotations=annotations, **({"data": data} if data else {}))


def made_names(step):
    return [made["metadata"]["name"] for made in step.objects]


EVERY_MAP = source(selector={}) | {"kind": "ConfigMap"}


def each(items, **fields):
    return entry("a", called="x-{{ .Each }}", forEach="{{ " + items + " | typed }}", **fields)


@pytest.mark.parametrize(
    ("looping", "state", "reason", "made"),
    [
        (each('list "dev" "prod"'), "Ready", "", ["x-dev", "x-prod"]),
        (each("list") | {"forEach": '{{ list "a" | typed }}\n'}, "Ready", "", ["x-a"]),
        (each("list"), "Skipped", "forEach gives no items", []),
        (each('list "a" "b" "a"'), "Failed", 'two of its items give ConfigMap default/x-a: item "a" and', ["x-b"]),
        (each('list "a" "b/c"'), "Failed", 'for item "b/c": ', ["x-a"]),
        (each('"a"'), "Failed", "forEach: should give a list", []),
        (each(".Finalizers"), "Failed", "forEach: gives nil", []),
        (each(".Finalizers | default list"), "Skipped", "no items", []),
        (each("until 1001"), "Failed", "more than the limit of 1,000 objects", []),
        (each('list "one" "b"', related=source(template="{{ .Each }}")), "Waiting", "no Secret b", ["x-one"]),
        (
            each('list "one" "b"', related=source(template="{{ .Each }}") | {"ifMissing": "Skip"}),
            "Ready",
            "",
            ["x-one"],
        ),
    ],
)
def test_for_each_gives_an_object_for_each_sound_item(looping, state, reason, made):
    step = last(looping, given=[manifest("Secret", "one", api_version="v1")])
    assert step.state == state
    assert reason in step.reason
    assert made_names(step) == made


def test_for_each_cannot_put_a_secrets_value_in_a_name():
    secret = manifest("Secret", "one", api_version="v1", stringData={"key": "canary"})
    looping = each("list .Resources.secret.data.key", dependsOn=["secret"])
    step = last({"name": "secret", "related": source(template="one")}, looping, given=[secret])
    assert (step.state, step.objects) == ("Failed", [])


def test_an_entry_passes_over_what_it_multiplied_but_not_over_the_links_of_a_chain():
    given = [config_map("plain"), config_map("chained", "default/other/a"), config_map("ours", "default/t/a x/y/z")]
    copying = entry("a", called="copy-{{ .Item.metadata.name }}", related=EVERY_MAP)
    looping = entry(
        "a", called="copy-{{ .Each.metadata.name }}", forEach="{{ .Resources.all | typed }}", dependsOn=["all"]
    )
    for entries in ([copying], [{"name": "all", "related": EVERY_MAP}, looping]):
        step = last(*entries, given=given)
        assert made_names(step) == ["copy-chained", "copy-plain"]
        assert (
            step.objects[0]["metadata"]["annotations"]["lieutenant-shim.dev/lineage"] == "default/other/a default/t/a"
        )


def test_an_owner_that_an_entry_made_gets_no_further_one():
    child = entry("a", "Cluster", api_version="syn.tools/v1alpha1")
    (made,) = last(child).objects
    assert last(child, owner=made).reason == "this entry made the owner"


def test_two_sources_with_one_name_are_both_named():
    step = last(entry("a", related=EVERY_MAP), given=[config_map("one"), config_map("two")])
    assert step.reason.endswith(": ConfigMap default/one and ConfigMap default/two")


@pytest.mark.parametrize(
    ("kind", "written", "sent"),
    [
        ("example.org/v1 Widget", {"spec": {"a": None, "b": [None]}}, {"spec": {"a": None, "b": [None]}}),
        ("example.org/v1 Widget", {"spec": '{{ dict "a" nil | typed }}'}, {"spec": {"a": None}}),
        ("apps/v1 Deployment", {"spec": {"replicas": None, "b": [None]}}, {"spec": {"b": []}}),
        ("rbac.authorization.k8s.io/v1 ClusterRole", {"rules": []}, {"rules": []}),
        ("rbac.authorization.k8s.io/v1 ClusterRole", {"aggregationRule": 1, "rules": []}, {"aggregationRule": 1}),
        ("v1 Service", {"spec": {"clusterIP": ""}}, {"spec": {}}),
        ("v1 Service", {"spec": {"clusterIP": "None"}}, {"spec": {"clusterIP": "None"}}),
        (
            "admissionregistration.k8s.io/v1 MutatingWebhookConfiguration",
            {"webhooks": [{"clientConfig": {"caBundle": "", "url": "u"}}]},
            {"webhooks": [{"clientConfig": {"url": "u"}}]},
        ),
    ],
)
def test_a_null_is_sent_where_it_can_be_held_and_what_kubernetes_fills_is_not(kind, written, sent):
    api_version, kind = kind.split()
    (made,) = last(entry("a", kind, api_version=api_version, body=written)).objects
    assert {key: made[key] for key in made.keys() - {"apiVersion", "kind", "metadata"}} == sent


def test_a_patch_has_only_its_own_fields():
    (made,) = last(entry("a", "Namespace", applyPolicy="Patch", body={"metadata": {"labels": {"a": "b"}}})).objects
    assert made["metadata"] == {"name": "c-moss-a", "labels": {"a": "b"}}


def test_the_fleet_sees_its_members_in_order_as_their_own_templates_would():
    fern = manifest("Cluster", "c-fern", {"tenantRef": {"name": "t-gone"}})
    owner = provisioning.fleet_owner("lieutenant", [cluster(cloud="aws"), fern, TENANT])
    text = '{{ range .Clusters }}{{ .Name }}:{{ .Tenant.Name }}:{{ index .Spec.Facts "cloud" }} {{ end }}'
    listing = entry("all", body={"data": {"clusters": text, "tenants": "{{ len .Tenants }}"}})
    looping = entry("one", called="{{ .Each.Name }}", forEach="{{ .Clusters | typed }}")
    ((listed, looped),) = provisioning.preview(resource_template("t", listing, looping, kind="Fleet"), owner, None, [])
    assert listed.objects[0]["data"] == {"clusters": "c-fern:: c-moss:t-acme:aws ", "tenants": "1"}
    assert made_names(looped) == ["c-fern", "c-moss"]


def test_the_stored_name_and_label_of_an_instance_never_change():
    key = InstanceKey("workspace", "Cluster", "c-a")
    assert (key.name, key.label("lieutenant")) == ("workspace.cluster.c-a", "b8dc864e9f7c29ea3b437ff6101219af")
    long = {InstanceKey("workspace", "Cluster", "c." * 126 + last).name for last in "ab"}
    assert [bool(DNS_NAME.fullmatch(name)) for name in long] == [True, True]
