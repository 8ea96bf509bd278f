apiVersion: syn.tools/v1alpha1
kind: TenantTemplate
metadata:
  name: default
  annotations:
    lieutenant-shim.dev/description: Applies to every tenant. The operator manages the repositories on GitLab.
# The server and the groups are made up. `lieutenant-shim init` writes this template with yours.
spec:
  globalGitRepoURL: https://gitlab.example.com/syn/commodore-defaults.git
  gitRepoTemplate:
    apiSecretRef:
      name: gitlab # The Secret with GitLab's endpoint and token.
    path: syn/tenants
    repoName: '{{ .Name }}'
  clusterTemplate:
    gitRepoTemplate:
      # Catalogs live on their tenant's server, also where DEFAULT_API_SECRET_REF_NAME chose it.
      apiSecretRef:
        name: '{{ with .Tenant.Spec.GitRepoTemplate }}{{ .APISecretRef.Name }}{{ end }}'
      path: syn/catalogs
      repoName: '{{ .Name }}'
