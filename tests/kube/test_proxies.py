import pytest
from urllib3.util import parse_url

from lieutenant_shim.kube import config


@pytest.mark.parametrize(
    ("server", "no_proxy", "direct"),
    [
        ("api.corp.test", "", False),
        ("api.corp.test", "*", True),
        ("api.corp.test", "x, CORP.test", True),
        ("api.corp.test", "*.corp.test", True),
        ("api.corp.test", ".corp.test", True),
        ("corp.test", ".corp.test", False),
        ("api.corp.test", "orp.test", False),
        ("api.corp.test", "corp.test:443", True),
        ("api.corp.test:6443", "corp.test:443", False),
        ("10.1.2.3", "10.0.0.0/8", True),
        ("10.1.2.3", "10.1.2.4,::1", False),
        ("10.1.2.3:6443", "10.1.2.3:6443", True),
        ("[fd00::1]", "fd00::/8", True),
        ("[fd00::1]", "[fd00::1]:443", True),
        ("[::1]", "", True),
        ("localhost", "", True),
    ],
)
def test_no_proxy_follows_gos_rules(monkeypatch, server, no_proxy, direct):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy or "none.test")
    chosen = config.proxy_for(parse_url(f"https://{server}"))
    assert chosen == (None if direct else parse_url("http://proxy.test:3128"))
