"""This module counts the instances for Prometheus. No label names a tenant or a cluster."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import get_args

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from lieutenant_shim.controller.cache import Cache
from lieutenant_shim.model.resources import InstanceState


class InstanceMetrics(Collector):
    """Only the leader reports the counts of instances, so that a sum over the replicas counts each instance once."""

    def __init__(self, cache: Cache, is_leader: Callable[[], bool]) -> None:
        self._cache, self._is_leader = cache, is_leader

    def collect(self) -> Iterator[GaugeMetricFamily]:
        by_state = GaugeMetricFamily(
            "lieutenant_shim_instances", "Instances of a ResourceTemplate.", labels=["template", "state"]
        )
        with_leftovers = GaugeMetricFamily(
            "lieutenant_shim_leftover_instances", "Instances that have leftovers, in any state.", labels=["template"]
        )
        if self._is_leader():
            instances = self._cache.instances.items()
            states = Counter((each.key.template, each.state) for each in instances)
            leftovers = Counter(each.key.template for each in instances if each.leftovers)
            templates = {each.name for each in self._cache.templates.items()} | {template for template, _ in states}
            for template in sorted(templates):
                for state in get_args(InstanceState):  # All of them, so that an alert sees the first that leaves zero.
                    by_state.add_metric([template, state.lower()], states[template, state])
                with_leftovers.add_metric([template], leftovers[template])
        yield from (by_state, with_leftovers)
