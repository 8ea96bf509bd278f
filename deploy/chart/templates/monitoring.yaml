{{- /* Each kind of object in deploy/monitoring has a switch of its own. They are loaded as data, so the
  templates in the alerts stay for Prometheus to render. */}}
{{- $switches := dict "ServiceMonitor" .Values.serviceMonitor "PrometheusRule" .Values.alerts }}
{{- range include "shim.file" (list . "monitoring.yaml") | fromYamlArray }}
{{- $switch := required (print "no switch for the kind " .kind) (index $switches .kind) }}
{{- if $switch.enabled }}
{{- $_ := set .metadata "labels" (merge dict (default dict $switch.labels) (default dict .metadata.labels)) }}
{{- include "shim.label" (list $ .) }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
