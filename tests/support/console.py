"""The console's tests share this fleet, with long and odd names, and these steps of a user."""

import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lieutenant_shim import bundled, yamlfiles
from tests.support import tools
from tests.support.kube import manifest

ODD = '<img src=x onerror=alert(1)> "Zürich" & {{ 7*7 }} \u202eمرحب 東京 ' + "W" * 150
LONG_ID = "c-" + "long-" * 12 + "x"
SECRET = "a-masked-value"
INPUTS = """
cluster:
  facts.nodes: {title: Nodes, type: integer, minimum: 1, maximum: 50, default: 3, description: How many workers.}
  facts.backup: {title: Backup, type: boolean}
  facts.size: {title: Size, enum: [small, large], required: true}
"""


def sized(name="sized", sla="99.5"):
    """Return a template with an input of each type, a fact that derives from one, and a masked variable."""
    variable = {"name": "KEY", "value": SECRET, "gitlabOptions": {"masked": True}}
    facts = {"sla": sla, "pool": '{{ index .Spec.Facts "size" }}-pool'}
    spec = {"clusterTemplate": {"facts": facts, "gitRepoTemplate": {"ciVariables": [variable]}}}
    return manifest("TenantTemplate", name, spec, annotations={"lieutenant-shim.dev/inputs": INPUTS})


def fill(api):
    api.add_templates(*yamlfiles.load_templates(bundled.TEMPLATES), sized())
    api.ok("POST", "/tenants", {"id": "t-acme", "displayName": "Acme", "templates": ["unmanaged", "production"]})
    api.ok("POST", "/tenants", {"id": "t-odd", "displayName": ODD})
    version = {"kubernetesVersion": {"gitVersion": "v1.33.2"}}
    add_cluster(api, "c-moss", displayName="Moss", dynamicFacts=version)
    facts = {"size": "large", "sla": ODD, 'a "b".\n<c>': "javascript:alert(1)", "notes": "\nline 1\r\nline 2\n"}
    add_cluster(api, LONG_ID, tenant="t-odd", displayName=ODD, facts=facts, dynamicFacts={ODD: [ODD], "a": {ODD: 1}})


def add_cluster(api, name, **fields):
    body = {"id": name, "tenant": "t-acme", "templates": ["sized"], "facts": {"size": "small"}}
    return api.ok("POST", "/clusters", body | fields)


def role(name):
    """Return the rules of the shipped Role `lieutenant-shim-NAME`."""
    files = (tools.ROOT / "deploy/api").glob("*role*.yaml")
    roles = {each["metadata"]["name"]: each for file in files for each in yaml.safe_load_all(file.read_text())}
    return roles[f"lieutenant-shim-{name}"]["rules"]


def token_with(kube, name):
    return kube.account(name, role(name))


def sign_in(page, api, path="/ui/", token=None):
    """Open a page, and sign in on the way to it."""
    page.goto(api.url + path)
    page.get_by_label("Token").fill(token or api.token)
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def press(page, name):
    """Press the button or follow the link of this name, and wait for the next page."""
    named = {"name": name, "exact": True}
    with page.expect_navigation():
        page.get_by_role("button", **named).or_(page.get_by_role("link", **named)).first.click()


def check_usable(page):
    """Fail if axe finds a fault in a page, or if the page is wider than the window."""
    results = Axe().run(page)
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} is too wide"
