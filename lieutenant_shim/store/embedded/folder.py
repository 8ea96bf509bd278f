"""Beside the database, the data folder holds the token and the lock of the server that uses it."""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lieutenant_shim import errors
from lieutenant_shim.settings import Settings

DATABASE = "store.sqlite3"


@contextmanager
def claimed(data_dir: Path, *, shared: bool = False) -> Iterator[None]:
    """Make the folder, and keep a second server out of it. The lock ends with the process, however that ends."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data_dir / "server.lock").open("a+")
    except OSError as error:
        raise errors.BadSetting(f"--data-dir {data_dir}: cannot write there: {error.strerror}") from error
    with lock:
        try:
            fcntl.lockf(lock, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError as error:
            raise errors.BadSetting(f"--data-dir {data_dir}: another server is using it") from error
        yield


@contextmanager
def one_at_a_time(data_dir: Path) -> Iterator[None]:
    """Let workers that start together take turns, so that one makes the token and the database for all."""
    descriptor = os.open(data_dir, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def token(settings: Settings) -> str:
    """Return SHIM_TOKEN, or else the folder's own, which is made the first time."""
    path = settings.data_dir / "token"
    try:
        found = settings.token or (path.read_text(errors="replace").strip() if path.exists() else "")
        if not found:
            found = secrets.token_urlsafe(24)
            with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(f"{found}\n")
    except OSError as error:
        raise errors.BadSetting(f"{path}: cannot keep the token there: {error.strerror}") from error
    if not re.fullmatch(r"[!-~]+", found):
        raise errors.BadSetting(f"{'SHIM_TOKEN' if settings.token else path}: a token is ASCII without spaces")
    return found
