# These belong to the tenant t-acme, whose UID was 11111111-1111-4111-8111-111111111111.
apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplate
metadata:
  finalizers:
  - lieutenant-shim.dev/teardown
  name: home
spec:
  owners:
    kind: Tenant
  resources:
  - name: settings
    object:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: adopted
        namespace: '{{ .Namespace }}'
  serviceAccountName: provisioner
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplateInstance
metadata:
  labels:
    lieutenant-shim.dev/owner: t-acme
    lieutenant-shim.dev/resource-template: home
    syn.tools/tenant: t-acme
  name: home.tenant.t-acme
spec:
  owner:
    kind: Tenant
    name: t-acme
    uid: 11111111-1111-4111-8111-111111111111
  serviceAccountName: provisioner
  template: home
status:
  state: Waiting
  takesOverFrom:
  - deleted
  templateGeneration: 1
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    lieutenant-shim.dev/adopted: 'true'
    lieutenant-shim.dev/made-by: stored-leftovers/home.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 11111111-1111-4111-8111-111111111111
  labels:
    lieutenant-shim.dev/instance: 634d2a79d66a20229887337cbe74f7e0
  name: adopted
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplateInstance
metadata:
  labels:
    lieutenant-shim.dev/owner: t-acme
    lieutenant-shim.dev/resource-template: deleted
    syn.tools/tenant: t-acme
  name: deleted.tenant.t-acme
spec:
  owner:
    kind: Tenant
    name: t-acme
    uid: 11111111-1111-4111-8111-111111111111
  serviceAccountName: provisioner
  template: deleted
status:
  inventory:
  - apiVersion: v1
    entry: space
    holdsRetained: true
    kind: Namespace
    leftover: true
    name: stored-leftovers-acme
    wave: 0
  - apiVersion: v1
    entry: left
    kind: ServiceAccount
    leftover: true
    name: left
    namespace: stored-leftovers
    wave: 0
  - apiVersion: v1
    entry: pruned
    kind: ServiceAccount
    leftover: true
    name: pruned
    namespace: stored-leftovers
    prune: true
    wave: 0
  state: Leftover
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    lieutenant-shim.dev/made-by: stored-leftovers/deleted.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 11111111-1111-4111-8111-111111111111
  labels:
    lieutenant-shim.dev/instance: ee6ef897dcdd9173ff828143cf104f18
  name: stored-leftovers-acme
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    lieutenant-shim.dev/made-by: stored-leftovers/deleted.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 11111111-1111-4111-8111-111111111111
  labels:
    lieutenant-shim.dev/instance: ee6ef897dcdd9173ff828143cf104f18
  name: left
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    lieutenant-shim.dev/made-by: stored-leftovers/deleted.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 11111111-1111-4111-8111-111111111111
  labels:
    lieutenant-shim.dev/instance: ee6ef897dcdd9173ff828143cf104f18
  name: pruned
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: ResourceTemplateInstance
metadata:
  labels:
    lieutenant-shim.dev/owner: t-acme
    lieutenant-shim.dev/resource-template: earlier
    syn.tools/tenant: t-acme
  name: earlier.tenant.t-acme
spec:
  owner:
    kind: Tenant
    name: t-acme
    uid: 00000000-0000-4000-8000-000000000000
  serviceAccountName: provisioner
  template: earlier
status:
  inventory:
  - apiVersion: v1
    entry: settings
    kind: ConfigMap
    name: earlier
    namespace: stored-leftovers
    wave: 0
  - apiVersion: v1
    entry: account
    kind: ServiceAccount
    name: restored
    namespace: stored-leftovers
    uid: 22222222-2222-4222-8222-222222222222
    wave: 0
  revoked: '2026-12-01T08:00:00Z'
  state: Removing
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    lieutenant-shim.dev/made-by: stored-leftovers/earlier.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 00000000-0000-4000-8000-000000000000
  labels:
    lieutenant-shim.dev/instance: bca2f168782363efb320f8c7079eb1eb
  name: earlier
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    lieutenant-shim.dev/made-by: stored-leftovers/earlier.tenant.t-acme
    lieutenant-shim.dev/owner-uid: 00000000-0000-4000-8000-000000000000
  labels:
    lieutenant-shim.dev/instance: bca2f168782363efb320f8c7079eb1eb
  name: restored
