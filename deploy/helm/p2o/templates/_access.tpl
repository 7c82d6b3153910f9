{{/* Not empty if no value says who may call, so that the chart makes a token. */}}
{{- define "p2o.makesToken" -}}
{{- if not (or .Values.auth.tokenSecretName .Values.tls.clientCaSecretName .Values.auth.allowAnonymous) }}true{{ end }}
{{- end }}

{{/* Empty if the server takes no tokens. */}}
{{- define "p2o.tokenSecretName" -}}
{{- if include "p2o.makesToken" . }}{{ include "p2o.fullname" . }}-generated-token{{ else }}{{ .Values.auth.tokenSecretName }}{{ end }}
{{- end }}
