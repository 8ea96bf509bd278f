apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: production
  annotations:
    lieutenant-shim.dev/description: Repositories outlive their tenant or cluster. Install URLs expire quickly.
    lieutenant-shim.dev/group: stage
# Sets the same fields as `sandbox`, so a cluster's stage beats its tenant's whole.
# The policy does not reach Vault: the operator removes secrets by its own DEFAULT_DELETION_POLICY.
spec:
  deletionPolicy: Retain
  clusterTemplate:
    deletionPolicy: Retain
    tokenLifeTime: 2h
    facts:
      stage: production
