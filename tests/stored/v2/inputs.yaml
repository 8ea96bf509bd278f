apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: pool
  annotations:
    lieutenant-shim.dev/group: size, hardware
    lieutenant-shim.dev/inputs: |
      cluster:
        facts.workers: {title: Workers, type: integer, minimum: 3, maximum: 50, default: 3}
        facts.share: {type: number, maximum: 0.5}
        labels.team: {type: string, minLength: 2, maxLength: 8, default: ops}
        annotations.syn.tools/protected-delete: {type: boolean, default: true}
spec: {}
