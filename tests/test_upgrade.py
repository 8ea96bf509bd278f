"""These tests follow the changelog's "Upgrade an installation" on the standalone install of the last release.

No pod runs here. Each program is a local process, with the account and the variables of its Deployment.
"""

import os
from contextlib import ExitStack, contextmanager

import pytest
import yaml

from tests.support import released, tools
from tests.support.controller import OURS
from tests.support.kube import Kube
from tests.support.plane import ControlPlane
from tests.support.processes import SHIM, Process, environment, eventually, free_port, shim
from tests.support.service import Api
from tests.support.webhook import SOURCES, cluster, tenant
from tests.test_released import COMPILED, REPORT, answers, assert_same_objects

pytestmark = [pytest.mark.plane, pytest.mark.slow]

DEPLOYMENTS = {
    "serve": "lieutenant-shim",
    "webhook": "lieutenant-shim-webhook",
    "controller": "lieutenant-shim-controller",
}
OWNER = "lieutenant-shim.dev/owner-uid"  # Today's controller adds it to what the release's made.
SITE_VARIABLE = {"name": "DEFAULT_API_SECRET_REF_NAME", "value": "git-api"}


class Site:
    """An overlay, and the programs that its Deployments would run in the namespace `lieutenant`."""

    def __init__(self, plane, folder):
        self.kube, self.folder = Kube(plane, "lieutenant"), folder
        self.ports = {command: free_port() for command in DEPLOYMENTS}

    def apply(self, source, parts, paths, patches=(), **settings):
        """Apply these folders of `source`. The webhook's entries keep their `paths`, and lead to this machine."""
        url = f"https://127.0.0.1:{self.ports['webhook']}"
        entries = [
            {"op": "replace", "path": f"/webhooks/{index}/clientConfig", "value": {"url": url + path}}
            for index, path in enumerate(paths)
        ]
        patches = [*patches, patch("MutatingWebhookConfiguration", DEPLOYMENTS["webhook"], entries)]
        resources = [os.path.relpath(source / "deploy" / part, self.folder) for part in parts]
        overlay = {"namespace": "lieutenant", "resources": resources, "patches": patches, **settings}
        (self.folder / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
        self.kube.plane.kubectl("apply", "--kustomize", self.folder)
        eventually(lambda: self.kube.plane.kubectl("wait", "--for=condition=Established", "crd", "--all"))

    def variables(self, command):
        pod = self.kube.get("Deployment", DEPLOYMENTS[command], api_version="apps/v1")["spec"]["template"]["spec"]
        [container], found = pod["containers"], {}
        for source in container.get("envFrom", ()):
            found |= self.kube.get("ConfigMap", source["configMapRef"]["name"], api_version="v1")["data"]
        found |= {each["name"]: each.get("value", self.kube.namespace) for each in container["env"]}
        kubeconfig = self.kube.plane.kubeconfig(self.kube.account(pod["serviceAccountName"]))
        return found | {"KUBECONFIG": kubeconfig, "SHIM_HOST": "127.0.0.1", "SHIM_PORT": self.ports[command]}

    @contextmanager
    def running(self, program, label):
        """Run the three programs, and yield a client of the API that has the shipped Role for users."""
        with ExitStack() as stack:
            processes = {}
            for command in DEPLOYMENTS:
                log = self.folder / f"{label}-{command}.log"
                processes[command] = Process(
                    [program, command], log, environment(PYTHONPATH="", **self.variables(command))
                )
                stack.callback(processes[command].kill)
            api = stack.enter_context(Api(f"http://127.0.0.1:{self.ports['serve']}", self.kube.account("ci")))
            processes["serve"].wait_until(lambda: api.get("/readyz").ok)
            processes["webhook"].wait_until(self.webhook_answers)
            processes["controller"].wait_until(lambda: "lieutenant_shim_leader 1" in self.metrics(api))
            yield api
            assert processes["controller"].terminate() == 0  # Which gives up the Lease.
            for process in processes.values():
                assert '"unexpected ' not in process.output, process.output

    def webhook_answers(self):
        probe = self.kube.plane.http.post(self.kube.url("Cluster"), json=cluster("c-probe"), params={"dryRun": "All"})
        return SOURCES in probe.text

    def metrics(self, api):
        return api.get(f"http://127.0.0.1:{self.ports['controller']}/metrics", token=None).text

    def settle(self, api, instances):
        """Wait until the controller has nothing left to do, and this many instances are ready."""

        def check():
            found = self.kube.list("ResourceTemplateInstance", api_version=OURS)
            assert [each.get("status", {}).get("state") for each in found] == ["Ready"] * instances, found
            return "lieutenant_shim_backlog 0" in self.metrics(api)

        eventually(check)

    def versions(self):
        stored = [each for kind in ("TenantTemplate", "Tenant", "Cluster") for each in self.kube.list(kind)]
        return {each["metadata"]["name"]: each["metadata"]["resourceVersion"] for each in stored}

    def token_secrets(self):
        return [each for each in self.kube.list("Secret", api_version="v1") if each["type"] != "Opaque"]

    def tokens(self):
        return {each["metadata"]["uid"]: each["data"] for each in self.token_secrets()}


def patch(kind, name, body):
    return {"target": {"kind": kind, "name": name}, "patch": yaml.safe_dump(body)}


def install_steward(api, url):
    """Redeem an install URL, and return the token that Steward gets."""
    [secret] = [each for each in api.ok("GET", url, token=None)["items"] if each["kind"] == "Secret"]
    return secret["stringData"]["token"]


@pytest.fixture
def site(tmp_path):
    (tmp_path / "plane").mkdir()
    with ControlPlane(tmp_path / "plane") as plane:
        yield Site(plane, tmp_path)


def test_the_changelogs_steps_keep_the_fleet_and_stewards_token(site, tmp_path):
    release, kube = released.Release(released.COMMITS[-1]), site.kube
    as_admin = {"KUBECONFIG": kube.plane.kubeconfig(), "NAMESPACE": kube.namespace}

    def succeeds(*arguments):
        done = shim(*arguments, **as_admin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    variable = [{"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": SITE_VARIABLE}]
    patches = [patch("Deployment", DEPLOYMENTS[command], variable) for command in ("serve", "webhook")]
    site.apply(release.source, ["standalone", "webhook"], paths=["/admit"], patches=patches)
    kube.kubectl("apply", "--kustomize", release.source / "templates")
    kube.kubectl("apply", "--kustomize", release.source / "templates/access")
    kube.kubectl("create", "rolebinding", "ci", "--role=lieutenant-shim-user", "--serviceaccount=lieutenant:ci")
    from_git = yaml.safe_dump_all([tenant("t-git", "unmanaged"), cluster("c-git", "eks", of="t-git")])

    with site.running(release.program, "released") as api:
        api.ok(
            "POST", "/tenants", {"id": "t-acme", "displayName": "Äcme <&>", "templates": ["unmanaged", "production"]}
        )
        api.ok("POST", "/clusters", {"id": "c-moss", "tenant": "t-acme", "template": "eks"})
        api.ok(
            "POST",
            "/clusters",
            {"id": "c-new", "tenant": "t-acme", "template": "eks", "facts": {"region": "us-east-1"}},
        )
        kube.kubectl("apply", "-f", "-", stdin=from_git)
        site.settle(api, instances=5)
        steward = install_steward(api, api.ok("GET", "/clusters/c-moss")["installURL"])
        api.ok("PATCH", "/clusters/c-moss", REPORT, token=steward)
        api.ok("POST", "/clusters/c-moss/compileMeta", COMPILED)
        unused = api.ok("GET", "/clusters/c-new")["installURL"]
        eventually(lambda: api.ok("GET", "/clusters/c-git").get("installURL"))
        site.settle(api, instances=5)
        by_release, versions, tokens = answers(api), site.versions(), site.tokens()
        assert len(by_release) == len(tokens) == 5

        # Steps 1 and 2 back up and lint.
        backup = tmp_path / "backup.yaml"
        exported = release.shim("export", **as_admin)
        assert exported.returncode == 0, exported.stderr
        backup.write_text(exported.stdout, encoding="utf-8")
        succeeds("lint", release.source / "templates")

        # Steps 3 to 6 change the overlay, and apply it while the old programs still run.
        shared = {
            "name": "lieutenant-shim",
            "namespace": "lieutenant",
            "literals": ["{name}={value}".format(**SITE_VARIABLE)],
        }
        site.apply(tools.ROOT, ["standalone"], paths=["", "", ""], configMapGenerator=[shared])

    with site.running(SHIM, "today") as api:
        eventually(lambda: all(OWNER in each["metadata"]["annotations"] for each in site.token_secrets()))
        site.settle(api, instances=5)
        assert_same_objects(by_release, answers(api))

        # Step 8 finds nothing to do. Neither does the old backup, nor the next apply from Git.
        findings = succeeds("doctor")
        assert "0 errors, 0 warnings" in findings, findings
        assert "5 current" in succeeds("status", "--check")
        restore = succeeds("import", "-f", backup)
        assert not [line for line in restore.splitlines() if line.startswith(("+", "!", "~"))], restore
        kube.kubectl("apply", "-f", "-", stdin=from_git)
        assert (site.versions(), site.tokens()) == (versions, tokens)

        # Step 7 replaces the unused install URL, and the installed Steward goes on as before.
        assert api.get(unused, token=None).status_code == 401
        assert install_steward(api, api.ok("GET", "/clusters/c-new")["installURL"])
        report = REPORT | {"dynamicFacts": {"nodes": 4}}
        assert api.ok("PATCH", "/clusters/c-moss", report, token=steward)["dynamicFacts"]["nodes"] == 4
        eventually(lambda: api.ok("GET", "/fleet?cluster=c-moss&columns=phase&where=phase=reporting"))

        # The webhook has the API's variable, so a new tenant is the same by either road.
        kube.apply(tenant("t-later"))
        assert kube.get("Tenant", "t-later")["spec"]["gitRepoTemplate"]["apiSecretRef"] == {"name": "git-api"}
