apiVersion: apps/v1
kind: Deployment
metadata:
  name: lieutenant-shim-controller
  labels:
    app.kubernetes.io/name: lieutenant-shim
    app.kubernetes.io/component: controller
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: lieutenant-shim
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lieutenant-shim
        app.kubernetes.io/component: controller
    spec:
      serviceAccountName: lieutenant-shim-controller
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: lieutenant-shim
          command: [lieutenant-shim, controller]
          # The variables that the API, the controller and the webhook share. Your overlay makes this ConfigMap.
          envFrom:
            - configMapRef: {name: lieutenant-shim, optional: true}
          env:
            - name: SHIM_HOST
              value: "::"
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: SHIM_DEFAULT_INSTANCE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: metrics, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
