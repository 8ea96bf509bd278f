"""These are Project Syn's Tenant, Cluster and TenantTemplate. The docstrings become the CRDs' descriptions."""

from typing import Literal

from pydantic import Field

from lieutenant_shim.model.meta import UNSET, Model, Resource, Time

DeletionPolicy = Literal["Delete", "Retain", "Archive"]
CreationPolicy = Literal["Create", "Adopt"]


class LocalObjectReference(Model):
    name: str = Field("", json_schema_extra={"x-default": ""})


class SecretReference(Model):
    name: str = ""
    namespace: str = ""


class SecretKeySelector(LocalObjectReference):
    key: str
    optional: bool | None = None


class DeployKey(Model):
    type: str = ""
    key: str = ""
    writeAccess: bool = False


class DeployKeyTemplate(Model):
    type: str = ""
    writeAccess: bool = False


class AccessToken(Model):
    secretRef: str = ""
    """The operator keeps the token in this Secret."""


class EnvVarSource(Model):
    secretKeyRef: SecretKeySelector | None = None


class EnvVarGitlabOptions(Model):
    description: str = ""
    protected: bool = False
    masked: bool = False
    raw: bool = False


class EnvVar(Model):
    name: str
    value: str = ""
    valueFrom: EnvVarSource | None = None
    gitlabOptions: EnvVarGitlabOptions = Field(default_factory=EnvVarGitlabOptions)


class GitRepoTemplate(Model):
    """This says how the operator sets up the Git repository."""

    apiSecretRef: SecretReference = Field(default_factory=SecretReference)
    """This Secret has the Git server's address and API token."""
    deployKeys: dict[str, DeployKey] = {}
    """These public SSH keys get access, each under a name."""
    generatedDeployKeys: dict[str, DeployKeyTemplate] = {}
    """The operator generates these SSH keys, each under a name."""
    path: str = ""
    """This group holds the repository."""
    repoName: str = ""
    """The repository has this name within its group."""
    repoType: Literal["auto", "unmanaged"] = UNSET
    """`unmanaged` keeps the operator away from the repository."""
    displayName: str = ""
    templateFiles: dict[str, str] = {}
    """The operator commits these files, each at its path."""
    deletionPolicy: DeletionPolicy = UNSET
    """This says what becomes of the repository when its owner is deleted."""
    creationPolicy: CreationPolicy = UNSET
    """`Adopt` takes over a repository that exists already."""
    accessToken: AccessToken = Field(default_factory=AccessToken)
    """This asks for a project access token."""
    ciVariables: list[EnvVar] = []
    """The repository's CI gets these variables."""


class ClusterSpec(Model):
    displayName: str = ""
    gitRepoURL: str = ""
    """This is the URL of the catalog repository. The operator sets it for a managed one."""
    gitHostKeys: str = ""
    """These are the Git server's lines for known_hosts."""
    gitRepoTemplate: GitRepoTemplate | None = None
    tenantRef: LocalObjectReference = Field(default_factory=LocalObjectReference)
    """The cluster belongs to this tenant."""
    tenantGitRepoRevision: str = ""
    """This overrides the tenant's gitRepoRevision."""
    globalGitRepoRevision: str = ""
    """This overrides the tenant's globalGitRepoRevision."""
    tokenLifeTime: str = ""
    """A bootstrap token is good for so long, given as a Go duration. 24h if empty."""
    facts: dict[str, str] = {}
    """Commodore selects configuration by these facts, such as cloud, distribution and region."""
    deletionPolicy: DeletionPolicy = UNSET
    """This says what becomes of the repository and the Vault secrets when the cluster is deleted."""
    creationPolicy: CreationPolicy = UNSET
    """`Adopt` takes over a repository that exists already."""
    enableCompilePipeline: bool = False
    """This says whether the tenant's pipeline compiles this cluster's catalog."""


class BootstrapToken(Model):
    """A bootstrap token lets one request fetch Steward's install manifests."""

    token: str = ""
    validUntil: Time = ""
    tokenValid: bool = False


class CompileMetaVersionInfo(Model):
    url: str = ""
    gitSha: str = ""
    version: str = ""
    path: str = ""


class CompileMetaInstanceVersionInfo(CompileMetaVersionInfo):
    component: str = ""


class CompileMeta(Model):
    """This says what Commodore last compiled the catalog from."""

    lastCompile: Time = ""
    commodoreBuildInfo: dict[str, str] = {}
    global_: CompileMetaVersionInfo = Field(default_factory=CompileMetaVersionInfo, alias="global")
    tenant: CompileMetaVersionInfo = Field(default_factory=CompileMetaVersionInfo)
    packages: dict[str, CompileMetaVersionInfo] = {}
    instances: dict[str, CompileMetaInstanceVersionInfo] = {}


class ClusterStatus(Model):
    bootstrapToken: BootstrapToken | None = None
    facts: dict[str, str] = {}
    """Steward reports these facts, each value as JSON."""
    compileMeta: CompileMeta = Field(default_factory=CompileMeta)


class Cluster(Resource):
    """A Cluster is a Kubernetes cluster in a tenant's fleet."""

    spec: ClusterSpec = Field(default_factory=ClusterSpec)
    status: ClusterStatus = Field(default_factory=ClusterStatus)


class CompilePipelineSpec(Model):
    """The CI pipeline in the tenant's repository compiles its clusters' catalogs."""

    enabled: bool = False
    pipelineFiles: dict[str, str] = {}


class TenantSpec(Model):
    displayName: str = ""
    gitRepoURL: str = ""
    """This is the URL of the tenant's configuration repository. The operator sets it for a managed one."""
    gitRepoRevision: str = ""
    globalGitRepoURL: str = ""
    """All tenants share this configuration repository."""
    globalGitRepoRevision: str = ""
    gitRepoTemplate: GitRepoTemplate | None = None
    deletionPolicy: DeletionPolicy = UNSET
    """This says what becomes of the repository when the tenant is deleted."""
    creationPolicy: CreationPolicy = UNSET
    """`Adopt` takes over a repository that exists already."""
    clusterTemplate: ClusterSpec | None = None
    """This fills the empty fields of the tenant's clusters. Its strings are Go templates."""
    compilePipeline: CompilePipelineSpec | None = None


class CompilePipelineStatus(Model):
    clusters: list[str] = []


class TenantStatus(Model):
    compilePipeline: CompilePipelineStatus | None = None


class Tenant(Resource):
    """A Tenant is an owner of clusters."""

    spec: TenantSpec = Field(default_factory=TenantSpec)
    status: TenantStatus = Field(default_factory=TenantStatus)


class TenantTemplate(Resource):
    """A TenantTemplate fills the empty fields of tenants, and of clusters that name it."""

    spec: TenantSpec = Field(default_factory=TenantSpec)


MODELS: dict[str, type[Resource]] = {"Tenant": Tenant, "Cluster": Cluster, "TenantTemplate": TenantTemplate}
