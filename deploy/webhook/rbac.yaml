apiVersion: v1
kind: ServiceAccount
metadata:
  name: lieutenant-shim-webhook
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-webhook
rules:
  # To fill objects.
  - apiGroups: [syn.tools]
    resources: [tenanttemplates, tenants]
    verbs: [get, list]
  # To see what a delete would take with it, and whose a repository is.
  - apiGroups: [syn.tools]
    resources: [tenants, clusters]
    verbs: [list, watch]
  # To see whether the operator's GitRepo would make a deletion hang.
  - apiGroups: [syn.tools]
    resources: [gitrepos]
    verbs: [get]
  # To see whether this namespace is being deleted. A Role reaches no other.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [lieutenant-shim-webhook]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lieutenant-shim-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lieutenant-shim-webhook
subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-webhook
---
# To keep its own caBundle and path right. With --tls-dir it needs neither this nor the Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lieutenant-shim-webhook
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [lieutenant-shim-webhook]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lieutenant-shim-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lieutenant-shim-webhook
subjects:
  - kind: ServiceAccount
    name: lieutenant-shim-webhook
