apiVersion: apps/v1
kind: Deployment
metadata:
  name: lieutenant-shim
spec:
  template:
    spec:
      serviceAccountName: lieutenant-shim
      enableServiceLinks: false
      # 5 s of preStop, up to 25 s for the requests under way, and 5 s to spare.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: api
          image: lieutenant-shim
          command: [lieutenant-shim, serve]
          # The variables that the API, the controller and the webhook share. Your overlay makes this ConfigMap.
          envFrom:
            - configMapRef: {name: lieutenant-shim, optional: true}
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: SHIM_DEFAULT_INSTANCE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: http
              containerPort: 8080
          # A new pod must reach Kubernetes once, so a rollout that cannot do that stalls.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 100
          # Not /readyz: an outage of Kubernetes would take every replica out at once, and callers would lose the
          # 503 that says why and when to retry.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Keeps serving while proxies learn that the pod is going.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
