"""The guide to company sign-in works as written, with the real oauth2-proxy, Gitea and kube-apiserver."""

import re
import secrets
import shlex
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
import yaml
from playwright.sync_api import expect

from tests.support import gitea, processes, tools
from tests.support.console import press
from tests.support.kube import Kube, manifest
from tests.support.plane import ControlPlane
from tests.support.processes import Process, environment, free_port
from tests.support.service import Api, KubernetesService

GUIDE = (tools.ROOT / "docs/guides/company-sign-in.md").read_text(encoding="utf-8")


def block(language, **replacements):
    text = re.search(f"(?s)```{language}\n(.*?)```", GUIDE)[1]
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


@pytest.fixture
def company(tmp_path):
    """Follow the guide, and give the proxy's address, the provider and the API."""
    program, proxy = tools.find("oauth2-proxy"), f"http://127.0.0.1:{free_port()}"
    with ExitStack() as stack:
        public = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Gitea runs as another user.
        public.chmod(0o755)
        authority, ca, tls = trustme.CA(), public / "ca.pem", public / "tls.pem"
        authority.cert_pem.write_to_path(ca)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tls)
        server = {"PROTOCOL": "https", "CERT_FILE": tls, "KEY_FILE": tls}
        provider = stack.enter_context(gitea.Gitea(str(ca), server=server, oauth2={"JWT_SIGNING_ALGORITHM": "ES256"}))
        provider.ok("POST", "/api/v1/orgs", {"username": "sales"})
        asked = {"name": "console", "redirect_uris": [f"{proxy}/oauth2/callback"], "confidential_client": True}
        client = provider.ok("POST", "/api/v1/user/applications/oauth2", asked)
        issuer = provider.ok("GET", "/.well-known/openid-configuration")["issuer"]
        ours = {"https://id.example.com": issuer, "CLIENT_ID": client["client_id"]}

        trust = yaml.safe_load(block("yaml", **ours))
        trust["jwt"][0]["issuer"]["certificateAuthority"] = ca.read_text()
        (tmp_path / "trust.yaml").write_text(yaml.safe_dump(trust))
        plane = stack.enter_context(ControlPlane(tmp_path, authentication_config=tmp_path / "trust.yaml"))
        plane.install_crds("-", processes.shim("crds").stdout)
        kube = Kube(plane, "lieutenant")
        kube.kubectl("apply", "-f", tools.ROOT / "deploy/api/console-roles.yaml")
        plane.kubectl(*shlex.split(block("sh"))[1:])
        kube.apply(manifest("Tenant", "t-acme", {}))
        api = stack.enter_context(KubernetesService(tmp_path, kube))

        ours |= {"https://console.example.com": proxy, "0.0.0.0:4180": proxy, "http://lieutenant-shim": api.url}
        (tmp_path / "proxy.toml").write_text(block("toml", **ours))
        secret = {"OAUTH2_PROXY_CLIENT_SECRET": client["client_secret"]}
        secret["OAUTH2_PROXY_COOKIE_SECRET"] = secrets.token_hex(16)
        command = [program, "--config", tmp_path / "proxy.toml", "--provider-ca-file", ca]
        process = Process(command, tmp_path / "proxy.log", environment(**secret))
        stack.callback(process.kill)
        probe = stack.enter_context(Api(proxy, None))
        process.wait_until(lambda: probe.get("/ping").ok)
        yield proxy, provider, api


@pytest.mark.plane
def test_a_member_of_a_group_signs_in_at_the_provider_and_orders_a_cluster(page, company):
    proxy, provider, api = company
    link = f"{proxy}/ui/order?tenant=t-acme&id=c-sold&step=preview"
    page.goto(link)
    press(page, "Sign in with OpenID Connect")
    page.locator("#user_name").fill(gitea.USER)
    page.locator("#password").fill(provider.password)
    page.locator("#password").press("Enter")
    page.locator("#authorize-app").click()
    page.wait_for_url(link)
    expect(page.get_by_role("banner")).to_contain_text(f"{gitea.USER}@example.com")
    press(page, "Create the cluster")
    assert api.ok("GET", "/clusters/c-sold")["tenant"] == "t-acme"

    # Another port is the same site, as a sibling subdomain is, so the browser sends the proxy's cookie along.
    page.goto(f"{api.url}/healthz")
    send = (
        "url => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include', body: '{\"tenant\": \"t-acme\"}'})"
    )
    page.evaluate(send, f"{proxy}/clusters")
    processes.eventually(lambda: '"POST","path":"other","status":403' in api.process.output)
    assert [each["metadata"]["name"] for each in api.kube.list("Cluster")] == ["c-sold"]

    page.goto(f"{proxy}/ui/")
    press(page, "Sign out")
    assert page.goto(f"{proxy}/ui/").status == 403
