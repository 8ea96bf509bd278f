apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: default
spec:
  gitRepoTemplate:
    path: repos
    repoName: '{{ .Name }}'
  clusterTemplate:
    gitRepoTemplate:
      path: repos
      repoName: '{{ .Name }}'
    facts:
      old: '1'
---
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: gold
  annotations:
    lieutenant-shim.dev/inputs: "cluster:\n  labels.wave:\n    default: '1'\n"
spec:
  clusterTemplate:
    enableCompilePipeline: true
    facts:
      pinned: '1'
      follows: '1'
      gone: '1'
---
apiVersion: syn.tools/v1alpha1
kind: Tenant
metadata:
  name: t-acme
  annotations:
    lieutenant-shim.dev/sources: '{"default":true,"layers":{"fallback":{"/spec/clusterTemplate/gitRepoTemplate/apiSecretRef/name":"79bd03796244"},"secret":{"/spec/gitRepoTemplate/apiSecretRef/name":"79bd03796244"},"template/default":{"/spec/clusterTemplate/facts/old":"391552c099c1","/spec/clusterTemplate/gitRepoTemplate/path":"1d842fe38eb4","/spec/clusterTemplate/gitRepoTemplate/repoName":"2a65e254cd98","/spec/gitRepoTemplate/path":"1d842fe38eb4","/spec/gitRepoTemplate/repoName":"2d84a9727106"}},"name":"t-acme","secret":"git-api","version":2}'
spec:
  gitRepoTemplate:
    apiSecretRef:
      name: git-api
    path: repos
    repoName: t-acme
  clusterTemplate:
    gitRepoTemplate:
      path: repos
      repoName: '{{ .Name }}'
      apiSecretRef:
        name: git-api
    facts:
      old: '1'
    tenantRef: {}
---
apiVersion: syn.tools/v1alpha1
kind: Cluster
metadata:
  name: c-moss
  labels:
    lieutenant-shim.dev/template: gold
    syn.tools/tenant: t-acme
    wave: '1'
  annotations:
    lieutenant-shim.dev/sources: '{"declined":["/spec/facts/gone"],"default":true,"layers":{"input/gold":{"/metadata/labels/wave":"391552c099c1"},"removed":{"/spec/facts/gone":""},"template/gold":{"/spec/facts/follows":"391552c099c1"},"tenant":{"/spec/gitRepoTemplate/apiSecretRef/name":"79bd03796244","/spec/gitRepoTemplate/path":"1d842fe38eb4","/spec/gitRepoTemplate/repoName":"0be24577ef6d"}},"name":"c-moss","own":{"/spec/enableCompilePipeline":"empty","/spec/facts/old":"391552c099c1","/spec/facts/pinned":""},"shared":{"/spec/facts/pinned":"391552c099c1"},"templates":["gold"],"version":2}'
spec:
  tenantRef:
    name: t-acme
  enableCompilePipeline: false
  facts:
    old: '1'
    pinned: '1'
    follows: '1'
  gitRepoTemplate:
    path: repos
    repoName: c-moss
    apiSecretRef:
      name: git-api
