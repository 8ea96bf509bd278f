# Generated from lieutenant_shim/model by `./dev generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenants.syn.tools
spec:
  group: syn.tools
  scope: Namespaced
  names:
    kind: Tenant
    plural: tenants
    singular: tenant
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Display Name
      type: string
      jsonPath: .spec.displayName
    - name: Template
      type: string
      jsonPath: .metadata.labels.lieutenant-shim\.dev/template
    - name: Templates
      type: string
      jsonPath: .metadata.annotations.lieutenant-shim\.dev/templates
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A Tenant is an owner of clusters.
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          spec:
            type: object
            properties:
              displayName:
                type: string
              gitRepoURL:
                description: This is the URL of the tenant's configuration repository. The operator sets it for
                  a managed one.
                type: string
              gitRepoRevision:
                type: string
              globalGitRepoURL:
                description: All tenants share this configuration repository.
                type: string
              globalGitRepoRevision:
                type: string
              gitRepoTemplate:
                description: This says how the operator sets up the Git repository.
                type: object
                properties:
                  apiSecretRef:
                    type: object
                    description: This Secret has the Git server's address and API token.
                    properties:
                      name:
                        type: string
                      namespace:
                        type: string
                  deployKeys:
                    description: These public SSH keys get access, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        key:
                          type: string
                        writeAccess:
                          type: boolean
                  generatedDeployKeys:
                    description: The operator generates these SSH keys, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        writeAccess:
                          type: boolean
                  path:
                    description: This group holds the repository.
                    type: string
                  repoName:
                    description: The repository has this name within its group.
                    type: string
                  repoType:
                    description: '`unmanaged` keeps the operator away from the repository.'
                    enum:
                    - auto
                    - unmanaged
                    type: string
                  displayName:
                    type: string
                  templateFiles:
                    description: The operator commits these files, each at its path.
                    type: object
                    additionalProperties:
                      type: string
                  deletionPolicy:
                    description: This says what becomes of the repository when its owner is deleted.
                    enum:
                    - Delete
                    - Retain
                    - Archive
                    type: string
                  creationPolicy:
                    description: '`Adopt` takes over a repository that exists already.'
                    enum:
                    - Create
                    - Adopt
                    type: string
                  accessToken:
                    type: object
                    description: This asks for a project access token.
                    properties:
                      secretRef:
                        description: The operator keeps the token in this Secret.
                        type: string
                  ciVariables:
                    description: The repository's CI gets these variables.
                    type: array
                    items:
                      required:
                      - name
                      type: object
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          type: object
                          properties:
                            secretKeyRef:
                              required:
                              - key
                              type: object
                              properties:
                                name:
                                  type: string
                                  default: ''
                                key:
                                  type: string
                                optional:
                                  type: boolean
                        gitlabOptions:
                          type: object
                          properties:
                            description:
                              type: string
                            protected:
                              type: boolean
                            masked:
                              type: boolean
                            raw:
                              type: boolean
              deletionPolicy:
                description: This says what becomes of the repository when the tenant is deleted.
                enum:
                - Delete
                - Retain
                - Archive
                type: string
              creationPolicy:
                description: '`Adopt` takes over a repository that exists already.'
                enum:
                - Create
                - Adopt
                type: string
              clusterTemplate:
                type: object
                description: This fills the empty fields of the tenant's clusters. Its strings are Go templates.
                properties:
                  displayName:
                    type: string
                  gitRepoURL:
                    description: This is the URL of the catalog repository. The operator sets it for a managed one.
                    type: string
                  gitHostKeys:
                    description: These are the Git server's lines for known_hosts.
                    type: string
                  gitRepoTemplate:
                    description: This says how the operator sets up the Git repository.
                    type: object
                    properties:
                      apiSecretRef:
                        type: object
                        description: This Secret has the Git server's address and API token.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                      deployKeys:
                        description: These public SSH keys get access, each under a name.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            type:
                              type: string
                            key:
                              type: string
                            writeAccess:
                              type: boolean
                      generatedDeployKeys:
                        description: The operator generates these SSH keys, each under a name.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            type:
                              type: string
                            writeAccess:
                              type: boolean
                      path:
                        description: This group holds the repository.
                        type: string
                      repoName:
                        description: The repository has this name within its group.
                        type: string
                      repoType:
                        description: '`unmanaged` keeps the operator away from the repository.'
                        enum:
                        - auto
                        - unmanaged
                        type: string
                      displayName:
                        type: string
                      templateFiles:
                        description: The operator commits these files, each at its path.
                        type: object
                        additionalProperties:
                          type: string
                      deletionPolicy:
                        description: This says what becomes of the repository when its owner is deleted.
                        enum:
                        - Delete
                        - Retain
                        - Archive
                        type: string
                      creationPolicy:
                        description: '`Adopt` takes over a repository that exists already.'
                        enum:
                        - Create
                        - Adopt
                        type: string
                      accessToken:
                        type: object
                        description: This asks for a project access token.
                        properties:
                          secretRef:
                            description: The operator keeps the token in this Secret.
                            type: string
                      ciVariables:
                        description: The repository's CI gets these variables.
                        type: array
                        items:
                          required:
                          - name
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              type: object
                              properties:
                                secretKeyRef:
                                  required:
                                  - key
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      default: ''
                                    key:
                                      type: string
                                    optional:
                                      type: boolean
                            gitlabOptions:
                              type: object
                              properties:
                                description:
                                  type: string
                                protected:
                                  type: boolean
                                masked:
                                  type: boolean
                                raw:
                                  type: boolean
                  tenantRef:
                    type: object
                    description: The cluster belongs to this tenant.
                    properties:
                      name:
                        type: string
                        default: ''
                  tenantGitRepoRevision:
                    description: This overrides the tenant's gitRepoRevision.
                    type: string
                  globalGitRepoRevision:
                    description: This overrides the tenant's globalGitRepoRevision.
                    type: string
                  tokenLifeTime:
                    description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                    type: string
                  facts:
                    description: Commodore selects configuration by these facts, such as cloud, distribution and
                      region.
                    type: object
                    additionalProperties:
                      type: string
                  deletionPolicy:
                    description: This says what becomes of the repository and the Vault secrets when the cluster
                      is deleted.
                    enum:
                    - Delete
                    - Retain
                    - Archive
                    type: string
                  creationPolicy:
                    description: '`Adopt` takes over a repository that exists already.'
                    enum:
                    - Create
                    - Adopt
                    type: string
                  enableCompilePipeline:
                    description: This says whether the tenant's pipeline compiles this cluster's catalog.
                    type: boolean
              compilePipeline:
                description: The CI pipeline in the tenant's repository compiles its clusters' catalogs.
                type: object
                properties:
                  enabled:
                    type: boolean
                  pipelineFiles:
                    type: object
                    additionalProperties:
                      type: string
          status:
            type: object
            properties:
              compilePipeline:
                type: object
                properties:
                  clusters:
                    type: array
                    items:
                      type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.syn.tools
spec:
  group: syn.tools
  scope: Namespaced
  names:
    kind: Cluster
    plural: clusters
    singular: cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Display Name
      type: string
      jsonPath: .spec.displayName
    - name: Tenant
      type: string
      jsonPath: .spec.tenantRef.name
    - name: Template
      type: string
      jsonPath: .metadata.labels.lieutenant-shim\.dev/template
    - name: Templates
      type: string
      jsonPath: .metadata.annotations.lieutenant-shim\.dev/templates
    - name: Token Valid
      type: boolean
      jsonPath: .status.bootstrapToken.tokenValid
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A Cluster is a Kubernetes cluster in a tenant's fleet.
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          spec:
            type: object
            properties:
              displayName:
                type: string
              gitRepoURL:
                description: This is the URL of the catalog repository. The operator sets it for a managed one.
                type: string
              gitHostKeys:
                description: These are the Git server's lines for known_hosts.
                type: string
              gitRepoTemplate:
                description: This says how the operator sets up the Git repository.
                type: object
                properties:
                  apiSecretRef:
                    type: object
                    description: This Secret has the Git server's address and API token.
                    properties:
                      name:
                        type: string
                      namespace:
                        type: string
                  deployKeys:
                    description: These public SSH keys get access, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        key:
                          type: string
                        writeAccess:
                          type: boolean
                  generatedDeployKeys:
                    description: The operator generates these SSH keys, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        writeAccess:
                          type: boolean
                  path:
                    description: This group holds the repository.
                    type: string
                  repoName:
                    description: The repository has this name within its group.
                    type: string
                  repoType:
                    description: '`unmanaged` keeps the operator away from the repository.'
                    enum:
                    - auto
                    - unmanaged
                    type: string
                  displayName:
                    type: string
                  templateFiles:
                    description: The operator commits these files, each at its path.
                    type: object
                    additionalProperties:
                      type: string
                  deletionPolicy:
                    description: This says what becomes of the repository when its owner is deleted.
                    enum:
                    - Delete
                    - Retain
                    - Archive
                    type: string
                  creationPolicy:
                    description: '`Adopt` takes over a repository that exists already.'
                    enum:
                    - Create
                    - Adopt
                    type: string
                  accessToken:
                    type: object
                    description: This asks for a project access token.
                    properties:
                      secretRef:
                        description: The operator keeps the token in this Secret.
                        type: string
                  ciVariables:
                    description: The repository's CI gets these variables.
                    type: array
                    items:
                      required:
                      - name
                      type: object
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          type: object
                          properties:
                            secretKeyRef:
                              required:
                              - key
                              type: object
                              properties:
                                name:
                                  type: string
                                  default: ''
                                key:
                                  type: string
                                optional:
                                  type: boolean
                        gitlabOptions:
                          type: object
                          properties:
                            description:
                              type: string
                            protected:
                              type: boolean
                            masked:
                              type: boolean
                            raw:
                              type: boolean
              tenantRef:
                type: object
                description: The cluster belongs to this tenant.
                properties:
                  name:
                    type: string
                    default: ''
              tenantGitRepoRevision:
                description: This overrides the tenant's gitRepoRevision.
                type: string
              globalGitRepoRevision:
                description: This overrides the tenant's globalGitRepoRevision.
                type: string
              tokenLifeTime:
                description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                type: string
              facts:
                description: Commodore selects configuration by these facts, such as cloud, distribution and region.
                type: object
                additionalProperties:
                  type: string
              deletionPolicy:
                description: This says what becomes of the repository and the Vault secrets when the cluster is
                  deleted.
                enum:
                - Delete
                - Retain
                - Archive
                type: string
              creationPolicy:
                description: '`Adopt` takes over a repository that exists already.'
                enum:
                - Create
                - Adopt
                type: string
              enableCompilePipeline:
                description: This says whether the tenant's pipeline compiles this cluster's catalog.
                type: boolean
          status:
            type: object
            properties:
              bootstrapToken:
                description: A bootstrap token lets one request fetch Steward's install manifests.
                type: object
                properties:
                  token:
                    type: string
                  validUntil:
                    format: date-time
                    type: string
                  tokenValid:
                    type: boolean
              facts:
                description: Steward reports these facts, each value as JSON.
                type: object
                additionalProperties:
                  type: string
              compileMeta:
                description: This says what Commodore last compiled the catalog from.
                type: object
                properties:
                  lastCompile:
                    format: date-time
                    type: string
                  commodoreBuildInfo:
                    type: object
                    additionalProperties:
                      type: string
                  global:
                    type: object
                    properties:
                      url:
                        type: string
                      gitSha:
                        type: string
                      version:
                        type: string
                      path:
                        type: string
                  tenant:
                    type: object
                    properties:
                      url:
                        type: string
                      gitSha:
                        type: string
                      version:
                        type: string
                      path:
                        type: string
                  packages:
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        url:
                          type: string
                        gitSha:
                          type: string
                        version:
                          type: string
                        path:
                          type: string
                  instances:
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        url:
                          type: string
                        gitSha:
                          type: string
                        version:
                          type: string
                        path:
                          type: string
                        component:
                          type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenanttemplates.syn.tools
spec:
  group: syn.tools
  scope: Namespaced
  names:
    kind: TenantTemplate
    plural: tenanttemplates
    singular: tenanttemplate
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Extends
      type: string
      jsonPath: .metadata.annotations.lieutenant-shim\.dev/extends
    - name: Description
      type: string
      jsonPath: .metadata.annotations.lieutenant-shim\.dev/description
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A TenantTemplate fills the empty fields of tenants, and of clusters that name it.
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          spec:
            type: object
            properties:
              displayName:
                type: string
              gitRepoURL:
                description: This is the URL of the tenant's configuration repository. The operator sets it for
                  a managed one.
                type: string
              gitRepoRevision:
                type: string
              globalGitRepoURL:
                description: All tenants share this configuration repository.
                type: string
              globalGitRepoRevision:
                type: string
              gitRepoTemplate:
                description: This says how the operator sets up the Git repository.
                type: object
                properties:
                  apiSecretRef:
                    type: object
                    description: This Secret has the Git server's address and API token.
                    properties:
                      name:
                        type: string
                      namespace:
                        type: string
                  deployKeys:
                    description: These public SSH keys get access, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        key:
                          type: string
                        writeAccess:
                          type: boolean
                  generatedDeployKeys:
                    description: The operator generates these SSH keys, each under a name.
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        type:
                          type: string
                        writeAccess:
                          type: boolean
                  path:
                    description: This group holds the repository.
                    type: string
                  repoName:
                    description: The repository has this name within its group.
                    type: string
                  repoType:
                    description: '`unmanaged` keeps the operator away from the repository.'
                    enum:
                    - auto
                    - unmanaged
                    type: string
                  displayName:
                    type: string
                  templateFiles:
                    description: The operator commits these files, each at its path.
                    type: object
                    additionalProperties:
                      type: string
                  deletionPolicy:
                    description: This says what becomes of the repository when its owner is deleted.
                    enum:
                    - Delete
                    - Retain
                    - Archive
                    type: string
                  creationPolicy:
                    description: '`Adopt` takes over a repository that exists already.'
                    enum:
                    - Create
                    - Adopt
                    type: string
                  accessToken:
                    type: object
                    description: This asks for a project access token.
                    properties:
                      secretRef:
                        description: The operator keeps the token in this Secret.
                        type: string
                  ciVariables:
                    description: The repository's CI gets these variables.
                    type: array
                    items:
                      required:
                      - name
                      type: object
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          type: object
                          properties:
                            secretKeyRef:
                              required:
                              - key
                              type: object
                              properties:
                                name:
                                  type: string
                                  default: ''
                                key:
                                  type: string
                                optional:
                                  type: boolean
                        gitlabOptions:
                          type: object
                          properties:
                            description:
                              type: string
                            protected:
                              type: boolean
                            masked:
                              type: boolean
                            raw:
                              type: boolean
              deletionPolicy:
                description: This says what becomes of the repository when the tenant is deleted.
                enum:
                - Delete
                - Retain
                - Archive
                type: string
              creationPolicy:
                description: '`Adopt` takes over a repository that exists already.'
                enum:
                - Create
                - Adopt
                type: string
              clusterTemplate:
                type: object
                description: This fills the empty fields of the tenant's clusters. Its strings are Go templates.
                properties:
                  displayName:
                    type: string
                  gitRepoURL:
                    description: This is the URL of the catalog repository. The operator sets it for a managed one.
                    type: string
                  gitHostKeys:
                    description: These are the Git server's lines for known_hosts.
                    type: string
                  gitRepoTemplate:
                    description: This says how the operator sets up the Git repository.
                    type: object
                    properties:
                      apiSecretRef:
                        type: object
                        description: This Secret has the Git server's address and API token.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                      deployKeys:
                        description: These public SSH keys get access, each under a name.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            type:
                              type: string
                            key:
                              type: string
                            writeAccess:
                              type: boolean
                      generatedDeployKeys:
                        description: The operator generates these SSH keys, each under a name.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            type:
                              type: string
                            writeAccess:
                              type: boolean
                      path:
                        description: This group holds the repository.
                        type: string
                      repoName:
                        description: The repository has this name within its group.
                        type: string
                      repoType:
                        description: '`unmanaged` keeps the operator away from the repository.'
                        enum:
                        - auto
                        - unmanaged
                        type: string
                      displayName:
                        type: string
                      templateFiles:
                        description: The operator commits these files, each at its path.
                        type: object
                        additionalProperties:
                          type: string
                      deletionPolicy:
                        description: This says what becomes of the repository when its owner is deleted.
                        enum:
                        - Delete
                        - Retain
                        - Archive
                        type: string
                      creationPolicy:
                        description: '`Adopt` takes over a repository that exists already.'
                        enum:
                        - Create
                        - Adopt
                        type: string
                      accessToken:
                        type: object
                        description: This asks for a project access token.
                        properties:
                          secretRef:
                            description: The operator keeps the token in this Secret.
                            type: string
                      ciVariables:
                        description: The repository's CI gets these variables.
                        type: array
                        items:
                          required:
                          - name
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              type: object
                              properties:
                                secretKeyRef:
                                  required:
                                  - key
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      default: ''
                                    key:
                                      type: string
                                    optional:
                                      type: boolean
                            gitlabOptions:
                              type: object
                              properties:
                                description:
                                  type: string
                                protected:
                                  type: boolean
                                masked:
                                  type: boolean
                                raw:
                                  type: boolean
                  tenantRef:
                    type: object
                    description: The cluster belongs to this tenant.
                    properties:
                      name:
                        type: string
                        default: ''
                  tenantGitRepoRevision:
                    description: This overrides the tenant's gitRepoRevision.
                    type: string
                  globalGitRepoRevision:
                    description: This overrides the tenant's globalGitRepoRevision.
                    type: string
                  tokenLifeTime:
                    description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                    type: string
                  facts:
                    description: Commodore selects configuration by these facts, such as cloud, distribution and
                      region.
                    type: object
                    additionalProperties:
                      type: string
                  deletionPolicy:
                    description: This says what becomes of the repository and the Vault secrets when the cluster
                      is deleted.
                    enum:
                    - Delete
                    - Retain
                    - Archive
                    type: string
                  creationPolicy:
                    description: '`Adopt` takes over a repository that exists already.'
                    enum:
                    - Create
                    - Adopt
                    type: string
                  enableCompilePipeline:
                    description: This says whether the tenant's pipeline compiles this cluster's catalog.
                    type: boolean
              compilePipeline:
                description: The CI pipeline in the tenant's repository compiles its clusters' catalogs.
                type: object
                properties:
                  enabled:
                    type: boolean
                  pipelineFiles:
                    type: object
                    additionalProperties:
                      type: string
