{{- /* An upgrade that reuses older values has no such keys, and gets the defaults. */}}
{{- $dashboard := default dict .Values.grafanaDashboard }}
{{- if not (kindIs "map" $dashboard) }}{{ fail "grafanaDashboard must be a map, such as --set grafanaDashboard.enabled=true." }}{{ end }}
{{- if eq (toString $dashboard.enabled) "true" }}
{{- $namespace := toString (default .Release.Namespace $dashboard.namespace) }}
{{- /* The sidecar gathers the files of all namespaces in one folder, so the name holds this release's. */}}
{{- $name := printf "%s-%s-dashboard" .Release.Namespace (include "unberth.name" .) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name | quote }}
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "unberth.labels" . | nindent 4 }}
    {{ default "grafana_dashboard" $dashboard.label | quote }}: {{ kindIs "invalid" $dashboard.labelValue | ternary "1" $dashboard.labelValue | quote }}
  {{- with $dashboard.folder }}
  annotations:
    {{ default "grafana_folder" $dashboard.folderAnnotation | quote }}: {{ quote . }}
  {{- end }}
data:
  {{ $name }}.json: | {{- .Files.Get "dashboards/unberth.json" | nindent 4 }}
{{- end }}
