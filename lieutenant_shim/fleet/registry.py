"""A repository has one owner. This module knows who claims which, and refuses a write that would share one."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from weakref import WeakValueDictionary

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating import claims
from lieutenant_shim.templating.claims import Claim

_KINDS = (names.TENANT, names.CLUSTER)


class Registry:
    """A Registry holds the claims of a whole fleet, by path.

    It reads the fleet when it is first asked, and again whenever `may_have_missed` says so. Between those it relies on
    `note`. What it holds is only a hint: a rival is read afresh before it stands in anybody's way.
    """

    def __init__(self, may_have_missed: Callable[[Kind], bool] | None = None) -> None:
        self._may_have_missed = may_have_missed or (lambda kind: False)
        self._unread = set() if may_have_missed else set(_KINDS)
        self._read_at = dict.fromkeys(_KINDS, -math.inf)
        self._by_path: dict[str, tuple[Claim, ...]] = {}
        self._noting, self._reading = threading.Lock(), threading.Lock()
        self._writing: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def note(self, old: Sequence[Claim], new: Sequence[Claim]) -> None:
        """Note that one object's claims have changed."""
        with self._noting:
            for path in {claim.path for claim in (*old, *new)}:
                kept = [claim for claim in self._by_path.pop(path, ()) if claim not in old and claim not in new]
                if held := (*kept, *(claim for claim in new if claim.path == path)):
                    self._by_path[path] = held

    @contextmanager
    def claiming(
        self, readers: Sequence[Store], before: Manifest | None, after: Manifest, *, dry_run: bool
    ) -> Iterator[None]:
        """Enclose a write, or raise `InUse` if it would newly give two objects one repository.

        The first of `readers` is the writer's own store. A rival is named only if that one may read it.
        """
        old, new = claims.of(before), claims.of(after)
        asked = new if new != old else ()
        with ExitStack() as turn:
            for claim in asked:
                turn.enter_context(self._writing.setdefault(claim.path, threading.Lock()))
            if asked:
                self._catch_up(readers)
            for claim in asked:
                for rival in self._rivals(claim):
                    if not any(map(rival.clashes, old)) and (problem := _confirmed(readers, claim, rival)):
                        raise errors.InUse(str(problem), problems=[problem])
            yield
            if new != old and not dry_run:
                self.note(old, new)

    def inspector(self, readers: Sequence[Store]) -> Callable[[Manifest], list[Problem]]:
        """Return a function that tells what makes a stored object's repository invalid. Use one for many objects."""
        self._catch_up(readers)
        return partial(self._problems, readers)

    def _problems(self, readers: Sequence[Store], manifest: Manifest) -> list[Problem]:
        reason = "holds a template's unrendered text, so the operator would take that for the repository's name"
        found = [
            Problem(field, reason, "bad-url") for field in claims.FIELDS if "{{" in str(paths.get(manifest, *field))
        ]
        for claim in claims.of(manifest):
            shared = (_confirmed(readers, claim, rival) for rival in self._rivals(claim))
            found += islice(filter(None, shared), 1)
        return found

    def _rivals(self, claim: Claim) -> list[Claim]:
        with self._noting:
            return [other for other in self._by_path.get(claim.path, ()) if claim.clashes(other)]

    def _catch_up(self, readers: Sequence[Store]) -> None:
        """Read the fleet if need be. Those who wait together for Kubernetes share the next read."""
        asked = time.monotonic()
        # A writer comes here with the embedded store locked, so nobody may hold a lock while waiting for that store.
        with nullcontext() if readers[0].is_local else self._reading:
            for kind in _KINDS:
                if self._read_at[kind] <= asked and (self._may_have_missed(kind) or kind in self._unread):
                    self._read(readers, kind)

    def _read(self, readers: Sequence[Store], kind: Kind) -> None:
        self._unread.add(kind)
        started = time.monotonic()
        for reader in readers:
            with suppress(errors.Forbidden):
                for manifest in reader.scan(kind):
                    self.note((), claims.of(manifest))
                self._unread.discard(kind)
                self._read_at[kind] = started
                return


def _confirmed(readers: Sequence[Store], claim: Claim, rival: Claim) -> Problem | None:
    """Return the problem of a shared repository, unless the rival has given it up by now."""
    for reader in readers:
        with suppress(errors.Forbidden):
            if not any(map(claim.clashes, claims.of(reader.get_by_listing(rival.kind, rival.name)))):
                return None
            owner = f"{rival.kind.kind} {rival.name}" if reader is readers[0] else f"another {rival.kind.kind.lower()}"
            return claim.shared_with(owner)
    return None
