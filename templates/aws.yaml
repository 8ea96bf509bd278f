apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: aws
  annotations:
    lieutenant-shim.dev/description: A cloud, Amazon Web Services. It asks for the region.
    lieutenant-shim.dev/group: cloud
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.cloud: {title: Cloud, enum: [aws]}
        facts.region:
          title: Region
          required: true
          pattern: '[a-z]+(-[a-z]+)+-[0-9]+'
          description: The region on Amazon Web Services, such as eu-central-1.
spec:
  clusterTemplate:
    facts:
      cloud: aws
