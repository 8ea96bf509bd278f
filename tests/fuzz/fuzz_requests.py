"""Feeds the Git URL parser and the request body parser with arbitrary bytes. Only BadRequest may come out.

uv run --with atheris python tests/fuzz/fuzz_requests.py "$(mktemp -d)" -max_total_time=180
"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lieutenant_shim.api", "lieutenant_shim.fleet", "urllib.parse"]):
    from lieutenant_shim import errors
    from lieutenant_shim.fleet import bodies, json_text, views
    from lieutenant_shim.model import names, paths
    from lieutenant_shim.templating import repositories

SEEDS = [
    b"ssh://git@example.com:22/group/repo.git",
    b"git@[::1]:a/b%41.git",
    b'{"tenant": "t", "gitRepo": {"url": "a:b/c", "type": "auto", "deployKey": "a b"}, "facts": {"a": 1.10}}',
    b'{"dynamicFacts": {"a": [{"b": 1e9}]}, "compileMeta": {"lastCompile": "2026-01-02T03:04:05+01:00", "global": {}}}',
]


def parse(data):
    with suppress(errors.BadRequest):
        path, name = repositories.locate(data.decode(errors="replace"))
        assert path
        assert name
        views.encode([path, name])
    with suppress(errors.BadRequest):
        view = paths.patched({}, bodies.clean(names.CLUSTER, json_text.decode(data))[0])
        views.encode(views.of(names.CLUSTER, paths.patched({}, views.changes(names.CLUSTER, {}, view))))


if __name__ == "__main__":
    for number, seed in enumerate(SEEDS):
        Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, parse)
    atheris.Fuzz()
