{{/* Short enough that "-headless" still fits in a label. */}}
{{- define "p2o.fullname" -}}
{{- ternary .Release.Name (printf "%s-p2o" .Release.Name) (contains "p2o" .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "p2o.selectorLabels" -}}
app.kubernetes.io/name: p2o
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "p2o.labels" -}}
{{ include "p2o.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* It ends inside `labels`, so that more may follow. */}}
{{- define "p2o.metadata" -}}
name: {{ include "p2o.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "p2o.labels" . | nindent 2 }}
{{- end }}
