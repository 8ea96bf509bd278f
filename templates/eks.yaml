apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: eks
  annotations:
    lieutenant-shim.dev/description: A distribution with its cloud and a usual region, Amazon EKS.
    lieutenant-shim.dev/group: distribution, cloud
    lieutenant-shim.dev/meant-for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.region: {title: Region, description: The region on Amazon Web Services.}
spec:
  clusterTemplate:
    facts:
      cloud: aws
      distribution: eks
      region: eu-central-1 # A cluster's own fact wins.
