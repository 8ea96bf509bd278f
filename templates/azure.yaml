apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: azure
  annotations:
    lieutenant-shim.dev/description: A cloud, Microsoft Azure. It asks for the region.
    lieutenant-shim.dev/group: cloud
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.cloud: {title: Cloud, enum: [azure]}
        facts.region:
          title: Region
          required: true
          pattern: '[a-z]+[0-9]*'
          description: The region on Microsoft Azure, such as switzerlandnorth.
spec:
  clusterTemplate:
    facts:
      cloud: azure
