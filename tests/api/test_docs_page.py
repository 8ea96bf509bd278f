"""/docs in a real browser that can reach nothing but the service."""

from playwright.sync_api import expect

from lieutenant_shim import bundled
from tests.support import browser
from tests.support.service import EmbeddedService


def test_the_examples_on_the_page_create_a_tenant_and_its_cluster(tmp_path):
    with EmbeddedService(tmp_path, bundled.TEMPLATES) as api, browser.chromium() as chromium:
        page = chromium.new_page()
        page.set_default_timeout(browser.PATIENCE)
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))

        page.goto(f"{api.url}/docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        dialog = page.locator(".modal-ux")
        dialog.locator("input").fill(api.token)
        dialog.locator("button.authorize").click()
        dialog.locator("button.btn-done").click()
        for name in ("tenants-createTenant", "clusters-createCluster"):
            operation = page.locator(f"#operations-{name}")
            operation.locator(".opblock-summary-path").click()
            operation.get_by_role("button", name="Try it out").click()
            operation.get_by_role("button", name="Execute").click()
            status = operation.locator(".live-responses-table tbody .response-col_status")
            expect(status).to_have_text("201")
        page.screenshot(path=tmp_path / "docs.png", full_page=True)

        assert api.ok("GET", "/clusters/c-moss")["tenant"] == "t-acme"
        assert [url for url in requested if not url.startswith((f"{api.url}/", "data:"))] == []
        assert errors == []
