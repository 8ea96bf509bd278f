# lieutenant-shim backup: it is whole only if it ends with the line "# end of the backup"
---
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: aws
spec:
  clusterTemplate:
    facts:
      cloud: aws
---
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: base
  annotations:
    lieutenant-shim.dev/description: What every customer gets.
spec:
  clusterTemplate:
    enableCompilePipeline: true
    facts:
      a/b~c: '{{ .Name }}'
      tier: gold
    gitRepoTemplate:
      ciVariables:
      - name: ID
        value: '{{ .Name }}'
      deployKeys:
        ci:
          key: AAAAci
          type: ssh-ed25519
      path: catalogs
---
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: customer
  annotations:
    lieutenant-shim.dev/extends: base
spec:
  deletionPolicy: Retain
---
apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: default
spec:
  gitRepoTemplate:
    path: tenants
    repoName: '{{ .Name }}'
---
apiVersion: syn.tools/v1alpha1
kind: Tenant
metadata:
  name: t-acme
  labels:
    lieutenant-shim.dev/template: customer
  annotations:
    syn.tools/protected-delete: "true"
    lieutenant-shim.dev/sources: '{"default":true,"layers":{"fallback":{"/spec/clusterTemplate/gitRepoTemplate/apiSecretRef/name":"79bd03796244","/spec/clusterTemplate/gitRepoTemplate/repoName":"2a65e254cd98"},"secret":{"/spec/gitRepoTemplate/apiSecretRef/name":"79bd03796244"},"template/base":{"/spec/clusterTemplate/enableCompilePipeline":"b5bea41b6c62","/spec/clusterTemplate/facts/a~1b~0c":"2a65e254cd98","/spec/clusterTemplate/facts/tier":"8dd7871b52fd","/spec/clusterTemplate/gitRepoTemplate/ciVariables":"68e1fbad9e67","/spec/clusterTemplate/gitRepoTemplate/deployKeys/ci":"c434bffe57c9","/spec/clusterTemplate/gitRepoTemplate/path":"613cd88c8921"},"template/customer":{"/spec/deletionPolicy":"17f1caa6ec8c"},"template/default":{"/spec/gitRepoTemplate/path":"2ac3125b6436","/spec/gitRepoTemplate/repoName":"2d84a9727106"}},"name":"t-acme","secret":"git-api","templates":["customer"],"version":2}'
spec:
  displayName: Acme Zürich
  deletionPolicy: Retain
  clusterTemplate:
    enableCompilePipeline: true
    facts:
      a/b~c: '{{ .Name }}'
      tier: gold
    gitRepoTemplate:
      ciVariables:
      - name: ID
        value: '{{ .Name }}'
      deployKeys:
        ci:
          key: AAAAci
          type: ssh-ed25519
      path: catalogs
      apiSecretRef:
        name: git-api
      repoName: '{{ .Name }}'
    tenantRef: {}
  gitRepoTemplate:
    apiSecretRef:
      name: git-api
    path: tenants
    repoName: t-acme
---
apiVersion: syn.tools/v1alpha1
kind: Cluster
metadata:
  name: c-edited
  labels:
    syn.tools/tenant: t-acme
  annotations:
    lieutenant-shim.dev/sources: '{"layers":{"tenant":{"/spec/enableCompilePipeline":"b5bea41b6c62","/spec/facts/a~1b~0c":"d020a1788fa5","/spec/facts/tier":"30f96de6cb63","/spec/gitRepoTemplate/apiSecretRef/name":"79bd03796244","/spec/gitRepoTemplate/ciVariables":"b57d7385a4f3","/spec/gitRepoTemplate/deployKeys/ci":"c434bffe57c9","/spec/gitRepoTemplate/path":"613cd88c8921","/spec/gitRepoTemplate/repoName":"d020a1788fa5"}},"version":1}'
spec:
  tenantRef:
    name: t-acme
  facts:
    lieutenant-instance: prod
    a/b~c: c-edited
    tier: mine
  enableCompilePipeline: true
  gitRepoTemplate:
    ciVariables:
    - name: ID
      value: c-edited
    deployKeys:
      ci:
        key: AAAAci
        type: ssh-ed25519
    path: catalogs
    apiSecretRef:
      name: git-api
    repoName: c-edited
---
apiVersion: syn.tools/v1alpha1
kind: Cluster
metadata:
  name: c-moss
  labels:
    syn.tools/tenant: t-acme
    lieutenant-shim.dev/template: aws
  annotations:
    lieutenant-shim.dev/sources: '{"default":true,"layers":{"template/aws":{"/spec/facts/cloud":"8fc6b8330d93"},"tenant":{"/spec/enableCompilePipeline":"b5bea41b6c62","/spec/facts/a~1b~0c":"0be24577ef6d","/spec/facts/tier":"8dd7871b52fd","/spec/gitRepoTemplate/apiSecretRef/name":"79bd03796244","/spec/gitRepoTemplate/ciVariables":"a1c2d837a83a","/spec/gitRepoTemplate/deployKeys/ci":"c434bffe57c9","/spec/gitRepoTemplate/path":"613cd88c8921","/spec/gitRepoTemplate/repoName":"0be24577ef6d"}},"name":"c-moss","templates":["aws"],"version":2}'
spec:
  tenantRef:
    name: t-acme
  facts:
    lieutenant-instance: prod
    cloud: aws
    a/b~c: c-moss
    tier: gold
  gitRepoTemplate:
    deployKeys:
      steward:
        type: ssh-rsa
        key: AAAA
      ci:
        key: AAAAci
        type: ssh-ed25519
    ciVariables:
    - name: ID
      value: c-moss
    path: catalogs
    apiSecretRef:
      name: git-api
    repoName: c-moss
  enableCompilePipeline: true
status:
  facts:
    nodes: "3"
    version: '{"major":"1"}'
  compileMeta:
    lastCompile: "2026-01-02T03:04:05.678+02:00"
    instances:
      argocd:
        version: v8
# end of the backup
