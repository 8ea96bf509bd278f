"""Answers are made from the shared entries of `fleet.listing`, so that a slow reader costs one piece of a list."""

from collections.abc import Iterator, Mapping

import falcon
import orjson

from lieutenant_shim.fleet.listing import Entry

_BYTES_PER_WRITE = 64 * 1024

InstallURLs = Mapping[str, str]


def send_one(resp: falcon.Response, entry: Entry, urls: InstallURLs) -> None:
    resp.data = _shown(entry, urls)


def send_list(resp: falcon.Response, entries: list[Entry], urls: InstallURLs) -> None:
    def pieces() -> Iterator[bytes]:
        parts, size = [b"["], 0
        for number, entry in enumerate(entries):
            parts += (b"," if number else b"", _shown(entry, urls))
            if (size := size + entry.size) > _BYTES_PER_WRITE:
                piece, parts, size = b"".join(parts), [], 0
                yield piece
        yield b"".join([*parts, b"]"])

    resp.stream = pieces()


def _shown(entry: Entry, urls: InstallURLs) -> bytes:
    url = urls.get(entry.id)
    return b'%b,"installURL":%b}' % (entry.encoded[:-1], orjson.dumps(url)) if url else entry.encoded
