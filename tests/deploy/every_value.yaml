# Turns on all that the chart leaves off.
image:
  repository: registry.example.com/ml/p2o
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  pullSecrets: [registry]
server:
  workers: 3
  flags: {max-operators: 3000000, max-upload-bytes: 8GiB, job-timeout: 90.5}
tls: {secretName: server-tls, clientCaSecretName: callers-ca}
auth: {tokenSecretName: tokens}
resources:
  requests: {cpu: 500m}
service: {port: 443, annotations: {example.com/owner: ml}}
autoscaling:
  enabled: true
  extraMetrics:
    - type: Pods
      pods:
        metric: {name: p2o_queue_length}
        target: {type: AverageValue, averageValue: "4"}
podDisruptionBudget: {maxUnavailable: 25%}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
dashboard: {enabled: true}
podAnnotations: {example.com/owner: ml}
podLabels: {team: ml}
nodeSelector: {kubernetes.io/arch: amd64}
tolerations: [{key: batch, operator: Exists}]
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {team: ml}}}
