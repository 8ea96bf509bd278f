"""One test's namespace, as its admin sees it."""

import json
import re
import secrets

from tests.support.processes import eventually

SYN = "syn.tools/v1alpha1"
RBAC = "rbac.authorization.k8s.io/v1"


def rule(resources, verbs, *names, group="syn.tools"):
    """`rule("clusters clusters/status", "get patch", "c-moss")`"""
    named = {"resourceNames": list(names)} if names else {}
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **named}


# The roles of an existing Lieutenant installation.
API_USER = [rule("clusters clusters/status tenants", "*")]
STOCK_SERVICE = [
    rule("clusters", "list"),
    rule("clusters/status", "update"),
    rule("secrets serviceaccounts", "get list", group=""),
]
# What such an installation adds for us.
FULL_SERVICE = [
    *STOCK_SERVICE,
    rule("tenanttemplates", "get list watch"),
    rule("clusters tenants", "list watch"),
    rule("activities", "get list watch create update", group="lieutenant-shim.dev"),
    rule("secrets", "watch", group=""),
]


def manifest(kind, name, spec=None, *, api_version=SYN, labels=None, annotations=None, **rest):
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    body = {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}}
    return body | ({} if spec is None else {"spec": spec}) | rest


def template(name, extends=None, **spec):
    return manifest("TenantTemplate", name, spec, annotations=extends and {"lieutenant-shim.dev/extends": extends})


class Kube:
    """Methods take a kind, and `api_version=` unless it is Project Syn's. `namespace=""` is the cluster scope."""

    def __init__(self, plane, namespace=None):
        self.plane = plane
        self.namespace = namespace or f"test-{secrets.token_hex(4)}"
        self._requests, self._audited = [], plane.audit_log.stat().st_size
        self.apply(manifest("Namespace", self.namespace, api_version="v1"), namespace="")

    def url(self, kind, name="", *, api_version=SYN, namespace=None):
        namespace = self.namespace if namespace is None else namespace
        plural = kind.lower()[:-1] + "ies" if kind.endswith("y") else kind.lower() + "s"
        root = "apis" if "/" in api_version else "api"
        parts = [self.plane.url, root, api_version, namespace and f"namespaces/{namespace}", plural, name]
        return "/".join(filter(None, parts))

    def apply(self, *objects, namespace=None):
        """Server-side apply. Returns the last object as stored."""
        for body in objects:
            within = body["metadata"].get("namespace", namespace)
            url = self.url(body["kind"], body["metadata"]["name"], api_version=body["apiVersion"], namespace=within)
            stored = self._send("PATCH", f"{url}?fieldManager=test&force=true", body, "apply-patch+yaml")
        return stored

    def get(self, kind, name, **where):
        """The object, or None."""
        answer = self.plane.http.get(self.url(kind, name, **where))
        assert answer.status_code in (200, 404), answer.text
        return answer.json() if answer.ok else None

    def list(self, kind, **where):
        return self._send("GET", self.url(kind, **where))["items"]

    def patch(self, kind, name, patch, **where):
        """A merge patch. For the status, the name is `NAME/status`."""
        return self._send("PATCH", self.url(kind, name, **where), patch, "merge-patch+json")

    def delete(self, kind, name, **where):
        return self._send("DELETE", self.url(kind, name, **where))

    def kubectl(self, *arguments, **options):
        return self.plane.kubectl("--namespace", self.namespace, *arguments, **options)

    def account(self, name, rules=None):
        """A real token of this ServiceAccount, which is made if need be and given these rules."""
        self.apply(manifest("ServiceAccount", name, api_version="v1"))
        url = self.url("ServiceAccount", f"{name}/token", api_version="v1")
        token = self._send("POST", url, {"spec": {"expirationSeconds": 86400}})["status"]["token"]
        if rules:
            self.apply(
                manifest("Role", name, api_version=RBAC, rules=rules),
                manifest(
                    "RoleBinding",
                    name,
                    api_version=RBAC,
                    roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name},
                    subjects=[{"kind": "ServiceAccount", "name": name, "namespace": self.namespace}],
                ),
            )
            eventually(lambda: self.allows(name, rules[-1]))
        return token

    def allows(self, account, granted):
        resource, _, subresource = granted["resources"][0].partition("/")
        attributes = {
            "namespace": self.namespace,
            "group": granted["apiGroups"][0],
            "resource": resource,
            "subresource": subresource,
            "verb": granted["verbs"][0],
            "name": granted.get("resourceNames", [""])[0],
        }
        spec = {"user": f"system:serviceaccount:{self.namespace}:{account}", "resourceAttributes": attributes}
        url = self.url("SubjectAccessReview", api_version="authorization.k8s.io/v1", namespace="")
        return self._send("POST", url, {"spec": spec})["status"]["allowed"]

    def token_secret(self, account, name=None):
        """Make the Secret with an account's lasting token, as the operator does, and wait for the token."""
        name, annotations = name or account, {"kubernetes.io/service-account.name": account}
        type_ = "kubernetes.io/service-account-token"
        self.apply(manifest("Secret", name, api_version="v1", annotations=annotations, type=type_))
        return eventually(lambda: self.get("Secret", name, api_version="v1").get("data", {}).get("token"))

    def requests_made(self, verb=".*", resource=".*"):
        """Count the requests of this namespace's ServiceAccounts, so that no other test's processes count.

        The arguments are regular expressions for RBAC's words, such as verb="update|patch".
        """
        ours = f'"username":"system:serviceaccount:{self.namespace}:'.encode()
        with self.plane.audit_log.open("rb") as log:
            log.seek(self._audited)
            lines = [line for line in log if line.endswith(b"\n")]
        self._audited += sum(map(len, lines))
        for event in (json.loads(line) for line in lines if ours in line):
            self._requests.append((event["verb"], event.get("objectRef", {}).get("resource", "")))
        return sum(bool(re.fullmatch(verb, did) and re.fullmatch(resource, to)) for did, to in self._requests)

    def _send(self, method, url, body=None, content_type="json"):
        headers = {"Content-Type": f"application/{content_type}"}
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        answer = self.plane.http.request(method, url, data=data, headers=headers, timeout=60)
        assert answer.ok, answer.text
        return answer.json()
