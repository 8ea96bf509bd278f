from lieutenant_shim.templating import roads
from tests.support import tools


def test_the_page_shows_the_table_that_the_roads_follow():
    rows = [f"| `{code}` | {' | '.join(actions)} |" for code, actions in roads.POLICIES.items()]
    table = "\n".join([f"| Problem | {' | '.join(roads.NAMES)} |", "|---" * (len(roads.NAMES) + 1) + "|", *rows])
    assert f"\n{table}\n\n" in (tools.ROOT / "docs/roads.md").read_text()
