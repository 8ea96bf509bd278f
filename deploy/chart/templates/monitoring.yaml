{{- /* Each kind of object in deploy/monitoring has a switch of its own. */}}
{{- $switches := dict "ServiceMonitor" .Values.serviceMonitor }}
{{- range include "shim.file" (list . "monitoring.yaml") | fromYamlArray }}
{{- $switch := required (print "no switch for the kind " .kind) (index $switches .kind) }}
{{- if $switch.enabled }}
{{- $_ := set .metadata "labels" (merge dict (default dict $switch.labels) (default dict .metadata.labels)) }}
{{- include "shim.label" (list $ .) }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
