{{- /* These are templates, because Helm never upgrades what is in crds/. It never deletes them either. */}}
{{- range .Files.Get "files/crds.yaml" | fromYamlArray }}
{{- if or $.Values.syn.enabled (ne (dig "spec" "group" "" .) "syn.tools") }}
{{- $_ := set .metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
