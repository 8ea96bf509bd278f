# These Roles are for the people who use the console. Both span all tenants, and nobody has them by default.
# Neither leads to a cluster's token, which takes `update` on the cluster or a right on its status.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-viewer
rules:
  - apiGroups: [syn.tools]
    resources: [tenants, clusters, tenanttemplates]
    verbs: [get, list]
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, list]
---
# An orderer also creates clusters. The controller or the operator then issues their bootstrap tokens.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-orderer
rules:
  - apiGroups: [syn.tools]
    resources: [tenants, tenanttemplates]
    verbs: [get, list]
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, list]
  - apiGroups: [syn.tools]
    resources: [clusters]
    verbs: [get, list, create]
