apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: exoscale
  annotations:
    lieutenant-shim.dev/description: A cloud, Exoscale. It asks for the region.
    lieutenant-shim.dev/group: cloud
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.cloud: {title: Cloud, enum: [exoscale]}
        facts.region:
          title: Region
          required: true
          pattern: '[a-z]{2}-[a-z]+-[0-9]+'
          description: The region on Exoscale, such as ch-gva-2.
spec:
  clusterTemplate:
    facts:
      cloud: exoscale
