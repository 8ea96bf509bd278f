apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: aks
  annotations:
    lieutenant-shim.dev/description: A distribution with its cloud, Azure Kubernetes Service. It asks for the region.
    lieutenant-shim.dev/group: distribution
    lieutenant-shim.dev/extends: azure
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.distribution: {title: Distribution, enum: [aks]}
spec:
  clusterTemplate:
    facts:
      distribution: aks
