"""The embedded store keeps what it acknowledged, and says plainly what stops it."""

import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
import requests

from tests.support.kube import template
from tests.support.processes import eventually, shim
from tests.support.service import Api, EmbeddedService


def restart(api):
    api.process.kill()
    api.process.start()
    api.wait()


def refused_start(data_dir):
    done = shim("serve", "--port", 0, "--data-dir", data_dir)
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    return line


@contextmanager
def small_disk(folder):
    """Yields a function that changes the mount's options."""
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", folder], check=True)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_everything_acknowledged_outlives_kill_9(tmp_path):
    created, facts = [], []

    def write(worker):
        with Api(api.url, api.token) as own, suppress(requests.RequestException):
            for number in range(5000):
                name = f"c-{worker}-{number}"
                created.append(own.ok("POST", "/clusters", {"id": name, "tenant": "t-acme"})["id"])
                own.ok("PATCH", "/clusters/c-moss", {"facts": {name: "x"}})
                facts.append(name)

    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        for round_ in range(3):
            with ThreadPoolExecutor(4) as pool:
                writers = pool.map(write, range(4 * round_, 4 * round_ + 4))
                eventually(lambda: len(facts) > 40 * (round_ + 1))  # noqa: B023
                api.process.kill()
            list(writers)
            restart(api)
            assert {cluster["id"] for cluster in api.ok("GET", "/clusters")} >= set(created)
            assert api.ok("GET", "/clusters/c-moss")["facts"].keys() >= set(facts)


def test_a_second_server_is_refused_and_the_first_goes_on(tmp_path):
    with EmbeddedService(tmp_path) as api:
        assert "another server is using it" in refused_start(api.data_dir)
        assert api.add_fleet()["id"] == "c-moss"


def test_a_full_disk_is_a_503_until_there_is_room(tmp_path):
    with small_disk(tmp_path / "data") as remount, EmbeddedService(tmp_path) as api:
        body = {"tenant": "t-acme", "facts": {f"f{number}": "x" * 500 for number in range(100)}}
        answers = [api.post("/clusters", json=body) for _ in range(30)]
        assert {answer.status_code for answer in answers} == {201, 503}
        assert answers[-1].json()["reason"] == "store.sqlite3: database or disk is full"
        stored = sorted(answer.json()["id"] for answer in answers if answer.ok)
        assert [cluster["id"] for cluster in api.ok("GET", "/clusters")] == stored
        remount("size=16m")
        api.ok("POST", "/clusters", body)
        restart(api)
        assert len(api.ok("GET", "/clusters")) == len(stored) + 1


def test_a_read_only_folder_stops_the_start(tmp_path):
    with small_disk(tmp_path / "data") as remount:
        remount("ro")
        assert "cannot write there: Read-only file system" in refused_start(tmp_path / "data")


def scribble(path):
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 8192)


def run_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (scribble, "damaged"),
        (lambda path: os.truncate(path, 6000), "damaged"),
        (lambda path: path.write_text("not a database, though long enough to look at" * 9), "damaged"),
        (run_sql("PRAGMA user_version = 99"), "a newer lieutenant-shim wrote it"),
        (run_sql("PRAGMA application_id = 1"), "another program"),
    ],
)
def test_a_file_that_is_not_fit_stops_the_start_and_is_left_as_it_is(tmp_path, spoil, cause):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
    path = api.data_dir / "store.sqlite3"
    run_sql("PRAGMA wal_checkpoint(TRUNCATE)")(path)
    spoil(path)
    before = path.read_bytes()
    line = refused_start(api.data_dir)
    assert (str(path) in line, cause in line, path.read_bytes() == before) == (True, True, True), line


def test_a_newer_version_that_crashed_keeps_its_file_and_its_log(tmp_path):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        run_sql("PRAGMA user_version = 99")(api.data_dir / "store.sqlite3")
    files = [api.data_dir / "store.sqlite3", api.data_dir / "store.sqlite3-wal"]
    before = [path.read_bytes() for path in files]
    assert "a newer lieutenant-shim wrote it" in refused_start(api.data_dir)
    assert [path.read_bytes() for path in files] == before


def test_a_backup_that_is_copied_back_after_a_crash_is_restored(tmp_path):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        path = api.data_dir / "store.sqlite3"
        backup = path.read_bytes()
        api.ok("DELETE", "/clusters/c-moss")
        api.ok("POST", "/clusters", {"id": "c-later", "tenant": "t-acme"})
        api.process.kill()
        path.write_bytes(backup)
        restart(api)
        assert [cluster["id"] for cluster in api.ok("GET", "/clusters")] == ["c-moss"]


def test_a_reader_of_the_file_holds_up_no_write_and_a_crash_meanwhile_loses_none(tmp_path):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        with closing(sqlite3.connect(api.data_dir / "store.sqlite3", isolation_level=None)) as reader:
            reader.execute("BEGIN")
            assert reader.execute("SELECT count(*) FROM objects").fetchall() == [(2,)]
            for name in ("first", "second"):  # SQLite would wait ten seconds for the reader.
                api.ok("PATCH", "/clusters/c-moss", {"displayName": name}, timeout=9)
            assert (api.data_dir / "store.sqlite3-wal").stat().st_size
            restart(api)
        assert api.ok("GET", "/clusters/c-moss")["displayName"] == "second"
        api.ok("PATCH", "/clusters/c-moss", {"displayName": "third"})
        assert not (api.data_dir / "store.sqlite3-wal").stat().st_size


def test_a_data_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "50% of?mode=memory #1 ü"
    with EmbeddedService(folder) as api:
        api.add_fleet()
        restart(api)
        assert api.ok("GET", "/clusters/c-moss")["tenant"] == "t-acme"
    assert [path.name for path in tmp_path.iterdir()] == [folder.name]


def test_a_clean_stop_leaves_everything_in_the_one_file(tmp_path):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        api.get("/healthz", headers={"Connection": "close"})
        assert api.process.terminate() == 0
    assert [path.name for path in api.data_dir.glob("store.*")] == ["store.sqlite3"]


def test_a_broken_template_file_refuses_creates_until_it_is_mended(tmp_path):
    with EmbeddedService(tmp_path) as api:
        api.add_fleet()
        (api.templates / "default.yaml").write_text("kind: TenantTemplate\nspec: [oops\n")
        status, reason = api.refusal("POST", "/clusters", {"tenant": "t-acme"})
        assert (status, "default.yaml:" in reason, len(api.ok("GET", "/clusters"))) == (422, True, 1)
        api.add_templates(template("default", clusterTemplate={"displayName": "mended"}))
        assert api.ok("POST", "/clusters", {"tenant": "t-acme"})["displayName"] == "mended"
