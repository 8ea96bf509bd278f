apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: guaranteed-availability
  annotations:
    lieutenant-shim.dev/description: A service level that promises availability. It asks for a maintenance window.
    lieutenant-shim.dev/group: service-level
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.service_level:
          title: Service level
          enum: [best-effort, guaranteed-availability]
          description: The service level that was agreed.
        facts.maintenance_window:
          title: Maintenance window
          required: true
          pattern: '(mon|tues|wednes|thurs|fri|satur|sun)day-([01][0-9]|2[0-3])[0-5][0-9]|custom'
          description: The weekly start of maintenance, such as tuesday-1000, or custom.
spec:
  clusterTemplate:
    facts:
      service_level: guaranteed-availability
