apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: each-environment-is-a-namespace-with-a-quota-and-a-policy
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a, annotations: {environments: 'dev, prod'}}
    - kind: Tenant
      metadata: {name: t-b, annotations: {environments: Q&A}}
  expect:
    - {kind: Namespace, metadata: {name: t-a-dev, labels: {environment: dev}}}
    - {kind: ResourceQuota, metadata: {name: default, namespace: t-a-dev}, spec: {hard: {pods: "20"}}}
    - {kind: ResourceQuota, metadata: {name: default, namespace: t-a-prod}, spec: {hard: {pods: "100"}}}
    - {kind: NetworkPolicy, metadata: {name: same-namespace-only, namespace: t-a-prod}, spec: {policyTypes: [Ingress]}}
  refused:
    - {kind: Tenant, name: t-b, reason: cannot be the name of a Namespace}
