apiVersion: v1
kind: ServiceAccount
metadata:
  name: lieutenant-shim-controller
---
# Nothing here reads or writes what a ResourceTemplate makes. That is done as the template's account.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-controller
rules:
  - apiGroups: [syn.tools]
    resources: [tenants, clusters]
    verbs: [list, watch, patch]
  - apiGroups: [syn.tools]
    resources: [clusters/status]
    verbs: [patch]
  - apiGroups: [syn.tools]
    resources: [tenanttemplates]
    verbs: [list, watch]
  - apiGroups: [lieutenant-shim.dev]
    resources: [resourcetemplates]
    verbs: [list, watch, patch]
  - apiGroups: [lieutenant-shim.dev]
    resources: [resourcetemplates/status]
    verbs: [patch]
  - apiGroups: [lieutenant-shim.dev]
    resources: [resourcetemplateinstances]
    verbs: [get, list, watch, create, update, delete]
  # To keep each object's history.
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
  # One empty dependent for each ResourceTemplate shows whether it was deleted with --cascade=orphan.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, create, delete]
  # To tell a misspelt account from one that lacks a right.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [lieutenant-shim-controller]
    verbs: [get, update]
  # Whoever may write a ResourceTemplate has the power of every account that is listed here.
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [provisioner]
    verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lieutenant-shim-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lieutenant-shim-controller
subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-controller
