"""Each kubeconfig goes to the real kubectl and to us, and both ask a real API server who they are."""

import base64
import json
import os
import shlex
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qs

import pytest
import trustme
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client
from lieutenant_shim.kube.connection import Connection
from lieutenant_shim.settings import Settings
from tests.support import tools
from tests.support.processes import environment, eventually, free_port
from tests.support.proxy import FaultProxy
from tests.support.tunnels import Tunnels

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
V1, BETA = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
SECRET = "canary-secret"


class Fails(NamedTuple):
    """Both fail, and our message holds this."""

    naming: str


@pytest.fixture
def here(plane, tmp_path, monkeypatch):
    """A home and working folder with the plane's `ca.pem` and `admin.pem`, and an environment without settings."""
    for name in os.environ.keys() - environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", "config")
    monkeypatch.chdir(tmp_path)
    ca, admin = (put(name, (plane.folder / name).read_text()).read_text() for name in ("ca.pem", "admin.pem"))

    def config(user=None, cluster=None, name="one", **more):
        cluster = {"server": plane.url, "certificate-authority": plane.ca} | (cluster or {})
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user or {"token": plane.nobody_token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        } | more

    tokens = {"admin": plane.admin_token, "nobody": plane.nobody_token}
    return SimpleNamespace(config=config, ca=ca, pem=admin, url=plane.url, port=plane.url.rpartition(":")[2], **tokens)


def put(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    return path


def data(text):
    return base64.b64encode(text.encode()).decode()


def answer(version=V1, **status):
    return json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})


def plugin(script, **more):
    return {"exec": {"apiVersion": V1, "interactiveMode": "Never", "command": "sh", "args": ["-c", script]} | more}


def giving(version=V1, **status):
    return plugin(f"printf %s {shlex.quote(answer(version, **status))}", apiVersion=version)


def identity(client):
    return client.call("POST", REVIEWS, REVIEW)["status"]["userInfo"]


def ours(**settings):
    try:
        return identity(Client(Connection(Settings(**settings))))
    except errors.ShimError as error:
        return Fails(str(error))


def kubectls(*flags):
    command = [tools.find("kubectl"), *flags, "auth", "whoami", "-o", "json"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    return Fails(done.stderr) if done.returncode else json.loads(done.stdout)["status"]["userInfo"]


def check(expected, **settings):
    theirs, mine = kubectls(*(f"--{flag}={value}" for flag, value in settings.items())), ours(**settings)
    if isinstance(expected, Fails):
        assert isinstance(theirs, Fails)
        assert expected.naming in mine.naming
        assert SECRET not in mine.naming
    else:
        assert mine == theirs
        assert mine["username"] == expected


NO_CA = {"certificate-authority": ""}
USERS = {
    "a token": (lambda x: {"token": x.nobody}, "nobody"),
    "a wrong token": (lambda x: {"token": SECRET}, Fails("Unauthorized")),
    "a token of two lines": (lambda x: {"token": f"{SECRET}\nmore"}, Fails("token")),
    "a token file beats a token": (
        lambda x: {"token": "old", "tokenFile": put("token", x.nobody + "\n").name},
        "nobody",
    ),
    "a token beats a missing file": (lambda x: {"token": x.nobody, "tokenFile": "absent"}, "nobody"),
    "a token beats an empty file": (lambda x: {"token": x.nobody, "tokenFile": put("token", "").name}, "nobody"),
    "a missing token file": (lambda x: {"tokenFile": "absent"}, Fails("absent")),
    "certificate files": (lambda x: {"client-certificate": "admin.pem", "client-key": "admin.pem"}, "admin"),
    "certificate data": (lambda x: {"client-certificate-data": data(x.pem), "client-key-data": data(x.pem)}, "admin"),
    "a certificate without a key": (lambda x: {"client-certificate": "admin.pem"}, Fails("key")),
    "a key that is none": (
        lambda x: {"client-certificate": "admin.pem", "client-key-data": data(SECRET)},
        Fails("key"),
    ),
    "empty fields": (lambda x: {"token": x.nobody, "tokenFile": "", "client-key-data": "", "exec": None}, "nobody"),
    "as": (lambda x: {"token": x.admin, "as": "zoë"}, "zoë"),
    "as, with its companions": (
        lambda x: (
            {"token": x.admin, "as": "zoe", "as-uid": "7", "as-groups": ["a", "b"]}
            | {"as-user-extra": {"example.com/scope": ["read", "write"]}}
        ),
        "zoe",
    ),
    "as, without the right": (lambda x: {"token": x.nobody, "as": "admin"}, Fails("cannot impersonate")),
    "groups without as": (lambda x: {"token": x.admin, "as-groups": ["a"]}, Fails("as-groups")),
    "a plugin": (lambda x: giving(token=x.nobody), "nobody"),
    "a beta plugin": (lambda x: giving(BETA, token=x.nobody, expirationTimestamp="2099-01-01T00:00:00Z"), "nobody"),
    "a plugin's certificate": (lambda x: giving(token="", clientCertificateData=x.pem, clientKeyData=x.pem), "admin"),
    "a token beats a plugin": (lambda x: plugin("exit 1") | {"token": x.nobody}, "nobody"),
    "a plugin's variables": (
        lambda x: plugin('echo "$A$B"', env=[{"name": "A", "value": answer(token=x.nobody)}, {"name": "B"}]),
        "nobody",
    ),
    "a plugin that answers in YAML": (
        lambda x: plugin(f"printf %s {shlex.quote(yaml.safe_dump(json.loads(answer(token=x.nobody))))}"),
        "nobody",
    ),
    "a plugin that fails": (lambda x: plugin(f"echo {SECRET}; exit 3"), Fails("exit status 3")),
    "a plugin that chats": (lambda x: plugin(f"echo {SECRET}"), Fails("JSON")),
    "a plugin that gives nothing": (lambda x: giving(), Fails("neither")),
    "a plugin of another version": (lambda x: plugin(f"echo '{answer(BETA, token=SECRET)}'"), Fails("apiVersion")),
    "a missing plugin": (lambda x: plugin("", command="no-such-plugin", installHint="Brew\nit"), Fails("Brew it")),
    "a plugin that needs a terminal": (lambda x: plugin("", interactiveMode="Always"), Fails("terminal")),
    "gcp": (
        lambda x: {"auth-provider": {"name": "gcp", "config": {"access-token": SECRET}}},
        Fails("gke-gcloud-auth-plugin"),
    ),
    "oidc without a token": (
        lambda x: {"auth-provider": {"name": "oidc", "config": {"client-secret": SECRET, "refresh-token": SECRET}}},
        Fails("'oidc'"),
    ),
    "a field of the wrong type": (lambda x: {"token": [SECRET]}, Fails("token")),
}
CLUSTERS = {
    "CA data": (lambda x: NO_CA | {"certificate-authority-data": data(f"Zürich\n{x.ca}")}, "nobody"),
    "empty CA data beside a file": (lambda x: {"certificate-authority-data": ""}, "nobody"),
    "CA data beside a file": (lambda x: {"certificate-authority-data": data(x.ca)}, Fails("exclude each other")),
    "no CA": (lambda x: NO_CA, Fails("certificate verify failed")),
    "a CA that is none": (lambda x: {"certificate-authority": str(put("empty", "-"))}, Fails("certificate-authority")),
    "no verification": (lambda x: NO_CA | {"insecure-skip-tls-verify": True}, "nobody"),
    "no verification, and a CA": (lambda x: {"insecure-skip-tls-verify": True}, Fails("insecure-skip-tls-verify")),
    "a server name": (lambda x: {"tls-server-name": "localhost"}, "nobody"),
    "a wrong server name": (lambda x: {"tls-server-name": "other.test"}, Fails("other.test")),
    "a trailing slash": (lambda x: {"server": f"{x.url}/"}, "nobody"),
    "no server": (lambda x: {"server": ""}, Fails("server")),
    "an unknown kind of proxy": (lambda x: {"proxy-url": f"ftp://me:{SECRET}@127.0.0.1"}, Fails("proxy-url")),
}


@pytest.mark.parametrize("case", USERS)
def test_a_user_means_what_it_means_to_kubectl(here, case):
    user, expected = USERS[case]
    put("config", here.config(user(here)))
    check(expected)


@pytest.mark.parametrize("case", CLUSTERS)
def test_a_cluster_means_what_it_means_to_kubectl(here, case):
    cluster, expected = CLUSTERS[case]
    put("config", here.config(cluster=cluster(here)))
    check(expected)


@pytest.mark.parametrize(
    ("listed", "flags", "expected"),
    [
        ("nobody:admin", {}, "nobody"),
        ("admin:nobody", {}, "admin"),
        (":absent:empty:nobody:admin", {}, "nobody"),
        ("nobody:same-names", {}, "nobody"),
        ("choice:nobody:admin", {}, "admin"),
        ("nobody:admin", {"context": "two"}, "admin"),
        ("nobody", {"kubeconfig": "admin"}, "admin"),
        ("", {"kubeconfig": "arn:aws:eks"}, "nobody"),
        ("", {}, "nobody"),
        ("tabs", {}, "nobody"),
        ("windows", {}, "nobody"),
        ("nobody", {"context": "three"}, Fails("no context 'three'")),
        ("nobody", {"kubeconfig": "absent"}, Fails("--kubeconfig absent: there is no such file")),
        ("nobody:broken", {}, Fails("broken:2")),
    ],
)
def test_files_and_flags_choose_the_context_that_kubectl_takes(here, monkeypatch, listed, flags, expected):
    put("nobody", here.config())
    put(".kube/config", here.config(name="2026-01-01"))
    put("admin", here.config({"token": here.admin}, name="two"))
    put("same-names", here.config({"token": here.admin}))
    put("choice", "current-context: two\nusers: null\n")
    put("arn:aws:eks", here.config())
    put("empty", "")
    put("tabs", json.dumps(here.config(), indent="\t"))
    put("windows", "\ufeff" + yaml.safe_dump(here.config()).replace("\n", "\r\n"))
    put("broken", f"users:\n- token: {SECRET}: x")
    monkeypatch.setenv("KUBECONFIG", listed)
    check(expected, **flags)


def test_a_path_counts_from_the_file_that_holds_it(here, monkeypatch):
    put("a/config", here.config(cluster={"certificate-authority": put("a/own.pem", here.ca).name}, users=[]))
    key = put("b/key.pem", here.pem).name
    put("b/config", here.config({"client-certificate": key, "client-key": key}))
    monkeypatch.setenv("KUBECONFIG", "a/config:b/config")
    check("admin")


def test_a_plugin_is_found_beside_its_file_and_runs_in_the_callers_folder(here, capfd):
    put("a/plugin", '#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >>asked; echo Your code is 42 >&2; cat "$1"').chmod(0o755)
    put("answer", answer(token=here.nobody))
    extension = {"extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "x"}}]}
    put("a/config", here.config(plugin("", command="./plugin", args=["answer"], provideClusterInfo=True), extension))
    check("nobody", kubeconfig=Path("a/config"))
    *_, by_kubectl, by_us = map(json.loads, Path("asked").read_text().split())
    assert by_us == by_kubectl
    assert "Your code is 42" in capfd.readouterr().err


def test_an_oidc_providers_id_token_is_used_while_it_lasts(here, kube):
    put("config", here.config({"auth-provider": {"name": "oidc", "config": _oidc(kube.account("me"))}}))
    check(f"system:serviceaccount:{kube.namespace}:me")


def _oidc(token):
    return {"id-token": token, "client-id": "syn", "idp-issuer-url": f"https://127.0.0.1:{free_port()}"}


class Issuer(BaseHTTPRequestHandler):
    """This OIDC issuer trades the refresh token `first` for its server's `id_token`."""

    def do_GET(self):
        self.reply(200, {"token_endpoint": f"{self.server.url}/token"})

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        tokens = {"access_token": "unused", "id_token": self.server.id_token, "refresh_token": "second"}
        self.reply(*((200, tokens) if form["refresh_token"] == ["first"] else (400, {"error": "invalid_grant"})))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_request(self, *_):
        self.server.requests += 1


@pytest.fixture
def issuer(plane, kube):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(plane.folder / "tls.pem")
    with HTTPServer(("127.0.0.1", 0), Issuer) as server, ThreadPoolExecutor(1) as beside:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url, server.id_token, server.requests = f"https://127.0.0.1:{server.server_port}", kube.account("me"), 0
        beside.submit(server.serve_forever, 0.05)
        yield server
        server.shutdown()


def _expired(issuer, **more):
    token = ".".join(data(part).rstrip("=") for part in ("{}", '{"exp": 1}', "-"))
    stored = _oidc(token) | {"idp-issuer-url": issuer.url, "refresh-token": "first"} | more
    return {"auth-provider": {"name": "oidc", "config": stored}}


def test_an_expired_id_token_is_renewed_and_saved_for_kubectl(here, plane, kube, issuer):
    user = _expired(issuer, **{"idp-certificate-authority": plane.ca})
    put("config", here.config(user))
    assert ours()["username"] == f"system:serviceaccount:{kube.namespace}:me"
    user["auth-provider"]["config"] |= {"id-token": issuer.id_token, "refresh-token": "second"}
    assert yaml.safe_load(Path("config").read_text()) == here.config(user)
    check(f"system:serviceaccount:{kube.namespace}:me")
    assert issuer.requests == 2


def test_an_issuer_that_is_not_trusted_is_asked_nothing(here, issuer):
    put("config", here.config(_expired(issuer, **{"client-secret": SECRET})))
    check(Fails("cannot renew its id-token"))
    assert issuer.requests == 0


def test_a_refresh_token_that_the_issuer_refuses_is_an_error(here, plane, issuer):
    put("config", here.config(_expired(issuer, **{"idp-certificate-authority": plane.ca, "refresh-token": SECRET})))
    check(Fails("cannot renew its id-token"))


def _without_key_identifiers(certificate, issuer):
    old = x509.load_pem_x509_certificate(certificate.bytes())
    identifiers = (x509.SubjectKeyIdentifier, x509.AuthorityKeyIdentifier)
    new = x509.CertificateBuilder(old.issuer, old.subject, old.public_key(), old.serial_number)
    new = new.not_valid_before(old.not_valid_before_utc).not_valid_after(old.not_valid_after_utc)
    for extension in old.extensions:
        if not isinstance(extension.value, identifiers):
            new = new.add_extension(extension.value, extension.critical)
    key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    return new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


@pytest.mark.parametrize("authority", ["an intermediate", "one without key identifiers"])
def test_certificates_that_kubectl_trusts_are_trusted(here, plane, authority):
    issuer = trustme.CA().create_child_ca() if authority == "an intermediate" else trustme.CA()
    server = issuer.issue_cert("127.0.0.1")
    pair = [issuer.cert_pem, server.cert_chain_pems[0]]
    ca, own = (
        pem.bytes().decode() if authority == "an intermediate" else _without_key_identifiers(pem, issuer)
        for pem in pair
    )
    with FaultProxy(plane) as front:
        front.serving.load_cert_chain(put("front.pem", own + server.private_key_pem.bytes().decode()))
        put("config", here.config(cluster=NO_CA | {"server": front.url, "certificate-authority-data": data(ca)}))
        check("nobody")


@pytest.mark.parametrize(
    ("proxy_url", "variables", "host", "login"),
    [
        ("http://{}", {"NO_PROXY": "*"}, "api.corp.test", ""),
        ("http://me:p%40ss@{}", {}, "api.corp.test", "me:p@ss"),
        ("https://{}", {}, "api.corp.test", ""),
        ("socks5://{}", {}, "api.corp.test", ""),
        ("socks5://me:p%40ss@{}", {}, "api.corp.test", "me:p@ss"),
        ("", {"HTTPS_PROXY": "{}", "NO_PROXY": "other.test, api.corp.test:1,.api.corp.test"}, "api.corp.test", ""),
        ("", {"https_proxy": "http://{}"}, "127.0.0.1", None),
        ("", {"ALL_PROXY": "socks5://{}"}, "localhost", None),
    ],
)
def test_a_proxy_is_used_when_kubectl_uses_it(here, plane, monkeypatch, proxy_url, variables, host, login):
    with Tunnels(int(here.port), proxy_url.startswith("https") and plane.folder / "tls.pem") as proxy:
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(proxy.address))
        cluster = {"server": f"https://{host}:{here.port}", "proxy-url": proxy_url.format(proxy.address)}
        put("config", here.config(cluster=cluster | {"tls-server-name": "localhost"}))
        check("nobody")
        assert set(proxy.asked) == (set() if login is None else {(host, login)})


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_no_credential_goes_over_plain_http(here, plane, scheme):
    """`kubectl proxy` adds its own token to a request that has none."""
    port = free_port()
    command = [tools.find("kubectl"), "proxy", f"--port={port}", f"--kubeconfig={plane.kubeconfig(here.nobody)}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as front:
        try:
            front.stdout.readline()
            put("config", here.config({"token": here.admin}, {"server": f"{scheme}127.0.0.1:{port}"}))
            check("nobody")
            put("config", here.config(cluster={"server": f"{scheme}127.0.0.1:{port}"}, users=[]))
            check("nobody")
        finally:
            front.kill()


def test_a_caller_gets_neither_the_services_certificate_nor_its_as(here):
    put("config", here.config({"client-certificate": "admin.pem", "client-key": "admin.pem", "as": "zoe"}))
    assert identity(Client(Connection(Settings()), here.nobody))["username"] == "nobody"


def test_an_impersonated_account_does_not_get_the_groups_of_as(here):
    put("config", here.config({"token": here.admin, "as": "zoe", "as-groups": ["system:masters"]}))
    found = identity(Client(Connection(Settings())).impersonating("max"))
    assert found == {"username": "max", "groups": ["system:authenticated"]}


def test_a_401_takes_a_new_token_only_for_the_same_context_and_server(here):
    put("config", here.config({"token": "revoked"}))
    client = Client(Connection(Settings()))
    other_context = here.config({"token": here.admin}, name="two")
    other_server = here.config({"token": here.admin}, {"server": f"https://localhost:{here.port}"})
    for changed in (other_context, other_server):
        put("config", changed)
        with pytest.raises(errors.Unauthenticated):
            identity(client)
    put("config", here.config())
    assert identity(client)["username"] == "nobody"


def test_a_plugin_runs_once_for_a_crowd_and_its_token_lasts_until_it_expires(here, monkeypatch):
    monkeypatch.setattr("lieutenant_shim.kube.connection.PLUGIN_PAUSE_SECONDS", 0)
    put("answer", answer(token=here.admin, expirationTimestamp="2020-01-01T00:00:00Z"))
    put("config", here.config(plugin("echo run >>runs; cat answer")))
    client = Client(Connection(Settings()))
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 240))
    put("answer", answer(token=here.nobody, expirationTimestamp=soon))
    with ThreadPoolExecutor(10) as crowd:
        assert {found["username"] for found in crowd.map(identity, [client] * 30)} == {"nobody"}
    assert Path("runs").read_text().count("run") == 2


def test_a_plugins_refused_certificate_is_replaced(here):
    stranger = trustme.CA().issue_cert("stranger").private_key_and_cert_chain_pem.bytes().decode()
    put("answer", answer(clientCertificateData=stranger, clientKeyData=stranger))
    put("config", here.config(plugin("cat answer")))
    client = Client(Connection(Settings()))
    put("answer", answer(clientCertificateData=here.pem, clientKeyData=here.pem))
    assert eventually(lambda: _name(client)) == "admin"


def test_a_plugin_that_fails_later_makes_calls_fail_until_it_works_again(here, monkeypatch, caplog):
    monkeypatch.setattr("lieutenant_shim.kube.connection.PLUGIN_PAUSE_SECONDS", 0)
    put("answer", answer(token=here.nobody, expirationTimestamp="2020-01-01T00:00:00Z"))
    put("config", here.config(plugin("cat answer")))
    client = Client(Connection(Settings()))
    Path("answer").unlink()
    with pytest.raises(errors.Unavailable, match="cannot renew"):
        identity(client)
    assert "the exec plugin sh failed" in caplog.text
    put("answer", answer(token=here.admin))
    assert identity(client)["username"] == "admin"


def _name(client):
    try:
        return identity(client)["username"]
    except errors.Unauthenticated:
        return None


def test_an_embedded_key_is_written_to_no_file(here, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/no/such/folder")
    put("config", here.config({"client-certificate-data": data(here.pem), "client-key-data": data(here.pem)}))
    assert ours()["username"] == "admin"


def test_a_pod_uses_its_own_account(here, monkeypatch):
    monkeypatch.delenv("KUBECONFIG")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", here.port)
    monkeypatch.setattr("kubernetes.config.incluster_config.SERVICE_CERT_FILENAME", "ca.pem")
    monkeypatch.setattr("kubernetes.config.incluster_config.SERVICE_TOKEN_FILENAME", str(put("token", "revoked")))
    client = Client(Connection(Settings()))
    put("token", here.nobody)
    assert identity(client)["username"] == "nobody"
