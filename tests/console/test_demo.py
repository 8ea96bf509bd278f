import re
import sys

import pytest

from tests.support import tools
from tests.support.processes import Process, environment
from tests.support.service import Api


@pytest.mark.slow
def test_the_demo_prints_a_link_into_a_varied_fleet_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "tmp").mkdir()
    command = [sys.executable, tools.ROOT / "examples/demo.py", "--port", "0"]
    process = Process(command, tmp_path / "log", environment(TMPDIR=tmp_path / "tmp"))
    try:
        link = process.wait_until(lambda: re.search(r"http\S+/ui/sign-in\S+", process.output))[0]
        with Api("", None) as client:
            fleet = client.get(link).text
        for phase in ("reporting", "silent", "awaiting-install", "no-repository", "incomplete"):
            assert f"phase={phase}" in fleet
        process.popen.terminate()
        assert process.popen.wait(60) == 0
        assert list((tmp_path / "tmp").iterdir()) == []
    finally:
        process.kill()
