{{- with .Values.env }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: lieutenant-shim
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "shim.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}
