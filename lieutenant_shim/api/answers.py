"""Answers from the shared entries of `fleet.listing`, so that a slow reader costs one small piece of a list."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

import falcon
import orjson

from lieutenant_shim.fleet.listing import Entry

_BYTES_PER_WRITE = 64 * 1024

InstallURLs = Mapping[str, str]


def send_one(resp: falcon.Response, entry: Entry, urls: InstallURLs) -> None:
    resp.data = entry.encoded[:-1] + _ending(urls.get(entry.id))


def send_list(resp: falcon.Response, entries: list[Entry], urls: InstallURLs) -> None:
    def pieces() -> Iterator[bytes]:
        parts: list[bytes] = []
        size, opening = 0, b"["
        for entry in entries:
            parts.append(opening)
            ending = _ending(urls.get(entry.id))
            size, opening = size + entry.size, b","
            if entry.size > _BYTES_PER_WRITE:
                yield b"".join(parts)
                parts, size = [ending], 0
                yield from entry.unclosed(_BYTES_PER_WRITE)
            elif entry.id in urls:
                parts += (entry.encoded[:-1], ending)
            else:
                parts.append(entry.encoded)
            if size > _BYTES_PER_WRITE:
                piece, parts, size = b"".join(parts), [], 0
                yield piece
                del piece
        yield b"".join([*parts, b"]"]) if entries else b"[]"

    resp.stream = pieces()
    brackets_and_commas = max(2, len(entries) + 1)
    added = sum(len(_ending(url)) - 1 for url in urls.values())
    resp.content_length = brackets_and_commas + sum(map(attrgetter("size"), entries)) + added


def _ending(url: str | None) -> bytes:
    """Return what takes the place of an entry's closing brace."""
    return b',"installURL":%b}' % orjson.dumps(url) if url else b"}"
