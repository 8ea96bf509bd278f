apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: best-effort
  annotations:
    lieutenant-shim.dev/description: A service level that promises no availability.
    lieutenant-shim.dev/group: service-level
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.service_level:
          title: Service level
          enum: [best-effort, guaranteed-availability]
          description: The service level that was agreed.
spec:
  clusterTemplate:
    facts:
      service_level: best-effort
