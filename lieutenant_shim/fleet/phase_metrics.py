"""This metric counts clusters by phase. Anybody may read it, so it names no cluster."""

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from lieutenant_shim import errors
from lieutenant_shim.fleet.listing import Listing
from lieutenant_shim.fleet.phases import Phases
from lieutenant_shim.model import names
from lieutenant_shim.store import Store


class PhaseMetrics(Collector):
    """This counts at each scrape. While a watch fails it gives no samples, since zeros would look healthy."""

    def __init__(self, listing: Listing, service: Store) -> None:
        self._listing, self._service = listing, service

    def describe(self) -> list[GaugeMetricFamily]:
        """Describe nothing, or registering would collect, and so wait for the store."""
        return []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauge = GaugeMetricFamily("lieutenant_shim_clusters", "Clusters in each phase.", labels=["phase"])
        with suppress(errors.Unavailable):
            entries = self._listing.cached(names.CLUSTER)
            seen = self._service.activities.last_seen() if self._service.is_local else self._listing.last_seen()
            if entries is not None and seen is not None:
                phases = Phases(seen, has_accounts=self._service.has_accounts)
                for phase, count in phases.count(entry.summary for entry in entries).items():
                    gauge.add_metric([phase], count)
        yield gauge
