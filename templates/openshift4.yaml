apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: openshift4
  annotations:
    lieutenant-shim.dev/description: A distribution, OpenShift 4. It needs a cloud's template beside it, or the fact cloud.
    lieutenant-shim.dev/group: distribution
    lieutenant-shim.dev/for: cluster
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.distribution: {title: Distribution, enum: [openshift4]}
        facts.cloud:
          title: Cloud
          required: true
          description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
spec:
  clusterTemplate:
    facts:
      distribution: openshift4
