"""A world is what a walk asks of its surroundings."""

from typing import Literal, NamedTuple, Protocol

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.resources import Entry, Selector

Identity = tuple[str, str, str, str]


class NotYet(errors.ShimError):
    """Something that an entry needs does not exist or is not ready. Any other `ShimError` fails it."""


class Ref(NamedTuple):
    """A ref names an object. Without a name it means all of the kind in the namespace, or else everywhere."""

    api_version: str
    kind: str
    namespace: str = ""
    name: str = ""

    @classmethod
    def to(cls, manifest: Manifest) -> "Ref":
        namespace = paths.get(manifest, "metadata", "namespace") or ""
        return cls(manifest["apiVersion"], manifest["kind"], namespace, names.name_of(manifest))

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def identity(self) -> Identity:
        """Return what is the same for every version of an object."""
        return self.group, self.kind, self.namespace, self.name

    def manifest(self) -> Manifest:
        """Return a manifest that names the object and says nothing else."""
        metadata = {"name": self.name, "namespace": self.namespace} if self.namespace else {"name": self.name}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata}

    def __str__(self) -> str:
        return f"{self.kind} {'/'.join(filter(None, (self.namespace, self.name)))}"


NAMESPACES = Ref("v1", "Namespace")


class Wanted(NamedTuple):
    """This is an object as its entry gives it."""

    manifest: Manifest
    salt: str = ""
    """The salt has the UIDs of any secret sources, so that no digest lets their values be guessed."""

    @property
    def ref(self) -> Ref:
        return Ref.to(self.manifest)


class Readiness(NamedTuple):
    state: Literal["Ready", "Waiting", "Failed"] = "Ready"
    reason: str = ""


Provided = Manifest | errors.ShimError | None
"""This is the live object, what keeps it from being so, or None for one that has done its work and gone."""


class World(Protocol):
    live: bool
    """In a live world `provide` really makes objects, so that they have a status."""

    def namespaced(self, ref: Ref) -> bool | None:
        """Return whether a kind has a namespace, or None if that is unknown. Raise `NotYet` if it does not exist."""

    def get(self, ref: Ref) -> Manifest | None: ...

    def select(self, where: Ref, selector: Selector) -> list[Manifest]: ...

    def provide(self, entry: Entry, objects: list[Wanted]) -> list[Provided]:
        """Make the objects exist as the entry's policy says. One that fails does not stop the others."""

    def remember(self, entry: Entry, wanted: Wanted, live: Manifest, readiness: Readiness) -> None:
        """Note how a provided object stands, in case it goes."""
