"""This check sees by the Lease whether a controller is at work."""

import time
from collections.abc import Iterator

from lieutenant_shim.controller import lease
from lieutenant_shim.doctor.findings import Result
from lieutenant_shim.doctor.installation import CONTROLLER, Installation
from lieutenant_shim.model import Manifest, paths, times

_ADVICE = "Look at the pods of lieutenant-shim-controller, and at their /readyz and log."


def check(site: Installation) -> Iterator[Result]:
    found = site.get(lease.KIND, lease.NAME)
    holder = paths.get(found, "spec", "holderIdentity")
    if found and holder and _is_renewed(site, found):
        yield Result("ok", f"The controller {holder} holds the Lease.")
    elif holder:
        since = paths.get(found, "spec", "renewTime")
        yield Result("error", f"The controller {holder} has not renewed its Lease since {since}.", _ADVICE)
    elif site.has(CONTROLLER):
        yield Result("error", "The controller is installed, but none holds the Lease.", _ADVICE)
    else:
        message = "The controller is not installed, so no ResourceTemplate has any effect."
        yield Result("note", message, "To add it, apply deploy/controller.")


def _is_renewed(site: Installation, found: Manifest) -> bool:
    """Return whether a Lease is alive. Our clock may differ from its holder's, so one that looks old is read again."""
    renewed = paths.get(found, "spec", "renewTime")
    if renewed and abs((times.now() - times.parse(renewed)).total_seconds()) < lease.DURATION_SECONDS:
        return True
    time.sleep(2 * lease.RENEW_SECONDS)
    return paths.get(site.get(lease.KIND, lease.NAME), "spec", "renewTime") not in (None, renewed)
