apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: sandbox
  annotations:
    lieutenant-shim.dev/description: Repositories are deleted with their tenant or cluster. Install URLs last a week.
    lieutenant-shim.dev/group: stage
# Sets the same fields as `production`, so a cluster's stage beats its tenant's whole.
# The policy does not reach Vault: the operator removes secrets by its own DEFAULT_DELETION_POLICY.
spec:
  deletionPolicy: Delete
  clusterTemplate:
    deletionPolicy: Delete
    tokenLifeTime: 168h
    facts:
      stage: sandbox
