"""On the embedded store an Activity is a row, which is written in the transaction of the change that it records."""

import logging
from collections.abc import Callable, Mapping

import orjson

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest
from lieutenant_shim.model.activity import Content
from lieutenant_shim.store.embedded.database import Database

log = logging.getLogger(__name__)


class EmbeddedActivities:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen: tuple[object, Mapping[str, str]] = (None, {})

    def read(self, owner: Manifest) -> Content:
        rows = self._database.run("SELECT last_seen, history FROM activities WHERE uid = ?", owner["metadata"]["uid"])
        return Content(rows[0][0], orjson.loads(rows[0][1])) if rows else Content("", [])

    def change(self, owner: Manifest, edit: Callable[[Content], Content]) -> None:
        try:
            with self._database.transaction():
                old = self.read(owner)
                if (new := edit(old)) != old:
                    row = (owner["metadata"]["uid"], new.last_seen, orjson.dumps(new.history).decode())
                    self._database.run("REPLACE INTO activities VALUES (?, ?, ?)", *row)
        except errors.Unavailable as error:
            log.warning(f"cannot write an Activity: {error}")

    def last_seen(self) -> Mapping[str, str]:
        version, (read_at, seen) = self._database.version(), self._seen
        if version is None or version != read_at:
            seen = dict(self._database.run("SELECT uid, last_seen FROM activities WHERE last_seen != ''"))
            self._seen = (version, seen)
        return seen
