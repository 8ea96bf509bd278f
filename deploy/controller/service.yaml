# Prometheus finds the controller's pods by this.
apiVersion: v1
kind: Service
metadata:
  name: lieutenant-shim-controller
  labels:
    app.kubernetes.io/name: lieutenant-shim
    app.kubernetes.io/component: controller
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: lieutenant-shim
    app.kubernetes.io/component: controller
  ports:
    - name: metrics
      port: 8081
      targetPort: metrics
