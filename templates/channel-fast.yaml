apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: channel-fast
  annotations:
    lieutenant-shim.dev/description: A release channel, for new component versions first.
    lieutenant-shim.dev/group: channel
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.release_channel:
          title: Release channel
          enum: [stable, fast]
          description: Which versions of the Commodore components it gets.
spec:
  clusterTemplate:
    facts:
      release_channel: fast
