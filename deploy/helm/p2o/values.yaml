image:
  repository: p2o # Build it from the Dockerfile, and push it to your own registry.
  tag: "" # Default: the chart's appVersion.
  digest: "" # Overrides the tag.
  pullPolicy: IfNotPresent
  pullSecrets: [] # Names of Secrets.

replicaCount: 2 # Without autoscaling.

server:
  workers: 2 # Conversions at once in each pod. Each keeps one CPU busy.
  isolation: process # With `thread`, a model that crashes the engine ends the pod.
  jobMemoryGiB: 2 # For each worker. It follows the graph's size, not the weights'.
  spoolGiB: 8 # Disk for all calls together. One conversion may take twice its upload.
  shutdownDelaySeconds: 5 # A stopping pod takes calls for this long, while Services forget it.
  shutdownTimeoutSeconds: 120 # Then running calls get this long to finish.
  flags: {} # Any other flag of p2o-server, such as {max-queue: 16, max-upload-bytes: 8GiB}.

tls:
  secretName: "" # A Secret with tls.crt and tls.key. It turns TLS on.
  clientCaSecretName: "" # A Secret with ca.crt. Callers then need a certificate that it signed.

# With neither of these nor tls.clientCaSecretName, the chart makes a token, which upgrades keep.
auth:
  tokenSecretName: "" # A Secret whose key `tokens` has a line `NAME: TOKEN`, or `TOKEN`, for each caller.
  allowAnonymous: false # Without tokens or client certificates, serve whoever reaches a pod.

# These override what `server` implies: a CPU for each worker, `spoolGiB` and 1 GiB more of disk, and a memory
# limit of every worker's `jobMemoryGiB` and 1 GiB more. Lower limits give fewer workers, less memory for each job
# and a smaller spool.
resources:
  requests:
    memory: 1Gi

service:
  type: ClusterIP
  port: 50051
  annotations: {}

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPUUtilizationPercentage: 70
  extraMetrics: [] # As in a HorizontalPodAutoscaler's `metrics`.

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# It allows no outgoing connection. Each list holds NetworkPolicy peers, and an empty one allows nobody.
networkPolicy:
  enabled: true
  callers:
    - podSelector: {} # The release's namespace.
  scrapers:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap that Grafana's sidecar loads.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: [] # Default: spread over nodes where possible.
# Set runAsUser, runAsGroup and fsGroup to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
