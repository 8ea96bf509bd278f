"""This module sends a fixed list of requests over kept-alive loopback connections, and checks every status."""

import http.client
import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit


class Request(NamedTuple):
    method: str
    path: str
    token: str
    body: object = None


def send(url, requests, connections, ca=None, also=()):
    """Return the seconds from the first request to the last answer. Those in an inner list go in order."""
    prepared = iter([[prepare(step) for step in (each if isinstance(each, list) else [each])] for each in requests])

    def work(connection):
        with closing(connection):
            for steps in prepared:
                for step in steps:
                    status, start = exchange(connection, step)
                    assert status < 300 or status in also, f"{step[0]} {step[1]}: {status} {start}"

    opened = [connect(url, ca) for _ in range(connections)]
    with ThreadPoolExecutor(connections) as pool:
        started = time.perf_counter()
        list(pool.map(work, opened))
        return time.perf_counter() - started


def connect(url, ca=None, timeout=300):
    target = urlsplit(url)
    assert target.hostname == "127.0.0.1"
    if target.scheme == "http":
        connection = http.client.HTTPConnection(target.netloc, timeout=timeout)
    else:
        context = ssl.create_default_context(cafile=ca)
        connection = http.client.HTTPSConnection(target.netloc, timeout=timeout, context=context)
    connection.connect()
    return connection


def prepare(request):
    """Return the arguments of http.client's `request`. A body that is bytes already goes as it is."""
    content_type = "application/merge-patch+json" if request.method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {request.token}", "Content-Type": content_type}
    body = request.body if isinstance(request.body, bytes | None) else json.dumps(request.body).encode()
    return request.method, request.path, body, headers


def exchange(connection, prepared):
    """Return the answer's status and its start. The rest is read and dropped."""
    connection.request(*prepared)
    answer = connection.getresponse()
    start = answer.read(500)
    while answer.read(1 << 20):
        pass
    return answer.status, start
