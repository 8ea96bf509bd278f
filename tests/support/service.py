"""The real service under gunicorn, and a client for it."""

import re
import secrets
from pathlib import Path

import requests
import yaml

from tests.support.kube import API_USER, FULL_SERVICE
from tests.support.processes import SHIM, Process, environment, eventually, free_port


class Api(requests.Session):
    """Takes paths: `api.post("/tenants", json={})`. `token=` sends another token, and `token=None` none."""

    def __init__(self, url, token):
        super().__init__()
        self.url, self.token, self.trust_env = url, token, False

    def request(self, method, url, *, token=..., headers=None, timeout=60, **options):
        token = self.token if token is ... else token
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        target = url if "://" in url else self.url + url
        return super().request(method, target, headers=headers, timeout=timeout, **options)

    def ok(self, method, path, body=None, **options):
        """The decoded answer to a request that must succeed."""
        answer = self.request(method, path, json=body, **options)
        assert answer.ok, f"{answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    def refusal(self, method, path, body=None, **options):
        """The status and reason of a request that must fail."""
        answer = self.request(method, path, json=body, **options)
        assert answer.headers["Content-Type"] == "application/json"
        assert set(answer.json()) - {"problems"} == {"reason"}, answer.text
        return answer.status_code, answer.json()["reason"]

    def add_fleet(self, **cluster):
        """The tenant t-acme and its cluster c-moss, which is returned."""
        self.ok("POST", "/tenants", {"id": "t-acme", "gitRepo": {"url": "ssh://git@git.example.com/acme/config.git"}})
        return self.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme"} | cluster)

    def each(self, path):
        """A list's objects, read one by one: only such a read is sure to show what another process just wrote."""
        return [self.ok("GET", f"{path}/{item['id']}") for item in self.ok("GET", path)]

    def manifest(self, path):
        return self.ok("GET", f"{path}?view=manifest")


def warnings_of(answer):
    return re.findall(r'299 - "((?:[^"\\]|\\.)*)"', answer.headers.get("Warning", ""))


class Service(Api):
    """A running `serve`, with its `process`. Leaving the `with` block kills it. `{port}` may be in `command`."""

    def __init__(self, folder, token, variables, command=(SHIM, "serve"), **options):
        port = free_port()
        super().__init__(f"http://127.0.0.1:{port}", token)
        self.variables = variables
        log = Path(folder) / f"serve-{secrets.token_hex(3)}.log"
        command = [str(word).format(port=port) for word in command]
        self.process = Process(command, log, environment(SHIM_PORT=port, **variables), **options)
        self.wait()

    def wait(self):
        try:
            self.process.wait_until(lambda: self.get(self.variables.get("SCRIPT_NAME", "") + "/healthz", timeout=5).ok)
        except BaseException:
            self.close()
            raise

    def close(self):
        super().close()
        self.process.kill()


class EmbeddedService(Service):
    """Its template folder starts empty, unless `templates` names one."""

    kube = None

    def __init__(self, folder, templates=None, *, program=SHIM, command=None, **variables):
        self.data_dir, self.templates = Path(folder) / "data", templates or Path(folder) / "templates"
        self.templates.mkdir(parents=True, exist_ok=True)
        token = secrets.token_hex()
        variables = {"SHIM_DATA_DIR": self.data_dir, "SHIM_TEMPLATES": self.templates, "SHIM_TOKEN": token} | variables
        super().__init__(folder, token, variables, command or (program, "serve"))

    def add_templates(self, *templates):
        for template in templates:
            (self.templates / f"{template['metadata']['name']}.yaml").write_text(yaml.safe_dump(template))

    def remove_template(self, name):
        (self.templates / f"{name}.yaml").unlink()

    def empty(self):
        for path in self.templates.iterdir():
            path.unlink()
        for path in [
            f"/{kind}/{item['id']}" for kind in ("clusters", "tenants") for item in self.ok("GET", f"/{kind}")
        ]:
            self.ok("PATCH", path, {"annotations": None})
            self.ok("DELETE", path)


class KubernetesService(Service):
    """Runs as a ServiceAccount with these `rules`, through `server` if given. Its client is an API user."""

    def __init__(self, folder, kube, rules=FULL_SERVICE, server=None, *, program=SHIM, command=None, **variables):
        self.kube = kube
        if "KUBECONFIG" not in variables:
            variables["KUBECONFIG"] = kube.plane.kubeconfig(kube.account("lieutenant-api", rules), server=server)
        variables = {"NAMESPACE": kube.namespace} | variables
        super().__init__(folder, kube.account("api-user", API_USER), variables, command or (program, "serve"))

    def add_templates(self, *templates):
        self.kube.apply(*templates)

    def remove_template(self, name):
        self.kube.delete("TenantTemplate", name)

    def empty(self):
        for kind in ("Cluster", "Tenant", "TenantTemplate"):
            self.kube.delete(kind, "")
        self.kube.delete("Secret", "", api_version="v1")
        eventually(lambda: self.ok("GET", "/clusters") == self.ok("GET", "/tenants") == [])
