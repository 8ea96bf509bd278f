# What the Go API's ServiceAccount lacks. Without it the service is slower, has no templates, and takes the
# bootstrap token that any reader of a cluster can see.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-extra
rules:
  # To fill new objects.
  - apiGroups: [syn.tools]
    resources: [tenanttemplates]
    verbs: [get, list]
  # To answer lists from memory. The account may already list clusters.
  - apiGroups: [syn.tools]
    resources: [tenants]
    verbs: [list, watch]
  - apiGroups: [syn.tools]
    resources: [clusters]
    verbs: [watch]
  # To keep each object's history, and the time of a cluster's last report.
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, list, watch, create, update]
  # To see whether the operator's GitRepo would make a deletion hang.
  - apiGroups: [syn.tools]
    resources: [gitrepos]
    verbs: [get]
  # To find a cluster's token without a search. The account may already get and list Secrets.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [watch]
  # To keep the key of the install URLs.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lieutenant-shim-install-key]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lieutenant-shim-extra
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lieutenant-shim-extra
subjects:
  # Without a namespace, this is the account in the binding's own.
  - kind: ServiceAccount
    name: lieutenant-api
