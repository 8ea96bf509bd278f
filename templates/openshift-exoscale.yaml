apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: openshift-exoscale
  annotations:
    lieutenant-shim.dev/description: A distribution with its cloud and a usual region, OpenShift 4 on Exoscale.
    lieutenant-shim.dev/group: distribution, cloud
    lieutenant-shim.dev/meant-for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.region: {title: Region, description: The region on Exoscale.}
spec:
  clusterTemplate:
    facts:
      cloud: exoscale
      distribution: openshift4
      region: ch-gva-2 # A cluster's own fact wins.
