apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: rke2
  annotations:
    lieutenant-shim.dev/description: A distribution, RKE2. It needs a cloud's template beside it, or the fact cloud.
    lieutenant-shim.dev/group: distribution
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.distribution: {title: Distribution, enum: [rke2]}
        facts.cloud:
          title: Cloud
          required: true
          description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
spec:
  clusterTemplate:
    facts:
      distribution: rke2
