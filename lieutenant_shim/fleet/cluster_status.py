"""These two operations write nothing but a cluster's status."""

from lieutenant_shim import errors
from lieutenant_shim.fleet import bodies, commit, tokens, versions
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.store.conflicts import retry_on_conflict

KIND = names.CLUSTER._replace(plural="clusters/status")
"""Rights on a status are given apart from those on its cluster."""


def set_compile_meta(caller: Caller, given: str, sent: Manifest, expected: versions.Expected = None) -> Outcome:
    """Replace what Commodore last reported of a cluster."""
    compile_meta = bodies.read(bodies.CompileMeta, sent)

    def attempt() -> Outcome:
        stored = caller.find(names.CLUSTER, given, status=True)
        versions.check(stored, expected)
        difference = paths.diff(paths.get(stored, "status", "compileMeta") or {}, paths.patched({}, compile_meta))
        change = {"status": {"compileMeta": difference}} if difference else {}
        return commit.update(caller, stored, paths.patched(stored, change))

    return retry_on_conflict(caller.store, attempt)


def reset_token(caller: Caller, given: str, expected: versions.Expected = None) -> Outcome:
    """Give a cluster a new bootstrap token in the place of its last one."""
    if not caller.store.has_accounts:
        raise errors.NotSupported(tokens.NEEDS_KUBERNETES)

    def attempt() -> Outcome:
        stored = caller.find(names.CLUSTER, given)
        versions.check(stored, expected)
        # A tenant's account may write its clusters' status, but a token leads to the cluster's own rights.
        caller.store.authorize("update", names.CLUSTER, names.name_of(stored))
        return commit.update(caller, stored, paths.patched(stored, {"status": {"bootstrapToken": tokens.new(stored)}}))

    return retry_on_conflict(caller.store, attempt)
