"""An Activity opens in either store as it was first written, and a database of version 1 gains the table for it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import yaml

from tests.support.knowledge import AUDITOR
from tests.support.kube import manifest
from tests.support.processes import eventually
from tests.support.service import EmbeddedService, KubernetesService

STORED = Path(__file__).with_name("stored")
ACTIVITY = (STORED / "v2/activity.yaml").read_text()


def check(api, **options):
    (entry,) = yaml.safe_load(ACTIVITY)["history"]
    del entry["version"]
    assert api.ok("GET", "/clusters/c-moss/history", **options) == [entry]
    eventually(lambda: api.ok("GET", "/fleet?cluster=c-moss")[0].get("lastSeen") == "2026-01-31T12:05:00Z")


def serve(version, folder):
    (folder / "data").mkdir()
    shutil.copyfile(STORED / version / "store.sqlite3", folder / "data/store.sqlite3")
    return EmbeddedService(folder, STORED / "v1/templates")


def test_the_resource_opens(kube, tmp_path):
    uid = kube.apply(manifest("Cluster", "c-moss", {}))["metadata"]["uid"]
    kube.apply(yaml.safe_load(ACTIVITY.replace("OWNER", uid)))
    with KubernetesService(tmp_path, kube) as api:
        check(api, token=kube.account("auditor", AUDITOR))


def test_the_database_of_version_2_opens(tmp_path):
    with serve("v2", tmp_path) as api:
        check(api)


def test_a_database_of_version_1_is_migrated_and_then_keeps_a_history(tmp_path):
    with serve("v1", tmp_path) as api:
        assert [row["id"] for row in api.ok("GET", "/fleet")] == ["c-edited", "c-moss"]
        api.ok("PATCH", "/clusters/c-moss", {"displayName": "Renamed"})
        assert [row["displayName"] for row in api.ok("GET", "/fleet?cluster=c-moss")] == ["Renamed"]
        assert [entry["user"] for entry in api.ok("GET", "/clusters/c-moss/history")] == ["token"]
        with closing(sqlite3.connect(api.data_dir / "store.sqlite3")) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (2,)
