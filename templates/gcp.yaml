apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: gcp
  annotations:
    lieutenant-shim.dev/description: A cloud, Google Cloud. It asks for the region.
    lieutenant-shim.dev/group: cloud
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.cloud: {title: Cloud, enum: [gcp]}
        facts.region:
          title: Region
          required: true
          pattern: '[a-z]+-[a-z]+[0-9]+'
          description: The region on Google Cloud, such as europe-west6.
spec:
  clusterTemplate:
    facts:
      cloud: gcp
