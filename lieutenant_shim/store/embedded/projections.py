"""This module stands in for a watch on SQLite. Nothing tells of another process's write, so each list asks the file."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from lieutenant_shim.model import Manifest
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store.embedded.database import Database

T = TypeVar("T")


class Projections(Generic[T]):
    """This keeps a projection of each object of one kind, and reads again only the objects that have changed."""

    def __init__(
        self,
        database: Database,
        kind: Kind,
        read: Callable[[str], Manifest | None],
        project: Callable[[Manifest], T],
        group_of: Callable[[T], str],
    ) -> None:
        self._database, self._kind = database, kind
        self._read, self._project, self._group_of = read, project, group_of
        self._revisions: dict[str, int] = {}
        self._items: dict[str, T] = {}
        self._version: object = None
        self._lock = threading.Lock()

    def current(self, group: str) -> list[T] | None:
        """Return one group's items, or with '' all. In a transaction, which may be undone, it returns None."""
        if (version := self._database.version()) is None:
            return None
        with self._lock:
            if version != self._version:
                self._catch_up()
                self._version = version
            items = list(self._items.values())
        return [item for item in items if self._group_of(item) == group] if group else items

    def _catch_up(self) -> None:
        select = "SELECT name, revision FROM objects WHERE kind = ? ORDER BY name"
        revisions, items = dict(self._database.run(select, self._kind.kind)), {}
        for name, revision in revisions.items():
            if self._revisions.get(name) == revision and name in self._items:
                items[name] = self._items[name]
            elif manifest := self._read(name):
                items[name] = self._project(manifest)
        self._revisions, self._items = revisions, items
