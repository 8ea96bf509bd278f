"""A write that depends on a read must be made again if somebody else wrote in between."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store import Store

T = TypeVar("T")

CONFLICT_SECONDS = 10


def if_unchanged(stored: Manifest, patch: Manifest) -> Manifest:
    """Return the merge patch, on condition that the object is still as it was read."""
    return patch | {"metadata": patch.get("metadata", {}) | {"resourceVersion": stored["metadata"]["resourceVersion"]}}


def retry_on_conflict(store: Store, attempt: Callable[[], T]) -> T:
    deadline, pause = time.monotonic() + CONFLICT_SECONDS, 0.01
    while True:
        try:
            with store.transaction():
                return attempt()
        except errors.Conflict:
            if time.monotonic() > deadline:
                raise
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, 0.5)


def add_status(store: Store, kind: Kind, created: Manifest, status: Manifest, warnings: list[str]) -> Manifest:
    """Give a new object its status. A failure is a warning, since an error would invite a second create."""
    if not status:
        return created
    name = names.name_of(created)

    def write(current: Manifest) -> Manifest:
        wanted = dict(status)
        if paths.get(current, "status", "bootstrapToken") and paths.get(status, "bootstrapToken", "tokenValid"):
            del wanted["bootstrapToken"]  # A controller was quicker, and its token may be out already.
        # Even with nothing to write, so that only a caller with the right to the status gets that token back.
        return store.patch(kind, name, if_unchanged(current, {"status": wanted}), status=True)

    try:
        with suppress(errors.Conflict, errors.Unavailable):
            return write(created)
        return retry_on_conflict(store, lambda: write(store.get(kind, name)))
    except errors.ShimError as error:
        warnings.append(f"created, but without its status (bootstrap token, dynamicFacts, compileMeta): {error}")
        return created
