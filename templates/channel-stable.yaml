apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: channel-stable
  annotations:
    lieutenant-shim.dev/description: A release channel, for component versions that have been tried elsewhere.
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
      release_channel: stable
