"""The alerts in deploy/monitoring go through the real promtool, and are held against what the real processes serve."""

import re
import shutil
import subprocess

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support import tools
from tests.support.controller import Controller, entry, resource_template
from tests.support.kube import template
from tests.support.processes import eventually
from tests.support.service import KubernetesService
from tests.support.webhook import Webhook

SPEC = yaml.safe_load((tools.ROOT / "deploy/monitoring/alerts.yaml").read_text())["spec"]
RULES = {rule["alert"].removeprefix("LieutenantShim"): rule for group in SPEC["groups"] for rule in group["rules"]}
PAGE = (tools.ROOT / "docs/monitoring.md").read_text()

API, WEBHOOK = 'job="lieutenant-shim",pod="a"', 'job="lieutenant-shim-webhook",pod="w"'
LEADER, STANDBY = (f'job="lieutenant-shim-controller",pod="{pod}"' for pod in ("c", "s"))
REQUESTS = f'http_requests_total{{{API},route="%s",status="%s"}}'
OBJECTS = 'objects{%s,template="aws",state="%s"}'

# A value is constant, or with `+` grows by so much each minute. Much of this looks like trouble and is none.
HEALTHY = {
    **{f"up{{{each}}}": 1 for each in (API, WEBHOOK, LEADER, STANDBY)},
    **{f"ready{{{each}}}": 1 for each in (WEBHOOK, LEADER, STANDBY)},
    'up{job="lieutenant-shim",pod="b"}': 0,
    REQUESTS % ("/clusters", 200): "+100",
    REQUESTS % ("/clusters", 503): "+1",
    REQUESTS % ("/inventory", 501): "+50",
    REQUESTS % ("/healthz", 200): "+9000",
    f'admissions_total{{{WEBHOOK},outcome="refused"}}': "+5",
    f'admissions_total{{{WEBHOOK},outcome="failed"}}': 3,
    f'reconciles_total{{{LEADER},kind="Tenant",result="retry"}}': "+5",
    f"leader{{{LEADER}}}": 1,
    f"leader{{{STANDBY}}}": 0,
    f"backlog{{{LEADER}}}": 2,
    f"backlog{{{STANDBY}}}": 900,
    **{OBJECTS % (STANDBY, state): 4 for state in ("invalid", "waiting", "behind")},
    OBJECTS % (LEADER, "current"): 12,
    f'instances{{{LEADER},template="dns",state="waiting"}}': 3,
    f'leftover_instances{{{LEADER},template="dns"}}': 0,
    f'clusters{{{API},phase="awaiting-install"}}': 3,
}
# Each row has the alert, the minutes after which it fires, and what differs from HEALTHY. None removes a series.
TROUBLES = [
    ("ApiAway", 5, {f"up{{{API}}}": 0}),
    ("ApiAway", 5, {f"up{{{API}}}": None, 'up{job="lieutenant-shim",pod="b"}': None}),
    ("ApiAway", 5, dict.fromkeys(HEALTHY)),
    ("ApiFailing", 10, {REQUESTS % ("/clusters", 503): "+50"}),
    ("WebhookAway", 5, {f"up{{{WEBHOOK}}}": None, f"ready{{{WEBHOOK}}}": None}),
    ("WebhookAway", 5, {f"ready{{{WEBHOOK}}}": 0}),
    ("WebhookFailing", 10, {f'admissions_total{{{WEBHOOK},outcome="failed"}}': "+1"}),
    ("NoLeader", 5, {f"leader{{{LEADER}}}": 0}),
    ("NoLeader", 5, {f"ready{{{LEADER}}}": 0}),
    ("Backlog", 30, {f"backlog{{{LEADER}}}": 200}),
    ("ReconcilesFailing", 15, {f'reconciles_total{{{LEADER},kind="Tenant",result="error"}}': "+2"}),
    ("ObjectsInvalid", 15, {OBJECTS % (LEADER, "invalid"): 1}),
    ("ObjectsIncomplete", 60, {OBJECTS % (LEADER, "waiting"): 1}),
    ("ObjectsIncomplete", 60, {f'clusters{{{API},phase="no-repository"}}': 1}),
    ("ObjectsBehind", 7 * 24 * 60, {OBJECTS % (LEADER, "behind"): 1}),
    ("InstancesFailed", 15, {f'instances{{{LEADER},template="dns",state="failed"}}': 2}),
    ("Leftovers", 24 * 60, {f'leftover_instances{{{LEADER},template="dns"}}': 2}),
    ("ClustersSilent", 15, {f'clusters{{{API},phase="silent"}}': 2}),
]


def promtool(*arguments, **options):
    program = shutil.which("promtool") or tools.lacking("promtool is not on the PATH; .ci/run unpacks Debian's")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def scenario(changes, minutes, **expectations):
    def series(name, value):
        name = name.replace("{", '{namespace="syn",')
        values = f"0{value}x{minutes}" if isinstance(value, str) else f"{value}+0x{minutes}"
        return {"series": name if name.startswith("up") else f"lieutenant_shim_{name}", "values": values}

    given = [series(name, value) for name, value in (HEALTHY | changes).items() if value is not None]
    return {"interval": "1m", "input_series": given, **expectations}


def firing(minute, *alerts):
    samples = [{"labels": f'{{alertname="LieutenantShim{alert}"}}', "value": 1} for alert in alerts]
    query = 'count by (alertname) (ALERTS{alertstate="firing"})'
    return {"expr": query, "eval_time": f"{minute}m", "exp_samples": samples}


def run_scenarios(folder, scenarios, minutes=1):
    (folder / "rules.yaml").write_text(yaml.safe_dump(SPEC))
    tests = {"rule_files": ["rules.yaml"], "evaluation_interval": f"{minutes}m", "tests": scenarios}
    (folder / "tests.yaml").write_text(yaml.safe_dump(tests))
    promtool("test", "rules", "tests.yaml", cwd=folder)


@pytest.mark.slow
def test_each_trouble_fires_its_own_alert_and_no_other_once_it_has_lasted(tmp_path):
    assert {alert for alert, _, _ in TROUBLES} == RULES.keys()
    for step, rows in ((1, [row for row in TROUBLES if row[1] <= 60]), (720, [row for row in TROUBLES if row[1] > 60])):
        scenarios = []
        for alert, minutes, changes in rows:
            checks = [firing(minutes - step), firing(minutes + step, alert)]
            scenarios.append(scenario(changes, minutes + step, promql_expr_test=checks))
        run_scenarios(tmp_path, scenarios, step)
    promtool("check", "rules", "--lint-fatal", tmp_path / "rules.yaml")


@pytest.mark.slow
def test_an_alert_says_where_to_look(tmp_path):
    expected = {
        "exp_labels": {"namespace": "syn", "template": "dns", "severity": "warning"},
        "exp_annotations": {
            "summary": "2 instances of dns have failed.",
            "description": "kubectl -n syn get rti gives each one's reason.",
        },
    }
    check = {"alertname": "LieutenantShimInstancesFailed", "eval_time": "20m", "exp_alerts": [expected]}
    changes = next(changes for alert, _, changes in TROUBLES if alert == "InstancesFailed")
    run_scenarios(tmp_path, [scenario(changes, 20, alert_rule_test=[check])])


def test_the_runbook_has_a_row_for_each_alert():
    assert set(re.findall(r"(?m)^\| `([A-Z]\w+)` \|", PAGE)) == RULES.keys()


def test_the_processes_serve_what_the_rules_select_and_what_the_page_lists(kube, tmp_path):
    kube.apply(template("default", displayName="Ours"))
    with (
        Controller(tmp_path, kube) as controller,
        Webhook(tmp_path, kube) as webhook,
        KubernetesService(tmp_path, kube) as api,
    ):
        kube.apply(resource_template("dns", entry("records"), owners=["t-acme"]))
        api.add_fleet()
        assert api.get(api.ok("GET", "/clusters/c-moss")["installURL"]).status_code == 503  # It has no account.

        def scrape():
            answers = (api.get("/metrics"), controller.get("/metrics"), webhook.request("GET", "/metrics"))
            families = [each for answer in answers for each in text_string_to_metric_families(answer.text)]
            samples = [sample for each in families for sample in each.samples]
            for name, matchers in re.findall(r"(lieutenant_shim_\w+)(?:\{(.*?)\})?", selectors, re.DOTALL):
                wanted = [each for each in re.findall(r'(\w+)=~?"(.*?)"', matchers) if each[0] != "job"]
                for label, pattern in wanted or [("", "")]:
                    values = [each.labels.get(label, "") for each in samples if each.name == name]
                    for option in pattern.split("|"):
                        assert any(re.fullmatch(option, value) for value in values), (name, label, option)
            return answers, families

        selectors = "\n".join(rule["expr"] for rule in RULES.values())
        answers, families = eventually(scrape)

    for answer in answers:
        promtool("check", "metrics", input=answer.text)
        assert not re.search("t-acme|c-moss", answer.text)
    assert all("\nlieutenant_shim_ready 1.0" in answer.text for answer in answers[1:])
    served = {each.name + "_total" * (each.type == "counter") for each in families}
    ours = {name for name in served if name.startswith("lieutenant_shim_") and not name.endswith("_created")}
    assert ours == {
        f"lieutenant_shim_{name}" for name in re.findall(r"(?m)^\| `([a-z_]+)` ", PAGE.partition("## Metrics")[2])
    }
