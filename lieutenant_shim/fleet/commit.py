"""This module is the only writer of tenants and clusters, whichever road a change comes by."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from lieutenant_shim import errors
from lieutenant_shim.fleet import audit, history, tokens
from lieutenant_shim.fleet.outcome import Cause, Outcome
from lieutenant_shim.fleet.registry import Registry
from lieutenant_shim.model import Manifest, limits, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store, conflicts
from lieutenant_shim.templating.completion import Completion

_KINDS = {kind.kind: kind for kind in (names.TENANT, names.CLUSTER, names.TENANT_TEMPLATE)}


@dataclass(frozen=True)
class Author:
    """An Author is the identity that writes, with the road that it came by."""

    store: Store
    cause: Cause
    dry_run: bool = False
    """The store checks each write as if it were real, and keeps nothing."""
    registry: Registry = field(default_factory=Registry)
    """The registry reads the fleet when it is first needed, so keep one Author for many writes."""

    @property
    def readers(self) -> list[Store]:
        """Return the identities that may look at other objects for a check, the author's own first."""
        return [self.store]

    @property
    def recorder(self) -> Store:
        """Return the identity that writes the history."""
        return self.store


def create(author: Author, manifest: Manifest, done: Completion | None = None, *, id_is_new: bool = False) -> Outcome:
    """Store a new object with its status. With `id_is_new`, nobody else can have made an object of that name."""
    store, kind, name = author.store, kind_of(manifest), names.name_of(manifest)
    actor, warnings = store.user(), list[str]()
    try:
        with _checked(author, None, manifest):
            created = store.create(kind, manifest, dry_run=author.dry_run, warnings=warnings)
    except errors.InDoubt as error:
        found = None
        with suppress(errors.ShimError):  # Sent again, a request without an id would make a second object.
            found = store.get(kind, name) if id_is_new else None
        if not found:
            raise errors.Unavailable(f"{error}; {name} may have been created, so retry with that id") from error
        created = conflicts.add_status(store, kind, found, manifest.get("status", {}), warnings)
    _note(author, actor, None, created)
    return _finish(author, actor, None, created, done, warnings)


def update(
    author: Author, before: Manifest, after: Manifest, done: Completion | None = None, *, merge: bool = False
) -> Outcome:
    """Write what differs between an object as it was read and as it should be, its status included.

    It raises `Conflict` if the object has changed since. With `merge`, the difference lands all the same.
    """
    store, kind, name = author.store, kind_of(before), names.name_of(before)
    if not (patch := paths.diff(before, after)):
        return _finish(author, "", before, before, done)
    actor, warnings, status = store.user(), list[str](), patch.pop("status", None)

    def send(part: Manifest, *, conditional: bool, dry_run: bool = author.dry_run) -> Manifest:
        part = conflicts.if_unchanged(before, part) if conditional else part
        return store.patch(kind, name, part, status="status" in part, dry_run=dry_run, warnings=warnings)

    with _checked(author, before, after):
        if not patch or not status:
            written = result = send(patch or {"status": status}, conditional=not merge)
        else:
            # Kubernetes takes the two in separate writes, so the second is tried out before the first is made.
            tried = send({"status": status}, conditional=False, dry_run=True)
            written = send(patch, conditional=not merge)
            try:
                result = (
                    written | {"status": tried["status"]}
                    if author.dry_run
                    else send({"status": status}, conditional=False)
                )
            except errors.ShimError:
                _note(author, actor, before, written, after)
                raise
    _note(author, actor, before, result | {"metadata": written["metadata"]}, after)
    return _finish(author, actor, before, result, done, warnings)


def save(author: Author, stored: Manifest, done: Completion) -> Outcome:
    """Store what `complete` made of an object that nobody has edited."""
    change = paths.diff(stored, done.manifest)
    if done.occasion == "first" and (token := tokens.retimed(stored, done.manifest)):
        # The token goes first: after the other write, nothing would show that it is still due.
        stored = update(author, stored, paths.patched(stored, token)).manifest
    return update(author, stored, paths.patched(stored, change), done)


def replace_status(author: Author, before: Manifest, after: Manifest) -> Outcome:
    """Write a status for an identity that may update it but not patch it. It raises `Conflict` as `update` does."""
    actor = author.store.user()
    with _checked(author, before, after):
        result = after if author.dry_run else author.store.replace_status(kind_of(after), after)
    _note(author, actor, before, result)
    return _finish(author, actor, before, result)


def delete(author: Author, stored: Manifest) -> Outcome:
    """Delete an object. It raises `Conflict` if the object has changed since it was read."""
    actor, warnings = author.store.user(), list[str]()
    author.store.delete(kind_of(stored), stored, dry_run=author.dry_run, warnings=warnings)
    _note(author, actor, stored, None)
    return _finish(author, actor, stored, None, None, warnings)


def check_limits(after: Manifest, before: Manifest | None = None) -> None:
    """Raise `TooLarge` if a write takes the object past a limit."""
    if problems := limits.problems(after, before):
        raise errors.TooLarge("; ".join(map(str, problems)), problems=problems)


def kind_of(manifest: Manifest) -> Kind:
    return _KINDS[manifest["kind"]]


@contextmanager
def _checked(author: Author, before: Manifest | None, after: Manifest) -> Iterator[None]:
    """Enclose a write, or raise if its result may not be stored, whoever gave the values."""
    if author.cause == "import":  # A backup comes back whole, whatever it holds.
        yield
        return
    check_limits(after, before)
    with author.registry.claiming(author.readers, before, after, dry_run=author.dry_run):
        yield


def _note(
    author: Author, actor: str, before: Manifest | None, after: Manifest | None, asked: Manifest | None = None
) -> None:
    """Put a write into the audit trail and the history. Of a merged result, only what was `asked` is the author's."""
    changed = audit.changes(before, after)
    if asked:
        changed = [each for each in changed if paths.get(asked, *each.path) != each.old]
    audit.write(before, after, changed, user=actor, via=author.cause, dry_run=author.dry_run)
    if after and not author.dry_run and kind_of(after) != names.TENANT_TEMPLATE:
        history.record(author.recorder, after, changed, user=actor, via=author.cause)


def _finish(
    author: Author,
    actor: str,
    before: Manifest | None,
    after: Manifest | None,
    done: Completion | None = None,
    warnings: Sequence[str] = (),
) -> Outcome:
    """Return the Outcome of a write, or of an update that had nothing to write."""
    applied, pending, problems = (done.applied, done.pending, done.warnings) if done else ([], [], [])
    told = [Problem.warning("store", warning) for warning in dict.fromkeys(warnings)]
    return Outcome(before, after, applied, pending, [*told, *problems], actor, author.cause)
