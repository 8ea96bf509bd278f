apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: k3s
  annotations:
    lieutenant-shim.dev/description: A distribution, k3s. It needs a cloud's template beside it, or the fact cloud.
    lieutenant-shim.dev/group: distribution
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.distribution: {title: Distribution, enum: [k3s]}
        facts.cloud:
          title: Cloud
          required: true
          description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
spec:
  clusterTemplate:
    facts:
      distribution: k3s
