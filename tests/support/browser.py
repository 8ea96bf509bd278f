"""Runs a real Chromium that can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support import tools

NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-quic",
    "--no-proxy-server",
]
PATIENCE = 60_000
"""Playwright counts in milliseconds."""


@contextmanager
def chromium():
    program = shutil.which("chromium") or tools.lacking("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=NO_NETWORK) as found:
        yield found


@contextmanager
def tab(browser, **options):
    """Give a page with cookies of its own."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()
