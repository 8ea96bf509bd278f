"""Requests as people send them, and the routes that need no token."""

import json
import socket

import pytest

from lieutenant_shim.model import names
from tests.support.kube import template
from tests.support.library import marked
from tests.support.processes import eventually
from tests.support.service import EmbeddedService, warnings_of

CLEAN = '{"id": "c-moss", "tenant": "t-acme", "displayName": "Zürich", "facts": {"version": "1.10", "on": "true"}}'
DRY = "/clusters?dryRun=All"
MIB = 1024 * 1024


def raw(api, request):
    with socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2])), 30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


@pytest.mark.parametrize(
    "options",
    [
        {"data": CLEAN.encode("utf-8-sig")},
        {"data": CLEAN.encode("utf-16")},
        {"data": iter([CLEAN[:9].encode(), CLEAN[9:].encode()])},
        {"data": CLEAN.replace("displayName", "DisplayName").replace('"id"', '"ID"').encode()},
        {"data": CLEAN.replace('"1.10"', "1.10").replace('"true"', "true").encode()},
        {"data": CLEAN.replace('"id"', '"gitRepo": null, "installURL": "x", "template": "", "id"').encode()},
        {"headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"url": "//clusters//?dryRun=All"},
    ],
)
def test_a_request_as_typed_gives_what_a_clean_one_gives(embedded, options):
    typed = embedded.request("POST", **{"url": DRY, "data": CLEAN.encode(), "allow_redirects": False} | options)
    assert (typed.status_code, typed.json()) == (201, embedded.ok("POST", DRY, json.loads(CLEAN)))


def test_bearer_counts_in_any_case_and_no_token_is_a_401(api):
    assert api.get("/tenants", token=None, headers={"Authorization": f"bEARER  {api.token} "}).json() == []
    for header in ({}, {"Authorization": "Bearer"}, {"Authorization": "Basic eDp5"}, {"Authorization": "Bearer \xfc"}):
        answer = api.get("/tenants", token=None, headers=header)
        assert (answer.status_code, answer.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (b'{"tenant": "t-a",}', "line 1 column"),
        (b"[]", "JSON object"),
        (b'{"tenant": "\xff"}', "not JSON"),
        (b'{"tenant": "\\ud800"}', "surrogate"),
        (b'{"tenant": "t-a", "facts": {"a": NaN}}', "NaN"),
        (b'{"tenant": "t-a", "facts": {"a": {"b": 1}}}', "facts.a should be a string"),
        (b'{"tenant": "t-a", "dynamicFacts": {"a": 1e999}}', "dynamicFacts.a"),
        (b'{"tenant": "t-a", "Tenant": "t-b"}', "tenant is given twice"),
        (b'{"tenant": "t-a", "gitRepo": "ssh://x/y/z"}', "gitRepo should be an object"),
        (b'{"tenant": "t-a", "gitRepo": {"type": "unmanged"}}', "gitRepo.type"),
        (b'{"tenant": "t-a", "gitRepo": {"url": "ssh://x/y/z", "deployKey": "AAAA"}}', "deployKey"),
        (b'{"tenant": "../secrets"}', "tenant '../secrets' is not valid"),
        (b"{}", "tenant is required"),
        (b"[" * 40_000, "deeper than 64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(embedded, body, cause):
    status, reason = embedded.refusal("POST", "/clusters", data=body)
    assert (status, cause in reason) == (400, True), reason
    assert embedded.ok("GET", "/clusters") == []


@pytest.mark.parametrize(("depth", "status"), [(64, 201), (65, 400)])
def test_json_nests_64_deep(api, depth, status):
    body = '{"tenant": "t-a", "dynamicFacts": {"a": ' + "[" * (depth - 2) + "]" * (depth - 2) + "}}"
    assert api.post("/clusters", data=body).status_code == status


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "status"), [(MIB, 201), (MIB + 1, 413), (20 * MIB, 413)])
def test_a_body_may_have_one_mebibyte(api, size, status, chunked):
    body = b'{"tenant": "t-a", "tenantGitRepoRevision": "'.ljust(size - 2, b"x") + b'"}'
    answer = api.post("/clusters", data=iter([body]) if chunked else body)
    assert (answer.status_code, len(api.ok("GET", "/clusters"))) == (status, int(status == 201))


@pytest.mark.parametrize(
    ("request_", "body", "cause"),
    [
        ("PUT /clusters/c-moss", {"fatcs": {}}, "unknown field fatcs; did you mean facts?"),
        ("POST /clusters", {"tenant": "t-acme", "tempalte": "a"}, "did you mean template?"),
        ("PATCH /clusters/c-moss", {"display_name": "x"}, "did you mean displayName?"),
        ("PATCH /clusters/c-moss", {"gitRepo": {"urls": ""}}, "unknown field gitRepo.urls; did you mean url?"),
        ("PUT /tenants/t-acme", {"gitRepo": {"url": "git@a:b/c", "type": "unmanged"}}, "did you mean unmanaged?"),
        ("PATCH /tenants/t-acme", {"gitRepo": {"type": "unmanaged"}}, "send it in a PUT"),
        ("POST /clusters", {"tenant": "t-acme", "labels": {names.TEMPLATE_LABEL: "a"}}, "use the field templates"),
        ("POST /clusters/c-moss/compileMeta", {"pakages": {}}, "did you mean packages?"),
        ("POST /clusters/c-moss/bootstrapToken", {"dryRun": ["All"]}, "takes no body"),
        ("DELETE /clusters/c-moss", {"dryRun": ["All"]}, "takes no body"),
        ("DELETE /clusters/c-moss?preview=true", None, "this route takes dryRun"),
        ("DELETE /clusters/c-moss?cascade=true", None, "unknown parameter 'cascade'"),
        ("DELETE /tenants/t-acme?cascde=true", None, "did you mean cascade?"),
        ("GET /clusters?tenant_id=t-x", None, "did you mean tenant?"),
        ("GET /clusters?view=manifest", None, "unknown parameter 'view'"),
        ("GET /templates?name=a", None, "unknown parameter 'name'"),
        ("GET /status?clusters=c-moss", None, "did you mean cluster?"),
    ],
)
def test_what_is_not_understood_is_refused_and_nothing_is_done(embedded, request_, body, cause):
    embedded.add_fleet(facts={"own": "1"})
    before = [embedded.ok("GET", path) for path in ("/tenants", "/clusters")]
    status, reason = embedded.refusal(*request_.split(), body)
    assert (status, cause in reason) == (400, True), reason
    assert [embedded.ok("GET", path) for path in ("/tenants?pretty", "/clusters")] == before


def test_warnings_fit_a_proxys_buffer_and_add_no_header(embedded):
    old = [marked(template(f"t{n}"), deprecated='"\r\nSet-Cookie: ' + "世" * 999) for n in range(10)]
    embedded.add_templates(*old)
    answer = embedded.post(DRY, json={"tenant": "t-a", "templates": [f"t{n}" for n in range(10)]})
    assert (len(answer.headers["Warning"]) < 4000, "Set-Cookie" in answer.headers) == (True, False)
    assert warnings_of(answer)[-1].endswith("more warnings")


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nope", 404),
        ("DELETE", "/tenants/", 405),
        ("GET", "/inventory", 501),
        ("GET", "/tenants/%2e%2e", 400),
        ("GET", "/tenants/a%3Fb%00", 400),
        ("GET", "/tenants/t-none", 404),
        ("GET", "/clusters?sort_by=size", 400),
        ("GET", "/clusters?sort_by=id&sort_by=tenant", 400),
        ("GET", "/clusters/c-a?view=yaml", 400),
        ("GET", "/docs/assets/nope.js", 404),
    ],
)
def test_every_error_is_json_with_a_reason(api, method, path, status):
    head, _, body = raw(
        api, f"{method} {path} HTTP/1.0\r\nAuthorization: Bearer {api.token}\r\n\r\n".encode()
    ).partition(b"\r\n\r\n")
    assert (int(head.split()[1]), b"application/json" in head) == (status, True)
    answer = json.loads(body)
    assert list(answer) == ["reason", "problems"]
    assert [(problem["field"], problem["reason"]) for problem in answer["problems"]] == [("", answer["reason"])]


def test_so_is_gunicorns_own_and_no_token_reaches_the_log(embedded):
    assert b'{"reason":' in raw(embedded, b"GET /install/steward.json?token=canary oops\r\n\r\n")
    for path in ("/install/steward.json?token=canary", "/install/steward.json%3Ftoken=canary"):
        embedded.get(path, token="canary")
    assert embedded.get("/tenants", headers={"X-Request-ID": "mine-1"}).headers["X-Request-ID"] == "mine-1"
    line = json.loads(
        eventually(lambda: [line for line in embedded.process.output.splitlines() if "mine-1" in line])[0]
    )
    assert line.items() >= {"method": "GET", "path": "/tenants", "status": 200, "request_id": "mine-1"}.items()
    assert "canary" not in embedded.process.output
    assert embedded.token not in embedded.process.output


def test_probes_and_metrics_need_no_token_and_name_no_object(api):
    api.add_fleet()
    api.ok("GET", "/clusters/c-moss")
    assert [api.get(path, token=None).text for path in ("/healthz", "/readyz")] == ["ok", "ok"]
    metrics = api.get("/metrics", token=None).text
    assert 'lieutenant_shim_http_requests_total{method="GET",route="/clusters/{id}",status="200"}' in metrics
    assert "c-moss" not in metrics
    for path in ("/metrics", "//metrics/", "/%6detrics"):
        assert api.refusal("GET", path, headers={"X-Forwarded-For": "192.0.2.1"})[0] == 403


def test_discovery_shows_what_is_set(embedded, tmp_path):
    assert list(embedded.ok("GET", "/", token=None)) == ["apiVersion"]
    variables = {"OIDC_CLIENT_ID": "syn", "OIDC_DISCOVERY_URL": "https://id", "VAULT_ADDR": "https://v"}
    with EmbeddedService(tmp_path, VAULT_LOGIN_METHOD="", **variables) as api:
        found = api.ok("GET", "/", token=None)
        assert api.add_fleet()["facts"] == {"lieutenant-instance": ""}
    assert (found["oidc"], found["vault"]) == ({"clientId": "syn", "discoveryUrl": "https://id"}, {"addr": "https://v"})


def test_the_library_shows_resolved_specs_and_problems(api):
    described = template("base", displayName="base", clusterTemplate={"displayName": "{{ .Spec.Displayname }}"})
    described["metadata"]["annotations"] = {names.DESCRIPTION: "The base."}
    api.add_templates(described, template("child", "base", displayName="child"))
    token = api.kube.plane.admin_token if api.kube else api.token
    base, child = api.ok("GET", "/templates", token=token)
    assert (base["description"], child["parents"]) == ("The base.", ["base"])
    assert child["spec"] == described["spec"] | {"displayName": "child"}
    assert "did you mean .Spec.DisplayName" in child["problems"][0]
    assert api.ok("GET", "/templates/child", token=token) == child
    assert api.refusal("GET", "/templates/nope", token=token)[0] == 404
