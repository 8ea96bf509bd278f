{{- /* Templates are only ever data here, so Helm renders none of their braces. */}}
{{- $templates := dict }}
{{- if .Values.library.enabled }}
  {{- range include "shim.file" (list . "library.yaml") | fromYamlArray }}
    {{- $_ := set $templates .metadata.name . }}
  {{- end }}
{{- end }}

{{- range $key, $given := .Values.library.extra }}
  {{- $text := ternary (toString $given) (toYaml $given) (kindIs "string" $given) }}
  {{- range regexSplit "(?m)^---(?:[ \t\r]|$)" $text -1 }}
    {{- with fromYaml . }}
      {{- if or (ne (toString .kind) "TenantTemplate") (not (dig "metadata" "name" "" .)) }}
        {{- fail (printf "library.extra.%s: %s" $key (default "it should be a TenantTemplate with a name" .Error)) }}
      {{- end }}
      {{- $_ := set .metadata "namespace" $.Release.Namespace }}
      {{- $_ := set $templates .metadata.name . }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $objects := list }}
{{- range $templates }}{{ $objects = append $objects . }}{{ end }}
{{- if .Values.access.enabled }}
  {{- $objects = concat $objects (include "shim.file" (list . "access.yaml") | fromYamlArray) }}
{{- end }}

{{- /* They are written as JSON, which escapes `<`, because Helm cuts the text `<no value>` out of its output. */}}
{{- range $objects }}
{{- include "shim.label" (list $ .) }}
{{- include "shim.keep" . }}
---
{{ toPrettyJson . }}
{{- end }}
