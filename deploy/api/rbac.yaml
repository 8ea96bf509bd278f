# The service's own identity. Callers' requests run under the callers' tokens, not under this one.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lieutenant-shim
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim
rules:
  # To fill new objects.
  - apiGroups: [syn.tools]
    resources: [tenanttemplates]
    verbs: [get, list]
  # To answer lists from memory, and to find the cluster that a bootstrap token belongs to.
  - apiGroups: [syn.tools]
    resources: [tenants, clusters]
    verbs: [list, watch]
  # To keep each object's history, and the time of a cluster's last report.
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, list, watch, create, update]
  # To see whether the operator's GitRepo would make a deletion hang.
  - apiGroups: [syn.tools]
    resources: [gitrepos]
    verbs: [get]
  # To mark a bootstrap token as used.
  - apiGroups: [syn.tools]
    resources: [clusters/status]
    verbs: [update]
  # To see that an account was made for that cluster.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get]
  # To hand Steward its cluster's token. RBAC cannot narrow this to one type of Secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  # To keep the key of the install URLs.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lieutenant-shim-install-key]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lieutenant-shim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lieutenant-shim
subjects:
  - kind: ServiceAccount
    name: lieutenant-shim
