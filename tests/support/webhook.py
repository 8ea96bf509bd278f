"""The real webhook under the role that deploy/ gives it, called by the test's API server."""

import base64
import re
import secrets
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import requests
import yaml

from tests.support import tools
from tests.support.kube import manifest, rule
from tests.support.processes import SHIM, Process, environment, eventually, free_port

ACCOUNT = "lieutenant-shim-webhook"
TEMPLATE = "lieutenant-shim.dev/template"
SOURCES = "lieutenant-shim.dev/sources"
CONFIGURATION = {"api_version": "admissionregistration.k8s.io/v1", "namespace": ""}


@cache
def _shipped(plane):
    return plane.kubectl("kustomize", tools.ROOT / "deploy/webhook").stdout


def install(kube, url):
    """Apply the shipped objects for `kube`'s namespace. No pod runs here, so the configuration names `url`.

    The cluster-wide objects are called like the namespace, so that several webhooks can share a control plane.
    """
    text = re.sub(r"(?m)(namespace|metadata\.name): lieutenant$", rf"\1: {kube.namespace}", _shipped(kube.plane))
    for each in yaml.safe_load_all(text):
        kind = each["kind"]
        if kind == "MutatingWebhookConfiguration":
            for entry in each["webhooks"]:
                entry |= {"clientConfig": {"url": url}, "timeoutSeconds": 30}  # Longer, for a busy machine.
        elif kind == "ClusterRole":
            each["rules"][0]["resourceNames"] = [kube.namespace]
        elif kind == "ClusterRoleBinding":
            each["roleRef"]["name"] = kube.namespace
        elif kind not in ("ServiceAccount", "Role", "RoleBinding", "Secret"):
            continue
        if kind.startswith(("Cluster", "Mutating")):
            each["metadata"] = {"name": kube.namespace, "namespace": ""}
        kube.apply(each)
    eventually(lambda: kube.allows(ACCOUNT, rule("clusters", "list")))


class Webhook:
    """`with Webhook(folder, kube):` has every write in `kube`'s namespace go through it, or fail.

    `variables` are its environment, such as LIEUTENANT_INSTANCE. Leaving the block removes it again.
    """

    def __init__(self, folder, kube, **variables):
        self.kube, self.url = kube, f"https://127.0.0.1:{free_port()}"
        self._folder = Path(folder)
        install(kube, self.url)
        self.variables = {
            "KUBECONFIG": kube.plane.kubeconfig(kube.account(ACCOUNT)),
            "NAMESPACE": kube.namespace,
            "SHIM_CONFIGURATION": kube.namespace,
            "SHIM_PORT": self.url.rpartition(":")[2],
        } | variables
        self.process = self.replica()

    def __enter__(self):
        try:
            self.wait()
        except BaseException:
            self.__exit__(True)
            raise
        return self

    def __exit__(self, failure, *_):
        self.kube.delete("MutatingWebhookConfiguration", self.kube.namespace, **CONFIGURATION)
        try:
            eventually(lambda: not self.is_called())
        finally:
            self.process.kill()
        assert failure or '"unexpected ' not in self.process.output, self.process.output

    def replica(self, **variables):
        log = self._folder / f"webhook-{secrets.token_hex(3)}.log"
        return Process([SHIM, "webhook"], log, environment(**self.variables | variables))

    def wait(self):
        self.process.wait_until(self.is_called)

    def is_called(self):
        """Whether a dry run comes back with our record."""
        probe = manifest("Cluster", "c-webhook-probe", {})
        answer = self.kube.plane.http.post(self.kube.url("Cluster"), json=probe, params={"dryRun": "All"})
        return SOURCES in answer.text

    def configuration(self):
        return self.kube.get("MutatingWebhookConfiguration", self.kube.namespace, **CONFIGURATION)

    def bundle(self):
        return base64.b64decode(self.configuration()["webhooks"][0]["clientConfig"].get("caBundle", ""))

    def path(self):
        """The path that the API server calls, with the key."""
        return urlsplit(self.configuration()["webhooks"][0]["clientConfig"]["url"]).path

    def request(self, method, path, *, url=None, **options):
        """Straight to the webhook, trusting what the API server trusts."""
        (authorities := self._folder / "webhook-ca.pem").write_bytes(self.bundle())
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, (url or self.url) + path, verify=authorities, timeout=30, **options)


def tenant(name="t-acme", named=None, annotations=None, **spec):
    return manifest("Tenant", name, spec, labels=named and {TEMPLATE: named}, annotations=annotations)


def cluster(name="c-moss", named=None, annotations=None, of="t-acme", **spec):
    spec = {"tenantRef": {"name": of}, **spec}
    return manifest("Cluster", name, spec, labels=named and {TEMPLATE: named}, annotations=annotations)
