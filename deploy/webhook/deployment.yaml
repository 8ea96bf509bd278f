apiVersion: apps/v1
kind: Deployment
metadata:
  name: lieutenant-shim-webhook
spec:
  replicas: 2
  template:
    spec:
      serviceAccountName: lieutenant-shim-webhook
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: lieutenant-shim, app.kubernetes.io/component: webhook}
      containers:
        - name: webhook
          image: lieutenant-shim
          command: [lieutenant-shim, webhook]
          # The variables that the API, the controller and the webhook share. Your overlay makes this ConfigMap.
          envFrom:
            - configMapRef: {name: lieutenant-shim, optional: true}
          env:
            - {name: SHIM_HOST, value: "::"}
            - {name: SHIM_PORT, value: "8443"}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: SHIM_DEFAULT_INSTANCE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: https, containerPort: 8443}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Keeps serving while the API server learns that the pod is going.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lieutenant-shim-webhook
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lieutenant-shim, app.kubernetes.io/component: webhook}
