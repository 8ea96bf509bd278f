"""Answers from the shared entries of `fleet.listing`, so that a slow reader costs one small piece of a list."""

from array import array
from collections.abc import Callable, Iterator
from operator import attrgetter

import falcon
import orjson

from lieutenant_shim.fleet.listing import Entry

_BYTES_PER_WRITE = 64 * 1024

InstallURL = Callable[[Entry], str]
"""Asked only for an entry that has a token. It gives '' for one that has expired."""


def send_one(resp: falcon.Response, entry: Entry, install_url: InstallURL) -> None:
    resp.data = entry.encoded[:-1] + _ending(entry, install_url)


def send_list(resp: falcon.Response, entries: list[Entry], install_url: InstallURL) -> None:
    lengths = array("I", (len(_ending(entry, install_url)) for entry in entries if entry.token))

    def pieces() -> Iterator[bytes]:
        parts: list[bytes] = []
        size, opening, promised = 0, b"[", iter(lengths)
        for entry in entries:
            parts.append(opening)
            # Padded, since a token may have expired after the length was sent.
            ending = _ending(entry, install_url).rjust(next(promised)) if entry.token else b"}"
            size, opening = size + entry.size, b","
            if entry.size > _BYTES_PER_WRITE:
                yield b"".join(parts)
                parts, size = [ending], 0
                yield from entry.unclosed(_BYTES_PER_WRITE)
            elif entry.token:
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
    resp.content_length = brackets_and_commas + sum(map(attrgetter("size"), entries)) + sum(lengths) - len(lengths)


def _ending(entry: Entry, install_url: InstallURL) -> bytes:
    """What takes the place of the entry's closing brace."""
    url = entry.token and install_url(entry)
    return b',"installURL":%b}' % orjson.dumps(url) if url else b"}"
