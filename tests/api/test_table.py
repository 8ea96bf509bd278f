import csv
import io

import pytest

from tests.support import commands
from tests.support.kube import manifest
from tests.support.library import facts
from tests.support.processes import eventually
from tests.support.service import warnings_of

CLUSTERS = {
    "c-old": ({"major": "1", "minor": "9", "gitVersion": "v1.9.11"}, {"cloud": "aws", "workers": "10", "sla": "99.5"}),
    "c-eks": ({"gitVersion": "v1.30.2-eks-1"}, {"cloud": "aws", "workers": "9", "sla": "99.25", "os": "4.9"}),
    "c-gke": ({"major": "1", "minor": "30+"}, {"cloud": "gcp", "workers": "many", "os": "4.10"}),
    "c-new": (None, {"cloud": "gcp"}),
}


@pytest.fixture
def fleet(api):
    api.add_templates(facts("prod", tier="gold"), facts("eu", region="eu"))
    api.ok("POST", "/tenants", {"id": "t-acme", "gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}})
    for name, (version, own) in CLUSTERS.items():
        body = {"id": name, "tenant": "t-acme", "displayName": name[2:].title(), "facts": own}
        body |= {"gitRepo": {"url": f"ssh://git@git.example.com/acme/{name}.git"}, "labels": {"example.com/wave": "1"}}
        body |= {"dynamicFacts": {"kubernetesVersion": version}} if version else {"templates": ["prod", "eu"]}
        api.ok("POST", "/clusters", body)
    return api


def ids(api, *where, **params):
    return " ".join(row["id"][2:] for row in api.ok("GET", "/fleet", params={"where": where} | params))


def warned(api, **params):
    return "; ".join(warnings_of(api.get("/fleet", params=params)))


def test_the_table_has_a_row_for_each_object_with_the_columns_that_are_asked_for(fleet):
    rows = fleet.ok("GET", "/fleet")
    common = {"tenant": "t-acme"}
    assert rows[0] == common | {
        "id": "c-eks",
        "displayName": "Eks",
        "phase": "installed",
        "kubernetesVersion": "v1.30.2-eks-1",
    }
    assert rows[2] == common | {
        "id": "c-new",
        "displayName": "New",
        "templates": ["prod", "eu"],
        "phase": "awaiting-install",
    }
    assert [row["id"] for row in fleet.ok("GET", "/fleet?kind=tenant")] == ["t-acme"]
    assert fleet.ok("GET", "/fleet?kind=tenant&columns=id,state") == [{"id": "t-acme", "state": "current"}]

    fleet.add_templates(facts("prod", tier="silver"))
    columns = "ID, state,facts.cloud,labels.example.com/wave,dynamicFacts.kubernetesVersion.minor,"
    assert fleet.ok("GET", "/fleet", params={"columns": columns, "fact": "cloud=gcp"}) == [
        {"id": "c-gke", "state": "current", "facts.cloud": "gcp", "labels.example.com/wave": "1"}
        | {"dynamicFacts.kubernetesVersion.minor": "30+"},
        {"id": "c-new", "state": "behind", "facts.cloud": "gcp", "labels.example.com/wave": "1"},
    ]


def test_numbers_versions_and_times_compare_and_sort_as_such(fleet):
    for where, expected in {
        "kubernetesVersion<1.10": "old",
        "kubernetesVersion < v1.30": "old",
        "kubernetesVersion<=1.30": "eks gke old",
        "kubernetesVersion>1.30": "",
        "kubernetesVersion>=1.30.1": "eks",
        "kubernetesVersion==1.30": "eks gke",
        "kubernetesVersion=v1.30.2-eks-2": "",
        "kubernetesVersion!=1.30": "new old",
        "kubernetesVersion=": "new",
        "dynamicFacts.kubernetesVersion.minor<30": "old",
        "facts.workers>9": "old",
        "facts.workers=many": "gke",
        "facts.sla>99.3": "old",
        "facts.os<4.10": "eks",
        "facts.os>4.9": "gke",
        "facts.cloud='aws'": "eks old",
        "facts.cloud<b": "eks old",
        "tenant=acme": "eks gke new old",
        "id!=eks": "gke new old",
        "id=c-eks": "eks",
        "templates=eu": "new",
        "templates!=eu": "eks gke old",
        "phase=awaiting-install": "new",
        "created>now-1h": "eks gke new old",
        "created<2020-01-31": "",
        "created>=2020-01-31T12:00:00+02:00": "eks gke new old",
        "lastSeen<now-7d": "",
    }.items():
        assert ids(fleet, where) == expected, where
    assert ids(fleet, "facts.cloud=aws", "facts.workers<10") == "eks"
    assert ids(fleet, sort_by="kubernetesVersion") == "old gke eks new"
    assert ids(fleet, sort_by="-facts.workers") == "old eks gke new"
    assert ids(fleet, sort_by="-facts.cloud") == "gke new eks old"

    assert warned(fleet, where="kubernetesVersion<1.30") == "left out 1 row whose kubernetesVersion is unknown"
    assert warned(fleet, where=["kubernetesVersion<1.30", "facts.cloud=aws"]) == ""
    assert "to compare versions, write v99.3" in warned(fleet, where="facts.sla>99.3")


def test_a_mistake_is_named_with_what_was_likely_meant(fleet):
    for params, reason in [
        ({"columns": "id,lastSen"}, "did you mean lastSeen?"),
        ({"columns": "tier"}, "did you mean facts.tier?"),
        ({"sort_by": "fact.tier"}, "did you mean facts.tier?"),
        ({"columns": "phase", "kind": "tenant"}, "tenants have no column 'phase'; they have id"),
        ({"where": "phase=silnet"}, "did you mean silent?"),
        ({"where": "phase"}, "a condition is a column"),
        ({"where": "facts.workers=>3"}, "a condition is a column"),
        ({"where": "lastSeen<7d"}, "a time such as now-7d"),
        ({"where": "facts.workers>3x"}, "facts.workers is compared with a number"),
        ({"where": "kubernetesVersion<"}, "lacks its value"),
        ({"where": "kubernetesVersion<old"}, "a version such as 1.30"),
        ({"columns": "id," * 51}, "at most 50 columns"),
    ]:
        status, told = fleet.refusal("GET", "/fleet", params=params)
        assert status == 400
        assert reason in told
    assert warned(fleet, where="facts.teir=gold") == "none of these clusters has facts.teir; did you mean facts.tier?"


def test_csv_keeps_text_whole_and_makes_no_formula_of_it(embedded):
    texts = {"a": "=1+1", "b": " @SUM(A1)", "c": 'Zürich, "Nord"\nzwei', "d": "-5", "e": "-5+x", "f": "x;=1+1"}
    texts["g"] = "\uff1d1+1"
    embedded.add_fleet(facts=texts, gitRepo={"url": "ssh://git@git.example.com/acme/moss.git"})
    columns = {"columns": ",".join(["id", "lastSeen", *(f"facts.{key}" for key in texts)])}
    answer = embedded.get("/fleet", params=columns, headers={"Accept": "text/csv"})
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert answer.content == embedded.get("/fleet", params=columns | {"format": "csv"}).content
    assert answer.content.startswith(b"\xef\xbb\xbfid,lastSeen,")
    _, row = csv.reader(io.StringIO(answer.content.decode("utf-8-sig"), newline=""))
    assert row == ["c-moss", "", "'=1+1", "' @SUM(A1)", texts["c"], "-5", "'-5+x", "x;'=1+1", "'\uff1d1+1"]


def test_the_table_needs_the_right_to_list_and_the_metrics_count_its_phases(fleet):
    if fleet.kube:
        assert fleet.refusal("GET", "/fleet", token=fleet.kube.account("nobody"))[0] == 403
    wanted = ['{phase="installed"} 3.0', '{phase="awaiting-install"} 1.0', '{phase="silent"} 0.0']
    eventually(lambda: all(f"lieutenant_shim_clusters{each}" in fleet.get("/metrics").text for each in wanted))


def test_kubectl_shows_several_templates(kube):
    kube.apply(manifest("Cluster", "c-moss", {}, annotations={"lieutenant-shim.dev/templates": "prod, eu"}))
    assert "prod, eu" in kube.kubectl("get", "clusters").stdout


def test_every_selection_points_out_a_fact_that_no_cluster_has(fleet):
    hint = "no cluster has the fact 'teir'; did you mean tier?"
    token = fleet.kube.plane.admin_token if fleet.kube else fleet.token
    for path in ("/clusters", "/fleet", "/status"):
        assert warnings_of(fleet.get(f"{path}?fact=teir=gold", token=token)) == [hint]
        assert warnings_of(fleet.get(f"{path}?fact=tier=tin", token=token)) == []
    for command, status in [("status", 0), ("status --check", 1), ("rollout", 0), ("get clusters", 0), ("export", 1)]:
        done = commands.run(fleet, *command.split(), "--fact", "teir=gold", status=status)
        assert hint in done.stdout + done.stderr
    commands.run(fleet, "status", "--check", "--fact", "tier=tin")
