"""This module makes the conditions of templates and instances, as `kubectl wait` and kstatus read them."""

from lieutenant_shim.logs import printable
from lieutenant_shim.model import Manifest, paths, times

_MAX_MESSAGE = 16 * 1024


def readiness(stored: Manifest | None, reason: str, message: str) -> list[Manifest]:
    """Return the condition `Ready`, and `Stalled` only while it is true."""
    found = [condition(stored, "Ready", reason == "Ready", reason, message)]
    if reason in ("Failed", "Invalid"):
        found.append(condition(stored, "Stalled", True, reason, message))
    return found


def condition(stored: Manifest | None, name: str, holds: bool, reason: str, message: str) -> Manifest:
    since = times.stamp(times.now())
    for before in paths.get(stored, "status", "conditions") or ():
        if (before["type"], before["status"]) == (name, str(holds)):
            since = before["lastTransitionTime"]
    return {
        "type": name,
        "status": str(holds),
        "reason": reason,
        "message": printable(message)[:_MAX_MESSAGE],
        "lastTransitionTime": since,
    }
