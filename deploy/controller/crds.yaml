# Generated from lieutenant_shim/model by `./dev generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcetemplates.lieutenant-shim.dev
spec:
  group: lieutenant-shim.dev
  scope: Namespaced
  names:
    kind: ResourceTemplate
    plural: resourcetemplates
    singular: resourcetemplate
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Owners
      type: string
      jsonPath: .spec.owners.kind
    - name: Valid
      type: string
      jsonPath: .status.conditions[?(@.type=="Valid")].status
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Instances
      type: integer
      jsonPath: .status.instances
    - name: Waiting
      type: integer
      jsonPath: .status.waiting
    - name: Failed
      type: integer
      jsonPath: .status.failed
    - name: Leftovers
      type: integer
      jsonPath: .status.leftovers
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A ResourceTemplate gives each of some tenants or clusters its own objects.
        required:
        - spec
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          spec:
            required:
            - owners
            - serviceAccountName
            - resources
            type: object
            properties:
              owners:
                description: These tenants or clusters in the namespace get the resources.
                required:
                - kind
                type: object
                properties:
                  kind:
                    description: Fleet is one owner that stands for all tenants and clusters.
                    enum:
                    - Tenant
                    - Cluster
                    - Fleet
                    type: string
                  selector:
                    description: A selector selects by labels. All that it says must hold.
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties:
                          type: string
                      matchExpressions:
                        type: array
                        items:
                          required:
                          - key
                          - operator
                          type: object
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
                              type: array
                              items:
                                type: string
                  names:
                    type: array
                    description: Only the owners with these names are selected.
                    items:
                      type: string
                  whenTenantGone:
                    description: Remove, the default, prunes a cluster's resources while its tenant does not exist.
                      Keep goes on.
                    enum:
                    - Remove
                    - Keep
                    type: string
              serviceAccountName:
                description: Every lookup and write impersonates this account in the template's namespace.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              suspend:
                description: This stops all writes to the objects. A template that is deleted meanwhile leaves them
                  behind.
                type: boolean
              sortOrder:
                type: array
                description: These groups of kinds are applied in order. By default CRDs and Namespaces are first
                  and webhooks last.
                items:
                  required:
                  - kinds
                  type: object
                  properties:
                    kinds:
                      description: '`*` stands for all kinds that no group lists.'
                      type: array
                      items:
                        type: string
              resources:
                maxItems: 200
                type: array
                items:
                  required:
                  - name
                  type: object
                  properties:
                    name:
                      description: dependsOn and .Resources know the entry by this name.
                      maxLength: 63
                      pattern: ^[A-Za-z][-A-Za-z0-9_]*$
                      type: string
                    dependsOn:
                      description: These entries must be Ready or Skipped first, and .Resources holds them.
                      type: array
                      items:
                        type: string
                    when:
                      type: string
                      description: This Go template gives true or false. False skips the entry and prunes its objects.
                    forEach:
                      type: string
                      description: This Go template ends in `typed` and gives a list. Each item, .Each, gives one
                        object.
                    readyWhen:
                      type: string
                      description: This Go template gives true once the object, .Self, is ready.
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
                    ifExists:
                      description: Adopt takes over an object that exists and belongs to no instance. Fail is the
                        default.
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
                    deletionPolicy:
                      enum:
                      - Delete
                      - Retain
                      type: string
                      description: |-
                        Delete is the default, except for an adopted object. A Namespace, a claim and a CRD must state it.

                        What holds data or a credential is deleted only with its owner, or by the annotation lieutenant-shim.dev/prune.
                    related:
                      description: Related objects are looked up. Alone, they are waited for; with `object`, each
                        match gives one object.
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        namespace:
                          description: A locator finds a name or a namespace by exactly one of template, reference
                            and selector.
                          type: object
                          properties:
                            template:
                              type: string
                              description: This Go template gives the text.
                            reference:
                              description: A reference takes the text from the owner.
                              required:
                              - path
                              type: object
                              properties:
                                path:
                                  description: This is a dotted path into the owner's manifest, with \. for a dot
                                    in a key.
                                  minLength: 1
                                  type: string
                                regex:
                                  required:
                                  - pattern
                                  - replacement
                                  type: object
                                  properties:
                                    pattern:
                                      description: The pattern is in RE2. A text that it does not match is an error.
                                      type: string
                                    replacement:
                                      description: This replaces each match; ${1} is the first group.
                                      type: string
                            selector:
                              description: This selects by labels. Its values are Go templates.
                              type: object
                              properties:
                                matchLabels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                matchExpressions:
                                  type: array
                                  items:
                                    required:
                                    - key
                                    - operator
                                    type: object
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
                                        type: array
                                        items:
                                          type: string
                            rewrite:
                              description: A rewrite gives the copy its name or namespace. It takes exactly one
                                of regex and template.
                              type: object
                              properties:
                                regex:
                                  required:
                                  - pattern
                                  - replacement
                                  type: object
                                  properties:
                                    pattern:
                                      description: The pattern is in RE2. A text that it does not match is an error.
                                      type: string
                                    replacement:
                                      description: This replaces each match; ${1} is the first group.
                                      type: string
                                template:
                                  type: string
                                  description: This is a Go template in which .Value is the found name.
                        name:
                          description: A locator finds a name or a namespace by exactly one of template, reference
                            and selector.
                          type: object
                          properties:
                            template:
                              type: string
                              description: This Go template gives the text.
                            reference:
                              description: A reference takes the text from the owner.
                              required:
                              - path
                              type: object
                              properties:
                                path:
                                  description: This is a dotted path into the owner's manifest, with \. for a dot
                                    in a key.
                                  minLength: 1
                                  type: string
                                regex:
                                  required:
                                  - pattern
                                  - replacement
                                  type: object
                                  properties:
                                    pattern:
                                      description: The pattern is in RE2. A text that it does not match is an error.
                                      type: string
                                    replacement:
                                      description: This replaces each match; ${1} is the first group.
                                      type: string
                            selector:
                              description: This selects by labels. Its values are Go templates.
                              type: object
                              properties:
                                matchLabels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                matchExpressions:
                                  type: array
                                  items:
                                    required:
                                    - key
                                    - operator
                                    type: object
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
                                        type: array
                                        items:
                                          type: string
                            rewrite:
                              description: A rewrite gives the copy its name or namespace. It takes exactly one
                                of regex and template.
                              type: object
                              properties:
                                regex:
                                  required:
                                  - pattern
                                  - replacement
                                  type: object
                                  properties:
                                    pattern:
                                      description: The pattern is in RE2. A text that it does not match is an error.
                                      type: string
                                    replacement:
                                      description: This replaces each match; ${1} is the first group.
                                      type: string
                                template:
                                  type: string
                                  description: This is a Go template in which .Value is the found name.
                        ifMissing:
                          description: Wait, the default, keeps what was made from them. Skip prunes it.
                          enum:
                          - Wait
                          - Skip
                          type: string
                    object:
                      type: object
                      description: This manifest is applied. Its strings are Go templates.
                      x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            properties:
              observedGeneration:
                type: integer
              conditions:
                description: The conditions are Valid and Ready, and Stalled while the template is invalid or an
                  instance has failed.
                type: array
                items:
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      format: date-time
                      type: string
              instances:
                type: integer
              ready:
                type: integer
              waiting:
                description: This many instances are neither ready nor failed.
                type: integer
              failed:
                type: integer
              leftovers:
                description: This many objects are no longer wanted, and stay because they hold data or a credential.
                type: integer
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcetemplateinstances.lieutenant-shim.dev
spec:
  group: lieutenant-shim.dev
  scope: Namespaced
  names:
    kind: ResourceTemplateInstance
    plural: resourcetemplateinstances
    singular: resourcetemplateinstance
    shortNames:
    - rti
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Template
      type: string
      jsonPath: .spec.template
    - name: Owner
      type: string
      jsonPath: .spec.owner.name
    - name: State
      type: string
      jsonPath: .status.state
    - name: Message
      type: string
      jsonPath: .status.message
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: An instance is the controller's record of one ResourceTemplate for one owner.
        required:
        - spec
        - status
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          spec:
            required:
            - template
            - owner
            - serviceAccountName
            type: object
            properties:
              template:
                type: string
              owner:
                required:
                - kind
                - name
                type: object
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
              serviceAccountName:
                description: This account removes the objects if the template is no longer there to say.
                type: string
          status:
            required:
            - state
            type: object
            properties:
              state:
                enum:
                - Ready
                - Waiting
                - Failed
                - Removing
                - Leftover
                - Suspended
                type: string
              message:
                type: string
              templateGeneration:
                description: The status is about this generation of the template.
                type: integer
              conditions:
                description: The conditions are Ready, and Stalled while the instance has failed.
                type: array
                items:
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      format: date-time
                      type: string
              entries:
                type: array
                items:
                  required:
                  - name
                  - state
                  type: object
                  properties:
                    name:
                      type: string
                    state:
                      enum:
                      - Ready
                      - Skipped
                      - Waiting
                      - Failed
                      type: string
                    message:
                      description: This says what the entry waits for, or why it failed or was skipped.
                      type: string
                    warning:
                      description: The API server warned of this when the entry last wrote.
                      type: string
              inventory:
                description: This lists every object that the instance may have made. Nothing else is ever deleted.
                type: array
                items:
                  required:
                  - apiVersion
                  - kind
                  - name
                  - entry
                  - wave
                  type: object
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    namespace:
                      type: string
                    name:
                      type: string
                    entry:
                      type: string
                    wave:
                      description: Higher waves are removed first.
                      type: integer
                    retain:
                      type: boolean
                    applied:
                      description: This is an opaque digest of the last apply. It is absent until the object is
                        known to have been made.
                      type: string
                    patch:
                      description: The object is somebody else's, and only the patched fields are taken back.
                      type: boolean
                    outcome:
                      enum:
                      - Ready
                      - Waiting
                      - Failed
                      type: string
                      description: An object that may go for good was last seen in this state. Without one, it counts
                        as Ready once it has gone.
                    finished:
                      description: This opaque digest of a Job that has run keeps it from running again when its
                        TTL has removed it.
                      type: string
                    uid:
                      description: The object had this UID when it was last seen.
                      type: string
                    leftover:
                      description: The object is no longer wanted, and stays because it holds data or a credential.
                      type: boolean
                    prune:
                      description: A person has asked for this leftover to be deleted.
                      type: boolean
                    holdsRetained:
                      description: A retained object was left in this Namespace or under this CRD, which therefore
                        stays too.
                      type: boolean
              takesOverFrom:
                description: These templates have objects that this instance wants. They remove nothing until it
                  is ready.
                type: array
                items:
                  type: string
              revoked:
                format: date-time
                type: string
                description: A credential was last deleted at this time.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: activities.lieutenant-shim.dev
spec:
  group: lieutenant-shim.dev
  scope: Namespaced
  names:
    kind: Activity
    plural: activities
    singular: activity
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Changed
      type: date
      jsonPath: .history[0].time
    - name: By
      type: string
      jsonPath: .history[0].user
    - name: Last Seen
      type: date
      jsonPath: .metadata.annotations.lieutenant-shim\.dev/last-seen
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: An Activity holds the recent changes of the tenant or cluster that owns it.
        type: object
        properties:
          kind:
            type: string
          apiVersion:
            type: string
          metadata:
            type: object
          history:
            description: The newest entry comes first.
            type: array
            items:
              required:
              - time
              - user
              - via
              - version
              - changes
              type: object
              properties:
                time:
                  format: date-time
                  type: string
                user:
                  type: string
                via:
                  type: string
                version:
                  description: The write gave the object this resourceVersion.
                  type: string
                changes:
                  type: array
                  items:
                    required:
                    - field
                    type: object
                    properties:
                      field:
                        type: string
                      old:
                        x-kubernetes-preserve-unknown-fields: true
                      new:
                        x-kubernetes-preserve-unknown-fields: true
                      shortened:
                        description: Only the start of a long value is kept.
                        type: boolean
                omitted:
                  description: There was no room for so many further changes.
                  type: integer
