"""The controller puts the writes of others into the history, as its watch shows them. Ours record themselves."""

from lieutenant_shim.controller.compact import Owner
from lieutenant_shim.fleet import audit, history
from lieutenant_shim.model import Manifest
from lieutenant_shim.store import Store
from lieutenant_shim.templating import managers


def record(store: Store, old: Owner | None, new: Owner | None) -> None:
    """Record the change between two versions of a tenant or cluster, unless we or the operator made it."""
    if not new or (old and old.body == new.body):
        return
    before, after = old.decode() if old else None, new.decode()
    if before and before["metadata"]["uid"] != after["metadata"]["uid"]:
        before = None
    changed = [change for change in audit.changes(before, after) if change.path[0] != "status"]
    if not changed:
        return
    writer = _writer(before, after, changed)
    manager = str(writer.get("manager", ""))
    if not _is_commit(writer) and manager != managers.OPERATOR:
        history.record(store, after, changed, user=manager, via=history.KUBERNETES)


def _writer(before: Manifest | None, after: Manifest, changed: list[audit.Change]) -> Manifest:
    """Return the entry in managedFields that made a change. Kubernetes notes none for a patch that only removes."""
    earlier = {_identity(entry): entry for entry in managers.entries(before)}
    entries = sorted(managers.entries(after), key=lambda entry: entry.get("time") or "", reverse=True)
    for entry in entries:
        was = earlier.get(_identity(entry), {})
        if entry.get("time") != was.get("time") or managers.fields(entry) - managers.fields(was):
            return entry
    # Its time is in seconds, so a quick second write leaves an entry as it was. So does what the webhook derives
    # in our fields, which is why those prove nothing.
    written = {change.path for change in changed if change.new is not None}
    for entry in entries:
        if not _is_commit(entry) and written & managers.fields(entry):
            return entry
    operators = managers.of(before).operator
    is_tidying = not written and all(not change.old or change.path in operators for change in changed)
    return {"manager": managers.OPERATOR} if is_tidying else {}


def _is_commit(entry: Manifest) -> bool:
    """Tell whether an entry is that of `commit`. A ResourceTemplate writes under the same name, but applies."""
    return _identity(entry) == (managers.OURS, "Update")


def _identity(entry: Manifest) -> tuple[object, object]:
    return entry.get("manager"), entry.get("operation")
