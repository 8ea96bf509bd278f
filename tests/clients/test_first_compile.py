"""The guide "From nothing to a first compile", typed as it stands, with the real Gitea and the real Commodore."""

import base64
import re
import shutil
import subprocess

import pytest

from tests.support import pages, policy, tools
from tests.support.controller import Controller
from tests.support.gitea import Gitea
from tests.support.processes import eventually
from tests.support.service import KubernetesService

pytest_plugins = ["tests.support.commodore"]

DEFAULTS = """
classes: ["${cluster:tenant}.${cluster:name}"]
applications: [hello]
parameters:
  components:
    hello: {url: GIT/syn/component-hello.git, version: main}
  kapitan: {secrets: {vaultkv: {auth: token}}}  # Nothing here refers to a secret, so no Vault is asked.
"""
COMPONENT = {
    "class/defaults.yml": "parameters: {hello: {where: '${facts:distribution} on ${facts:cloud}'}}",
    "class/hello.yml": """
parameters:
  kapitan:
    compile: [{input_type: jsonnet, input_paths: ['${_base_directory}/component/main.jsonnet'], output_path: hello/}]
""",
    "component/main.jsonnet": """
local inventory = (import 'lib/kapitan.libjsonnet').inventory();
{ hello: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'hello' }, data: inventory.parameters.hello } }
""",
}


@pytest.fixture
def gitea():
    """Start Gitea with what the guide's reader already has: the global defaults and a component."""
    with Gitea() as gitea:
        gitea.ok("POST", "/api/v1/orgs", {"username": "syn"})
        defaults = {"commodore.yml": DEFAULTS.replace("GIT", gitea.ssh_url)}
        for name, files in (("defaults", defaults), ("component-hello", COMPONENT)):
            gitea.ok("POST", "/api/v1/orgs/syn/repos", {"name": name, "auto_init": True})
            added = [
                {"operation": "create", "path": path, "content": base64.b64encode(text.encode()).decode()}
                for path, text in files.items()
            ]
            gitea.ok("POST", f"/api/v1/repos/syn/{name}/contents", {"files": added})
        yield gitea


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def ssh(key, known_hosts):
    return f"ssh -F none -i {key} -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile={known_hosts}"


def test_the_guide_leads_to_a_catalog_that_stewards_key_can_read(commodore, jb, gitea, kube, tmp_path):
    def moved(text):
        return re.sub(r"(?<![-\w])lieutenant(?![-\w])", kube.namespace, text)

    def report(name):
        """Report a new key as Steward does, with the token that the library's access templates made."""
        secret = eventually(lambda: (kube.get("Secret", "c-moss", api_version="v1") or {}).get("data"))
        body, token = {"gitRepo": {"deployKey": new_key(tmp_path / name)}}, base64.b64decode(secret["token"]).decode()
        eventually(lambda: api.ok("PATCH", "/clusters/c-moss", body, token=token))

    def clone(key):
        """Clone the catalog with no more than the API tells Steward, and return the compiled file if that works."""
        repository = api.ok("GET", "/clusters/c-moss")["gitRepo"]
        (tmp_path / "told").write_text(repository["hostKeys"])
        as_steward = f"GIT_SSH_COMMAND='{ssh(tmp_path / key, tmp_path / 'told')}'"
        status, printed = shell.run(
            f"rm -rf c && {as_steward} git clone -q {repository['url']} c && cat c/manifests/hello/hello.yaml"
        )
        return "" if status else printed

    checkout = tmp_path / "checkout"
    shutil.copytree(tools.ROOT / "examples", checkout / "examples")
    (checkout / "known_hosts").write_text(gitea.known_hosts)
    (tmp_path / ".gitconfig").write_text("[user]\nname = Tests\nemail = tests@example.com\n")
    gitea.ok("POST", "/api/v1/user/keys", {"title": "reader", "key": new_key(tmp_path / "reader")})
    policy.enforce(kube.plane)
    variables = {"HOME": tmp_path, "KUBECONFIG": kube.plane.kubeconfig(), "KUBECACHEDIR": kube.plane.folder / "kubectl"}
    variables |= {"GITEA": gitea.url, "GITEA_TOKEN": gitea.token, "GIT": gitea.ssh_url}
    variables["GIT_SSH_COMMAND"] = ssh(tmp_path / "reader", checkout / "known_hosts")
    programs = [tools.find("kubectl"), commodore, jb]
    with (
        KubernetesService(tmp_path, kube) as api,
        Controller(tmp_path, kube),
        pages.Shell(checkout, programs, API=api.url, TOKEN=api.token, **variables) as shell,
    ):
        for step in pages.steps(moved((tools.ROOT / "docs/guides/first-compile.md").read_text())):
            if step.typed.strip() == "report-as-steward":
                report("first")
            else:
                shell.follow(step)
            for path in checkout.glob("library/access/*.yaml"):
                path.write_text(moved(path.read_text()))

        assert "where: k3s on exoscale" in clone("first")
        assert "hello" in api.ok("GET", "/clusters/c-moss")["compileMeta"]["instances"]
        assert shell.run("python3 examples/gitea.py") == (0, "")

        # A Steward that is installed again has a new key. A repository that Gitea refuses holds up no other.
        report("second")
        nested = {"url": f"{gitea.ssh_url}/a/b/c.git", "type": "unmanaged"}
        api.ok("POST", "/tenants", {"id": "t-nested", "gitRepo": nested})
        status, printed = shell.run("python3 examples/gitea.py")
        assert (status, "t-nested: Gitea answered 422" in printed) == (1, True)
        assert (bool(clone("first")), bool(clone("second"))) == (False, True)
