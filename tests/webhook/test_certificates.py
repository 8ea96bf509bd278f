"""The webhook's own certificate, and one that is given to it."""

import base64
import ssl
from datetime import timedelta

import pytest
import trustme
from cryptography import x509

from lieutenant_shim import errors
from lieutenant_shim.model import times
from lieutenant_shim.webhook import certificates, tls
from lieutenant_shim.webhook.certificates import LIFETIME, OVERLAP, Credentials, is_trusted, renewed
from tests.support.kube import manifest, rule
from tests.support.processes import eventually, free_port, shim
from tests.support.service import KubernetesService
from tests.support.webhook import ACCOUNT, CONFIGURATION, Webhook

HOSTS = ["lieutenant-shim-webhook.lieutenant.svc"]
NOW = times.now()
DAY = timedelta(days=1)
KEYS = ("ca.crt", "tls.crt", "tls.key")


def test_a_certificate_is_kept_until_the_overlap_begins_and_its_ca_until_it_ends():
    first = renewed(Credentials(), HOSTS, NOW)
    assert renewed(first, HOSTS, NOW + LIFETIME - OVERLAP - DAY) == first

    second = renewed(first, HOSTS, NOW + LIFETIME - OVERLAP + DAY)
    assert second.key != first.key
    assert is_trusted(first.certificate, second.authorities)
    assert is_trusted(second.certificate, second.authorities)

    later = renewed(second, HOSTS, NOW + LIFETIME + DAY)
    assert later.certificate == second.certificate
    assert not is_trusted(first.certificate, later.authorities)


@pytest.mark.parametrize("part", Credentials._fields)
@pytest.mark.parametrize("damage", ["garbled", "another's"])
def test_a_damaged_secret_gets_a_new_certificate(part, damage):
    good, other = (renewed(Credentials(), HOSTS, NOW) for _ in range(2))
    mended = renewed(good._replace(**{part: b"x" if damage == "garbled" else getattr(other, part)}), HOSTS, NOW)
    assert mended.key not in (good.key, other.key)
    assert is_trusted(mended.certificate, mended.authorities)


def test_a_certificate_that_is_not_valid_yet_is_replaced():
    early = renewed(Credentials(), HOSTS, NOW + 2 * DAY)
    assert renewed(early, HOSTS, NOW).key != early.key


def test_another_host_gets_a_new_certificate():
    moved = renewed(renewed(Credentials(), HOSTS, NOW), ["::1", "a.b.svc"], NOW)
    named = x509.load_pem_x509_certificate(moved.certificate).extensions.get_extension_for_class(
        x509.SubjectAlternativeName
    )
    assert [str(name.value) for name in named.value] == ["::1", "a.b.svc"]


def served(url):
    return ssl.get_server_certificate(("127.0.0.1", int(url.rpartition(":")[2])), timeout=30).encode()


def stored(kube):
    data = kube.get("Secret", tls.SECRET, api_version="v1")["data"]
    return Credentials(*(base64.b64decode(data[key]) for key in KEYS))


def set_client_config(webhook, **fields):
    entries = [each | {"clientConfig": each["clientConfig"] | fields} for each in webhook.configuration()["webhooks"]]
    webhook.kube.patch("MutatingWebhookConfiguration", webhook.kube.namespace, {"webhooks": entries}, **CONFIGURATION)


def test_replicas_share_one_certificate_renew_it_without_a_gap_and_repair_the_bundle(kube, tmp_path):
    first, url = Webhook(tmp_path, kube), f"https://127.0.0.1:{free_port()}"
    second = first.replica(SHIM_PORT=url.rpartition(":")[2])
    try:
        with first:
            second.wait_until(lambda: first.request("GET", "/readyz", url=url).ok)
            original = stored(kube)
            assert served(first.url) == served(url) == original.certificate
            assert first.bundle() == original.authorities

            aged = certificates.renewed(Credentials(), ["127.0.0.1"], NOW - LIFETIME + DAY)
            aged = aged._replace(authorities=aged.authorities + original.authorities)
            data = {key: base64.b64encode(pem).decode() for key, pem in zip(KEYS, aged, strict=True)}
            kube.patch("Secret", tls.SECRET, {"data": data}, api_version="v1")

            def both_serve_a_new_one():
                now = {served(first.url), served(url)}
                if not all(is_trusted(each, first.bundle()) for each in now):
                    pytest.fail("a replica serves a certificate that the API server does not trust")
                return now == {stored(kube).certificate} and now.isdisjoint({aged.certificate, original.certificate})

            eventually(both_serve_a_new_one)
            path = first.path()
            set_client_config(first, caBundle=None, url=first.url)
            eventually(lambda: (first.bundle(), first.path()) == (stored(kube).authorities, path))
            assert first.request("POST", path, url=url).status_code == 400  # The other replica has the same key.
            first.wait()
    finally:
        second.kill()


def test_it_answers_only_with_its_key_and_is_not_ready_while_it_cannot_be_called(kube, tmp_path):
    def readiness():
        return kube.plane.session("").get(f"{webhook.url}/readyz", verify=False)  # As the kubelet asks.

    with Webhook(tmp_path, kube) as webhook, pytest.warns(Warning, match="Unverified"):  # noqa: PT031
        leaked = webhook.path()
        for path in ("/admit", "/admit/", "/admit/KEY", "/admit/é", leaked[:-1]):
            assert webhook.request("POST", path, json={}).status_code == 403
        assert readiness().ok

        kube.delete("Secret", tls.SECRET, api_version="v1")
        set_client_config(webhook, url=f"{webhook.url}/admit")
        eventually(lambda: f'"{tls.SECRET}" not found' in readiness().text)
        assert readiness().status_code == 503

        kube.apply(manifest("Secret", tls.SECRET, api_version="v1"))
        webhook.wait()
        assert eventually(readiness).ok
        assert webhook.request("POST", leaked, json={}).status_code == 403
        for key in (leaked, webhook.path()):
            assert key.removeprefix("/admit/") not in webhook.process.output


def test_the_key_is_in_no_answer_or_log_of_the_api_while_the_webhook_is_away(kube, tmp_path):
    with Webhook(tmp_path, kube) as webhook, KubernetesService(tmp_path, kube) as api:
        key = webhook.path().removeprefix("/admit/")
        webhook.process.kill()
        answer = api.post("/clusters", json={"id": "c-moss", "tenant": "t-acme"})
        assert (answer.status_code, "/admit/KEY" in answer.text) == (503, True), answer.text
        eventually(lambda: "/admit/KEY" in api.process.output)
        assert key not in answer.text + api.process.output


def test_its_account_may_touch_only_its_own_secret_and_configuration(kube, tmp_path):
    with Webhook(tmp_path, kube) as webhook:
        admission = "admissionregistration.k8s.io"
        for denied in (
            *(rule("secrets", verb, group="") for verb in ("list", "create")),
            rule("secrets", "get", "c-moss", group=""),
            rule("mutatingwebhookconfigurations", "update", "another", group=admission),
            rule("mutatingwebhookconfigurations", "create", group=admission),
            *(rule("clusters", verb) for verb in ("create", "patch", "update", "delete")),
        ):
            assert not kube.allows(ACCOUNT, denied), denied

        # A replica that is told of another configuration may not have it, and says so.
        url = f"https://127.0.0.1:{free_port()}"
        lost = webhook.replica(SHIM_PORT=url.rpartition(":")[2], SHIM_CONFIGURATION="another")
        try:
            lost.wait_until(lambda: "cannot keep the certificate" in lost.output)
            with pytest.warns(Warning, match="Unverified"):  # As the kubelet's probes are.
                answer = eventually(lambda: [kube.plane.session("").get(f"{url}/readyz", verify=False)])[0]
            assert (answer.status_code, '"another" is forbidden' in answer.text) == (503, True), answer.text
        finally:
            lost.kill()


def write_pair(folder, issued):
    issued.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    issued.private_key_pem.write_to_path(folder / "tls.key")


def test_a_given_certificate_is_renewed_without_a_restart_and_half_a_pair_is_not_taken(kube, tmp_path):
    authority = trustme.CA()
    old, new = (authority.issue_cert("127.0.0.1") for _ in range(2))
    write_pair(tmp_path, old)
    webhook = Webhook(tmp_path, kube, SHIM_TLS_DIR=tmp_path, SHIM_ADMIT_KEY="a1" * 16)
    bundle = base64.b64encode(authority.cert_pem.bytes()).decode()
    set_client_config(webhook, caBundle=bundle, url=f"{webhook.url}/admit/{'a1' * 16}")
    with webhook:
        new.cert_chain_pems[0].write_to_path(tmp_path / "tls.crt")
        assert served(webhook.url) == old.cert_chain_pems[0].bytes()
        write_pair(tmp_path, new)
        assert served(webhook.url) == new.cert_chain_pems[0].bytes()
        kube.apply(manifest("Cluster", "c-moss", {}))
        assert "data" not in kube.get("Secret", tls.SECRET, api_version="v1")
        assert webhook.bundle() == authority.cert_pem.bytes()


@pytest.mark.parametrize("key", ["", "short", "Capitals-0123456789"])
def test_a_given_certificate_needs_a_key_that_kubernetes_takes_in_a_path(tmp_path, key):
    write_pair(tmp_path, trustme.CA().issue_cert("127.0.0.1"))
    with pytest.raises(errors.BadSetting, match="needs SHIM_ADMIT_KEY"):
        tls.Folder(tmp_path, key)


@pytest.mark.parametrize(("files", "cause"), [({}, "tls.crt: No such file"), ({"tls.crt", "tls.key"}, "in PEM")])
def test_a_folder_without_a_certificate_stops_the_start(tmp_path, files, cause):
    for name in files:
        (tmp_path / name).write_text("not PEM")
    done = shim("webhook", "--tls-dir", tmp_path)
    assert (done.returncode, "--tls-dir" in done.stderr, cause in done.stderr) == (1, True, True), done.stderr
