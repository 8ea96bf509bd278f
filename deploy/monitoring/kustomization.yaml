# Add this to either install where the Prometheus Operator runs. See docs/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - alerts.yaml
  - service-monitor.yaml
labels:
  - pairs:
      app.kubernetes.io/name: lieutenant-shim
