# Add this to either install where the Prometheus Operator runs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - service-monitor.yaml
labels:
  - pairs:
      app.kubernetes.io/name: lieutenant-shim
