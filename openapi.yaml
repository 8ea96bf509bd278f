openapi: 3.0.3
info:
  title: lieutenant-shim
  version: set when served
  description: |
    Tenants and their Kubernetes clusters, for Project Syn. New objects are filled from TenantTemplates before they
    are stored.

    A successful answer may carry `Warning: 299 - "..."` headers. Answers hold no null: a field that is not set is
    left out. An unknown field, parameter or value is a 400.
  license: {name: BSD-3-Clause}
servers:
  - url: /
security:
  - bearer: []
tags:
  - name: tenants
  - name: clusters
  - name: templates
  - name: system

paths:
  /tenants:
    get:
      tags: [tenants]
      operationId: listTenants
      summary: List the tenants
      parameters: &list
        - $ref: '#/components/parameters/tenant'
        - $ref: '#/components/parameters/cluster'
        - $ref: '#/components/parameters/template'
        - $ref: '#/components/parameters/fact'
        - $ref: '#/components/parameters/labelSelector'
        - {name: sort_by, in: query, schema: {type: string, enum: [id, tenant, displayName], default: id}}
      responses:
        '200':
          description: The tenants.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Tenant'}}
        default: {$ref: '#/components/responses/Error'}
    post:
      tags: [tenants]
      operationId: createTenant
      summary: Create a tenant
      description: >-
        The tenant needs a repository, from `gitRepo.url` or from a template. An id that still has the complete clusters
        of an earlier tenant is a 409, unless the annotation `lieutenant-shim.dev/take-over` is `true`.
      parameters: &write
        - $ref: '#/components/parameters/dryRun'
        - $ref: '#/components/parameters/view'
      requestBody: {$ref: '#/components/requestBodies/Tenant'}
      responses:
        '201': {$ref: '#/components/responses/Tenant'}
        default: {$ref: '#/components/responses/Error'}

  /tenants/{id}:
    parameters:
      - $ref: '#/components/parameters/tenantId'
    get:
      tags: [tenants]
      operationId: getTenant
      summary: Get a tenant
      parameters:
        - $ref: '#/components/parameters/view'
      responses:
        '200': {$ref: '#/components/responses/Tenant'}
        default: {$ref: '#/components/responses/Error'}
    patch:
      tags: [tenants]
      operationId: updateTenant
      summary: Change some of a tenant's fields
      description: A JSON merge patch (RFC 7396). Null removes a key.
      parameters: &change
        - $ref: '#/components/parameters/dryRun'
        - $ref: '#/components/parameters/view'
        - $ref: '#/components/parameters/ifMatch'
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/TenantInput'}
            example: {displayName: Acme Corp.}
      responses:
        '200': {$ref: '#/components/responses/Tenant'}
        default: {$ref: '#/components/responses/Error'}
    put:
      tags: [tenants]
      operationId: putTenant
      summary: Replace a tenant's fields, or create it
      description: &put >-
        An own field that the body leaves out goes, and the templates' value takes its place. What templates filled
        stays, and so does whatever this API cannot show. Unless the body names them, it also keeps the templates, the
        labels, the members of `gitRepo`, the delete protection, our annotations and the fact `lieutenant-instance`.
      parameters: *change
      requestBody: {$ref: '#/components/requestBodies/Tenant'}
      responses:
        '200': {$ref: '#/components/responses/Tenant'}
        '201': {$ref: '#/components/responses/Tenant'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      tags: [tenants]
      operationId: deleteTenant
      summary: Delete a tenant
      description: Refused as a cluster's deletion is, and with 409 while the tenant has clusters, unless they go too.
      parameters:
        - $ref: '#/components/parameters/ifMatch'
        - $ref: '#/components/parameters/dryRun'
        - name: cascade
          in: query
          description: Delete its clusters first. Nothing is deleted if one is protected or may not be deleted.
          schema: {type: boolean, default: false}
      responses:
        '200':
          description: What a cascade deleted, or in a dry run would delete.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Deleted'}
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Error'}

  /tenants/{id}/history:
    get:
      tags: [tenants]
      operationId: getTenantHistory
      summary: See who changed a tenant
      parameters: [$ref: '#/components/parameters/tenantId']
      responses:
        '200': {$ref: '#/components/responses/History'}
        default: {$ref: '#/components/responses/Error'}

  /clusters:
    get:
      tags: [clusters]
      operationId: listClusters
      summary: List the clusters
      parameters: *list
      responses:
        '200':
          description: The clusters.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Error'}
    post:
      tags: [clusters]
      operationId: createCluster
      summary: Create a cluster
      description: '`tenant` is required. A cluster whose tenant does not exist yet is filled when the tenant arrives.'
      parameters: *write
      requestBody: {$ref: '#/components/requestBodies/Cluster'}
      responses:
        '201': {$ref: '#/components/responses/Cluster'}
        default: {$ref: '#/components/responses/Error'}

  /clusters/{id}:
    parameters:
      - $ref: '#/components/parameters/clusterId'
    get:
      tags: [clusters]
      operationId: getCluster
      summary: Get a cluster
      parameters:
        - $ref: '#/components/parameters/view'
      responses:
        '200': {$ref: '#/components/responses/Cluster'}
        default: {$ref: '#/components/responses/Error'}
    patch:
      tags: [clusters]
      operationId: updateCluster
      summary: Change some of a cluster's fields
      description: A JSON merge patch (RFC 7396). Null removes a key, and each dynamic fact is replaced whole.
      parameters: *change
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/ClusterInput'}
            example: {facts: {region: ch-gva-2}}
      responses:
        '200': {$ref: '#/components/responses/Cluster'}
        default: {$ref: '#/components/responses/Error'}
    put:
      tags: [clusters]
      operationId: putCluster
      summary: Replace a cluster's fields, or create it
      description: *put
      parameters: *change
      requestBody: {$ref: '#/components/requestBodies/Cluster'}
      responses:
        '200': {$ref: '#/components/responses/Cluster'}
        '201': {$ref: '#/components/responses/Cluster'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      tags: [clusters]
      operationId: deleteCluster
      summary: Delete a cluster
      description: >-
        Refused while the cluster or its GitRepo is annotated `syn.tools/protected-delete`, and while its deletion policy
        is harsher than a rollout would make it.
      parameters:
        - $ref: '#/components/parameters/ifMatch'
        - $ref: '#/components/parameters/dryRun'
      responses:
        '204': {description: Deleted.}
        default: {$ref: '#/components/responses/Error'}

  /clusters/{id}/history:
    get:
      tags: [clusters]
      operationId: getClusterHistory
      summary: See who changed a cluster
      parameters: [$ref: '#/components/parameters/clusterId']
      responses:
        '200': {$ref: '#/components/responses/History'}
        default: {$ref: '#/components/responses/Error'}

  /clusters/{id}/compileMeta:
    post:
      tags: [clusters]
      operationId: postClusterCompileMeta
      summary: Replace the record of the cluster's last compilation
      parameters:
        - $ref: '#/components/parameters/clusterId'
        - $ref: '#/components/parameters/dryRun'
        - $ref: '#/components/parameters/ifMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CompileMeta'}
      responses:
        '204': {description: Stored.}
        default: {$ref: '#/components/responses/Error'}

  /clusters/{id}/bootstrapToken:
    post:
      tags: [clusters]
      operationId: resetBootstrapToken
      summary: Issue a new install URL, which ends the old one
      description: Needs the right to update the cluster itself. 501 on the embedded store.
      parameters:
        - $ref: '#/components/parameters/clusterId'
        - $ref: '#/components/parameters/dryRun'
        - $ref: '#/components/parameters/ifMatch'
        - $ref: '#/components/parameters/view'
      responses:
        '200': {$ref: '#/components/responses/Cluster'}
        default: {$ref: '#/components/responses/Error'}

  /fleet:
    get:
      tags: [clusters]
      operationId: getFleet
      summary: Get a table of the clusters or tenants
      description: >-
        Needs the right to list that kind. A warning counts the rows that an ordering left out because their value is
        unknown.
      parameters:
        - {name: kind, in: query, schema: {type: string, enum: [cluster, tenant], default: cluster}}
        - name: columns
          in: query
          description: >-
            Any of `id`, `tenant`, `displayName`, `templates`, `state`, `created` and `labels.KEY`, with commas between
            them. Clusters also have `phase`, `next`, `lastSeen`, `lastCompile`, `kubernetesVersion`, `facts.KEY` and
            `dynamicFacts.KEY.PATH`.
          schema: {type: string}
          example: id,phase,lastSeen
        - name: where
          in: query
          description: Conditions that must all hold, each a column, one of `=` `!=` `<` `<=` `>` `>=`, and a value.
          schema: {type: array, items: {type: string}}
          example: [kubernetesVersion<1.30, lastSeen<now-7d]
        - {name: sort_by, in: query, description: 'A column, with `-` before it to descend.', schema: {type: string}}
        - {name: format, in: query, description: It overrides `Accept`., schema: {type: string, enum: [json, csv]}}
        - $ref: '#/components/parameters/tenant'
        - $ref: '#/components/parameters/cluster'
        - $ref: '#/components/parameters/template'
        - $ref: '#/components/parameters/fact'
        - $ref: '#/components/parameters/labelSelector'
      responses:
        '200':
          description: One row for each object, by column. An unknown value is left out.
          content:
            application/json:
              schema: {type: array, items: {type: object, additionalProperties: true}}
            text/csv:
              schema: {type: string}
        default: {$ref: '#/components/responses/Error'}

  /install/steward.json:
    get:
      tags: [clusters]
      operationId: installSteward
      summary: Trade a bootstrap token for Steward's install manifests
      description: Works once. After a 503 for a missing Secret the token stays good. 501 on the embedded store.
      security: []
      parameters:
        - {name: token, in: query, required: true, description: From the cluster's installURL., schema: {type: string}}
      responses:
        '200':
          description: A list for `kubectl apply -f`.
          content:
            application/json:
              schema:
                type: object
                required: [apiVersion, kind, items]
                properties:
                  apiVersion: {type: string, enum: [v1]}
                  kind: {type: string, enum: [List]}
                  items: {type: array, items: {$ref: '#/components/schemas/Manifest'}}
        default: {$ref: '#/components/responses/Error'}

  /templates:
    get:
      tags: [templates]
      operationId: listTemplates
      summary: List the TenantTemplates
      responses:
        '200':
          description: The templates, by name.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Template'}}
        default: {$ref: '#/components/responses/Error'}

  /templates/{name}:
    get:
      tags: [templates]
      operationId: getTemplate
      summary: Get a TenantTemplate
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}, example: default}
        - $ref: '#/components/parameters/view'
      responses:
        '200':
          description: The template.
          content:
            application/json:
              schema:
                oneOf: [$ref: '#/components/schemas/Template', $ref: '#/components/schemas/Manifest']
        default: {$ref: '#/components/responses/Error'}

  /inputs:
    get:
      tags: [templates]
      operationId: getInputs
      summary: Get the JSON Schema of a request that names these templates
      description: Needs the rights to list TenantTemplates and to read the tenant.
      parameters:
        - {name: kind, in: query, required: true, schema: {type: string, enum: [tenant, cluster]}, example: cluster}
        - {name: tenant, in: query, description: The cluster's tenant., schema: {type: string}}
        - {name: templates, in: query, description: Names with commas between them., schema: {type: string}, example: gke}
      responses:
        '200':
          description: A JSON Schema (2020-12) with every rule that would bind the request, and the known defaults.
          content:
            application/json:
              schema: {type: object, required: [$schema, type, properties]}
        default: {$ref: '#/components/responses/Error'}

  /status:
    get:
      tags: [templates]
      operationId: getStatus
      summary: See who uses each template, and who is behind
      description: Needs the right to list tenants, clusters and TenantTemplates.
      parameters:
        - $ref: '#/components/parameters/tenant'
        - $ref: '#/components/parameters/cluster'
        - $ref: '#/components/parameters/template'
        - $ref: '#/components/parameters/fact'
        - $ref: '#/components/parameters/labelSelector'
      responses:
        '200':
          description: The selected objects, and the templates that they use.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Status'}
        default: {$ref: '#/components/responses/Error'}

  /:
    get:
      tags: [system]
      operationId: discovery
      summary: The version, and where clients log in
      security: []
      responses:
        '200':
          description: What Commodore needs to find its way.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [apiVersion]
                properties:
                  apiVersion: {type: string}
                  oidc:
                    type: object
                    required: [clientId, discoveryUrl]
                    properties: {clientId: {type: string}, discoveryUrl: {type: string}}
                  vault:
                    type: object
                    required: [addr]
                    properties: {addr: {type: string}, loginMethod: {type: string}}
        default: {$ref: '#/components/responses/Error'}

  /healthz:
    get:
      tags: [system]
      operationId: healthz
      summary: Whether the process answers
      security: []
      responses:
        '200': &ok
          description: '`ok`'
          content:
            text/plain:
              schema: {type: string}

  /readyz:
    get:
      tags: [system]
      operationId: readyz
      summary: Whether the store answers
      security: []
      responses:
        '200': *ok
        default: {$ref: '#/components/responses/Error'}

  /metrics:
    get:
      tags: [system]
      operationId: metrics
      summary: Metrics for Prometheus
      description: A request with X-Forwarded-For gets a 403, so that an Ingress does not publish them.
      security: []
      responses:
        '200':
          description: The text format.
          content:
            text/plain:
              schema: {type: string}

  /openapi.json:
    get:
      tags: [system]
      operationId: openapi
      summary: This description
      security: []
      responses:
        '200':
          description: OpenAPI 3.0.
          content:
            application/json:
              schema: {type: object}

  /docs:
    get:
      tags: [system]
      operationId: docs
      summary: This description as a page
      security: []
      responses:
        '200':
          description: Swagger UI.
          content:
            text/html:
              schema: {type: string}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: Any token that Kubernetes accepts, or the embedded store's one token.

  parameters:
    tenantId:
      {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: t-acme}
    clusterId:
      {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: c-moss}
    dryRun:
      name: dryRun
      in: query
      description: Answer as usual, but store nothing.
      schema: {type: string, enum: [All]}
    ifMatch:
      name: If-Match
      in: header
      description: The `ETag` of an earlier answer. If the object has changed since, nothing is stored.
      schema: {type: string}
    view:
      name: view
      in: query
      description: Answer with the custom resource.
      schema: {type: string, enum: [manifest]}
    tenant:
      name: tenant
      in: query
      description: Only these tenants and their clusters.
      schema: &several {type: array, items: {type: string}}
    cluster: {name: cluster, in: query, description: Only these clusters., schema: *several}
    template:
      name: template
      in: query
      description: Only what uses one of these templates, directly, through a parent or through its tenant.
      schema: *several
    fact: {name: fact, in: query, description: 'Only clusters with all these facts, each `KEY=VALUE`.', schema: *several}
    labelSelector: {name: labelSelector, in: query, description: As in Kubernetes., schema: {type: string}}

  requestBodies:
    Tenant:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/TenantInput'}
          example: {id: t-acme, displayName: Acme}
    Cluster:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/ClusterInput'}
          example: {id: c-moss, tenant: t-acme, displayName: Production, facts: {cloud: exoscale}}

  responses:
    Tenant:
      description: The tenant as it is stored.
      headers: &etag
        ETag: {description: The version to send as `If-Match`., schema: {type: string}}
      content:
        application/json:
          schema:
            oneOf: [$ref: '#/components/schemas/Tenant', $ref: '#/components/schemas/Manifest']
    Cluster:
      description: The cluster as it is stored.
      headers: *etag
      content:
        application/json:
          schema:
            oneOf: [$ref: '#/components/schemas/Cluster', $ref: '#/components/schemas/Manifest']
    History:
      description: >-
        The last 20 changes within 8 KiB, newest first. It needs the right to get the object and Activities. If it is
        empty, a warning says why.
      content:
        application/json:
          schema: {type: array, items: {$ref: '#/components/schemas/HistoryEntry'}}
    Error:
      description: |
        400 a bad request, 401 a missing or unknown token, 403 not allowed or protected, 404 not found, 409 the id is
        taken or another object is in the way, 412 a stale `If-Match`,
        413, 414 and 431 too large, 422 an input is broken, a template cannot fill the object or the store refuses it,
        429 and 503 try again after `Retry-After` seconds, 501 not on this store.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [reason, problems]
            properties:
              reason: {type: string}
              problems: {type: array, items: {$ref: '#/components/schemas/Problem'}}

  schemas:
    Id:
      type: string
      description: >-
        Lower-case letters, digits and `-`, at most 63 with the prefix `t-` or `c-`, which a new object gets if it
        lacks it. Generated if not given.
    Strings:
      type: object
      additionalProperties: {type: string}
    StringsInput:
      type: object
      nullable: true
      description: A number or a boolean is stored as its text.
      additionalProperties:
        anyOf: [{type: string, nullable: true}, {type: number}, {type: boolean}]

    Tenant:
      type: object
      additionalProperties: false
      required: [id, displayName, gitRepo]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        template: {type: string}
        templates: {type: array, items: {type: string}}
        displayName: {type: string}
        annotations: {$ref: '#/components/schemas/Strings'}
        labels: {$ref: '#/components/schemas/Strings'}
        globalGitRepoURL: {type: string}
        globalGitRepoRevision: {type: string}
        gitRepo:
          type: object
          additionalProperties: false
          properties:
            url: {type: string}
            type: {type: string, enum: [auto, unmanaged]}
            revision: {type: string}

    TenantInput:
      type: object
      properties:
        id: &id {type: string, nullable: true, description: Generated if not given. Fixed after creation.}
        template: &template
          type: string
          nullable: true
          description: The one TenantTemplate to use. Another name moves the object, and an empty one clears it.
        templates: &templates
          type: array
          nullable: true
          items: {type: string}
          description: Several TenantTemplates, of which the earliest wins. Another list moves the object.
        displayName: &text {type: string, nullable: true}
        annotations: {$ref: '#/components/schemas/StringsInput'}
        labels: {$ref: '#/components/schemas/StringsInput'}
        globalGitRepoURL: {type: string, nullable: true, description: The configuration that all tenants share.}
        globalGitRepoRevision: *text
        gitRepo:
          type: object
          nullable: true
          properties:
            url: &url
              type: string
              nullable: true
              description: Unless the type is `unmanaged`, this also says where the operator creates the repository.
              example: ssh://git@git.example.com/acme/config.git
            type: &type
              type: string
              nullable: true
              description: '`auto` or `unmanaged`. By default, what the templates say. Only a PUT changes it.'
              example: auto
            revision: *text

    Cluster:
      type: object
      additionalProperties: false
      required: [id, tenant, displayName, gitRepo]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        tenant: {type: string}
        template: {type: string}
        templates: {type: array, items: {type: string}}
        displayName: {type: string}
        annotations: {$ref: '#/components/schemas/Strings'}
        labels: {$ref: '#/components/schemas/Strings'}
        facts: {$ref: '#/components/schemas/Strings'}
        dynamicFacts: {type: object, description: What Steward reports. Each value is any JSON.}
        compileMeta: {$ref: '#/components/schemas/CompileMeta'}
        tenantGitRepoRevision: {type: string}
        globalGitRepoRevision: {type: string}
        installURL:
          type: string
          description: >-
            It is there while the bootstrap token is unused and unexpired, in the answer to the cluster's creation and
            for callers who may update the cluster.
        gitRepo:
          type: object
          additionalProperties: false
          properties:
            url: {type: string}
            type: {type: string, enum: [auto, unmanaged]}
            deployKey: {type: string}
            hostKeys: {type: string}

    ClusterInput:
      type: object
      properties:
        id: *id
        tenant: {type: string, nullable: true, description: Required. It is fixed once the cluster is filled., example: t-acme}
        template: *template
        templates: *templates
        displayName: *text
        annotations: {$ref: '#/components/schemas/StringsInput'}
        labels: {$ref: '#/components/schemas/StringsInput'}
        facts: {$ref: '#/components/schemas/StringsInput'}
        dynamicFacts: {type: object, nullable: true, description: PUT ignores them on a cluster that exists.}
        compileMeta: {$ref: '#/components/schemas/CompileMeta'}
        tenantGitRepoRevision: {type: string, nullable: true, description: Overrides the tenant's gitRepo.revision.}
        globalGitRepoRevision: {type: string, nullable: true, description: Overrides the tenant's.}
        gitRepo:
          type: object
          nullable: true
          properties:
            url: *url
            type: *type
            deployKey: {type: string, nullable: true, description: Steward's public SSH key., example: ssh-ed25519 AAAAC3}
            hostKeys: {type: string, nullable: true, description: The Git server's lines for known_hosts.}

    CompileMeta:
      type: object
      description: What Commodore last compiled the cluster's catalog from.
      properties:
        lastCompile: {type: string, format: date-time, description: Answered in UTC and whole seconds.}
        commodoreBuildInfo: {$ref: '#/components/schemas/Strings'}
        global: {$ref: '#/components/schemas/Checkout'}
        tenant: {$ref: '#/components/schemas/Checkout'}
        packages:
          type: object
          additionalProperties: {$ref: '#/components/schemas/Checkout'}
        instances:
          type: object
          additionalProperties:
            allOf:
              - $ref: '#/components/schemas/Checkout'
              - {type: object, properties: {component: {type: string}}}
    Checkout:
      type: object
      properties:
        url: {type: string}
        gitSha: {type: string}
        version: {type: string}
        path: {type: string}

    Template:
      type: object
      additionalProperties: false
      required: [name, parents, groups, spec, inputs, problems, findings]
      properties:
        name: {type: string}
        description: {type: string}
        parents: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}, description: An object names at most one template of each.}
        spec: {type: object, description: Unrendered and with the parents merged in.}
        deprecated: {type: string, description: What to use in its place.}
        for: {type: string, description: The only kind of object that may name it.}
        inputs:
          type: object
          description: Its own inputs with those of its parents and of `default`, by key, such as `facts.zone`.
          required: [tenant, cluster]
          properties:
            tenant: &inputs {type: object, additionalProperties: {$ref: '#/components/schemas/Input'}}
            cluster: *inputs
        problems: {type: array, items: {type: string}, description: What lint finds in it and in its parents.}
        findings: {type: array, items: {$ref: '#/components/schemas/Problem'}, description: The same as data.}
    Input:
      type: object
      additionalProperties: false
      required: [required, templates]
      properties:
        required: {type: boolean}
        title: {type: string}
        type: {type: string, enum: [string, integer, number, boolean]}
        minimum: {type: number}
        maximum: {type: number}
        minLength: {type: integer}
        maxLength: {type: integer}
        default: {type: string, description: The text that is stored if nothing else gives a value.}
        enum: {type: array, items: {type: string}}
        pattern: {type: string, description: The first of the patterns.}
        patterns: {type: array, items: {type: string}, description: RE2. Each must match the whole value.}
        description: {type: string}
        templates: {type: array, items: {type: string}, description: Those that declare it.}

    Problem:
      type: object
      additionalProperties: false
      required: [code, field, reason]
      properties:
        code: {type: string, example: missing-input}
        field: {type: string, description: Empty if no one field is at fault., example: spec.facts.zone}
        reason: {type: string}
        severity: {type: string, enum: [error, warning], description: Only among a template's findings.}
        template: {type: string, description: The TenantTemplate that is at fault or that asks for the input.}
        line: {type: integer, description: Counted within the template's string.}
        column: {type: integer}
        description: {type: string, description: That of the input.}
        allowed: {type: array, items: {type: string}, description: The values that the input allows.}

    Status:
      type: object
      additionalProperties: false
      required: [templates, objects]
      properties:
        templates:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, tenants, clusters, current, behind, waiting, invalid, missing, deprecated]
            properties:
              name: {type: string}
              tenants: {type: integer}
              clusters: {type: integer}
              current: {type: integer}
              behind: {type: integer}
              waiting: {type: integer}
              invalid: {type: integer}
              missing: {type: boolean}
              deprecated: {type: string}
        objects: {type: array, items: {$ref: '#/components/schemas/ObjectStatus'}}
    ObjectStatus:
      type: object
      additionalProperties: false
      required: [id, kind, templates, state]
      properties:
        id: {type: string}
        kind: {type: string, enum: [Tenant, Cluster]}
        tenant: {type: string}
        templates: {type: array, items: {type: string}}
        state: {type: string, enum: [current, behind, waiting, invalid]}
        reasons: {type: array, items: {type: string}, description: Why it waits or cannot be filled.}
        changes: {$ref: '#/components/schemas/Changes'}
        overrides: {$ref: '#/components/schemas/Changes'}
        held: {$ref: '#/components/schemas/Changes'}
        secrets: {type: array, items: {type: string}, description: The Secrets for Git servers that it names.}
        brokenInputs: {type: array, items: {type: object}}
        deprecated: {type: array, items: {type: string}, description: The deprecated templates that it uses.}
        problems: {type: array, items: {type: object}}
        fields:
          type: array
          description: Only if one object is selected.
          items:
            type: object
            required: [field, owner]
            properties:
              field: {type: string}
              value: {}
              owner: {type: string, enum: [filled, own, override, removed]}
              source: {type: string, description: The layer that filled it.}
              template: {type: string, description: The template behind that layer.}
              origin: {type: string, description: The same in words.}
    Changes:
      type: array
      description: The value of a masked CI variable is shown as `<masked>`.
      items:
        type: object
        required: [field]
        properties:
          field: {type: string}
          old: {description: What is stored.}
          new: {description: What the templates give.}

    HistoryEntry:
      type: object
      additionalProperties: false
      required: [time, user, via, changes]
      properties:
        time: {type: string, format: date-time}
        user: {type: string, description: 'The caller, or with `kubernetes` the field manager. It is empty if unknown.'}
        via: {type: string, enum: [api, console, controller, rollout, import, kubernetes]}
        changes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [field]
            properties:
              field: {type: string}
              old: {}
              new: {}
              shortened: {type: boolean, description: Only the start of a long value is kept.}
        omitted: {type: integer, description: 'The number of further changes, for which there was no room.'}
    Deleted:
      type: object
      additionalProperties: false
      required: [objects]
      properties:
        objects:
          type: array
          items:
            type: object
            required: [kind, id]
            properties:
              kind: {type: string, enum: [Tenant, Cluster]}
              id: {type: string}
              repository:
                type: object
                description: What a Lieutenant Operator would then do to the repository that it manages.
                properties:
                  url: {type: string}
                  path: {type: string}
                  deletionPolicy: {type: string, enum: [Delete, Archive, Retain, OperatorDefault]}

    Manifest:
      type: object
      description: A Kubernetes object.
      required: [apiVersion, kind, metadata]
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        metadata: {type: object}
