"""A cluster's phase says how far it is from being usable. It is derived whenever it is asked for, and never stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from lieutenant_shim.fleet import last_seen
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.summary import Summary
from lieutenant_shim.model import Manifest, names, times

SILENT_AFTER = timedelta(hours=1)


class Step(NamedTuple):
    phase: str
    next: str


_STEPS = {
    "waiting": Step("incomplete", "Add what it waits for: `lieutenant-shim status --cluster {id}` names it."),
    "deferred": Step("incomplete", "Check that the Lieutenant Operator runs, since only it can fill this cluster."),
    "no-url": Step("no-repository", "Create its catalog repository, and set gitRepo.url."),
    "no-url-yet": Step(
        "no-repository", "Wait for the Lieutenant Operator to create its repository, or make one and set gitRepo.url."
    ),
    "no-accounts": Step("awaiting-install", "Have the cluster send its dynamicFacts with PATCH /clusters/{id}."),
    "no-token": Step("awaiting-install", "Issue its install URL with POST /clusters/{id}/bootstrapToken."),
    "unused": Step("awaiting-install", "Install Steward: apply the install URL on the cluster."),
    "expired": Step("install-expired", "Issue a new install URL with POST /clusters/{id}/bootstrapToken."),
    "installed": Step("installed", "Wait for its next report. If none comes within minutes, read Steward's log."),
    "silent": Step("silent", "Check that the cluster runs, and that its Steward can reach this API."),
    "reporting": Step("reporting", "Nothing needs doing."),
}
PHASES = tuple(dict.fromkeys(step.phase for step in _STEPS.values()))


class Standing(NamedTuple):
    phase: str
    next: str
    last_seen: str
    """This is the time of the last report, or '' if none is known."""


class Phases:
    """This derives the phases of many clusters, all as of the moment at which it was made."""

    def __init__(self, seen: Mapping[str, str], *, has_accounts: bool) -> None:
        now = times.now()
        self.seen, self._has_accounts = seen, has_accounts
        self._now, self._silent_before = times.stamp(now), times.stamp(now - SILENT_AFTER)

    def step(self, summary: Summary) -> Step:
        if summary.obstacle == "no-url-yet" and not self._has_accounts:  # No operator follows such a store.
            return _STEPS["no-url"]
        if summary.obstacle:
            return _STEPS[summary.obstacle]
        if seen := self.seen.get(summary.uid):
            return _STEPS["silent" if seen < self._silent_before else "reporting"]
        if summary.install != "installed" and not self._has_accounts:
            return _STEPS["no-accounts"]
        return _STEPS[
            "expired" if summary.install == "unused" and summary.valid_until <= self._now else summary.install
        ]

    def count(self, summaries: Iterable[Summary]) -> dict[str, int]:
        """Return the number of clusters in every phase, in the order of `PHASES`."""
        counts = dict.fromkeys(PHASES, 0)
        for step, number in Counter(map(self.step, summaries)).items():
            counts[step.phase] += number
        return counts


def read(caller: Caller, cluster: Manifest) -> Standing:
    """Return the phase of a cluster that the caller has read."""
    summary, seen = Summary.of(cluster), last_seen.of_one(caller, cluster)
    step = Phases({summary.uid: seen}, has_accounts=caller.store.has_accounts).step(summary)
    return Standing(step.phase, step.next.format(id=names.name_of(cluster)), seen)
