# Every route of the API, for the people and programs that you bind it to. Nobody has it by default.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lieutenant-shim-user
rules:
  - apiGroups: [syn.tools]
    resources: [tenants]
    verbs: [get, list, create, patch, delete]
  # `update` is the right to see a cluster's install URL and to issue a new one.
  - apiGroups: [syn.tools]
    resources: [clusters]
    verbs: [get, list, create, patch, delete, update]
  - apiGroups: [syn.tools]
    resources: [clusters/status]
    verbs: [get, patch]
  - apiGroups: [syn.tools]
    resources: [tenanttemplates]
    verbs: [list]
  # The history, and for the command `get` the time of each last report.
  - apiGroups: [lieutenant-shim.dev]
    resources: [activities]
    verbs: [get, list]
