# No test here names a Git server, so they pass with whatever `lieutenant-shim init` was told.
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: repositories-are-named-by-id
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {tenantRef: {name: t-a}}
  expect:
    - kind: Tenant
      metadata: {name: t-a}
      spec: {gitRepoTemplate: {repoName: t-a}}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {gitRepoTemplate: {repoName: c-a}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: unmanaged-reaches-a-tenants-clusters
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a, labels: {lieutenant-shim.dev/template: unmanaged}}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {tenantRef: {name: t-a}}
  expect:
    - kind: Tenant
      metadata: {name: t-a}
      spec: {gitRepoTemplate: {repoType: unmanaged}}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {gitRepoTemplate: {repoType: unmanaged}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: a-customer-keeps-its-repositories-and-has-the-pipeline
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a, labels: {lieutenant-shim.dev/template: customer}}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {tenantRef: {name: t-a}}
  expect:
    - kind: Tenant
      metadata: {name: t-a}
      spec: {deletionPolicy: Retain, compilePipeline: {enabled: true}}
    - kind: Cluster
      metadata: {name: c-a}
      spec: {deletionPolicy: Retain, enableCompilePipeline: true, facts: {stage: production}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: a-sandbox-beats-its-tenants-stage-whole
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a, labels: {lieutenant-shim.dev/template: production}}
    - kind: Cluster
      metadata: {name: c-a, labels: {lieutenant-shim.dev/template: sandbox}}
      spec: {tenantRef: {name: t-a}}
  expect:
    - kind: Cluster
      metadata: {name: c-a}
      spec: {deletionPolicy: Delete, tokenLifeTime: 168h, facts: {stage: sandbox}}
