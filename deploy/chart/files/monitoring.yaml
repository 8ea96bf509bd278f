# Generated from deploy/monitoring by `./dev generate`. Do not edit.
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    labels:
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  spec:
    endpoints:
    - port: http
    - port: metrics
    - port: https
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
    selector:
      matchLabels:
        app.kubernetes.io/name: lieutenant-shim
