{{/* Return the list of objects in a generated file, for the release's namespace. It takes (list $ FILE). */}}
{{- define "shim.file" -}}
{{- $root := first . -}}
{{ $root.Files.Get (printf "files/%s" (last .)) | replace "RELEASE-NAMESPACE" (quote $root.Release.Namespace) }}
{{- end }}

{{/* Return the labels that every object and pod gets. */}}
{{- define "shim.labels" -}}
app.kubernetes.io/name: lieutenant-shim
app.kubernetes.io/instance: {{ quote .Release.Name }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ quote .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Add those labels to an object or a pod, whose own labels win. It takes (list $ OBJECT). */}}
{{- define "shim.label" -}}
{{- $metadata := (last .).metadata }}
{{- $_ := set $metadata "labels" (merge (default dict $metadata.labels) (include "shim.labels" (first .) | fromYaml)) }}
{{- end }}

{{/* Keep an uninstall or an upgrade from deleting an object. */}}
{{- define "shim.keep" -}}
{{- $_ := set .metadata "annotations" (set (default dict .metadata.annotations) "helm.sh/resource-policy" "keep") }}
{{- end }}

{{/* Return the ending of cluster-wide names, which lets each namespace have a release of its own. */}}
{{- define "shim.suffix" -}}
{{ if ne .Release.Namespace "lieutenant" }}-{{ .Release.Namespace }}{{ end }}
{{- end }}

{{/* Give a cluster-wide object, and the names by which it refers to others, that ending. It takes (list $ OBJECT). */}}
{{- define "shim.rename" -}}
{{- $suffix := include "shim.suffix" (first .) }}
{{- $object := last . }}
{{- $_ := set $object.metadata "name" (print $object.metadata.name $suffix) }}
{{- if eq $object.kind "ClusterRoleBinding" }}
  {{- $_ := set $object.roleRef "name" (print $object.roleRef.name $suffix) }}
{{- else if eq $object.kind "ValidatingAdmissionPolicyBinding" }}
  {{- $_ := set $object.spec "policyName" (print $object.spec.policyName $suffix) }}
{{- end }}
{{- range $object.rules }}
  {{- if has "mutatingwebhookconfigurations" .resources }}
    {{- $_ := set . "resourceNames" (list (print (first .resourceNames) $suffix)) }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Apply the values to one of the three Deployments. It takes (list $ DEPLOYMENT). */}}
{{- define "shim.configure" -}}
{{- $root := first . }}
{{- $deployment := last . }}
{{- $pod := $deployment.spec.template }}
{{- $container := first $pod.spec.containers }}
{{- $values := index $root.Values $container.name }}
{{- $_ := set $deployment.spec "replicas" $values.replicaCount }}

{{- $_ := merge $pod.metadata.labels (default dict $values.podLabels) }}
{{- include "shim.label" (list $root $pod) }}
{{- $restart := dict "checksum/env" (toJson $root.Values.env | sha256sum) }}
{{- $_ := set $pod.metadata "annotations" (merge $restart (default dict $values.podAnnotations)) }}
{{- $placement := pick $values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- range $field, $value := set $placement "imagePullSecrets" $root.Values.imagePullSecrets }}
  {{- if $value }}{{ $_ := set $pod.spec $field $value }}{{ end }}
{{- end }}

{{- with $root.Values.image }}
  {{- $version := ternary (print ":" (default $root.Chart.AppVersion .tag)) (print "@" .digest) (empty .digest) }}
  {{- $_ := set $container "image" (print .repository $version) }}
  {{- $_ := set $container "imagePullPolicy" .pullPolicy }}
{{- end }}
{{- $_ := mergeOverwrite $container.resources (default dict $values.resources) }}
{{- $env := concat $container.env (default list $values.extraEnv) }}
{{- if and (eq $container.name "webhook") (include "shim.suffix" $root) }}
  {{- $configuration := print $deployment.metadata.name (include "shim.suffix" $root) }}
  {{- $env = append $env (dict "name" "SHIM_CONFIGURATION" "value" $configuration) }}
{{- end }}
{{- $_ := set $container "env" $env }}
{{- end }}
