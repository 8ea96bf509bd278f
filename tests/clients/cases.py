"""The comparison's stored objects and requests, with the differences that each request is meant to show."""

from typing import Any, NamedTuple

from tests.support.kube import manifest, rule


class Case(NamedTuple):
    request: str
    body: Any = None
    row: str | None = None
    """The row of docs/switching.md that says why the outcomes differ."""
    where: tuple[int, int] | str | None = None
    """The Go API's status and ours. If they are the same, a pattern for the paths that differ."""
    caller: str = "user"
    headers: dict = {}

    def __str__(self):
        return f"{self.request:.150} {self.body!r:.150} as {self.caller} {self.headers or ''!s:.150}".strip()


# What we store or answer for any new object, removal or error, and the Go API does not.
ADDITIONS = {
    r"-(GENERATED|new)\.status\.bootstrapToken\.": "New clusters",
    r"-(GENERATED|new)\.metadata\.labels\.syn\.tools/tenant$": "New clusters",
    r"-(GENERATED|new)\.metadata\.annotations\.lieutenant-shim\.dev/sources$": "Filling",
    r"\.lieutenant-shim\.dev/sources$": "PATCH",
    r"^answer\.problems\.": "Error texts",
    r"t-(GENERATED|new)\.spec\.clusterTemplate\.": "Filling",
}

ACCOUNTS = {
    "c-moss": [rule("clusters clusters/status", "get update patch", "c-moss")],
    "t-acme": [
        rule("tenants", "get", "t-acme"),
        rule("clusters", "get", "c-moss"),
        rule("clusters/status", "get update patch", "c-moss"),
    ],
    "stranger": None,
    "updater": [rule("tenants", "get update")],
    "deleter": [rule("tenants clusters", "delete")],
}

GIT = "ssh://git@git.example.com"
REPO = {"url": f"{GIT}/acme/new.git"}
KEY = "ssh-ed25519 AAAAC3Nza"
CHECKOUT = {"url": f"{GIT}/syn/global.git", "gitSha": "abc", "version": "main"}
COMPILED = {
    "lastCompile": "2026-03-01T10:00:00Z",
    "commodoreBuildInfo": {"version": "1.35.1"},
    "global": CHECKOUT,
    "tenant": CHECKOUT | {"path": "sub"},
    "packages": {"monitoring": CHECKOUT},
    "instances": {"argocd": CHECKOUT | {"component": "argocd"}},
}
REPORT = {
    "gitRepo": {"deployKey": KEY},
    "facts": {"cloud": "exoscale"},
    "dynamicFacts": {"kubernetesVersion": {"major": "1", "minor": "34"}, "nodes": "123"},
}


def _managed(name):
    template = {"repoType": "auto", "path": "acme", "repoName": name, "apiSecretRef": {"name": "gitlab"}}
    return {"gitRepoURL": f"{GIT}/acme/{name}.git", "gitRepoTemplate": template}


def _cluster(name, tenant, spec, token=None, *, labelled=True, valid=True, until=2099, status=None, **rest):
    issued = {"token": token, "tokenValid": valid, "validUntil": f"{until}-01-01T00:00:00Z"}
    if status := (status or {}) | ({"bootstrapToken": issued} if token else {}):
        rest["status"] = status
    labels = {"syn.tools/tenant": tenant} if labelled else None
    return manifest("Cluster", name, {"tenantRef": {"name": tenant}} | spec, labels=labels, **rest)


_REVISIONS = {"gitRepoRevision": "v1", "globalGitRepoRevision": "v2", "globalGitRepoURL": CHECKOUT["url"]}
_PROTECTED = {"syn.tools/protected-delete": "true"}
_FACTS = {"facts": {"cloud": "aws", "region": "eu", "lieutenant-instance": "old"}}
_NULL_FACT = {"facts": {"nodes": "3", "gone": "null"}}
_STEWARD_KEY = {"type": KEY.split()[0], "key": KEY.split()[1], "writeAccess": True}
_WRITING_KEY = {"gitRepoTemplate": {"repoType": "auto", "deployKeys": {"steward": _STEWARD_KEY}}}
_OBJECTS = [
    manifest("Tenant", "t-acme", {"displayName": "Acme"} | _managed("config") | _REVISIONS, annotations={"a": "1"}),
    manifest("Tenant", "t-bare", {}),
    manifest("Tenant", "t-kit", {"displayName": "Kit", "clusterTemplate": {"facts": {"name": "{{ .Name }}"}}}),
    manifest("Tenant", "t-odd", {"displayName": "Odd", "clusterTemplate": {"facts": {"name": "{{ .Nmae }}"}}}),
    _cluster(
        "c-moss",
        "t-acme",
        {"displayName": "Zürich", "gitHostKeys": "host key", "tenantGitRepoRevision": "v3"} | _managed("moss") | _FACTS,
        "good",
        annotations={"a": "1"},
        status={"facts": {"nodes": "3", "text": "not JSON", "os": '{"name":"linux"}'}, "compileMeta": COMPILED},
    ),
    _cluster("c-bare", "t-bare", {}, labelled=False),
    _cluster("c-used", "t-kit", {"displayName": "B"}, "used", valid=False, annotations=_PROTECTED),
    _cluster("c-late", "t-odd", {"displayName": "A"}, "late", until=2020),
    _cluster("c-wait", "t-zed", {"displayName": "C"}, "wait"),
    _cluster("c-with.dot", "t-zee", {"displayName": "D"}),
    _cluster(
        "c-zero", "t-label", {"displayName": "E", "tenantRef": {"name": "t-zoo"}} | _WRITING_KEY, status=_NULL_FACT
    ),
]
STORED = {body["metadata"]["name"]: body for body in _OBJECTS}

_EXPIRED = ("Expired install URLs", r"^answer\.(\d\.)?installURL$")
_RELOCATED = ("Repository URLs", r"^stored.*\.gitRepoTemplate\.repoName$")
_UNKNOWN = "Unknown input"
_LENIENT = ("Requests as typed", (400, 200))
_SCHEMES = [
    *({name: "https"} for name in ("X-Forwarded-Proto", "X-Forwarded-Protocol", "X-Url-Scheme")),
    *({"X-Forwarded-Ssl": value} for value in ("on", "off")),
    {"X-Forwarded-Proto": "http", "X-Forwarded-Ssl": "on"},
]
_QUERIES = ("sort_by=name", "view=full", "dryRun=false")
_LENIENT_NEW = ("Requests as typed", (400, 201))
_NEW = ("New clusters", r"^answer\.installURL$")


def _tenant(body, *difference, **options):
    return Case("POST /tenants", {"id": "t-new", "gitRepo": REPO} | body, *difference, **options)


def _new(body, *difference, **options):
    return Case("POST /clusters", {"id": "c-new", "tenant": "t-acme"} | body, *difference, **options)


def _patch(body, *difference, **options):
    return Case("PATCH /clusters/c-moss", body, *difference, **options)


def _compiled(body, *difference, **options):
    return Case("POST /clusters/c-moss/compileMeta", body, *difference, **options)


# Reads come first: a list that is answered from a watch may lag behind objects that were just put back.
CASES = [
    Case("GET /", None, "Descriptions", r"^answer\.apiVersion$", "none"),
    Case("GET /healthz", caller="none"),
    Case("GET /docs", None, "Descriptions", "^answer$", "none"),
    Case("GET /openapi.json", None, "Descriptions", r"^answer\.", "none"),
    Case("GET /nothing"),
    Case("DELETE /tenants", None, "Statuses", (404, 405)),
    Case("POST /clusters/c-moss", {}, "Statuses", (404, 405)),
    Case("GET /inventory", None, "Statuses", (500, 501)),
    Case("POST /inventory", {"cluster": "c-moss"}, "Statuses", (500, 501)),
    *(Case(f"GET /tenants{rest}") for rest in ("", "/", "/t-acme", "/t-acme/", "/t-bare", "/t-kit", "/t-none")),
    *(Case(f"GET /clusters/{name}") for name in ("c-moss", "c-bare", "c-used", "c-with.dot", "c-none")),
    *(Case(f"GET {path}", None, "Ids", (404, 200)) for path in ("/tenants/acme", "/clusters/moss")),
    Case("GET /clusters/c-late", None, *_EXPIRED),
    Case("GET /clusters/C_Moss", None, "Ids", (404, 400)),
    Case("GET //clusters//c-moss", None, "Requests as typed", (404, 200)),
    *(Case("GET /clusters/c-moss", headers=headers) for headers in _SCHEMES),
    Case("GET /metrics", None, "Metrics", (404, 200), "none"),
    Case("OPTIONS /tenants", None, "Statuses", (404, 200)),
    Case("GET /tenants?pretty"),
    Case("GET /tenants?sort_by=displayName", None, "Queries", "^answer"),
    *(Case(f"GET /tenants?{query}", None, "Queries", (200, 400)) for query in _QUERIES),
    Case(f"GET /tenants?other={'x' * 9000}", None, "Sizes", (200, 414)),
    Case("GET /tenants", None, "Sizes", (200, 431), headers={f"X-{number}": "x" for number in range(110)}),
    Case("GET /clusters?tenant=t-label", None, "Filter by tenant", "^answer"),
    Case("GET /clusters/c-zero"),
    *(Case(f"GET /clusters{rest}", None, *_EXPIRED) for rest in ("", "/")),
    Case("GET /clusters?other=1", None, _UNKNOWN, (200, 400)),
    Case("GET /clusters?tenant=", None, *_LENIENT),
    *(Case(f"GET /clusters?sort_by={key}", None, *_EXPIRED) for key in ("id", "tenant", "displayName")),
    Case("GET /clusters?sort_by=size"),
    Case("GET /clusters?sort_by=", None, *_LENIENT),
    Case("GET /clusters?tenant=t-acme"),
    Case("GET /clusters/?tenant=t-kit&sort_by=displayName"),
    Case("GET /clusters?tenant=t-none"),
    Case("GET /clusters?tenant=t-bare", None, "Filter by tenant", "^answer"),
    *(
        Case(request, caller=caller)
        for request in ("GET /tenants", "GET /clusters")
        for caller in ("stranger", "c-moss")
    ),
    Case("GET /tenants", None, "Tokens", (400, 401), caller="none"),
    Case("GET /tenants", None, "Tokens", (500, 401), caller="bogus"),
    *(Case(f"GET {path}", caller="t-acme") for path in ("/tenants/t-acme", "/tenants/t-kit")),
    Case("GET /clusters/c-moss", None, "Who sees an install URL", r"^answer\.installURL$", caller="t-acme"),
    *(Case(f"GET {path}", caller="c-moss") for path in ("/tenants/t-acme", "/clusters/c-moss", "/clusters/c-bare")),
    # Bootstrap.
    Case("GET /install/steward.json?token=wait", caller="none"),
    Case("GET /install/steward.json?token=good", None, "Steward's image", r"\.image$", caller="none"),
    *(Case(f"GET /install/steward.json{query}", caller="none") for query in ("", "?token=")),
    *(Case(f"GET /install/steward.json?token={token}", caller="none") for token in ("used", "late", "unknown")),
    # New tenants.
    _tenant({}),
    _tenant({"id": "new"}),
    _tenant({"id": ""}),
    Case("POST /tenants", {"displayName": "Generated", "gitRepo": REPO}),
    _tenant({"displayName": "Zoë {{ .Name }} <b>", "annotations": {"example.com/a": "1"}}),
    _tenant({"gitRepo": REPO | {"revision": "v1"}, "globalGitRepoURL": "https://x/y", "globalGitRepoRevision": "v2"}),
    *(_tenant({"gitRepo": REPO | {"type": kind}}) for kind in ("auto", "unmanaged", "")),
    _tenant({"gitRepo": REPO | {"type": "gitlab"}}, "Repository type", (201, 400)),
    _tenant({"gitRepo": REPO | {"deployKey": KEY, "hostKeys": "host key"}}),
    *(
        _tenant({"gitRepo": {"url": url}})
        for url in (f"{GIT}:2222/a/b/c.git", "https://example.com/a/b", f"{GIT}/a.git")
    ),
    _tenant({"gitRepo": {"url": f"{GIT}/a/b.github.io.git"}}, "Repository URLs", "repoName$"),
    _tenant({"gitRepo": {"url": f"{GIT}/a/b/"}}, "Repository URLs", "(path|repoName)$"),
    _tenant({"gitRepo": {"url": "git@git.example.com:a/b.git"}}, "Repository URLs", (400, 201)),
    _tenant({"gitRepo": {"url": f"{GIT}//srv/git/a.git"}}, "Repository URLs", "path$"),
    *(
        _tenant({"gitRepo": {"url": GIT + path}}, "Repository URLs", (201, 400))
        for path in ("/a b/c.git", "/a/../c.git", "//c.git")
    ),
    _tenant(
        {"gitRepo": REPO | {"type": "Unmanaged"}}, "Repository type", "(type|repoType|path|repoName|SecretRef.name)$"
    ),
    _tenant({"gitRepo": {"url": "anything", "type": "unmanaged"}}),
    _tenant({"gitRepo": {}}),
    _tenant({"id": "t-acme"}),
    _tenant({"id": "Not_A_Name"}, "Ids", (422, 400)),
    _tenant({"id": "t-with.dot"}, "Ids", (201, 400)),
    _tenant({"displayName": 5}),
    _tenant({"displayName": None}, *_LENIENT_NEW),
    _tenant({"DisplayName": "Case"}),
    _tenant({"colour": "red"}, _UNKNOWN, (201, 400)),
    _tenant({"gitRepo": {"url": f"{GIT}/acme/config.git"}}, "Shared repositories", (201, 409)),
    _tenant({"annotations": {"count": 1}}, "Facts and annotations", "count$"),
    _tenant({"annotations": {"not a key": "1"}}),
    _tenant({}, caller="stranger"),
    _tenant({}, *_LENIENT_NEW, headers={"Content-Type": "application/x-www-form-urlencoded"}),
    *(Case("POST /tenants", raw) for raw in (b"", b"{", b"[]", b"null", b"{}")),
    # New clusters.
    _new({}, *_NEW),
    _new({"id": "new"}, *_NEW),
    Case("POST /clusters", {"tenant": "t-acme", "displayName": "Generated"}, *_NEW),
    _new({"gitRepo": REPO | {"hostKeys": "host key", "deployKey": KEY}}, *_NEW),
    _new({"gitRepo": REPO | {"type": "unmanaged"}}, *_NEW),
    _new({"gitRepo": {"type": "unmanaged", "deployKey": KEY}}, *_NEW),
    _new({"gitRepo": {"type": "auto"}}, "Repository type", "(type|repoType|installURL)$"),
    _new({"gitRepo": {"type": "gitlab"}}, "Repository type", (201, 400)),
    _new({"gitRepo": {"type": "unmanged"}}, "Repository type", (201, 400)),
    _new({"tenant": "t-Acme"}, "Ids", (201, 400)),
    _new({"tenant": f"t-{'a' * 70}"}, "Ids", (201, 422)),
    _new({"gitRepo": {}}, *_NEW),
    _new({"facts": {"cloud": "aws", "lieutenant-instance": "mine"}, "annotations": {"a": "1"}}, *_NEW),
    _new({"dynamicFacts": REPORT["dynamicFacts"], "compileMeta": COMPILED}, *_NEW),
    _new({"tenantGitRepoRevision": "v1", "globalGitRepoRevision": "v2"}, *_NEW),
    _new({"tenant": "t-none"}, *_NEW),
    _new({"tenant": "t-kit"}, "Filling", r"facts\.name$|installURL"),
    _new({"tenant": "t-odd"}, "Broken templates", (201, 422)),
    _new({"tenant": ""}, "Ids", (201, 400)),
    _new({"gitRepo": {"url": "nonsense"}}, "Statuses", (500, 400)),
    _new({"gitRepo": {"deployKey": KEY}}, "Statuses", (500, 400)),
    _new({"installURL": "https://example.com"}, *_LENIENT_NEW),
    _new({"id": "c-moss"}),
    _new({}, caller="t-acme"),
    Case("POST /clusters", {"displayName": "No tenant"}),
    # PATCH.
    *(_patch(REPORT, caller=caller) for caller in ("user", "c-moss", "t-acme", "stranger")),
    _patch({"gitRepo": {"deployKey": KEY + "\n"}}, "Deploy keys", r"(deployKey|\.key)$", caller="c-moss"),
    _patch({"gitRepo": {"deployKey": KEY + " me@example.com"}}, "Deploy keys", (400, 200)),
    _patch({"gitRepo": {"deployKey": "word"}}),
    _patch({"gitRepo": {"deployKey": ""}}, "Deploy keys", (400, 200)),
    _patch({}),
    _patch({"displayName": "Bern", "annotations": {"b": "2"}, "globalGitRepoRevision": "v9"}),
    _patch({"displayName": "", "tenantGitRepoRevision": ""}),
    _patch({"gitRepo": REPO | {"type": "auto", "hostKeys": "other"}}, *_RELOCATED),
    _patch({"gitRepo": {"type": "unmanaged"}}, "Repository type", (200, 400)),
    _patch({"facts": {"cloud": ""}}),
    _patch({"facts": {"cloud": None}}, "PATCH", "cloud$"),
    _patch({"displayName": None}, "PATCH", (400, 200)),
    _patch({"facts": {"zones": 3, "spot": True}}, "Facts and annotations", "(zones|spot)$"),
    _patch({"facts": {"zones": ["a"]}}, "Facts and annotations", (200, 400)),
    _patch({"dynamicFacts": {"os": {"version": 6}, "list": [1, 2.5, "x"], "flag": False}}),
    _patch({"dynamicFacts": {"nodes": None}}, "PATCH", "nodes$"),
    _patch({"dynamicFacts": {"html": "<a&b>"}}, "Dynamic facts", "^stored.*html$"),
    _patch({"compileMeta": COMPILED | {"lastCompile": "2026-04-01T10:00:00Z"}}),
    _patch({"compileMeta": {"global": {"version": "next"}}}, "PATCH", "compileMeta"),
    _patch({"colour": "red"}),
    _patch({"tenant": "t-kit"}),
    _patch({"id": "c-moss", "tenant": "t-acme"}, *_LENIENT),
    _patch({"displayName": "Plain"}, *_LENIENT, headers={"Content-Type": "application/json"}),
    _patch(b"{"),
    *(
        _patch(raw, "Malformed bodies", (200, 400))
        for raw in (
            '{"displayName": "Zürich"}'.encode("latin-1"),
            rb'{"displayName": "\ud800"}',
            b'{"displayName": "A"} {}',
            b'{"displayName": "A", "DisplayName": "B"}',
        )
    ),
    _patch(b'{"displayName": "A"%b}' % (b" " * 1_100_000), "Sizes", (200, 413)),
    _patch(b'{"dynamicFacts": {"ratio": 1.0}}', "Dynamic facts", "^stored.*ratio$"),
    Case("PATCH /clusters/c-zero", {"gitRepo": {"deployKey": KEY}}, "Deploy keys", "writeAccess$"),
    Case("PATCH /clusters/c-bare", REPORT),
    Case("PATCH /clusters/c-bare", {"facts": {"a": "b"}, "dynamicFacts": {"a": "b"}}),
    Case("PATCH /clusters/c-with.dot", {"displayName": "Dot"}),
    Case("PATCH /clusters/c-none", {}),
    Case("PATCH /tenants/t-acme", {"displayName": "Acme AG", "annotations": {"b": "2"}}),
    Case("PATCH /tenants/t-acme", {"gitRepo": REPO | {"revision": "v5", "type": "auto"}}, *_RELOCATED),
    Case("PATCH /tenants/t-acme", {"globalGitRepoURL": "https://x/y", "globalGitRepoRevision": ""}),
    Case("PATCH /tenants/t-acme", {"colour": "red"}),
    Case("PATCH /tenants/t-acme", {"displayName": "Mine"}, caller="t-acme"),
    Case("PATCH /tenants/t-acme", {"displayName": "Mine"}, "Callers' roles", (200, 403), caller="updater"),
    Case("PATCH /tenants/t-kit", {"displayName": "Kit AG"}),
    Case("PATCH /tenants/t-none", {}),
    # PUT.
    Case("PUT /tenants/t-new", {"displayName": "New", "gitRepo": REPO}),
    Case("PUT /tenants/new", {"gitRepo": REPO}),
    Case("PUT /tenants/t-new", {}),
    Case("PUT /tenants/t-new", {"id": "t-other", "gitRepo": REPO}, "PUT and ids", (201, 400)),
    Case("PUT /tenants/t-bare", {"displayName": "Bare", "gitRepo": REPO, "annotations": {"b": "2"}}),
    Case(
        "PUT /tenants/t-acme",
        {"displayName": "Acme AG", "gitRepo": REPO},
        "PUT",
        r"(gitRepo\.r|gitRepoR)evision|SecretRef",
    ),
    Case("PUT /tenants/t-acme", {"displayName": "Acme AG"}, "PUT", (400, 200)),
    Case("PUT /tenants/t-kit", {"gitRepo": REPO | {"type": "unmanaged"}}, "PUT", "clusterTemplate"),
    Case("PUT /tenants/acme", {"gitRepo": REPO}, "PUT and ids", (409, 200)),
    Case("PUT /clusters/c-new", {"tenant": "t-acme", "gitRepo": REPO}, *_NEW),
    Case("PUT /clusters/c-bare", {"tenant": "t-bare", "facts": {"a": "b"}, "gitRepo": REPO | {"deployKey": KEY}}),
    Case("PUT /clusters/c-with.dot", {"tenant": "t-zee", "displayName": "Dot"}),
    Case("PUT /clusters/c-bare", {"tenant": "t-bare", "dynamicFacts": {"a": "b"}}),
    Case("PUT /clusters/c-moss", {"tenant": "t-acme", "displayName": "Bern"}, "PUT", r"\.git|lieutenant-instance"),
    Case("PUT /clusters/c-moss", {"displayName": "Bern"}, "PUT", (400, 200)),
    Case("PUT /clusters/c-bare", {"tenant": "t-acme"}, "PUT and ids", (200, 400)),
    Case("PUT /clusters/c-used", {"tenant": "t-kit"}, "PUT", "protected-delete$"),
    # compileMeta.
    *(_compiled(COMPILED | {"packages": {"other": CHECKOUT}}, caller=name) for name in ("user", "t-acme", "stranger")),
    _compiled(COMPILED | {"lastCompile": "2026-04-01T12:00:00.123+02:00"}),
    _compiled({}),
    _compiled({"lastCompile": "yesterday"}),
    _compiled({"global": {"version": "next", "colour": "red"}}, _UNKNOWN, (204, 400)),
    Case("POST /clusters/c-wait/compileMeta", COMPILED),
    Case("POST /clusters/c-bare/compileMeta", COMPILED, "compileMeta", (422, 204)),
    Case("POST /clusters/c-none/compileMeta", COMPILED),
    # DELETE.
    *(Case(f"DELETE /clusters/{name}") for name in ("c-moss", "c-none")),
    Case("DELETE /tenants/t-none"),
    Case("DELETE /tenants/t-acme", None, "Deleting", (204, 409)),
    Case("DELETE /clusters/c-moss", {"dryRun": ["All"]}, _UNKNOWN, (204, 400)),
    Case("DELETE /clusters/c-used", None, "Deleting", (204, 403)),
    Case("DELETE /tenants/t-kit", None, "Deleting", (204, 403)),
    Case("DELETE /clusters/c-moss", caller="c-moss"),
    Case("DELETE /clusters/c-moss", None, "Callers' roles", (204, 403), caller="deleter"),
]
