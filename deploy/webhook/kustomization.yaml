# The admission webhook. Both installs include it. See docs/webhook.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - rbac.yaml
  - secret.yaml
  - deployment.yaml
  - service.yaml
  - configuration.yaml
labels:
  - pairs:
      app.kubernetes.io/name: lieutenant-shim
      app.kubernetes.io/component: webhook
    includeSelectors: true
configurations:
  - namespace-fields.yaml
