{{- /* These are the objects of deploy/beside-operator, apart from those of the chart with the CRDs. */}}
{{- range include "shim.file" (list . "install.yaml") | fromYamlArray }}
{{- if or $.Values.rbac.create (not (hasPrefix "rbac." .apiVersion)) }}
{{- include "shim.label" (list $ .) }}
{{- if not .metadata.namespace }}{{ include "shim.rename" (list $ .) }}{{ end }}
{{- if eq .kind "Deployment" }}{{ include "shim.configure" (list $ .) }}{{ end }}
{{- /* The Secrets hold the programs' keys, and the policy limits tokens that outlive the release. */}}
{{- if or (eq .kind "Secret") (hasPrefix "ValidatingAdmissionPolicy" .kind) }}{{ include "shim.keep" . }}{{ end }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
