# Each job is called like its Service: lieutenant-shim, lieutenant-shim-controller and lieutenant-shim-webhook.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: lieutenant-shim
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lieutenant-shim}
  endpoints:
    - port: http
    - port: metrics
    - port: https
      scheme: https
      # The webhook's certificate does not name its pods' addresses, and a scrape carries no secret.
      tlsConfig: {insecureSkipVerify: true}
