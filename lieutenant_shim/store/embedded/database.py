"""This module keeps the SQLite file: its schema, which is a stored format, its transactions and its failures.

A write-ahead log keeps other programs' readers from blocking a write. SQLite replays a leftover log over whichever file
has the database's name, even a restored backup, so each write is folded into the file as soon as no reader needs it.
"""

import atexit
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from lieutenant_shim import errors

APPLICATION_ID = int.from_bytes(b"LSHM")
_DAMAGED = "the file is damaged; restore it from a backup, and delete the -wal and -shm files beside it"
_WAIT_SECONDS = 10  # For another process that is writing.

# One entry for each schema version: the statements that lead to it from the one before.
_MIGRATIONS = (
    (
        """CREATE TABLE objects (
            kind TEXT NOT NULL, name TEXT NOT NULL, tenant TEXT NOT NULL, manifest TEXT NOT NULL,
            PRIMARY KEY (kind, name))""",
        "CREATE INDEX objects_by_tenant ON objects (kind, tenant, name)",
        "CREATE TABLE state (key TEXT PRIMARY KEY, value NOT NULL)",
        "INSERT INTO state VALUES ('revision', 0), ('templates', '')",
        f"PRAGMA application_id = {APPLICATION_ID}",
    ),
    (
        "CREATE TABLE activities (uid TEXT PRIMARY KEY, last_seen TEXT NOT NULL, history TEXT NOT NULL)",
        "CREATE INDEX activities_by_last_seen ON activities (last_seen, uid)",
        # A list sees from this index alone which objects have been written since it last read them.
        "ALTER TABLE objects ADD COLUMN revision INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX objects_with_revision ON objects (kind, name, revision)",
    ),
)


def copy(path: Path, target: Path) -> None:
    """Copy a database as it is, also while a server writes to it."""
    try:
        with closing(sqlite3.connect(_uri(path, _harmless_mode(path)), uri=True, timeout=_WAIT_SECONDS)) as source:
            source.execute("PRAGMA schema_version")  # This times out under a lock, where a backup would wait for good.
            with closing(sqlite3.connect(target)) as copied:
                source.backup(copied)
    except sqlite3.Error as error:
        raise errors.BadSetting(f"{path}: {_reason(error)}") from error


def _uri(path: Path, mode: str) -> str:
    return f"{path.absolute().as_uri()}?mode={mode}"


def _harmless_mode(path: Path) -> str:
    """Return the mode for a mere look. A connection that may write folds a crash's log into the file as it closes."""
    return "ro" if Path(f"{path}-wal").exists() else "rw"


def _reason(error: sqlite3.Error) -> str:
    is_damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    return _DAMAGED if is_damaged else str(error)


class Database:
    """All threads share one connection. SQLite has one writer anyway, and each connection has its own cache."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._folded_changes = 0
        self._open(_harmless_mode(path), self._inspect)
        self.close()
        self._open("rw", self._migrate)
        atexit.register(self.close)  # Closing removes the log.

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def run(self, statement: str, *parameters: str | int) -> list[Any]:
        """Run one statement and return its rows. Errors reach the API's callers, so they name no folder."""
        with self._lock:
            try:
                rows = self._connection.execute(statement, parameters).fetchall()
            except sqlite3.Error as error:
                raise errors.Unavailable(f"{self._path.name}: {_reason(error)}") from error
            if not self._connection.in_transaction and self._connection.total_changes != self._folded_changes:
                self._fold()
            return rows

    def version(self) -> tuple[int, int] | None:
        """Return a value that changes with every write by any process, or None within a transaction."""
        with self._lock:
            if self._connection.in_transaction:
                return None
            return self._pragma("data_version"), self._connection.total_changes

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, against other processes too. A nested one is part of the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.run("ROLLBACK")

    def _fold(self) -> None:
        """Empty the log into the file, without waiting for readers. What stays is safe until the next write."""
        self._folded_changes = self._connection.total_changes
        self._connection.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.Error):  # The disk is full.
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self._connection.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def _open(self, mode: str, first_step: Callable[[], None]) -> None:
        try:
            if not self._path.exists():
                os.close(os.open(self._path, os.O_CREAT, 0o600))
            self._connection = sqlite3.connect(
                _uri(self._path, mode), uri=True, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise errors.BadSetting(f"{self._path}: cannot open it: {error}") from error
        try:
            first_step()
        except errors.ShimError as error:
            self.close()
            raise errors.BadSetting(f"{self._path.parent}{os.sep}{error}") from error

    def _inspect(self) -> None:
        """Refuse a file that is not ours, not whole, or newer than we are, before anything is written to it."""
        version = self._pragma("user_version")
        if self._pragma("application_id") != APPLICATION_ID and self.run("SELECT 1 FROM sqlite_master"):
            raise errors.BadSetting(f"{self._path.name}: this database belongs to another program")
        if version > len(_MIGRATIONS):
            raise errors.BadSetting(f"{self._path.name}: a newer lieutenant-shim wrote it (schema version {version})")
        if self._pragma("quick_check") != "ok":
            raise errors.BadSetting(f"{self._path.name}: {_DAMAGED}")

    def _migrate(self) -> None:
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA synchronous = FULL")  # In WAL mode, anything less may lose a commit with the power.
        with self.transaction():
            for number in range(self._pragma("user_version"), len(_MIGRATIONS)):
                for statement in _MIGRATIONS[number]:
                    self.run(statement)
                self.run(f"PRAGMA user_version = {number + 1}")

    def _pragma(self, name: str) -> Any:
        return self.run(f"PRAGMA {name}")[0][0]
