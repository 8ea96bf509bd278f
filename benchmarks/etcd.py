"""This module reads and writes a namespace's Clusters in the benchmark's own etcd, which seeds a fleet quickly.

The API server keeps a custom resource there as JSON, and takes up a new key through its watch like any other write.
"""

import json
from base64 import b64decode, b64encode
from contextlib import closing

from benchmarks import load
from tests.support.processes import eventually


def version(plane):
    with closing(load.connect(plane.etcd_url)) as connection:
        connection.request("GET", "/version")
        return json.load(connection.getresponse())["etcdserver"]


def read(kube, name):
    with closing(load.connect(kube.plane.etcd_url)) as connection:
        return b64decode(_call(connection, "range", key=_key(kube, name))["kvs"][0]["value"])


def write(kube, clusters):
    """Store pairs of a name and its bytes, and return when the API server's cache has them all.

    Each is a write of its own: those of one transaction would share a resourceVersion, which no watch expects.
    """
    name = None
    with closing(load.connect(kube.plane.etcd_url)) as connection:
        for name, stored in clusters:
            _call(connection, "put", key=_key(kube, name), value=stored)
    if name:
        eventually(lambda: kube.plane.http.get(kube.url("Cluster", name) + "?resourceVersion=0").ok, 600)


def _key(kube, name):
    return f"/registry/syn.tools/clusters/{kube.namespace}/{name}".encode()


def _call(connection, method, **fields):
    body = json.dumps({name: b64encode(value).decode() for name, value in fields.items()})
    connection.request("POST", f"/v3/kv/{method}", body.encode())
    answer = connection.getresponse()
    assert answer.status == 200, answer.read()
    return json.load(answer)
