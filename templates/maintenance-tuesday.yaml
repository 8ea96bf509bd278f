apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: maintenance-tuesday
  annotations:
    lieutenant-shim.dev/description: A maintenance window a day after that of test clusters, for production.
    lieutenant-shim.dev/group: maintenance
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.maintenance_window:
          title: Maintenance window
          pattern: '(mon|tues|wednes|thurs|fri|satur|sun)day-([01][0-9]|2[0-3])[0-5][0-9]|custom'
          description: The weekly start of maintenance, such as tuesday-1000, or custom.
spec:
  clusterTemplate:
    facts:
      maintenance_window: tuesday-1000
