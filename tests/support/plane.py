"""A real etcd, kube-apiserver and controller manager on loopback."""

import json
import re
import secrets
import subprocess
from pathlib import Path

import pytest
import requests
import trustme

from tests.support import tools
from tests.support.processes import Process, environment, eventually, free_port

# Two thirds of the text that `requests_made` has to fetch.
_UNREAD_METRICS = (
    "apiserver_request_duration_seconds",
    "apiserver_request_sli_duration_seconds",
    "apiserver_request_body_size_bytes",
    "apiserver_response_sizes",
    "apiserver_watch_cache_read_wait_seconds",
    "apiserver_watch_events_sizes",
    "etcd_request_duration_seconds",
)
# A request is logged before it is handled, so whoever has its answer finds its line.
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["ResponseStarted", "ResponseComplete", "Panic"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


class ControlPlane:
    """`http` is an admin's session. `nobody_token` is valid and has no rights.

    It saves time by not syncing to disk, by collecting garbage rarely and by keeping fewer metrics, unless it is
    to be `realistic`. `etcd` is the path of another etcd than the tests'. Other keywords are the API server's flags.
    """

    allowed = True
    """Off under --quick, where a test that starts a plane although it has no `plane` mark is skipped."""

    def __init__(self, folder, etcd=None, realistic=False, **flags):
        self.folder, self._etcd, self._realistic, self._flags = Path(folder), etcd, realistic, flags
        self.url, self.etcd_url = f"https://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        self.admin_token, self.nobody_token = secrets.token_hex(), secrets.token_hex()
        self.ca = str(self.folder / "ca.pem")
        self.audit_log = self.folder / "audit.log"
        self.http = self.session(self.admin_token)
        self._processes = []

    def __enter__(self):
        if not self.allowed:
            pytest.skip("starts a control plane")
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in reversed(self._processes):
            process.kill()

    def session(self, token):
        session = requests.Session()
        session.trust_env, session.verify = False, self.ca
        session.headers["Authorization"] = f"Bearer {token}"
        return session

    def kubeconfig(self, token=None, *, server=None, namespace="default"):
        """A kubeconfig file with this token or token file, or else with an admin's client certificate."""
        admin = str(self.folder / "admin.pem")
        user = {"token": token} if token else {"client-certificate": admin, "client-key": admin}
        if isinstance(token, Path):
            user = {"tokenFile": str(token)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": server or self.url, "certificate-authority": self.ca}}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        }
        path = self.folder / f"kubeconfig-{secrets.token_hex(6)}"
        path.write_text(json.dumps(config))
        return path

    def kubectl(self, *arguments, stdin=None, check=True, kubeconfig=None):
        command = [tools.find("kubectl"), "--cache-dir", self.folder / "kubectl", *map(str, arguments)]
        env = environment(KUBECONFIG=kubeconfig or self.kubeconfig())
        done = subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def install_crds(self, source, stdin=None):
        self.kubectl("apply", "-f", source, stdin=stdin)
        eventually(self._crds_are_established)

    def _crds_are_established(self):
        crds = self.http.get(f"{self.url}/apis/apiextensions.k8s.io/v1/customresourcedefinitions").json()["items"]
        conditions = [crd["status"].get("conditions") or () for crd in crds]
        return all(("Established", "True") in {(each["type"], each["status"]) for each in of} for of in conditions)

    def restart(self):
        self.apiserver.kill()
        self.apiserver.start()
        self.wait()

    def wait(self):
        self.apiserver.wait_until(lambda: self.http.get(f"{self.url}/readyz", timeout=10).ok)

    def cpu_seconds(self):
        return sum(process.cpu_seconds() for process in self._processes)

    def requests_made(self, **labels):
        """Return the API server's count of everybody's requests, which lags a little. Tests use `Kube.requests_made`.

        Each label is a regular expression, such as verb="PUT|PATCH".
        """
        total = 0
        text = self.http.get(f"{self.url}/metrics").text
        for found, count in re.findall(r"^apiserver_request_total\{(.*)\} (\S+)$", text, re.M):
            values = dict(re.findall(r'(\w+)="([^"]*)"', found))
            if all(re.fullmatch(pattern, values[label]) for label, pattern in labels.items()):
                total += int(float(count))
        return total

    def _start(self):
        folder, authority = self.folder, trustme.CA()
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
        admin = authority.issue_cert("admin", common_name="admin", organization_name="system:masters")
        admin.private_key_and_cert_chain_pem.write_to_path(folder / "admin.pem")
        trustme.CA().private_key_pem.write_to_path(folder / "accounts.pem")
        (folder / "tokens.csv").write_text(f"{self.admin_token},admin,1,system:masters\n{self.nobody_token},nobody,2\n")
        (folder / "audit.json").write_text(json.dumps(_AUDIT_POLICY))
        self.audit_log.touch()
        audit = {"audit_policy_file": folder / "audit.json", "audit_log_path": self.audit_log}

        etcd, peer = self.etcd_url, f"http://127.0.0.1:{free_port()}"
        self._run(
            self._etcd or "etcd",
            unsafe_no_fsync=not self._realistic,
            data_dir=folder / "etcd",
            listen_client_urls=etcd,
            advertise_client_urls=etcd,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        self.apiserver = self._run(
            "kube-apiserver",
            etcd_servers=etcd,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=self.url.rpartition(":")[2],
            tls_cert_file=folder / "tls.pem",
            tls_private_key_file=folder / "tls.pem",
            client_ca_file=self.ca,
            token_auth_file=folder / "tokens.csv",
            authorization_mode="RBAC",
            service_account_issuer=self.url,
            service_account_key_file=folder / "accounts.pem",
            service_account_signing_key_file=folder / "accounts.pem",
            service_cluster_ip_range="10.0.0.0/24",
            endpoint_reconciler_type="none",
            enable_aggregator_routing="true",  # So a call to a Service without pods fails at once, and dials nothing.
            disabled_metrics="" if self._realistic else ",".join(_UNREAD_METRICS),
            audit_log_maxsize=10_000,  # Megabytes, so that it is never rotated.
            **({} if self._realistic else audit),
            **self._flags,
        )
        self.wait()
        self._run(
            "kube-controller-manager",
            kubeconfig=self.kubeconfig(),
            controllers="serviceaccount-token-controller,garbage-collector-controller,namespace-controller",
            service_account_private_key_file=folder / "accounts.pem",
            root_ca_file=self.ca,
            leader_elect="false",
            secure_port=0,
            kube_api_qps=500,
            kube_api_burst=500,
        )

    def _run(self, program, **flags):
        command = [
            program if isinstance(program, Path) else tools.find(program),
            *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items()),
        ]
        env = environment(GOGC=100 if self._realistic else 300)
        self._processes.append(Process(command, self.folder / f"{Path(program).name}.log", env))
        return self._processes[-1]
