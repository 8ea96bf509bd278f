apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: gke
  annotations:
    lieutenant-shim.dev/description: A distribution with its cloud, Google Kubernetes Engine. It asks for the region.
    lieutenant-shim.dev/group: distribution
    lieutenant-shim.dev/extends: gcp
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.distribution: {title: Distribution, enum: [gke]}
spec:
  clusterTemplate:
    facts:
      distribution: gke
