apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: cloudscale
  annotations:
    lieutenant-shim.dev/description: A cloud, cloudscale.ch. It asks for the region.
    lieutenant-shim.dev/group: cloud
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.cloud: {title: Cloud, enum: [cloudscale]}
        facts.region:
          title: Region
          required: true
          pattern: '[a-z]{3}'
          description: The region on cloudscale.ch, such as rma.
spec:
  clusterTemplate:
    facts:
      cloud: cloudscale
