# Generated from templates/access by `./dev generate`. Do not edit.
- apiVersion: lieutenant-shim.dev/v1alpha1
  kind: ResourceTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: Steward's account and token for each cluster, and its tenant's rights on
        it.
    name: cluster-access
    namespace: RELEASE-NAMESPACE
  spec:
    owners:
      kind: Cluster
      whenTenantGone: Keep
    resources:
    - name: account
      object:
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
    - dependsOn:
      - account
      name: token
      object:
        apiVersion: v1
        kind: Secret
        metadata:
          annotations:
            kubernetes.io/service-account.name: '{{ .Name }}'
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        type: kubernetes.io/service-account-token
      readyWhen: '{{ ne .Self.data.token "" }}'
    - dependsOn:
      - account
      name: role
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        rules:
        - apiGroups:
          - syn.tools
          resourceNames:
          - '{{ .Name }}'
          resources:
          - clusters
          - clusters/status
          verbs:
          - get
          - update
          - patch
    - dependsOn:
      - role
      name: binding
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        roleRef:
          apiGroup: rbac.authorization.k8s.io
          kind: Role
          name: '{{ .Name }}'
        subjects:
        - kind: ServiceAccount
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
    - name: tenantRole
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: '{{ .Name }}:tenant'
          namespace: '{{ .Namespace }}'
        rules:
        - apiGroups:
          - syn.tools
          resourceNames:
          - '{{ .Name }}'
          resources:
          - clusters
          verbs:
          - get
        - apiGroups:
          - syn.tools
          resourceNames:
          - '{{ .Name }}'
          resources:
          - clusters/status
          verbs:
          - get
          - update
          - patch
    - dependsOn:
      - tenantRole
      name: tenantBinding
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          name: '{{ .Name }}:tenant'
          namespace: '{{ .Namespace }}'
        roleRef:
          apiGroup: rbac.authorization.k8s.io
          kind: Role
          name: '{{ .Name }}:tenant'
        subjects:
        - kind: ServiceAccount
          name: '{{ .Spec.TenantRef.Name }}'
          namespace: '{{ .Namespace }}'
      when: '{{ ne .Spec.TenantRef.Name "" }}'
    serviceAccountName: lieutenant-shim-access
- apiVersion: lieutenant-shim.dev/v1alpha1
  kind: ResourceTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: An account and token for each tenant, as Commodore uses in its pipeline.
    name: tenant-access
    namespace: RELEASE-NAMESPACE
  spec:
    owners:
      kind: Tenant
    resources:
    - name: account
      object:
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
    - dependsOn:
      - account
      name: token
      object:
        apiVersion: v1
        kind: Secret
        metadata:
          annotations:
            kubernetes.io/service-account.name: '{{ .Name }}'
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        type: kubernetes.io/service-account-token
      readyWhen: '{{ ne .Self.data.token "" }}'
    - dependsOn:
      - account
      name: role
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        rules:
        - apiGroups:
          - syn.tools
          resourceNames:
          - '{{ .Name }}'
          resources:
          - tenants
          verbs:
          - get
    - dependsOn:
      - role
      name: binding
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
        roleRef:
          apiGroup: rbac.authorization.k8s.io
          kind: Role
          name: '{{ .Name }}'
        subjects:
        - kind: ServiceAccount
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
    serviceAccountName: lieutenant-shim-access
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: lieutenant-shim-access
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    - secrets
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    - rolebindings
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - syn.tools
    resources:
    - clusters
    - clusters/status
    verbs:
    - get
    - update
    - patch
  - apiGroups:
    - syn.tools
    resources:
    - tenants
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: lieutenant-shim-impersonate-access
    namespace: RELEASE-NAMESPACE
  rules:
  - apiGroups:
    - ''
    resourceNames:
    - lieutenant-shim-access
    resources:
    - serviceaccounts
    verbs:
    - impersonate
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: lieutenant-shim-access
    namespace: RELEASE-NAMESPACE
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: lieutenant-shim-access
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-access
    namespace: RELEASE-NAMESPACE
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: lieutenant-shim-impersonate-access
    namespace: RELEASE-NAMESPACE
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: lieutenant-shim-impersonate-access
  subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-controller
- apiVersion: v1
  automountServiceAccountToken: false
  kind: ServiceAccount
  metadata:
    name: lieutenant-shim-access
    namespace: RELEASE-NAMESPACE
