apiVersion: v1
kind: Service
metadata:
  {{- include "p2o.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "p2o.selectorLabels" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.service.port }}
      targetPort: grpc
      appProtocol: {{ if .Values.tls.secretName }}tls{{ else }}grpc{{ end }}
---
# Its name resolves to every ready pod, so that a caller can balance calls rather than connections.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "p2o.fullname" . }}-headless
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "p2o.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector:
    {{- include "p2o.selectorLabels" . | nindent 4 }}
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: {{ if .Values.tls.secretName }}tls{{ else }}grpc{{ end }}
    - name: metrics
      port: 9464
      targetPort: metrics
      appProtocol: http
