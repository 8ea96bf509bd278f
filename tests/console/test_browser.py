"""People use the console in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import browser
from tests.support.console import LONG_ID, ODD, SECRET, add_cluster, check_usable, press, sign_in, sized
from tests.support.processes import eventually
from tests.support.service import EmbeddedService

pytestmark = pytest.mark.slow

ORDER = "/ui/order?tenant=t-acme&templates=sized&step=fill"
PAGES = {
    "/ui/?where=kubernetesVersion>1.30&columns=displayName,next,facts.sla": "Fleet",
    "/ui/": "Fleet",
    "/ui/tenants": "Tenants",
    "/ui/tenants/t-odd": ODD,
    f"/ui/clusters/{LONG_ID}": ODD,
    f"/ui/clusters/{LONG_ID}/change?displayName=New&step=preview": "Change",
    f"/ui/clusters/{LONG_ID}/delete": "Delete",
    "/ui/order": "Order a cluster",
    "/ui/order?tenant=t-acme&templates=sized&facts.nodes=many&step=preview": "Order a cluster",
    "/ui/order?tenant=t-acme&templates=sized&facts.size=small&step=preview": "Order a cluster",
    "/ui/add-tenant?step=preview": "Add a tenant",
    "/ui/templates": "Templates",
    "/ui/templates/sized": "sized",
    "/ui/clusters/c-missing": "That was not found",
    "/ui/sign-in": "Sign in",
}


def facts_of(api, name):
    facts = api.ok("GET", f"/clusters/{name}")["facts"]
    del facts["lieutenant-instance"]
    return facts


def row(page, text):
    return page.get_by_role("row").filter(has_text=text).first


def test_every_page_is_usable_and_shows_text_as_text(page, api):
    """One store's pages are checked light and wide, and the other's dark and narrow."""
    if api.kube:
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 360, "height": 740})
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    sign_in(page, api)
    for path, heading in PAGES.items():
        page.goto(api.url + path)
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading[:60])
        assert page.locator("script, [onerror], [href^=javascript], main img").count() == 0
        assert SECRET not in page.content()
        check_usable(page)
    assert [url for url in requested if not url.startswith(f"{api.url}/ui/")] == []


def test_an_order_creates_what_was_previewed_and_needs_no_script(chromium, api):
    with browser.tab(chromium, java_script_enabled=False) as page:
        sign_in(page, api, "/ui/tenants/t-acme")
        press(page, "Order a cluster")
        for name in ("eks", "exoscale", "sized"):
            page.locator(f"[value={name}]").check()
        press(page, "Continue")
        expect(page.get_by_role("alert")).to_contain_text("both of the group cloud")
        page.get_by_role("group", name="Cloud").get_by_label("None of these").check()
        press(page, "Continue")

        page.get_by_label("Name").fill(" Zürich <1> ")
        page.get_by_label("Region").fill("eu-central-1")
        page.get_by_label("Nodes").fill("99")
        page.get_by_label("Backup").select_option("true")
        press(page, "Preview")
        expect(page.get_by_label("Nodes")).to_have_accessible_description(re.compile("between 1 and 50, not 99"))
        expect(page.get_by_label("Size")).to_have_accessible_description(re.compile("Size is required"))
        page.get_by_label("Nodes").fill("")
        page.get_by_label("Size").select_option("large")
        with page.expect_navigation():
            page.get_by_label("Nodes").press("Enter")

        name = page.get_by_label("Id", exact=True).input_value()
        assert api.get(f"/clusters/{name}").status_code == 404
        expect(row(page, "gitRepoURL")).to_contain_text(f"{name}.git")
        previewed = page.locator("tbody tr").all_inner_texts()
        press(page, "Create the cluster")
        assert page.url == f"{api.url}/ui/clusters/{name}?done=created"
        assert page.locator("section:has(h2:text-is('Values')) tbody tr").all_inner_texts() == previewed
        made = api.ok("GET", f"/clusters/{name}")
        assert (made["displayName"], made["templates"]) == ("Zürich <1>", ["eks", "sized"])
        assert {"nodes": "3", "backup": "true", "pool": "large-pool", "cloud": "aws"}.items() <= made["facts"].items()

        count = len(api.ok("GET", "/clusters"))
        page.go_back()
        expect(page.get_by_label("Id", exact=True)).to_have_accessible_description(re.compile("already exists"))
        assert len(api.ok("GET", "/clusters")) == count


def test_nothing_typed_is_lost_by_going_back_or_by_an_expired_sign_in(page, embedded):
    sign_in(page, embedded, ORDER)
    page.get_by_label("Name").fill("Kept")
    page.get_by_label("Size").select_option("small")
    press(page, "Preview")
    page.go_back()
    expect(page.get_by_label("Name")).to_have_value("Kept")
    press(page, "Change templates")
    page.locator("[value=sandbox]").check()
    press(page, "Continue")
    press(page, "Preview")
    name = page.get_by_label("Id", exact=True).input_value()

    (cookie,) = page.context.cookies()
    page.context.add_cookies([cookie | {"value": "expired"}])
    press(page, "Create the cluster")
    page.get_by_label("Token").fill(embedded.token)
    press(page, "Sign in")
    assert embedded.token not in page.url + page.content()
    assert embedded.get(f"/clusters/{name}").status_code == 404
    press(page, "Create the cluster")
    made = embedded.ok("GET", f"/clusters/{name}")
    assert (made["displayName"], made["templates"], made["facts"]["size"]) == ("Kept", ["sized", "sandbox"], "small")


def test_a_template_that_changed_since_the_preview_is_previewed_again(page, api):
    api.add_templates(sized("moving"))
    sign_in(page, api, "/ui/order?tenant=t-acme&templates=moving&facts.size=small&id=c-moved&step=preview")
    api.add_templates(sized("moving", sla="99.99"))
    press(page, "Create the cluster")
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")
    expect(row(page, "facts.sla")).to_contain_text("99.99")
    assert api.get("/clusters/c-moved").status_code == 404
    press(page, "Create the cluster")
    assert facts_of(api, "c-moved")["sla"] == "99.99"

    api.add_templates(sized("moving", sla="100"))
    for path, flag in (
        ("clusters/c-moved", "--cluster c-moved --with-tenants"),
        ("templates/moving", "--template moving"),
    ):
        page.goto(f"{api.url}/ui/{path}")
        expect(row(page, "facts.sla")).to_contain_text(re.compile(r"99\.99\s+100"))
        expect(page.locator(".command")).to_contain_text(f"{flag} --apply")


def test_a_change_shows_its_differences_and_hands_an_override_back(page, api):
    add_cluster(api, "c-edit", facts={"size": "small", "sla": "1", "old": "x"})
    sign_in(page, api, "/ui/clusters/c-edit")
    expect(row(page, "facts.sla")).to_contain_text(re.compile(r"1\s+override\s+The templates give\s+99\.5"))
    press(page, "Change")
    page.get_by_label("Size").select_option("large")
    page.get_by_label("old", exact=True).fill("")
    page.get_by_label("New fact").fill("team")
    page.get_by_label("Its value").fill("blue")
    page.get_by_role("checkbox", name="facts.sla").check()
    press(page, "Change templates")
    page.locator("[value=channel-fast]").check()
    press(page, "Continue")
    press(page, "Preview")
    expect(row(page, "facts.pool")).to_contain_text(re.compile(r"small-pool\s+large-pool"))
    assert facts_of(api, "c-edit")["size"] == "small"
    api.ok("PATCH", "/clusters/c-edit", {"dynamicFacts": {"nodes": 4}})  # A report outdates no preview.
    press(page, "Save the change")
    wanted = {"size": "large", "pool": "large-pool", "sla": "99.5", "team": "blue", "release_channel": "fast"}
    assert facts_of(api, "c-edit") == wanted | {"nodes": "3", "stage": "production"}
    expect(row(page, "facts.sla")).to_contain_text("sized")

    def newest_entry():
        page.reload()
        return "via console" in page.locator("section:has(h2:text-is('History'))").inner_text()

    eventually(newest_entry)


def test_a_stale_form_overwrites_nobody_and_shows_what_changed(page, api):
    add_cluster(api, "c-stale", displayName="First", facts={"size": "small", "team": "red"})
    sign_in(page, api, "/ui/clusters/c-stale/change")
    page.get_by_label("Name").fill("Mine")
    press(page, "Preview")
    api.ok("PATCH", "/clusters/c-stale", {"displayName": "Theirs", "facts": {"team": "green"}})
    press(page, "Save the change")
    expect(page.get_by_role("alert")).to_contain_text("Name was First and is now Theirs")
    expect(page.get_by_role("alert")).to_contain_text("team was red and is now green")
    assert api.ok("GET", "/clusters/c-stale")["displayName"] == "Theirs"
    press(page, "Save the change")
    saved = api.ok("GET", "/clusters/c-stale")
    assert (saved["displayName"], saved["facts"]["team"]) == ("Mine", "green")


def test_a_form_leaves_odd_values_as_they_are(page, embedded):
    before = facts_of(embedded, LONG_ID)
    sign_in(page, embedded, f"/ui/clusters/{LONG_ID}/change")
    press(page, "Preview")
    expect(page.get_by_text("Nothing would change.")).to_be_visible()
    page.get_by_label('a "b".').fill("changed")
    press(page, "Preview again")
    press(page, "Save the change")
    assert facts_of(embedded, LONG_ID) == before | {'a "b".\n<c>': "changed"}


def test_a_deletion_needs_the_id_and_protection_holds(page, api):
    add_cluster(api, "c-gone", annotations={"syn.tools/protected-delete": "true"})
    sign_in(page, api, "/ui/clusters/c-gone")
    expect(page.get_by_role("link", name="Delete")).to_have_count(0)
    for path, reason in (("clusters/c-gone", "is protected"), ("tenants/t-odd", "still has clusters")):
        page.goto(f"{api.url}/ui/{path}/delete")
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.locator("main button")).to_have_count(0)
    api.ok("PATCH", "/clusters/c-gone", {"annotations": {"syn.tools/protected-delete": "false"}})
    page.goto(f"{api.url}/ui/clusters/c-gone")
    press(page, "Delete")
    for typed, status in (("c-gon", 200), ("c-gone ", 404)):
        page.get_by_label("to confirm").fill(typed)
        press(page, "Delete the cluster")
        assert api.get("/clusters/c-gone").status_code == status
    expect(page.get_by_role("status")).to_have_text("It has been deleted.")


def test_an_empty_fleet_under_a_sub_path_grows_and_its_view_stays_in_the_url(page, tmp_path):
    with EmbeddedService(tmp_path, SCRIPT_NAME="/syn") as api:
        api.url += "/syn"
        sign_in(page, api)
        check_usable(page)
        press(page, "Add the first tenant")
        press(page, "Continue")
        page.get_by_label("Id", exact=True).fill("First One")
        press(page, "Preview")
        expect(page.get_by_label("Id", exact=True)).to_have_accessible_description(re.compile("lower-case letters"))
        page.get_by_label("Id", exact=True).fill("first")
        page.get_by_label("Repository URL").fill("ssh://git@git.example.com/first/config.git")
        press(page, "Preview")
        press(page, "Create the tenant")
        assert page.url == f"{api.url}/ui/tenants/t-first?done=created"

        for number in range(110):
            body = {"id": f"c-{number:03}", "tenant": "t-first", "facts": {"zone": "ab"[number % 2]}}
            reported = {"kubernetesVersion": {"gitVersion": f"v1.{30 + (number > 3)}.1"}}
            api.ok("POST", "/clusters", body | {"dynamicFacts": reported})
        press(page, "Fleet")
        press(page, "1.31 106")
        page.get_by_label("Add a condition").fill("facts.zone=b")
        page.get_by_text("Columns").first.click()
        page.get_by_label("Add a column").fill("facts.zone")
        press(page, "Show these")
        press(page, "Id ↑")
        press(page, "Next")
        page.reload()
        assert page.locator("tbody a.id").all_inner_texts() == ["c-009", "c-007", "c-005"]
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
        assert (len(lines), lines[0].split(",")[-1], lines[1].split(",")[0]) == (54, "facts.zone", "c-109")

        page.get_by_label("Add a condition").fill("phaes=silent")
        press(page, "Apply")
        expect(page.get_by_role("alert")).to_contain_text("did you mean phase?")
        expect(page.get_by_label("Add a condition")).to_have_value("phaes=silent")
        press(page, "Clear all")
        page.get_by_label("Search").fill("C-04")
        press(page, "Apply")
        expect(page.locator("tbody tr")).to_have_count(10)
        press(page, "Sign out")
        assert (page.url, page.context.cookies()) == (f"{api.url}/ui/sign-in", [])
