{{- $server := .Values.server }}
{{- $sizing := include "p2o.sizing" . | fromYaml }}
{{- $secrets := dict "tls" .Values.tls.secretName "client-ca" .Values.tls.clientCaSecretName "auth" (include "p2o.tokenSecretName" .) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "p2o.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "p2o.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "p2o.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "p2o.fullname" . }}
      automountServiceAccountToken: false
      # The server reads P2O_* variables, and so could take a Service's for its flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $server.shutdownDelaySeconds $server.shutdownTimeoutSeconds 5 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: server
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - --listen=0.0.0.0:50051
            - --health-listen=0.0.0.0:50052
            - --metrics-listen=0.0.0.0:9464
            - --spool-dir=/spool
            - --max-spool-bytes={{ $sizing.spool }}
            - --workers={{ $sizing.workers }}
            - --isolation={{ $server.isolation }}
            {{- /* Under a lower memory limit, the server gives each job what fits. */}}
            {{- if and (eq $server.isolation "process") $sizing.jobsFit }}
            - --max-job-memory-bytes={{ $server.jobMemoryGiB }}GiB
            {{- end }}
            - --shutdown-delay={{ $server.shutdownDelaySeconds }}
            - --shutdown-timeout={{ $server.shutdownTimeoutSeconds }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCaSecretName }}
            - --tls-client-ca=/secrets/client-ca/ca.crt
            {{- end }}
            {{- if $secrets.auth }}
            - --token-file=/secrets/auth/tokens
            {{- else if not .Values.tls.clientCaSecretName }}
            - --allow-anonymous
            {{- end }}
            {{- range $flag, $value := $server.flags }}
            {{- /* Helm would print 2000000 as 2e+06. */}}
            - {{ printf "--%s=%s" $flag (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          # The kubelet cannot probe through TLS, so health has a port of its own.
          startupProbe:
            grpc: {port: 50052}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50052}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052, service: p2o.v1.ConverterService}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml $sizing.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: spool, mountPath: /spool}
            {{- range $name, $secret := $secrets }}
            {{- if $secret }}
            {{- /* A whole folder, because a subPath would never see a rotation. */}}
            - {name: {{ $name }}, mountPath: /secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - name: spool
          emptyDir: {sizeLimit: {{ $sizing.disk }}}
        {{- range $name, $secret := $secrets }}
        {{- if $secret }}
        - name: {{ $name }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
        {{- end }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "p2o.selectorLabels" . | nindent 14 }}
        {{- end }}
      {{- pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" | toYaml | nindent 6 }}
