apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: unmanaged
  annotations:
    lieutenant-shim.dev/description: Repositories that you create yourself, on any Git server, at a URL made from the id.
# Without `repoType: unmanaged` the operator would overwrite the URLs. It ignores the `path` and
# `repoName` that `default` adds.
spec:
  gitRepoURL: &url 'ssh://git@git.example.com/syn/{{ .Name }}.git'
  gitRepoTemplate:
    repoType: unmanaged
  clusterTemplate:
    gitRepoURL: *url
    gitRepoTemplate:
      repoType: unmanaged
