"""Seeded random libraries and fleets, for the property tests."""

import random

from lieutenant_shim.model import paths
from lieutenant_shim.templating import library
from tests.support.kube import manifest, template
from tests.support.library import DEFAULT


def naming(kind, name, templates, spec, **metadata):
    made = manifest(kind, name, spec, **metadata)
    for path, value in library.naming(templates).items():
        if value:
            paths.put(made, path, value)
    return made


class Draw:
    """A library and a fleet, in as many versions as are asked for. All keep the repositories where they are."""

    NAMES = ("gold", "gke", "eu")
    STRINGS = ("one", "two", "", "{{ .Name }}", "{{ .Tenant.Name }}", 'in-{{ index .Spec.Facts "a" }}')

    def __init__(self, seed):
        self.random = random.Random(seed)

    def some(self, values, most):
        return self.random.sample(values, self.random.randint(0, most))

    def fields(self, **choices):
        return {key: self.random.choice(choices[key]) for key in self.some(sorted(choices), len(choices))}

    def spec(self):
        cluster = self.fields(displayName=self.STRINGS, tokenLifeTime=["1h", "2h"], enableCompilePipeline=[True])
        if drawn := self.fields(**dict.fromkeys(["a", "b", "c.d/e"], self.STRINGS)):
            cluster["facts"] = drawn
        tenant = self.fields(displayName=["Filled", "{{ .Name }}"], deletionPolicy=["Delete", "Retain"])
        return tenant | {"gitRepoRevision": "main"} | ({"clusterTemplate": cluster} if cluster else {})

    def library(self):
        default = paths.patched(DEFAULT, {"spec": self.spec()})
        later = {name: ", ".join(self.some(self.NAMES[at + 1 :], 2 - at)) for at, name in enumerate(self.NAMES)}
        return [default, *(template(name, later[name], **self.spec()) for name in self.NAMES)]

    def fleet(self):
        tenant = naming("Tenant", "t-acme", self.some(self.NAMES, 2), self.fields(displayName=["Own", "Mine"]))
        spec = self.fields(displayName=["Own"]) | {"tenantRef": {"name": "t-acme"}}
        if own := self.fields(a=["own", "mine"], b=["own"], z=["own"]):
            spec["facts"] = own
        labels = self.fields(wave=["1", "2"])
        return [tenant, naming("Cluster", "c-moss", self.some(self.NAMES, 3), spec, labels=labels)]

    def order(self, road, templates, fleet):
        if not road.takes_early_clusters:
            return templates + fleet
        if road.takes_any_order:
            return self.random.sample(templates + fleet, len(templates + fleet))
        return templates + self.random.sample(fleet, len(fleet))
