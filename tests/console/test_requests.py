"""These tests send the console what a browser would, to check its cookie, its headers and its guards."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.console import add_cluster
from tests.support.kube import template
from tests.support.processes import eventually
from tests.support.service import Api, EmbeddedService


@pytest.fixture
def visitor(embedded):
    """A client with a jar for cookies, and without a token."""
    with Api(embedded.url, None) as client:
        yield client


def sign_in(client, token, headers=None, **fields):
    return client.post("/ui/sign-in", data={"token": token, **fields}, headers=headers, allow_redirects=False)


def confirmation(answer):
    return re.search(r'name="confirm" value="(\w+)"', answer.text)[1]


@pytest.mark.parametrize("pasted", ["{}", " {}\r\n", "Bearer {}", '"{}"'])
def test_a_pasted_token_becomes_a_cookie_that_only_the_console_accepts(visitor, embedded, pasted):
    answer = sign_in(visitor, pasted.format(embedded.token))
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert set(attributes) == {"HttpOnly", "Path=/ui", "SameSite=Lax"}
    assert visitor.get("/ui/").status_code == 200
    assert visitor.get("/clusters", headers={"Cookie": cookie}).status_code == 401


def test_the_cookie_is_secure_behind_https(visitor, embedded):
    assert "; Secure" in sign_in(visitor, embedded.token, {"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("token", "said"),
    [("", "Paste a token"), ("wrong", "not accepted"), ("tökén", "not a token"), ("x" * 4100, "through a proxy")],
    ids=["blank", "wrong", "accents", "large"],
)
def test_a_token_is_checked_at_once(api, token, said):
    with Api(api.url, None) as client:
        answer = sign_in(client, token)
    assert (answer.status_code, "Set-Cookie" in answer.headers) == (422, False)
    assert said in answer.text


def test_only_the_embedded_store_takes_a_token_from_a_link(api):
    with Api(api.url, None) as client:
        client.get(f"/ui/sign-in?token={api.token}")
        assert client.get("/ui/").status_code == (401 if api.kube else 200)
    assert api.token not in api.process.output


@pytest.mark.parametrize(
    ("asked", "target"),
    [
        ("/ui/clusters/c-a.b?x=1", "/ui/clusters/c-a.b?x=1"),
        ("//example.com/ui/", "/ui/"),
        ("https://example.com/ui/", "/ui/"),
        ("/ui/../tenants", "/ui/"),
        ("/ui/%2E%2E/tenants", "/ui/"),
        ("/ui/?a\r\nb", "/ui/"),
    ],
)
def test_signing_in_leads_only_to_a_page_of_the_console(visitor, embedded, asked, target):
    assert sign_in(visitor, embedded.token, next=asked).headers["Location"] == target


def test_a_token_from_a_proxy_that_is_refused_gets_a_way_on_and_no_form(embedded):
    answer = embedded.get("/ui/", token="expired")
    assert answer.status_code == 401
    assert 'href="/oauth2/sign_out"' in answer.text
    assert "<form" not in answer.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Origin": "http://a.test"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_write_from_another_origin_is_refused_if_it_carries_a_cookie(embedded, headers):
    def status(path, **more):
        return embedded.post(path, data="{}", headers=headers | more, allow_redirects=False).status_code

    assert status("/tenants?dryRun=All", Cookie="proxy=1") == 403
    assert status("/tenants?dryRun=All") == 201
    assert status("/ui/order", Cookie="proxy=1") == status("/ui/sign-in") == 403
    assert embedded.get("/ui/", headers=headers | {"Cookie": "proxy=1"}).status_code == 200


def test_a_write_from_the_same_origin_passes(embedded):
    for headers in ({}, {"Origin": embedded.url}, {"Sec-Fetch-Site": "same-origin", "Origin": "https://outside.test"}):
        assert embedded.post("/tenants?dryRun=All", json={}, headers=headers | {"Cookie": "a=1"}).status_code == 201


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/ui", 200),
        ("/ui/?page=999", 200),
        ("/ui/?page=-1&done=x&sort_by=-lastSeen", 200),
        ("/ui/?columns=nmae", 400),
        ("/ui/?template=missing&format=csv", 400),
        ("/ui/nothing", 404),
        ("/ui/clusters/%3Cb%3E", 400),
        ("/ui/clusters/c-moss/install", 501),
        ("/ui/templates/missing", 404),
        ("/ui/order?step=preview", 400),
        ("/ui/order?tenant=t-missing&step=fill", 404),
        ("/ui/order?tenant=t-acme&templates=missing&step=fill", 422),
    ],
)
def test_every_answer_is_a_page_that_is_not_cached_framed_or_scripted(embedded, path, status):
    answer = embedded.get(path)
    assert (answer.status_code, answer.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
    assert answer.headers["Cache-Control"] == "no-store"
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= {*answer.headers["Content-Security-Policy"].split("; ")}


def test_a_double_click_makes_one_cluster_and_a_link_makes_none(api):
    fields = {"tenant": "t-acme", "id": "twice", "templates": "sized", "facts.size": "small", "facts.nodes": ""}
    fields["confirm"] = confirmation(api.get("/ui/order", params=fields | {"step": "preview"}))
    api.get("/ui/order", params=fields)
    assert api.get("/clusters/c-twice").status_code == 404

    def click(_):
        with Api(api.url, api.token) as client:
            return client.post("/ui/order", data=fields, allow_redirects=False).headers.get("Location")

    with ThreadPoolExecutor(4) as clicks:
        assert set(clicks.map(click, range(4))) == {"/ui/clusters/c-twice?done=created"}
    other = api.post("/ui/order", data=fields | {"facts.size": "large"})
    assert "already exists" in other.text
    assert api.ok("GET", "/clusters/c-twice")["facts"]["size"] == "small"


def test_a_template_that_uses_the_time_can_be_ordered(embedded):
    embedded.add_templates(template("dated", clusterTemplate={"facts": {"ordered": "{{ .CreationTimestamp }}"}}))
    fields = {"tenant": "t-acme", "id": "c-dated", "templates": "dated"}
    first = embedded.post("/ui/order", data=fields)
    eventually(lambda: embedded.post("/ui/order", data=fields).text != first.text)
    assert embedded.post("/ui/order", data=fields | {"confirm": confirmation(first)}).url.endswith("done=created")


@pytest.mark.parametrize("half", ["new-fact", "new-value"])
def test_half_of_a_new_fact_is_a_mistake_and_is_kept(embedded, half):
    shown = embedded.post("/ui/clusters/c-moss/change", data={half: "typed", "displayName": "New"}).text
    assert f'name="{half}" value="typed"' in shown
    assert "needs both a name and a value" in shown
    assert 'name="confirm"' not in shown


def test_a_form_too_long_for_a_url_is_previewed_and_saved(embedded):
    add_cluster(embedded, "c-wordy")
    fields = {"facts.notes": "ä" * 20_000}
    previewed = embedded.post("/ui/clusters/c-wordy/change", data=fields)
    embedded.post("/ui/clusters/c-wordy/change", data=fields | {"confirm": confirmation(previewed)})
    assert embedded.ok("GET", "/clusters/c-wordy")["facts"]["notes"] == fields["facts.notes"]


def test_handing_back_one_override_takes_nothing_else_that_is_pending(embedded):
    embedded.add_templates(template("two", clusterTemplate={"facts": {"a": "1", "b": "1"}}))
    add_cluster(embedded, "c-reset", templates=["two"], facts={"a": "own"})
    embedded.add_templates(template("two", clusterTemplate={"facts": {"a": "2", "b": "2"}}))
    path, fields = "/ui/clusters/c-reset/change", {"reset": "spec.facts.a"}
    embedded.post(path, data=fields | {"confirm": confirmation(embedded.post(path, data=fields))})
    assert {"a": "2", "b": "1"}.items() <= embedded.ok("GET", "/clusters/c-reset")["facts"].items()


def test_a_cluster_that_waits_for_its_tenant_can_be_seen_and_changed(embedded):
    embedded.ok("POST", "/clusters", {"id": "c-early", "tenant": "t-later"})
    assert "its tenant t-later does not exist" in html.unescape(embedded.get("/ui/clusters/c-early").text).lower()
    assert confirmation(embedded.post("/ui/clusters/c-early/change", data={"displayName": "Early"}))


def test_the_console_can_be_turned_off(tmp_path):
    with EmbeddedService(tmp_path, SHIM_CONSOLE="false") as api:
        assert api.refusal("GET", "/ui/")[0] == 404
        assert "/ui/" not in api.process.output
