"""A Context holds what `complete` reads besides the object: the templates, the tenant and the site's settings."""

from dataclasses import dataclass, field
from datetime import datetime

from lieutenant_shim.model import Manifest, times
from lieutenant_shim.templating.library import Library


@dataclass(frozen=True)
class Site:
    """A Site holds the settings of an installation that bear on an object's values."""

    namespace: str = ""
    """Templates see this in an object that names none."""
    secret: str = ""
    """This is DEFAULT_API_SECRET_REF_NAME."""
    instance: str | None = None
    """A new cluster that lacks the fact `lieutenant-instance` gets this."""
    operator_may_follow: bool = False
    """A clusterTemplate that only Go can render is left to the operator."""
    labels_clusters: bool = True
    """A cluster gets the label `syn.tools/tenant`."""


@dataclass(frozen=True)
class Context:
    library: Library | None
    """The library is None if the templates were not read.

    Then a new cluster is filled from its tenant, and an edit is bare.
    """
    tenant: Manifest | None = None
    """This is a cluster's tenant as it is stored."""
    site: Site = Site()
    now: datetime = field(default_factory=times.now)
