{{- if include "p2o.makesToken" . }}
{{- $name := include "p2o.tokenSecretName" . }}
{{- /* An upgrade keeps what the Secret holds, even if it was edited or emptied. */}}
{{- $installed := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "p2o.labels" . | nindent 4 }}
data:
  tokens: {{ dig "data" "tokens" (randAlphaNum 48 | b64enc) $installed | quote }}
{{- end }}
