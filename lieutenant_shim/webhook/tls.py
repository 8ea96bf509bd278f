"""The webhook proves itself to the API server with a certificate, and knows the API server by a key in the path.

Both are either given to it, or kept in a Secret that its replicas share.
"""

import base64
import logging
import re
import secrets
import ssl
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol, Self
from urllib.parse import urlsplit

from lieutenant_shim import errors
from lieutenant_shim.kube import pools
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.webhook import certificates
from lieutenant_shim.webhook.certificates import Credentials

log = logging.getLogger(__name__)

SECRET = "lieutenant-shim-webhook"
CHECK_SECONDS = 5

_CONFIGURATION = names.Kind(
    "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"
)
_KEYS = ("ca.crt", "tls.crt", "tls.key")  # In the order of `Credentials`.
_ADMIT_KEY = "admit.key"
_DIFFERS = "the configuration's caBundle or path is not this replica's"
# Kubernetes takes only such characters in the path of a webhook's Service.
_GOOD_KEY = re.compile(r"[a-z0-9][-a-z0-9]{14,126}[a-z0-9]")


class Source(Protocol):
    trouble: str
    """This says why the API server cannot call this replica, and is empty if it can."""
    key: str
    """A review is answered only at /admit/KEY."""

    def start(self) -> Self:
        """Begin to keep both current. Call it in the process that serves."""

    def context(self) -> ssl.SSLContext: ...


class Folder:
    """Somebody else renews the files `tls.crt` and `tls.key`, and writes the key into the configuration."""

    trouble = ""

    def __init__(self, folder: Path, key: str) -> None:
        self._files = (folder / "tls.crt", folder / "tls.key")
        self._lock = threading.Lock()
        try:
            self._seen, self._context = self._read(), _context(*self._files)
        except OSError as error:
            reason = "tls.crt and tls.key are not a certificate and its unencrypted key, in PEM"
            reason = reason if isinstance(error, ssl.SSLError) else f"{error.filename}: {error.strerror}"
            raise errors.BadSetting(f"--tls-dir (SHIM_TLS_DIR): {reason}") from error
        if not _GOOD_KEY.fullmatch(key):
            raise errors.BadSetting(
                "--tls-dir (SHIM_TLS_DIR) needs SHIM_ADMIT_KEY: 16 to 128 small letters, digits and hyphens, as from "
                "`openssl rand -hex 16`. Give each entry of the webhook's configuration the path /admit/THAT-KEY"
            )
        self.key = key

    def start(self) -> Self:
        return self

    def context(self) -> ssl.SSLContext:
        with self._lock:
            try:
                if (found := self._read()) != self._seen:
                    self._seen = found
                    self._context = _context(*self._files)
                    log.info("took up a renewed certificate")
            except OSError as error:  # Perhaps only one of the two is written yet.
                log.warning("keeping the last certificate", extra={"reason": str(error)})
            return self._context

    def _read(self) -> list[bytes]:
        return [path.read_bytes() for path in self._files]


class Managed:
    """The replicas share a certificate and a key in a Secret. Each keeps that and the configuration right."""

    def __init__(self, client: Client, namespace: str, configuration: str) -> None:
        self._client, self._namespace = client, namespace
        self._configuration_url = url(_CONFIGURATION, name=configuration)
        self._secret_url = url(names.SECRET, namespace, SECRET)
        # Probes do not check a certificate, so with this one /readyz can say what is wrong.
        self._serve(certificates.renewed(Credentials(), ["localhost"], times.now()))
        self.key = secrets.token_hex(16)
        self.trouble = "the certificate is not read yet"

    def start(self) -> Self:
        with suppress(Exception):  # A worker that replaces another answers its first review. The loop logs a failure.
            self.check()
        threading.Thread(target=self._run, name="certificate", daemon=True).start()
        return self

    def context(self) -> ssl.SSLContext:
        return self._context

    def check(self) -> None:
        """Renew the Secret, repair the configuration, and note whether the API server can call this replica."""
        targets: list[Manifest] = []
        try:
            # Each write is conditional, and the configuration is read first, so no replica undoes another's renewal.
            configuration = self._client.call("GET", self._configuration_url)
            targets = _targets(configuration)
            credentials, self.key = self._shared([self._host(target) for target in targets])
            wanted = [each | {"clientConfig": self._aimed(each, credentials)} for each in configuration["webhooks"]]
            was_right = wanted == configuration["webhooks"]
            if not was_right:
                repaired = self._client.call("PUT", self._configuration_url, configuration | {"webhooks": wanted})
                targets = _targets(repaired)
                log.info("wrote the caBundle and the path")
            # The API server needs a moment to take up a new CA, so the old certificate serves until the next check.
            can_wait = not was_right and certificates.is_trusted(self._served, credentials.authorities)
            if credentials.certificate != self._served and not can_wait:
                self._serve(credentials)
        finally:
            if targets:  # Without them we know no more than before, and an outage of Kubernetes changes nothing.
                self.trouble = "" if all(map(self._leads_here, targets)) else _DIFFERS

    def _aimed(self, entry: Manifest, credentials: Credentials) -> Manifest:
        """Return the entry's `clientConfig` with our CAs and our path."""
        target: Manifest = entry["clientConfig"] | {"caBundle": base64.b64encode(credentials.authorities).decode()}
        if service := target.get("service"):
            return target | {"service": service | {"path": f"/admit/{self.key}"}}
        return target | {"url": urlsplit(target["url"])._replace(path=f"/admit/{self.key}").geturl()}

    def _leads_here(self, target: Manifest) -> bool:
        path = paths.get(target, "service", "path") or urlsplit(target.get("url", "")).path
        trusted = base64.b64decode(target.get("caBundle", ""))
        return path == f"/admit/{self.key}" and certificates.is_trusted(self._served, trusted)

    def _run(self) -> None:
        logged = ""
        while True:
            try:
                self.check()
                logged = ""
            except errors.Conflict:  # Another replica was first.
                time.sleep(0.1)
                continue
            except Exception as error:  # The loop must outlive whatever one check meets.
                reason = f"cannot keep the certificate: {error}"
                if reason != logged:
                    log.warning(logged := reason, exc_info=not isinstance(error, errors.ShimError))
                self.trouble = self.trouble and reason  # A replica that can be called stays ready.
            time.sleep(1 if self.trouble else CHECK_SECONDS)

    def _host(self, target: Manifest) -> str:
        if not (service := target.get("service")):
            return urlsplit(target["url"]).hostname or ""
        if service["namespace"] != self._namespace:
            raise errors.BadSetting(
                f"the configuration is that of the namespace {service['namespace']}: name another with --configuration"
            )
        return f"{service['name']}.{service['namespace']}.svc"

    def _shared(self, hosts: list[str]) -> tuple[Credentials, str]:
        """Return the Secret's certificate and key, after renewing whichever is missing, damaged or old."""
        secret = self._client.call("GET", self._secret_url)
        old = {name: base64.b64decode(text) for name, text in secret.get("data", {}).items()}
        credentials = certificates.renewed(Credentials(*(old.get(name, b"") for name in _KEYS)), hosts, times.now())
        key = old.get(_ADMIT_KEY, b"").decode(errors="replace")
        if not _GOOD_KEY.fullmatch(key):
            key = secrets.token_hex(16)
        new = dict(zip(_KEYS, credentials, strict=True)) | {_ADMIT_KEY: key.encode()}
        if renewed := [name for name in new if new[name] != old.get(name)]:
            secret["data"] = {name: base64.b64encode(value).decode() for name, value in new.items()}
            self._client.call("PUT", self._secret_url, secret)
            log.info("renewed the Secret", extra={"entries": renewed})
        return credentials, key

    def _serve(self, credentials: Credentials) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pools.present(context, credentials.certificate, credentials.key)
        self._context, self._served = context, credentials.certificate


def _targets(configuration: Manifest) -> list[Manifest]:
    return [entry["clientConfig"] for entry in configuration["webhooks"]]


def _context(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key, password="")  # Without a password, OpenSSL would ask for one.
    return context
