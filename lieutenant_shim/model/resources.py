"""These models describe ResourceTemplates and their instances. The docstrings become the CRDs' descriptions.

The fields, the labels and the way that names are derived here are all stored, so they never change.
"""

import hashlib
from typing import Any, Literal, NamedTuple

from pydantic import Field

from lieutenant_shim.model import Manifest, activity, crds, names, paths
from lieutenant_shim.model.meta import Model, Resource, Time

TEMPLATE = names.Kind("lieutenant-shim.dev/v1alpha1", "ResourceTemplate", "resourcetemplates")
INSTANCE = names.Kind("lieutenant-shim.dev/v1alpha1", "ResourceTemplateInstance", "resourcetemplateinstances")

INSTANCE_LABEL = "lieutenant-shim.dev/instance"
TEMPLATE_LABEL = "lieutenant-shim.dev/resource-template"
OWNER_LABEL = "lieutenant-shim.dev/owner"
LINEAGE = "lieutenant-shim.dev/lineage"
MADE_BY = "lieutenant-shim.dev/made-by"
OWNER_UID = "lieutenant-shim.dev/owner-uid"
ADOPTED = "lieutenant-shim.dev/adopted"
FINALIZER = "lieutenant-shim.dev/teardown"

OwnerKind = Literal["Tenant", "Cluster", "Fleet"]
EntryState = Literal["Ready", "Skipped", "Waiting", "Failed"]
InstanceState = Literal["Ready", "Waiting", "Failed", "Removing", "Leftover", "Suspended"]


class InstanceKey(NamedTuple):
    """An instance is known by its template and by its owner's kind and name."""

    template: str
    kind: str
    owner: str

    @property
    def name(self) -> str:
        """Return the instance's name, which is unambiguous because a template's name has no dots."""
        whole = f"{self.template}.{self.kind.lower()}.{self.owner}"
        return whole if len(whole) <= 253 else f"{whole[:220].rstrip('.-')}-{_digest(whole)}"

    def label(self, namespace: str) -> str:
        """Return the label of the instance's objects. It holds no UID, so an instance that returns knows them."""
        return _digest(f"{namespace}/{self.name}")


class OwnerId(NamedTuple):
    """This tells a tenant or cluster from an earlier one with the same name. The Fleet's is empty."""

    uid: str = ""
    created: str = ""
    takes_over: bool = False
    """A person has said that what the earlier owners had is this one's."""

    @classmethod
    def of(cls, owner: Manifest) -> "OwnerId":
        metadata, takes_over = owner["metadata"], names.annotation(owner, names.TAKE_OVER) == "true"
        return cls(metadata.get("uid", ""), metadata.get("creationTimestamp", ""), takes_over)

    def had_made(self, live: Manifest) -> bool:
        """Return whether an object that a template made for an owner of this name was made for this very one."""
        if uid := names.annotation(live, OWNER_UID):
            return uid == self.uid
        return (paths.get(live, "metadata", "creationTimestamp") or "") >= self.created


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Requirement(Model):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[str] = []


class Selector(Model):
    """A selector selects by labels. All that it says must hold."""

    matchLabels: dict[str, str] = {}
    matchExpressions: list[Requirement] = []


class Owners(Model):
    """These tenants or clusters in the namespace get the resources."""

    kind: OwnerKind
    """Fleet is one owner that stands for all tenants and clusters."""
    selector: Selector | None = None
    names: list[str] | None = None
    """Only the owners with these names are selected."""
    whenTenantGone: Literal["Remove", "Keep"] = "Remove"
    """Remove, the default, prunes a cluster's resources while its tenant does not exist. Keep goes on."""


class Regex(Model):
    pattern: str
    """The pattern is in RE2. A text that it does not match is an error."""
    replacement: str
    """This replaces each match; ${1} is the first group."""


class Reference(Model):
    """A reference takes the text from the owner."""

    path: str = Field(min_length=1)
    r"""This is a dotted path into the owner's manifest, with \. for a dot in a key."""
    regex: Regex | None = None


class Rewrite(Model):
    """A rewrite gives the copy its name or namespace. It takes exactly one of regex and template."""

    regex: Regex | None = None
    template: str | None = None
    """This is a Go template in which .Value is the found name."""


class Locator(Model):
    """A locator finds a name or a namespace by exactly one of template, reference and selector."""

    template: str | None = None
    """This Go template gives the text."""
    reference: Reference | None = None
    selector: Selector | None = None
    """This selects by labels. Its values are Go templates."""
    rewrite: Rewrite | None = None


class Related(Model):
    """Related objects are looked up. Alone, they are waited for; with `object`, each match gives one object."""

    apiVersion: str
    kind: str
    namespace: Locator | None = None
    name: Locator
    ifMissing: Literal["Wait", "Skip"] = "Wait"
    """Wait, the default, keeps what was made from them. Skip prunes it."""


class Entry(Model):
    name: str = Field(pattern=r"^[A-Za-z][-A-Za-z0-9_]*$", max_length=63)
    """dependsOn and .Resources know the entry by this name."""
    dependsOn: list[str] = []
    """These entries must be Ready or Skipped first, and .Resources holds them."""
    when: str | None = None
    """This Go template gives true or false. False skips the entry and prunes its objects."""
    forEach: str | None = None
    """This Go template ends in `typed` and gives a list. Each item, .Each, gives one object."""
    readyWhen: str | None = None
    """This Go template gives true once the object, .Self, is ready."""
    applyPolicy: Literal["Always", "IfNotPresent", "Once", "Patch"] = "Always"
    """Always, the default, repairs the object. IfNotPresent only makes it again. Once does neither.

    Patch sets these fields on an object that somebody else makes.
    """
    ifExists: Literal["Fail", "Adopt"] = "Fail"
    """Adopt takes over an object that exists and belongs to no instance. Fail is the default."""
    ifImmutable: Literal["Fail", "Recreate"] = "Fail"
    """Recreate deletes the object and makes it again when it cannot be changed. Fail is the default."""
    deletionPolicy: Literal["Delete", "Retain"] | None = None
    """Delete is the default, except for an adopted object. A Namespace, a claim and a CRD must state it.

    What holds data or a credential is deleted only with its owner, or by the annotation lieutenant-shim.dev/prune.
    """
    related: Related | None = None
    object: dict[str, Any] | None = None
    """This manifest is applied. Its strings are Go templates."""


class SortGroup(Model):
    kinds: list[str]
    """`*` stands for all kinds that no group lists."""


class ResourceTemplateSpec(Model):
    owners: Owners
    serviceAccountName: str = Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253)
    """Every lookup and write impersonates this account in the template's namespace."""
    suspend: bool = False
    """This stops all writes to the objects. A template that is deleted meanwhile leaves them behind."""
    sortOrder: list[SortGroup] | None = None
    """These groups of kinds are applied in order. By default CRDs and Namespaces are first and webhooks last."""
    resources: list[Entry] = Field(max_length=200)


class Condition(Model):
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str
    observedGeneration: int = 0
    lastTransitionTime: Time


class ResourceTemplateStatus(Model):
    observedGeneration: int = 0
    conditions: list[Condition] = []
    """The conditions are Valid and Ready, and Stalled while the template is invalid or an instance has failed."""
    instances: int = 0
    ready: int = 0
    waiting: int = 0
    """This many instances are neither ready nor failed."""
    failed: int = 0
    leftovers: int = 0
    """This many objects are no longer wanted, and stay because they hold data or a credential."""


class ResourceTemplate(Resource):
    """A ResourceTemplate gives each of some tenants or clusters its own objects."""

    spec: ResourceTemplateSpec
    status: ResourceTemplateStatus = Field(default_factory=ResourceTemplateStatus)


class Owner(Model):
    kind: OwnerKind
    name: str
    uid: str = ""
    """The instance belongs to the owner with this UID. Without one, it belongs to today's owner."""


class ResourceTemplateInstanceSpec(Model):
    template: str
    owner: Owner
    serviceAccountName: str
    """This account removes the objects if the template is no longer there to say."""


class EntryStatus(Model):
    name: str
    state: EntryState
    message: str = ""
    """This says what the entry waits for, or why it failed or was skipped."""
    warning: str = ""
    """The API server warned of this when the entry last wrote."""


class InventoryItem(Model):
    apiVersion: str
    kind: str
    namespace: str = ""
    name: str
    entry: str
    wave: int
    """Higher waves are removed first."""
    retain: bool = False
    applied: str = ""
    """This is an opaque digest of the last apply. It is absent until the object is known to have been made."""
    patch: bool = False
    """The object is somebody else's, and only the patched fields are taken back."""
    outcome: Literal["Ready", "Waiting", "Failed"] | None = None
    """An object that may go for good was last seen in this state. Without one, it counts as Ready once it has gone."""
    finished: str = ""
    """This opaque digest of a Job that has run keeps it from running again when its TTL has removed it."""
    uid: str = ""
    """The object had this UID when it was last seen."""
    leftover: bool = False
    """The object is no longer wanted, and stays because it holds data or a credential."""
    prune: bool = False
    """A person has asked for this leftover to be deleted."""
    holdsRetained: bool = False
    """A retained object was left in this Namespace or under this CRD, which therefore stays too."""


class ResourceTemplateInstanceStatus(Model):
    state: InstanceState
    message: str = ""
    templateGeneration: int = 0
    """The status is about this generation of the template."""
    conditions: list[Condition] = []
    """The conditions are Ready, and Stalled while the instance has failed."""
    entries: list[EntryStatus] = []
    inventory: list[InventoryItem] = []
    """This lists every object that the instance may have made. Nothing else is ever deleted."""
    takesOverFrom: list[str] = []
    """These templates have objects that this instance wants. They remove nothing until it is ready."""
    revoked: Time | None = None
    """A credential was last deleted at this time."""


class ResourceTemplateInstance(Resource):
    """An instance is the controller's record of one ResourceTemplate for one owner."""

    spec: ResourceTemplateInstanceSpec
    status: ResourceTemplateInstanceStatus


def definitions() -> list[Manifest]:
    def condition(name: str, field: str = "status") -> str:
        return f'.status.conditions[?(@.type=="{name}")].{field}'

    template = crds.define(
        TEMPLATE,
        ResourceTemplate,
        ("Owners", "string", ".spec.owners.kind"),
        ("Valid", "string", condition("Valid")),
        ("Ready", "string", condition("Ready")),
        ("Instances", "integer", ".status.instances"),
        ("Waiting", "integer", ".status.waiting"),
        ("Failed", "integer", ".status.failed"),
        ("Leftovers", "integer", ".status.leftovers"),
        ("Message", "string", condition("Ready", "message")),
    )
    instance = crds.define(
        INSTANCE,
        ResourceTemplateInstance,
        ("Template", "string", ".spec.template"),
        ("Owner", "string", ".spec.owner.name"),
        ("State", "string", ".status.state"),
        ("Message", "string", ".status.message"),
    )
    # Kubernetes drops a status subresource from a create, and so from a restored backup too.
    del instance["spec"]["versions"][0]["subresources"]
    instance["spec"]["names"]["shortNames"] = ["rti"]
    return [template, instance, activity.definition()]
