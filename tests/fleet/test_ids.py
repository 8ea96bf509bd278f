from contextlib import closing

from lieutenant_shim.fleet import create, ids
from lieutenant_shim.fleet.service import Service
from lieutenant_shim.model import names
from lieutenant_shim.settings import Settings


def test_a_generated_id_is_tried_again_on_a_collision(tmp_path, monkeypatch):
    offered = iter(["t-same", "t-same", "t-other"])
    monkeypatch.setattr(ids, "generate", lambda kind: next(offered))
    service = Service(Settings(store="embedded", data_dir=tmp_path, token="secret"))
    with closing(service.backend.database):
        created = [create.create(service.caller("secret"), names.TENANT, {}).manifest for _ in range(2)]
    assert [tenant["spec"]["gitRepoTemplate"]["repoName"] for tenant in created] == ["t-same", "t-other"]
