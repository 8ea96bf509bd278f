# A namespace or a CRD takes its objects with it, so this refuses to delete ours. The finalizers keep the policy in
# force after the `kubectl delete -k` that it has stopped, which deletes the policy too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lieutenant-shim-guard
  finalizers: [lieutenant-shim.dev/keep]
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels: {lieutenant-shim.dev/keep: "true"}
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [namespaces]
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions]
  validations:
    - expression: "false"
      reason: Forbidden
      message: >-
        this would delete the tenants, clusters or templates in it; if you mean that, first remove its label
        lieutenant-shim.dev/keep
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lieutenant-shim-guard
  finalizers: [lieutenant-shim.dev/keep]
spec:
  policyName: lieutenant-shim-guard
  validationActions: [Deny]
