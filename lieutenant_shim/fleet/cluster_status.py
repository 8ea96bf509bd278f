"""The two routes that write nothing but a cluster's status."""

from lieutenant_shim import errors
from lieutenant_shim.fleet import tokens
from lieutenant_shim.fleet.caller import Caller, check_size
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.store.conflicts import if_unchanged, retry_on_conflict


def set_compile_meta(caller: Caller, given: str, compile_meta: Manifest) -> None:
    def attempt() -> None:
        stored, wanted = caller.find(names.CLUSTER, given, status=True), paths.patched({}, compile_meta)
        check_size({"status": {"compileMeta": wanted}}, stored)
        if difference := paths.diff(paths.get(stored, "status", "compileMeta") or {}, wanted):
            change = if_unchanged(stored, {"status": {"compileMeta": difference}})
            caller.store.patch(names.CLUSTER, names.name_of(stored), change, status=True, dry_run=caller.dry_run)

    retry_on_conflict(caller.store, attempt)


def reset_token(caller: Caller, given: str) -> Manifest:
    if not caller.store.has_accounts:
        raise errors.NotSupported(tokens.NEEDS_KUBERNETES)
    stored = caller.find(names.CLUSTER, given)
    # A tenant's account may write its clusters' status, but a token leads to the cluster's own rights.
    caller.store.authorize("update", names.CLUSTER, names.name_of(stored))
    change = {"status": {"bootstrapToken": tokens.new(stored)}}
    return caller.store.patch(names.CLUSTER, names.name_of(stored), change, status=True, dry_run=caller.dry_run)
