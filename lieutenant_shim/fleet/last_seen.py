"""This module notes when a cluster last reported, beside the cluster, so that an unchanged report never writes it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from lieutenant_shim import errors
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.model import Manifest, names, times
from lieutenant_shim.model.activity import Content
from lieutenant_shim.model.problems import Problem

EVERY = timedelta(minutes=15)


def note(caller: Caller, cluster: Manifest, *, has_facts: bool) -> None:
    """Note a PATCH if it is the cluster's own report. Where there are no accounts, one with dynamic facts counts."""
    now = times.now()
    due_before = times.stamp(now - EVERY)

    def edit(content: Content) -> Content:
        if content.last_seen > due_before:  # Another replica was quicker.
            return content
        if caller.store.has_accounts and not caller.is_account_of(names.name_of(cluster)):
            return content
        return content._replace(last_seen=times.stamp(now))

    if caller.dry_run or not (has_facts or caller.store.has_accounts):
        return
    # Where the watch fails, the CRD or the rights are missing, and each report would be one more refused request.
    seen = caller.listing.last_seen()
    if caller.store.is_local or (seen is not None and seen.get(cluster["metadata"]["uid"], "") <= due_before):
        caller.service.activities.change(cluster, edit)


def of_one(caller: Caller, cluster: Manifest) -> str:
    """Return the time of the last report of a cluster that the caller has read, or '' if it is not known."""
    if (seen := caller.listing.last_seen()) is not None:
        return seen.get(cluster["metadata"].get("uid", ""), "")
    with suppress(errors.Forbidden, errors.NotFound, errors.Unauthenticated):
        return caller.service.activities.read(cluster).last_seen
    return ""


def of_all(caller: Caller) -> tuple[Mapping[str, str], list[Problem]]:
    """Return the time of each cluster's last report by its UID, or else a warning. Check the caller's right first."""
    try:
        seen = caller.listing.last_seen()
        return caller.service.activities.last_seen() if seen is None else seen, []
    except (errors.Forbidden, errors.NotFound, errors.Unauthenticated) as error:
        reason = f"no time of a report is known, since Activities cannot be listed: {error}"
        return {}, [Problem.warning("no-activities", reason)]
