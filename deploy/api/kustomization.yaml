# The HTTP API. Its names differ from the Go API's, so that both can run while you switch.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - rbac.yaml
  - user-role.yaml
  - console-roles.yaml
  - deployment.yaml
  - service.yaml
  - install-key
  - policy
labels:
  - pairs:
      app.kubernetes.io/name: lieutenant-shim
      app.kubernetes.io/component: api
    includeSelectors: true
