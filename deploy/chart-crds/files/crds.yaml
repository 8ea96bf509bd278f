# Generated from deploy/crds and deploy/controller by `./dev generate`. Do not edit.
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: activities.lieutenant-shim.dev
  spec:
    group: lieutenant-shim.dev
    names:
      kind: Activity
      plural: activities
      singular: activity
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .history[0].time
        name: Changed
        type: date
      - jsonPath: .history[0].user
        name: By
        type: string
      - jsonPath: .metadata.annotations.lieutenant-shim\.dev/last-seen
        name: Last Seen
        type: date
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: An Activity holds the recent changes of the tenant or cluster that owns it.
          properties:
            apiVersion:
              type: string
            history:
              description: The newest entry comes first.
              items:
                properties:
                  changes:
                    items:
                      properties:
                        field:
                          type: string
                        new:
                          x-kubernetes-preserve-unknown-fields: true
                        old:
                          x-kubernetes-preserve-unknown-fields: true
                        shortened:
                          description: Only the start of a long value is kept.
                          type: boolean
                      required:
                      - field
                      type: object
                    type: array
                  omitted:
                    description: There was no room for so many further changes.
                    type: integer
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                  version:
                    description: The write gave the object this resourceVersion.
                    type: string
                  via:
                    type: string
                required:
                - time
                - user
                - via
                - version
                - changes
                type: object
              type: array
            kind:
              type: string
            metadata:
              type: object
          type: object
      served: true
      storage: true
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: clusters.syn.tools
  spec:
    group: syn.tools
    names:
      kind: Cluster
      plural: clusters
      singular: cluster
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .spec.displayName
        name: Display Name
        type: string
      - jsonPath: .spec.tenantRef.name
        name: Tenant
        type: string
      - jsonPath: .metadata.labels.lieutenant-shim\.dev/template
        name: Template
        type: string
      - jsonPath: .metadata.annotations.lieutenant-shim\.dev/templates
        name: Templates
        type: string
      - jsonPath: .status.bootstrapToken.tokenValid
        name: Token Valid
        type: boolean
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: A Cluster is a Kubernetes cluster in a tenant's fleet.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                creationPolicy:
                  description: '`Adopt` takes over a repository that exists already.'
                  enum:
                  - Create
                  - Adopt
                  type: string
                deletionPolicy:
                  description: This says what becomes of the repository and the Vault secrets when the cluster is
                    deleted.
                  enum:
                  - Delete
                  - Retain
                  - Archive
                  type: string
                displayName:
                  type: string
                enableCompilePipeline:
                  description: This says whether the tenant's pipeline compiles this cluster's catalog.
                  type: boolean
                facts:
                  additionalProperties:
                    type: string
                  description: Commodore selects configuration by these facts, such as cloud, distribution and region.
                  type: object
                gitHostKeys:
                  description: These are the Git server's lines for known_hosts.
                  type: string
                gitRepoTemplate:
                  description: This says how the operator sets up the Git repository.
                  properties:
                    accessToken:
                      description: This asks for a project access token.
                      properties:
                        secretRef:
                          description: The operator keeps the token in this Secret.
                          type: string
                      type: object
                    apiSecretRef:
                      description: This Secret has the Git server's address and API token.
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                      type: object
                    ciVariables:
                      description: The repository's CI gets these variables.
                      items:
                        properties:
                          gitlabOptions:
                            properties:
                              description:
                                type: string
                              masked:
                                type: boolean
                              protected:
                                type: boolean
                              raw:
                                type: boolean
                            type: object
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ''
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                            type: object
                        required:
                        - name
                        type: object
                      type: array
                    creationPolicy:
                      description: '`Adopt` takes over a repository that exists already.'
                      enum:
                      - Create
                      - Adopt
                      type: string
                    deletionPolicy:
                      description: This says what becomes of the repository when its owner is deleted.
                      enum:
                      - Delete
                      - Retain
                      - Archive
                      type: string
                    deployKeys:
                      additionalProperties:
                        properties:
                          key:
                            type: string
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: These public SSH keys get access, each under a name.
                      type: object
                    displayName:
                      type: string
                    generatedDeployKeys:
                      additionalProperties:
                        properties:
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: The operator generates these SSH keys, each under a name.
                      type: object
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
                    templateFiles:
                      additionalProperties:
                        type: string
                      description: The operator commits these files, each at its path.
                      type: object
                  type: object
                gitRepoURL:
                  description: This is the URL of the catalog repository. The operator sets it for a managed one.
                  type: string
                globalGitRepoRevision:
                  description: This overrides the tenant's globalGitRepoRevision.
                  type: string
                tenantGitRepoRevision:
                  description: This overrides the tenant's gitRepoRevision.
                  type: string
                tenantRef:
                  description: The cluster belongs to this tenant.
                  properties:
                    name:
                      default: ''
                      type: string
                  type: object
                tokenLifeTime:
                  description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                  type: string
              type: object
            status:
              properties:
                bootstrapToken:
                  description: A bootstrap token lets one request fetch Steward's install manifests.
                  properties:
                    token:
                      type: string
                    tokenValid:
                      type: boolean
                    validUntil:
                      format: date-time
                      type: string
                  type: object
                compileMeta:
                  description: This says what Commodore last compiled the catalog from.
                  properties:
                    commodoreBuildInfo:
                      additionalProperties:
                        type: string
                      type: object
                    global:
                      properties:
                        gitSha:
                          type: string
                        path:
                          type: string
                        url:
                          type: string
                        version:
                          type: string
                      type: object
                    instances:
                      additionalProperties:
                        properties:
                          component:
                            type: string
                          gitSha:
                            type: string
                          path:
                            type: string
                          url:
                            type: string
                          version:
                            type: string
                        type: object
                      type: object
                    lastCompile:
                      format: date-time
                      type: string
                    packages:
                      additionalProperties:
                        properties:
                          gitSha:
                            type: string
                          path:
                            type: string
                          url:
                            type: string
                          version:
                            type: string
                        type: object
                      type: object
                    tenant:
                      properties:
                        gitSha:
                          type: string
                        path:
                          type: string
                        url:
                          type: string
                        version:
                          type: string
                      type: object
                  type: object
                facts:
                  additionalProperties:
                    type: string
                  description: Steward reports these facts, each value as JSON.
                  type: object
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: resourcetemplateinstances.lieutenant-shim.dev
  spec:
    group: lieutenant-shim.dev
    names:
      kind: ResourceTemplateInstance
      plural: resourcetemplateinstances
      shortNames:
      - rti
      singular: resourcetemplateinstance
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .spec.template
        name: Template
        type: string
      - jsonPath: .spec.owner.name
        name: Owner
        type: string
      - jsonPath: .status.state
        name: State
        type: string
      - jsonPath: .status.message
        name: Message
        type: string
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: An instance is the controller's record of one ResourceTemplate for one owner.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                owner:
                  properties:
                    kind:
                      enum:
                      - Tenant
                      - Cluster
                      - Fleet
                      type: string
                    name:
                      type: string
                    uid:
                      description: The instance belongs to the owner with this UID. Without one, it belongs to today's
                        owner.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                serviceAccountName:
                  description: This account removes the objects if the template is no longer there to say.
                  type: string
                template:
                  type: string
              required:
              - template
              - owner
              - serviceAccountName
              type: object
            status:
              properties:
                conditions:
                  description: The conditions are Ready, and Stalled while the instance has failed.
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      reason:
                        type: string
                      status:
                        enum:
                        - 'True'
                        - 'False'
                        - Unknown
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    - status
                    - reason
                    - message
                    - lastTransitionTime
                    type: object
                  type: array
                entries:
                  items:
                    properties:
                      message:
                        description: This says what the entry waits for, or why it failed or was skipped.
                        type: string
                      name:
                        type: string
                      state:
                        enum:
                        - Ready
                        - Skipped
                        - Waiting
                        - Failed
                        type: string
                      warning:
                        description: The API server warned of this when the entry last wrote.
                        type: string
                    required:
                    - name
                    - state
                    type: object
                  type: array
                inventory:
                  description: This lists every object that the instance may have made. Nothing else is ever deleted.
                  items:
                    properties:
                      apiVersion:
                        type: string
                      applied:
                        description: This is an opaque digest of the last apply. It is absent until the object is
                          known to have been made.
                        type: string
                      entry:
                        type: string
                      finished:
                        description: This opaque digest of a Job that has run keeps it from running again when its
                          TTL has removed it.
                        type: string
                      holdsRetained:
                        description: A retained object was left in this Namespace or under this CRD, which therefore
                          stays too.
                        type: boolean
                      kind:
                        type: string
                      leftover:
                        description: The object is no longer wanted, and stays because it holds data or a credential.
                        type: boolean
                      name:
                        type: string
                      namespace:
                        type: string
                      outcome:
                        description: An object that may go for good was last seen in this state. Without one, it
                          counts as Ready once it has gone.
                        enum:
                        - Ready
                        - Waiting
                        - Failed
                        type: string
                      patch:
                        description: The object is somebody else's, and only the patched fields are taken back.
                        type: boolean
                      prune:
                        description: A person has asked for this leftover to be deleted.
                        type: boolean
                      retain:
                        type: boolean
                      uid:
                        description: The object had this UID when it was last seen.
                        type: string
                      wave:
                        description: Higher waves are removed first.
                        type: integer
                    required:
                    - apiVersion
                    - kind
                    - name
                    - entry
                    - wave
                    type: object
                  type: array
                message:
                  type: string
                revoked:
                  description: A credential was last deleted at this time.
                  format: date-time
                  type: string
                state:
                  enum:
                  - Ready
                  - Waiting
                  - Failed
                  - Removing
                  - Leftover
                  - Suspended
                  type: string
                takesOverFrom:
                  description: These templates have objects that this instance wants. They remove nothing until
                    it is ready.
                  items:
                    type: string
                  type: array
                templateGeneration:
                  description: The status is about this generation of the template.
                  type: integer
              required:
              - state
              type: object
          required:
          - spec
          - status
          type: object
      served: true
      storage: true
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: resourcetemplates.lieutenant-shim.dev
  spec:
    group: lieutenant-shim.dev
    names:
      kind: ResourceTemplate
      plural: resourcetemplates
      singular: resourcetemplate
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .spec.owners.kind
        name: Owners
        type: string
      - jsonPath: .status.conditions[?(@.type=="Valid")].status
        name: Valid
        type: string
      - jsonPath: .status.conditions[?(@.type=="Ready")].status
        name: Ready
        type: string
      - jsonPath: .status.instances
        name: Instances
        type: integer
      - jsonPath: .status.waiting
        name: Waiting
        type: integer
      - jsonPath: .status.failed
        name: Failed
        type: integer
      - jsonPath: .status.leftovers
        name: Leftovers
        type: integer
      - jsonPath: .status.conditions[?(@.type=="Ready")].message
        name: Message
        type: string
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: A ResourceTemplate gives each of some tenants or clusters its own objects.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                owners:
                  description: These tenants or clusters in the namespace get the resources.
                  properties:
                    kind:
                      description: Fleet is one owner that stands for all tenants and clusters.
                      enum:
                      - Tenant
                      - Cluster
                      - Fleet
                      type: string
                    names:
                      description: Only the owners with these names are selected.
                      items:
                        type: string
                      type: array
                    selector:
                      description: A selector selects by labels. All that it says must hold.
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    whenTenantGone:
                      description: Remove, the default, prunes a cluster's resources while its tenant does not exist.
                        Keep goes on.
                      enum:
                      - Remove
                      - Keep
                      type: string
                  required:
                  - kind
                  type: object
                resources:
                  items:
                    properties:
                      applyPolicy:
                        description: |-
                          Always, the default, repairs the object. IfNotPresent only makes it again. Once does neither.

                          Patch sets these fields on an object that somebody else makes.
                        enum:
                        - Always
                        - IfNotPresent
                        - Once
                        - Patch
                        type: string
                      deletionPolicy:
                        description: |-
                          Delete is the default, except for an adopted object. A Namespace, a claim and a CRD must state it.

                          What holds data or a credential is deleted only with its owner, or by the annotation lieutenant-shim.dev/prune.
                        enum:
                        - Delete
                        - Retain
                        type: string
                      dependsOn:
                        description: These entries must be Ready or Skipped first, and .Resources holds them.
                        items:
                          type: string
                        type: array
                      forEach:
                        description: This Go template ends in `typed` and gives a list. Each item, .Each, gives
                          one object.
                        type: string
                      ifExists:
                        description: Adopt takes over an object that exists and belongs to no instance. Fail is
                          the default.
                        enum:
                        - Fail
                        - Adopt
                        type: string
                      ifImmutable:
                        description: Recreate deletes the object and makes it again when it cannot be changed. Fail
                          is the default.
                        enum:
                        - Fail
                        - Recreate
                        type: string
                      name:
                        description: dependsOn and .Resources know the entry by this name.
                        maxLength: 63
                        pattern: ^[A-Za-z][-A-Za-z0-9_]*$
                        type: string
                      object:
                        description: This manifest is applied. Its strings are Go templates.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      readyWhen:
                        description: This Go template gives true once the object, .Self, is ready.
                        type: string
                      related:
                        description: Related objects are looked up. Alone, they are waited for; with `object`, each
                          match gives one object.
                        properties:
                          apiVersion:
                            type: string
                          ifMissing:
                            description: Wait, the default, keeps what was made from them. Skip prunes it.
                            enum:
                            - Wait
                            - Skip
                            type: string
                          kind:
                            type: string
                          name:
                            description: A locator finds a name or a namespace by exactly one of template, reference
                              and selector.
                            properties:
                              reference:
                                description: A reference takes the text from the owner.
                                properties:
                                  path:
                                    description: This is a dotted path into the owner's manifest, with \. for a
                                      dot in a key.
                                    minLength: 1
                                    type: string
                                  regex:
                                    properties:
                                      pattern:
                                        description: The pattern is in RE2. A text that it does not match is an
                                          error.
                                        type: string
                                      replacement:
                                        description: This replaces each match; ${1} is the first group.
                                        type: string
                                    required:
                                    - pattern
                                    - replacement
                                    type: object
                                required:
                                - path
                                type: object
                              rewrite:
                                description: A rewrite gives the copy its name or namespace. It takes exactly one
                                  of regex and template.
                                properties:
                                  regex:
                                    properties:
                                      pattern:
                                        description: The pattern is in RE2. A text that it does not match is an
                                          error.
                                        type: string
                                      replacement:
                                        description: This replaces each match; ${1} is the first group.
                                        type: string
                                    required:
                                    - pattern
                                    - replacement
                                    type: object
                                  template:
                                    description: This is a Go template in which .Value is the found name.
                                    type: string
                                type: object
                              selector:
                                description: This selects by labels. Its values are Go templates.
                                properties:
                                  matchExpressions:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              template:
                                description: This Go template gives the text.
                                type: string
                            type: object
                          namespace:
                            description: A locator finds a name or a namespace by exactly one of template, reference
                              and selector.
                            properties:
                              reference:
                                description: A reference takes the text from the owner.
                                properties:
                                  path:
                                    description: This is a dotted path into the owner's manifest, with \. for a
                                      dot in a key.
                                    minLength: 1
                                    type: string
                                  regex:
                                    properties:
                                      pattern:
                                        description: The pattern is in RE2. A text that it does not match is an
                                          error.
                                        type: string
                                      replacement:
                                        description: This replaces each match; ${1} is the first group.
                                        type: string
                                    required:
                                    - pattern
                                    - replacement
                                    type: object
                                required:
                                - path
                                type: object
                              rewrite:
                                description: A rewrite gives the copy its name or namespace. It takes exactly one
                                  of regex and template.
                                properties:
                                  regex:
                                    properties:
                                      pattern:
                                        description: The pattern is in RE2. A text that it does not match is an
                                          error.
                                        type: string
                                      replacement:
                                        description: This replaces each match; ${1} is the first group.
                                        type: string
                                    required:
                                    - pattern
                                    - replacement
                                    type: object
                                  template:
                                    description: This is a Go template in which .Value is the found name.
                                    type: string
                                type: object
                              selector:
                                description: This selects by labels. Its values are Go templates.
                                properties:
                                  matchExpressions:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              template:
                                description: This Go template gives the text.
                                type: string
                            type: object
                        required:
                        - apiVersion
                        - kind
                        - name
                        type: object
                      when:
                        description: This Go template gives true or false. False skips the entry and prunes its
                          objects.
                        type: string
                    required:
                    - name
                    type: object
                  maxItems: 200
                  type: array
                serviceAccountName:
                  description: Every lookup and write impersonates this account in the template's namespace.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  type: string
                sortOrder:
                  description: These groups of kinds are applied in order. By default CRDs and Namespaces are first
                    and webhooks last.
                  items:
                    properties:
                      kinds:
                        description: '`*` stands for all kinds that no group lists.'
                        items:
                          type: string
                        type: array
                    required:
                    - kinds
                    type: object
                  type: array
                suspend:
                  description: This stops all writes to the objects. A template that is deleted meanwhile leaves
                    them behind.
                  type: boolean
              required:
              - owners
              - serviceAccountName
              - resources
              type: object
            status:
              properties:
                conditions:
                  description: The conditions are Valid and Ready, and Stalled while the template is invalid or
                    an instance has failed.
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      reason:
                        type: string
                      status:
                        enum:
                        - 'True'
                        - 'False'
                        - Unknown
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    - status
                    - reason
                    - message
                    - lastTransitionTime
                    type: object
                  type: array
                failed:
                  type: integer
                instances:
                  type: integer
                leftovers:
                  description: This many objects are no longer wanted, and stay because they hold data or a credential.
                  type: integer
                observedGeneration:
                  type: integer
                ready:
                  type: integer
                waiting:
                  description: This many instances are neither ready nor failed.
                  type: integer
              type: object
          required:
          - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: tenants.syn.tools
  spec:
    group: syn.tools
    names:
      kind: Tenant
      plural: tenants
      singular: tenant
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .spec.displayName
        name: Display Name
        type: string
      - jsonPath: .metadata.labels.lieutenant-shim\.dev/template
        name: Template
        type: string
      - jsonPath: .metadata.annotations.lieutenant-shim\.dev/templates
        name: Templates
        type: string
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: A Tenant is an owner of clusters.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                clusterTemplate:
                  description: This fills the empty fields of the tenant's clusters. Its strings are Go templates.
                  properties:
                    creationPolicy:
                      description: '`Adopt` takes over a repository that exists already.'
                      enum:
                      - Create
                      - Adopt
                      type: string
                    deletionPolicy:
                      description: This says what becomes of the repository and the Vault secrets when the cluster
                        is deleted.
                      enum:
                      - Delete
                      - Retain
                      - Archive
                      type: string
                    displayName:
                      type: string
                    enableCompilePipeline:
                      description: This says whether the tenant's pipeline compiles this cluster's catalog.
                      type: boolean
                    facts:
                      additionalProperties:
                        type: string
                      description: Commodore selects configuration by these facts, such as cloud, distribution and
                        region.
                      type: object
                    gitHostKeys:
                      description: These are the Git server's lines for known_hosts.
                      type: string
                    gitRepoTemplate:
                      description: This says how the operator sets up the Git repository.
                      properties:
                        accessToken:
                          description: This asks for a project access token.
                          properties:
                            secretRef:
                              description: The operator keeps the token in this Secret.
                              type: string
                          type: object
                        apiSecretRef:
                          description: This Secret has the Git server's address and API token.
                          properties:
                            name:
                              type: string
                            namespace:
                              type: string
                          type: object
                        ciVariables:
                          description: The repository's CI gets these variables.
                          items:
                            properties:
                              gitlabOptions:
                                properties:
                                  description:
                                    type: string
                                  masked:
                                    type: boolean
                                  protected:
                                    type: boolean
                                  raw:
                                    type: boolean
                                type: object
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                properties:
                                  secretKeyRef:
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        default: ''
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - key
                                    type: object
                                type: object
                            required:
                            - name
                            type: object
                          type: array
                        creationPolicy:
                          description: '`Adopt` takes over a repository that exists already.'
                          enum:
                          - Create
                          - Adopt
                          type: string
                        deletionPolicy:
                          description: This says what becomes of the repository when its owner is deleted.
                          enum:
                          - Delete
                          - Retain
                          - Archive
                          type: string
                        deployKeys:
                          additionalProperties:
                            properties:
                              key:
                                type: string
                              type:
                                type: string
                              writeAccess:
                                type: boolean
                            type: object
                          description: These public SSH keys get access, each under a name.
                          type: object
                        displayName:
                          type: string
                        generatedDeployKeys:
                          additionalProperties:
                            properties:
                              type:
                                type: string
                              writeAccess:
                                type: boolean
                            type: object
                          description: The operator generates these SSH keys, each under a name.
                          type: object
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
                        templateFiles:
                          additionalProperties:
                            type: string
                          description: The operator commits these files, each at its path.
                          type: object
                      type: object
                    gitRepoURL:
                      description: This is the URL of the catalog repository. The operator sets it for a managed
                        one.
                      type: string
                    globalGitRepoRevision:
                      description: This overrides the tenant's globalGitRepoRevision.
                      type: string
                    tenantGitRepoRevision:
                      description: This overrides the tenant's gitRepoRevision.
                      type: string
                    tenantRef:
                      description: The cluster belongs to this tenant.
                      properties:
                        name:
                          default: ''
                          type: string
                      type: object
                    tokenLifeTime:
                      description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                      type: string
                  type: object
                compilePipeline:
                  description: The CI pipeline in the tenant's repository compiles its clusters' catalogs.
                  properties:
                    enabled:
                      type: boolean
                    pipelineFiles:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                creationPolicy:
                  description: '`Adopt` takes over a repository that exists already.'
                  enum:
                  - Create
                  - Adopt
                  type: string
                deletionPolicy:
                  description: This says what becomes of the repository when the tenant is deleted.
                  enum:
                  - Delete
                  - Retain
                  - Archive
                  type: string
                displayName:
                  type: string
                gitRepoRevision:
                  type: string
                gitRepoTemplate:
                  description: This says how the operator sets up the Git repository.
                  properties:
                    accessToken:
                      description: This asks for a project access token.
                      properties:
                        secretRef:
                          description: The operator keeps the token in this Secret.
                          type: string
                      type: object
                    apiSecretRef:
                      description: This Secret has the Git server's address and API token.
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                      type: object
                    ciVariables:
                      description: The repository's CI gets these variables.
                      items:
                        properties:
                          gitlabOptions:
                            properties:
                              description:
                                type: string
                              masked:
                                type: boolean
                              protected:
                                type: boolean
                              raw:
                                type: boolean
                            type: object
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ''
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                            type: object
                        required:
                        - name
                        type: object
                      type: array
                    creationPolicy:
                      description: '`Adopt` takes over a repository that exists already.'
                      enum:
                      - Create
                      - Adopt
                      type: string
                    deletionPolicy:
                      description: This says what becomes of the repository when its owner is deleted.
                      enum:
                      - Delete
                      - Retain
                      - Archive
                      type: string
                    deployKeys:
                      additionalProperties:
                        properties:
                          key:
                            type: string
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: These public SSH keys get access, each under a name.
                      type: object
                    displayName:
                      type: string
                    generatedDeployKeys:
                      additionalProperties:
                        properties:
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: The operator generates these SSH keys, each under a name.
                      type: object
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
                    templateFiles:
                      additionalProperties:
                        type: string
                      description: The operator commits these files, each at its path.
                      type: object
                  type: object
                gitRepoURL:
                  description: This is the URL of the tenant's configuration repository. The operator sets it for
                    a managed one.
                  type: string
                globalGitRepoRevision:
                  type: string
                globalGitRepoURL:
                  description: All tenants share this configuration repository.
                  type: string
              type: object
            status:
              properties:
                compilePipeline:
                  properties:
                    clusters:
                      items:
                        type: string
                      type: array
                  type: object
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: tenanttemplates.syn.tools
  spec:
    group: syn.tools
    names:
      kind: TenantTemplate
      plural: tenanttemplates
      singular: tenanttemplate
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .metadata.annotations.lieutenant-shim\.dev/extends
        name: Extends
        type: string
      - jsonPath: .metadata.annotations.lieutenant-shim\.dev/description
        name: Description
        type: string
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: A TenantTemplate fills the empty fields of tenants, and of clusters that name it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                clusterTemplate:
                  description: This fills the empty fields of the tenant's clusters. Its strings are Go templates.
                  properties:
                    creationPolicy:
                      description: '`Adopt` takes over a repository that exists already.'
                      enum:
                      - Create
                      - Adopt
                      type: string
                    deletionPolicy:
                      description: This says what becomes of the repository and the Vault secrets when the cluster
                        is deleted.
                      enum:
                      - Delete
                      - Retain
                      - Archive
                      type: string
                    displayName:
                      type: string
                    enableCompilePipeline:
                      description: This says whether the tenant's pipeline compiles this cluster's catalog.
                      type: boolean
                    facts:
                      additionalProperties:
                        type: string
                      description: Commodore selects configuration by these facts, such as cloud, distribution and
                        region.
                      type: object
                    gitHostKeys:
                      description: These are the Git server's lines for known_hosts.
                      type: string
                    gitRepoTemplate:
                      description: This says how the operator sets up the Git repository.
                      properties:
                        accessToken:
                          description: This asks for a project access token.
                          properties:
                            secretRef:
                              description: The operator keeps the token in this Secret.
                              type: string
                          type: object
                        apiSecretRef:
                          description: This Secret has the Git server's address and API token.
                          properties:
                            name:
                              type: string
                            namespace:
                              type: string
                          type: object
                        ciVariables:
                          description: The repository's CI gets these variables.
                          items:
                            properties:
                              gitlabOptions:
                                properties:
                                  description:
                                    type: string
                                  masked:
                                    type: boolean
                                  protected:
                                    type: boolean
                                  raw:
                                    type: boolean
                                type: object
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                properties:
                                  secretKeyRef:
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        default: ''
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - key
                                    type: object
                                type: object
                            required:
                            - name
                            type: object
                          type: array
                        creationPolicy:
                          description: '`Adopt` takes over a repository that exists already.'
                          enum:
                          - Create
                          - Adopt
                          type: string
                        deletionPolicy:
                          description: This says what becomes of the repository when its owner is deleted.
                          enum:
                          - Delete
                          - Retain
                          - Archive
                          type: string
                        deployKeys:
                          additionalProperties:
                            properties:
                              key:
                                type: string
                              type:
                                type: string
                              writeAccess:
                                type: boolean
                            type: object
                          description: These public SSH keys get access, each under a name.
                          type: object
                        displayName:
                          type: string
                        generatedDeployKeys:
                          additionalProperties:
                            properties:
                              type:
                                type: string
                              writeAccess:
                                type: boolean
                            type: object
                          description: The operator generates these SSH keys, each under a name.
                          type: object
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
                        templateFiles:
                          additionalProperties:
                            type: string
                          description: The operator commits these files, each at its path.
                          type: object
                      type: object
                    gitRepoURL:
                      description: This is the URL of the catalog repository. The operator sets it for a managed
                        one.
                      type: string
                    globalGitRepoRevision:
                      description: This overrides the tenant's globalGitRepoRevision.
                      type: string
                    tenantGitRepoRevision:
                      description: This overrides the tenant's gitRepoRevision.
                      type: string
                    tenantRef:
                      description: The cluster belongs to this tenant.
                      properties:
                        name:
                          default: ''
                          type: string
                      type: object
                    tokenLifeTime:
                      description: A bootstrap token is good for so long, given as a Go duration. 24h if empty.
                      type: string
                  type: object
                compilePipeline:
                  description: The CI pipeline in the tenant's repository compiles its clusters' catalogs.
                  properties:
                    enabled:
                      type: boolean
                    pipelineFiles:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                creationPolicy:
                  description: '`Adopt` takes over a repository that exists already.'
                  enum:
                  - Create
                  - Adopt
                  type: string
                deletionPolicy:
                  description: This says what becomes of the repository when the tenant is deleted.
                  enum:
                  - Delete
                  - Retain
                  - Archive
                  type: string
                displayName:
                  type: string
                gitRepoRevision:
                  type: string
                gitRepoTemplate:
                  description: This says how the operator sets up the Git repository.
                  properties:
                    accessToken:
                      description: This asks for a project access token.
                      properties:
                        secretRef:
                          description: The operator keeps the token in this Secret.
                          type: string
                      type: object
                    apiSecretRef:
                      description: This Secret has the Git server's address and API token.
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                      type: object
                    ciVariables:
                      description: The repository's CI gets these variables.
                      items:
                        properties:
                          gitlabOptions:
                            properties:
                              description:
                                type: string
                              masked:
                                type: boolean
                              protected:
                                type: boolean
                              raw:
                                type: boolean
                            type: object
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ''
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                            type: object
                        required:
                        - name
                        type: object
                      type: array
                    creationPolicy:
                      description: '`Adopt` takes over a repository that exists already.'
                      enum:
                      - Create
                      - Adopt
                      type: string
                    deletionPolicy:
                      description: This says what becomes of the repository when its owner is deleted.
                      enum:
                      - Delete
                      - Retain
                      - Archive
                      type: string
                    deployKeys:
                      additionalProperties:
                        properties:
                          key:
                            type: string
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: These public SSH keys get access, each under a name.
                      type: object
                    displayName:
                      type: string
                    generatedDeployKeys:
                      additionalProperties:
                        properties:
                          type:
                            type: string
                          writeAccess:
                            type: boolean
                        type: object
                      description: The operator generates these SSH keys, each under a name.
                      type: object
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
                    templateFiles:
                      additionalProperties:
                        type: string
                      description: The operator commits these files, each at its path.
                      type: object
                  type: object
                gitRepoURL:
                  description: This is the URL of the tenant's configuration repository. The operator sets it for
                    a managed one.
                  type: string
                globalGitRepoRevision:
                  type: string
                globalGitRepoURL:
                  description: All tenants share this configuration repository.
                  type: string
              type: object
          type: object
      served: true
      storage: true
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    finalizers:
    - lieutenant-shim.dev/keep
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: lieutenant-shim-guard
  spec:
    failurePolicy: Fail
    matchConstraints:
      objectSelector:
        matchLabels:
          lieutenant-shim.dev/keep: 'true'
      resourceRules:
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - DELETE
        resources:
        - namespaces
      - apiGroups:
        - apiextensions.k8s.io
        apiVersions:
        - '*'
        operations:
        - DELETE
        resources:
        - customresourcedefinitions
    validations:
    - expression: 'false'
      message: this would delete the tenants, clusters or templates in it; if you mean that, first remove its label
        lieutenant-shim.dev/keep
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    finalizers:
    - lieutenant-shim.dev/keep
    labels:
      lieutenant-shim.dev/keep: 'true'
    name: lieutenant-shim-guard
  spec:
    policyName: lieutenant-shim-guard
    validationActions:
    - Deny
