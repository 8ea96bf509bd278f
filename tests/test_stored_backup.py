"""A backup with the end mark keeps its meaning. The file never changes."""

from pathlib import Path

from tests.support.commands import run
from tests.support.service import EmbeddedService

BACKUP = Path(__file__).parent / "stored/v2/backup.yaml"


def test_it_imports_whole_and_is_refused_without_its_last_line(tmp_path):
    text = BACKUP.read_text(encoding="utf-8")
    with EmbeddedService(tmp_path) as api:
        cut = text[: text.rindex("#")]
        assert "cut short" in run(api, "import", "-f", "-", "--apply", stdin=cut, status=1).stderr
        assert "7 copied" in run(api, "import", "-f", BACKUP, "--apply").stdout
        assert api.ok("GET", "/clusters/c-moss")["dynamicFacts"] == {"nodes": 3, "version": {"major": "1"}}

        base = api.templates / "base.yaml"
        base.write_text(base.read_text().replace("gold", "platinum"))
        run(api, "rollout", "--apply")
        assert [each["facts"]["tier"] for each in api.each("/clusters")] == ["mine", "platinum"]
