{{- if .Values.ingress.enabled }}
{{- $host := required "ingress.host is needed with ingress.enabled" .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: lieutenant-shim
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "shim.labels" . | nindent 4 }}
  {{- with .Values.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .Values.ingress.tls.enabled }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .Values.ingress.tls.secretName }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          # An Ingress cannot refuse a path, so this one leads to a Service without pods.
          - path: /metrics
            pathType: Prefix
            backend:
              service: {name: lieutenant-shim-nowhere, port: {name: nowhere}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: lieutenant-shim, port: {name: http}}
---
apiVersion: v1
kind: Service
metadata:
  name: lieutenant-shim-nowhere
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "shim.labels" . | nindent 4 }}
spec:
  ports:
    - {name: nowhere, port: 80}
{{- end }}
