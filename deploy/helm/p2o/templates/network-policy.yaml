{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "p2o.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "p2o.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $peers := dict "grpc" .Values.networkPolicy.callers "metrics" .Values.networkPolicy.scrapers }}
    {{- /* A rule without peers would allow everyone. */}}
    {{- if $peers }}
    - ports:
        - port: {{ $port }}
      from:
        {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- end }}
{{- end }}
