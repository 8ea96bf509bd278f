apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplate
metadata:
  name: cluster-access
  annotations:
    lieutenant-shim.dev/description: Steward's account and token for each cluster, and its tenant's rights on it.
spec:
  owners:
    kind: Cluster
    whenTenantGone: Keep # Steward keeps its rights while the tenant is missing.
  serviceAccountName: lieutenant-shim-access
  resources:
    - name: account
      object:
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: '{{ .Name }}', namespace: '{{ .Namespace }}'}

    - name: token
      dependsOn: [account]
      readyWhen: '{{ ne .Self.data.token "" }}'
      object:
        apiVersion: v1
        kind: Secret
        metadata:
          name: '{{ .Name }}'
          namespace: '{{ .Namespace }}'
          annotations:
            kubernetes.io/service-account.name: '{{ .Name }}'
        type: kubernetes.io/service-account-token

    - name: role
      dependsOn: [account]
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: '{{ .Name }}', namespace: '{{ .Namespace }}'}
        rules:
          - apiGroups: [syn.tools]
            resources: [clusters, clusters/status]
            resourceNames: ['{{ .Name }}']
            verbs: [get, update, patch]

    - name: binding
      dependsOn: [role]
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: '{{ .Name }}', namespace: '{{ .Namespace }}'}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: '{{ .Name }}'}
        subjects:
          - {kind: ServiceAccount, name: '{{ .Name }}', namespace: '{{ .Namespace }}'}

    # No cluster or tenant can have a colon in its name, so these two collide with nobody's.
    - name: tenantRole
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: '{{ .Name }}:tenant', namespace: '{{ .Namespace }}'}
        rules:
          - apiGroups: [syn.tools]
            resources: [clusters]
            resourceNames: ['{{ .Name }}']
            verbs: [get]
          - apiGroups: [syn.tools]
            resources: [clusters/status]
            resourceNames: ['{{ .Name }}']
            verbs: [get, update, patch]

    - name: tenantBinding
      dependsOn: [tenantRole]
      when: '{{ ne .Spec.TenantRef.Name "" }}'
      object:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: '{{ .Name }}:tenant', namespace: '{{ .Namespace }}'}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: '{{ .Name }}:tenant'}
        subjects:
          - {kind: ServiceAccount, name: '{{ .Spec.TenantRef.Name }}', namespace: '{{ .Namespace }}'}
