"""This package works out, without a cluster, what is wrong with a ResourceTemplate and what it gives an owner.

`checking` and `ordering` make a `ResourcePlan`, and `walk` takes it for one owner through a `World`. The controller's
world is Kubernetes, where `decision` says what to do about each object. `offline` is the one for `render`, so
the two cannot disagree.
"""

from lieutenant_shim.provisioning.checking import problems
from lieutenant_shim.provisioning.fleet import of_manifests as fleet_owner
from lieutenant_shim.provisioning.likely_mistakes import find as likely_mistakes_in
from lieutenant_shim.provisioning.offline import preview
from lieutenant_shim.provisioning.walk import ResourceStep

__all__ = ["ResourceStep", "fleet_owner", "likely_mistakes_in", "preview", "problems"]
