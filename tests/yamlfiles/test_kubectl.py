"""A file has a mismatch exactly if the real kubectl accepts it and reads other values from it."""

import json
import subprocess

import pytest

from lieutenant_shim.yamlfiles import documents, scalars, text
from tests.support import tools

pytestmark = pytest.mark.slow

HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
FLOW = "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: 1}\n"
SPECS = [
    "{a: http://x/y?z}\n",
    "[{a: 'x?y'}, a:b]\n",
    "http://x/y?z\n",
    '"a\\/b"\n',
    '"a\\\\/b"\n',
    "'a\\/b'\n",
    "|\n  x",
    ">+\n  x",
    "|-\n  x",
    "|\n  x\n",
    "\n  a: 1\n  <<: {a: 2}\n",
    "\n  b: 1\n  <<: {a: 2}\n  a: 1\n",
    "\n  <<: {a: 2}\n  <<: {a: 3}\n",
    "\n  <<: [{a: 2}, {a: 3}]\n",
    "[&a 1, *a]\n",
    f"&a 1\n---\n{HEAD}spec: *a\n",
    f"1\n--- # next\n{HEAD}spec: 2\n",
    f"1\n--- !!map\n{HEAD}spec: 2\n",
    f"1\n--- {FLOW}",
    "'a\n---b'\n",
]
FILES = [
    *(f"{HEAD}spec: {spec}" for spec in SPECS),
    f"%YAML 1.1\n---\n{HEAD}spec: 1\n",
    f"---\n{FLOW}",
    json.dumps({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": "/"}).replace(
        '"/"', '"\\/"'
    ),
]


def read_by_kubectl(content):
    """Each document's spec, or None if it refuses the file."""
    command = [tools.find("kubectl"), "--kubeconfig=/dev/null", "label", "--local", "-f", "-", "a=b"]
    done = subprocess.run([*command, "-o", "jsonpath={@}{'\\n'}"], input=content, capture_output=True, text=True)
    return None if done.returncode else [json.loads(line)["spec"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("content", FILES, ids=lambda content: content.replace(HEAD, ""))
def test_a_mismatch_is_noted_where_kubectl_silently_disagrees(content):
    source = text.decode(content.encode(), "a.yaml")
    ours = [document.manifest["spec"] for document in documents.read(source)]
    assert bool(source.mismatches) == (read_by_kubectl(content) not in (ours, None)), source.mismatches


def test_a_key_counts_as_altered_where_kubectl_spells_it_otherwise():
    keys = ["9000", "-1", "0", "true", "False", "010", "0x1F", "1.10", "+2", "1_000", "word"]
    (read,) = read_by_kubectl(HEAD + "spec:\n" + "".join(f"  {key}: x\n" for key in keys))
    assert [key for key in keys if scalars.alters_key(key)] == [key for key in keys if key not in read]
