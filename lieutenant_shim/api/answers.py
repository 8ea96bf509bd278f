"""Answers are made from the shared entries of `fleet.listing`, so that a slow reader costs one piece of a list."""

from collections.abc import Iterator, Mapping

import falcon
import orjson

from lieutenant_shim.fleet.listing import Entry

_BYTES_PER_WRITE = 64 * 1024

InstallURLs = Mapping[str, str]


def send_one(resp: falcon.Response, entry: Entry, urls: InstallURLs) -> None:
    resp.data = entry.encoded[:-1] + _ending(urls.get(entry.id))


def send_list(resp: falcon.Response, entries: list[Entry], urls: InstallURLs) -> None:
    def pieces() -> Iterator[bytes]:
        parts, size = [b"["], 0
        for number, entry in enumerate(entries):
            parts.append(b"," if number else b"")
            for part in entry.unclosed(_BYTES_PER_WRITE):
                parts.append(part)
                if (size := size + len(part)) >= _BYTES_PER_WRITE:
                    piece, parts, size = b"".join(parts), [], 0
                    yield piece
            parts.append(_ending(urls.get(entry.id)))
        yield b"".join([*parts, b"]"])

    resp.stream = pieces()


def _ending(url: str | None) -> bytes:
    """Return what takes the place of an entry's closing brace."""
    return b',"installURL":%b}' % orjson.dumps(url) if url else b"}"
