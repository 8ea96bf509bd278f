syn:
  # Also define Tenant, Cluster and TenantTemplate. Leave this off where the Lieutenant Operator defines them.
  enabled: false
