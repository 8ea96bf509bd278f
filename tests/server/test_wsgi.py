"""`gunicorn lieutenant_shim.wsgi:app` gives right answers with several stock workers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.processes import environment, shim
from tests.support.service import Api, EmbeddedService, KubernetesService

pytestmark = pytest.mark.slow

GUNICORN = (sys.executable, "-m", "gunicorn", "--no-control-socket", "lieutenant_shim.wsgi:app")
SEVERAL = (*GUNICORN, "--bind=127.0.0.1:{port}", "--workers=2")


def check_writes_and_lists(api):
    def create(number):
        with Api(api.url, api.token) as own:
            own.headers["Connection"] = "close"
            own.ok("POST", "/clusters", {"id": f"c-{number}", "tenant": "t-acme"})
            assert f"c-{number}" in [cluster["id"] for cluster in own.ok("GET", "/clusters")]
            own.ok("PATCH", "/clusters/c-moss", {"facts": {f"f{number}": "x"}})
            return own.post("/clusters", json={"id": "c-once", "tenant": "t-acme"}).status_code

    api.add_fleet()
    with ThreadPoolExecutor(4) as clients:
        assert sorted(clients.map(create, range(12))) == [201] + [409] * 11
    assert api.ok("GET", "/clusters/c-moss")["facts"].keys() >= {f"f{number}" for number in range(12)}


def test_workers_share_an_embedded_store_and_keep_serve_out_of_it(tmp_path):
    with EmbeddedService(tmp_path, command=SEVERAL, SHIM_TOKEN="") as api:
        api.token = (api.data_dir / "token").read_text().strip()
        check_writes_and_lists(api)
        assert "another server is using it" in shim("serve", "--port=0", "--data-dir", api.data_dir).stderr


def test_workers_on_kubernetes_list_each_others_writes_also_if_preloaded(kube, tmp_path):
    with KubernetesService(tmp_path, kube, command=(*SEVERAL, "--preload", "--threads=2")) as api:
        check_writes_and_lists(api)
        before = kube.requests_made("list", "clusters")
        api.ok("GET", "/clusters")
        assert kube.requests_made("list", "clusters") > before  # No worker's cache knows of the others' writes.


def test_a_bad_setting_stops_gunicorn(tmp_path):
    env = environment(KUBECONFIG="/no/such/file")
    done = subprocess.run([*GUNICORN, "--bind=127.0.0.1:0"], env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "KUBECONFIG=/no/such/file: there is no such file" in done.stderr) == (3, True)
