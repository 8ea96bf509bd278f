# Generated from deploy/beside-operator by `./dev generate`. Do not edit.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
  rules:
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - lieutenant-shim-webhook
    resources:
    - mutatingwebhookconfigurations
    verbs:
    - get
    - update
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: lieutenant-shim-webhook
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/component: api
        app.kubernetes.io/name: lieutenant-shim
    template:
      metadata:
        labels:
          app.kubernetes.io/component: api
          app.kubernetes.io/name: lieutenant-shim
      spec:
        containers:
        - command:
          - lieutenant-shim
          - serve
          env:
          - name: NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: SHIM_DEFAULT_INSTANCE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          envFrom:
          - configMapRef:
              name: lieutenant-shim
              optional: true
          image: lieutenant-shim
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          name: api
          ports:
          - containerPort: 8080
            name: http
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 3
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 100
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 3
            timeoutSeconds: 3
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: lieutenant-shim
        terminationGracePeriodSeconds: 35
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: lieutenant-shim
    template:
      metadata:
        labels:
          app.kubernetes.io/component: controller
          app.kubernetes.io/name: lieutenant-shim
      spec:
        containers:
        - command:
          - lieutenant-shim
          - controller
          env:
          - name: SHIM_HOST
            value: '::'
          - name: NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: SHIM_DEFAULT_INSTANCE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          envFrom:
          - configMapRef:
              name: lieutenant-shim
              optional: true
          image: lieutenant-shim
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          name: controller
          ports:
          - containerPort: 8081
            name: metrics
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 2
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: lieutenant-shim-controller
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/name: lieutenant-shim
    template:
      metadata:
        labels:
          app.kubernetes.io/component: webhook
          app.kubernetes.io/name: lieutenant-shim
      spec:
        containers:
        - command:
          - lieutenant-shim
          - webhook
          env:
          - name: SHIM_HOST
            value: '::'
          - name: SHIM_PORT
            value: '8443'
          - name: NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: SHIM_DEFAULT_INSTANCE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          envFrom:
          - configMapRef:
              name: lieutenant-shim
              optional: true
          image: lieutenant-shim
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: https
              scheme: HTTPS
            timeoutSeconds: 5
          name: webhook
          ports:
          - containerPort: 8443
            name: https
          readinessProbe:
            httpGet:
              path: /readyz
              port: https
              scheme: HTTPS
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /healthz
              port: https
              scheme: HTTPS
            periodSeconds: 2
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: lieutenant-shim-webhook
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: webhook
              app.kubernetes.io/name: lieutenant-shim
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: lieutenant-shim-webhook
        namespace: RELEASE-NAMESPACE
    failurePolicy: Fail
    matchConditions:
    - expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      name: not-being-deleted
    - expression: '!(request.userInfo.username in [''system:serviceaccount:kube-system:namespace-controller'', ''system:kube-controller-manager''])'
      name: not-the-namespace-controller
    - expression: request.operation != 'UPDATE' || request.kind.kind != 'Cluster' || request.userInfo.username !=
        'system:serviceaccount:' + request.namespace + ':' + request.name
      name: not-a-report
    name: admit.lieutenant-shim.dev
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: RELEASE-NAMESPACE
    rules:
    - apiGroups:
      - syn.tools
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - tenants
      - clusters
      scope: Namespaced
    sideEffects: None
    timeoutSeconds: 5
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: lieutenant-shim-webhook
        namespace: RELEASE-NAMESPACE
    failurePolicy: Ignore
    matchConditions:
    - expression: '!has(oldObject.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + request.name
      name: a-report
    name: reports.lieutenant-shim.dev
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: RELEASE-NAMESPACE
    rules:
    - apiGroups:
      - syn.tools
      apiVersions:
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - clusters
      scope: Namespaced
    sideEffects: None
    timeoutSeconds: 5
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: lieutenant-shim-webhook
        namespace: RELEASE-NAMESPACE
    failurePolicy: Ignore
    matchConditions:
    - expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      name: not-being-deleted
    - expression: '!(request.userInfo.username in [''system:serviceaccount:kube-system:namespace-controller'', ''system:kube-controller-manager''])'
      name: not-the-namespace-controller
    name: templates.lieutenant-shim.dev
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: RELEASE-NAMESPACE
    rules:
    - apiGroups:
      - syn.tools
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - tenanttemplates
      scope: Namespaced
    sideEffects: None
    timeoutSeconds: 5
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/name: lieutenant-shim
    unhealthyPodEvictionPolicy: AlwaysAllow
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenanttemplates
    verbs:
    - get
    - list
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    - clusters
    verbs:
    - list
    - watch
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - activities
    verbs:
    - get
    - list
    - watch
    - create
    - update
  - apiGroups:
    - syn.tools
    resources:
    - gitrepos
    verbs:
    - get
  - apiGroups:
    - syn.tools
    resources:
    - clusters/status
    verbs:
    - update
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    verbs:
    - get
  - apiGroups:
    - ''
    resources:
    - secrets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resourceNames:
    - lieutenant-shim-install-key
    resources:
    - secrets
    verbs:
    - update
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    - clusters
    verbs:
    - list
    - watch
    - patch
  - apiGroups:
    - syn.tools
    resources:
    - clusters/status
    verbs:
    - patch
  - apiGroups:
    - syn.tools
    resources:
    - tenanttemplates
    verbs:
    - list
    - watch
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - resourcetemplates
    verbs:
    - list
    - watch
    - patch
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - resourcetemplates/status
    verbs:
    - patch
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - resourcetemplateinstances
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - delete
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - activities
    verbs:
    - get
    - create
    - update
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - list
  - apiGroups:
    - apps
    resources:
    - controllerrevisions
    verbs:
    - get
    - create
    - delete
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    verbs:
    - get
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
  - apiGroups:
    - coordination.k8s.io
    resourceNames:
    - lieutenant-shim-controller
    resources:
    - leases
    verbs:
    - get
    - update
  - apiGroups:
    - ''
    resourceNames:
    - provisioner
    resources:
    - serviceaccounts
    verbs:
    - impersonate
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-orderer
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    - tenanttemplates
    verbs:
    - get
    - list
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - activities
    verbs:
    - get
    - list
  - apiGroups:
    - syn.tools
    resources:
    - clusters
    verbs:
    - get
    - list
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-user
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - syn.tools
    resources:
    - clusters
    verbs:
    - get
    - list
    - create
    - patch
    - delete
    - update
  - apiGroups:
    - syn.tools
    resources:
    - clusters/status
    verbs:
    - get
    - patch
  - apiGroups:
    - syn.tools
    resources:
    - tenanttemplates
    verbs:
    - list
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - activities
    verbs:
    - get
    - list
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-viewer
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    - clusters
    - tenanttemplates
    verbs:
    - get
    - list
  - apiGroups:
    - lieutenant-shim.dev
    resources:
    - activities
    verbs:
    - get
    - list
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - syn.tools
    resources:
    - tenanttemplates
    - tenants
    verbs:
    - get
    - list
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    - clusters
    verbs:
    - list
    - watch
  - apiGroups:
    - syn.tools
    resources:
    - gitrepos
    verbs:
    - get
  - apiGroups:
    - ''
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - ''
    resourceNames:
    - lieutenant-shim-webhook
    resources:
    - secrets
    verbs:
    - get
    - update
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: lieutenant-shim
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: lieutenant-shim-controller
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: lieutenant-shim-webhook
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-install-key
    namespace: RELEASE-NAMESPACE
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  type: Opaque
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  spec:
    ports:
    - name: http
      port: 80
      targetPort: http
    selector:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
  spec:
    clusterIP: None
    ports:
    - name: metrics
      port: 8081
      targetPort: metrics
    selector:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: lieutenant-shim
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
  spec:
    ports:
    - name: https
      port: 443
      targetPort: https
    selector:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: lieutenant-shim-controller
    namespace: RELEASE-NAMESPACE
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: webhook
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim-webhook
    namespace: RELEASE-NAMESPACE
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    finalizers:
    - lieutenant-shim.dev/keep
    name: lieutenant-shim-cluster-self-edits
  spec:
    failurePolicy: Fail
    matchConditions:
    - expression: |-
        [request.name, string(oldObject.?spec.?tenantRef.?name.orValue(''))].exists(name,

          request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + name) ||
        request.?subResource.orValue('') == 'status' &&

          request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':t-')
      name: account-of-the-cluster-or-its-tenant
    matchConstraints:
      resourceRules:
      - apiGroups:
        - syn.tools
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - clusters
        - clusters/status
    validations:
    - expression: size(variables.refusedFields) == 0
      messageExpression: variables.who + ' may not change ' + variables.refusedFields.join(', ')
      reason: Forbidden
    - expression: object.?spec.?gitRepoTemplate.hasValue() == oldObject.?spec.?gitRepoTemplate.hasValue()
      messageExpression: variables.who + ' may not change spec.gitRepoTemplate'
      reason: Forbidden
    - expression: object.?status.?bootstrapToken.hasValue() == oldObject.?status.?bootstrapToken.hasValue()
      messageExpression: variables.who + ' may not change status.bootstrapToken'
      reason: Forbidden
    - expression: size(variables.changedAnnotations) == 0
      messageExpression: variables.who + ' may not change the annotation ' + variables.changedAnnotations[0]
      reason: Forbidden
    - expression: size(variables.refusedFacts) == 0
      messageExpression: 'variables.who + (variables.refusedFacts[0] in variables.ownFacts ? '' may not remove''
        : '' may not change'') + '' the fact '' + variables.refusedFacts[0] + ''; it may set '' + variables.ownFacts.join('',
        '')'
      reason: Forbidden
    - expression: |-
        variables.deployKeys.all(keys, keys.all(name, name == 'steward' ||

          variables.deployKeys.all(other, name in other && keys[name].all(field,
            keys[name][field] in variables.empty || keys[name][?field] == other[name][?field]))))
      messageExpression: variables.who + ' may change none of spec.gitRepoTemplate.deployKeys but steward'
      reason: Forbidden
    - expression: |-
        variables.deployKeys[0].?steward == variables.deployKeys[1].?steward || [dyn(variables.deployKeys[0].?steward.orValue({}))].all(key, key.all(field,

          field in ['type', 'key'] ? size(key[field]) <= 16384 : key[field] in variables.empty))
      messageExpression: variables.who + ' may set only a read-only deploy key, of at most 16384 characters'
      reason: Forbidden
    - expression: |-
        object.metadata.?managedFields.orValue([])

          .filter(entry, !(entry in oldObject.metadata.?managedFields.orValue([])))
          .map(entry, dyn(entry.?fieldsV1.orValue({}))).map(m,
            m.map(a, size(a) + m[a].map(b, size(b) + m[a][b].map(c, size(c) + m[a][b][c].map(d, size(d) +
              m[a][b][c][d].map(e, size(e) + (size(m[a][b][c][d][e]) == 0 ? 0 : 1048576)).sum()
            ).sum()).sum()).sum()).sum()
          ).sum() < 1048576
      messageExpression: variables.who + ' may not write metadata.managedFields of its own'
      reason: Forbidden
    - expression: size(variables.tooMany) == 0
      messageExpression: variables.tooMany[0] + ' may have at most ' + string(variables.maxEntries[variables.tooMany[0]])
        + ' entries'
      reason: Forbidden
    - expression: size(variables.tooMany) > 0 || size(variables.tooLarge) == 0
      messageExpression: variables.tooLarge[0] + ' may have at most ' + string(variables.maxBytes[variables.tooLarge[0]])
        + ' bytes'
      reason: Forbidden
    variables:
    - expression: request.userInfo.username.endsWith(':' + request.name)
      name: isCluster
    - expression: 'variables.isCluster ? "a cluster''s own account" : "a tenant''s account"'
      name: who
    - expression: '[''status.facts'', ''status.compileMeta'', ''metadata.managedFields'', ''metadata.generation'']'
      name: allowed
    - expression: '[dyn(object), dyn(oldObject)]'
      name: both
    - expression: variables.both.map(o, dyn(o.?spec.?gitRepoTemplate.orValue({})))
      name: repository
    - expression: variables.repository.map(r, dyn(r.?deployKeys.orValue({})))
      name: deployKeys
    - expression: |-
        {

          'metadata': variables.both.map(o, dyn(o.metadata)),
          'spec': variables.both.map(o, dyn(o.?spec.orValue({}))),
          'spec.gitRepoTemplate': variables.repository,
          'status': variables.both.map(o, dyn(o.?status.orValue({}))),
          'status.bootstrapToken': variables.both.map(o, dyn(o.?status.?bootstrapToken.orValue({})))
        }
      name: structs
    - expression: '[dyn(''''), dyn(false), dyn([]), dyn({}), dyn({''name'': ''''})]'
      name: empty
    - expression: '[''spec.gitRepoTemplate'', ''status.bootstrapToken'', ''metadata.annotations''] + (variables.isCluster
        ? [''spec.facts'', ''spec.gitRepoTemplate.deployKeys''] : [])'
      name: ruledBelow
    - expression: |-
        variables.structs.map(part, [variables.structs[part]].map(pair,

          (pair[0].map(key, key) + pair[1].filter(key, !(key in pair[0])))
            .filter(key, !(part + '.' + key in variables.allowed + variables.ruledBelow))
            .filter(key, pair[0][?key] != pair[1][?key])
            .filter(key, !pair.all(side, !(key in side) || side[key] in variables.empty))
            .map(key, part + '.' + key).join(', ')
        )[0]).filter(text, text != '')
      name: refusedFields
    - expression: variables.both.map(o, dyn(o.metadata.?annotations.orValue({})))
      name: annotations
    - expression: |-
        (variables.annotations[0].map(key, key) + variables.annotations[1].map(key, key))

          .filter(key, variables.annotations[0][?key] != variables.annotations[1][?key])
      name: changedAnnotations
    - expression: '[''cloud'', ''region'', ''distribution'']'
      name: ownFacts
    - expression: variables.both.map(o, dyn(o.?spec.?facts.orValue({})))
      name: facts
    - expression: |-
        (variables.facts[0].map(key, key) + variables.facts[1].map(key, key))

          .filter(key, variables.facts[0][?key] != variables.facts[1][?key])
          .filter(key, !(key in variables.ownFacts) || variables.facts[0][?key].orValue('') == '')
      name: refusedFacts
    - expression: |-
        {

          'spec.facts': 500,
          'status.facts': 500,
          'status.compileMeta.commodoreBuildInfo': 100,
          'status.compileMeta.packages': 200,
          'status.compileMeta.instances': 1000
        }
      name: maxEntries
    - expression: |-
        {

          'spec.facts': 131072,
          'status.facts': 262144,
          'status.compileMeta': 262144
        }
      name: maxBytes
    - expression: |-
        variables.both.map(o, {

          'spec.facts': dyn(o.?spec.?facts.orValue({})),
          'status.facts': dyn(o.?status.?facts.orValue({})),
          'status.compileMeta': dyn(o.?status.?compileMeta.orValue({})),
          'status.compileMeta.commodoreBuildInfo': dyn(o.?status.?compileMeta.?commodoreBuildInfo.orValue({})),
          'status.compileMeta.packages': dyn(o.?status.?compileMeta.?packages.orValue({})),
          'status.compileMeta.instances': dyn(o.?status.?compileMeta.?instances.orValue({}))
        })
      name: limited
    - expression: |-
        variables.maxEntries.filter(field,

          size(variables.limited[0][field]) > variables.maxEntries[field] &&
          size(variables.limited[0][field]) > size(variables.limited[1][field]))
      name: tooMany
    - expression: |-
        variables.maxBytes.filter(field, variables.limited[0][field] != variables.limited[1][field] &&

          [variables.limited.map(side, side[field]).map(m,
            m.map(a, size(bytes(a)) + (type(m[a]) == string ? size(bytes(m[a])) :
              m[a].map(b, size(bytes(b)) + (type(m[a][b]) == string ? size(bytes(m[a][b])) :
                m[a][b].map(c, size(bytes(c)) + size(bytes(m[a][b][c]))).sum()
              )).sum()
            )).sum()
          )].all(sizes, sizes[0] > variables.maxBytes[field] && sizes[0] > sizes[1]))
      name: tooLarge
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    finalizers:
    - lieutenant-shim.dev/keep
    name: lieutenant-shim-cluster-self-edits
  spec:
    policyName: lieutenant-shim-cluster-self-edits
    validationActions:
    - Deny
