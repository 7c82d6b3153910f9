# Prometheus alert rules for servers that are scraped as the job "p2o". A caller's bad model raises none of them.
groups:
  - name: p2o
    rules:
      - alert: P2oDown
        expr: max by (namespace, service) (up{job="p2o"}) == 0 or absent(up{job="p2o"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No p2o server answers.
          description: Look at the pods' events and logs. If they run, check that the NetworkPolicy admits Prometheus.

      - alert: P2oServerDown
        expr: up{job="p2o"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The p2o server {{ $labels.instance }} does not answer.
          description: Its last log line says why it did not start, or its pod's events why it was stopped.

      - alert: P2oRefusingCalls
        expr: |
          sum by (namespace, service) (rate(p2o_requests_total{job="p2o", code="UNAVAILABLE"}[10m]))
            / sum by (namespace, service) (rate(p2o_requests_total{job="p2o", rpc!="GetCapabilities"}[10m])) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: p2o tells {{ $value | humanizePercentage }} of calls to try again later.
          description: The log gives the reason. For SERVER_BUSY add replicas, and for SPOOL_FULL or IO_ERROR add disk.

      - alert: P2oSlowQueue
        expr: |
          histogram_quantile(0.9,
            sum by (namespace, service, le) (rate(p2o_queue_duration_seconds_bucket{job="p2o"}[15m]))) > 10
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A tenth of p2o's jobs wait more than {{ $value | humanizeDuration }} for a worker.
          description: Add replicas or workers. If only some pods are busy, have callers use the headless Service.

      - alert: P2oSpoolNearlyFull
        expr: p2o_spool_bytes{job="p2o"} / p2o_spool_capacity_bytes{job="p2o"} > 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The spool of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
          description: Large uploads will be refused or displaced. Raise server.spoolGiB or --max-spool-bytes, or add replicas.

      - alert: P2oInternalErrors
        expr: sum by (namespace, service) (increase(p2o_requests_total{job="p2o", code="INTERNAL"}[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: A call failed through a fault in p2o.
          description: Find the request id in the log, ask its caller for the graph file, and report it to p2o.

      - alert: P2oWorkerCrashed
        expr: increase(p2o_worker_crashes_total{job="p2o"}[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: A worker process of {{ $labels.instance }} died.
          description: Only its own call failed. Check the pod's memory limit, then report the model to p2o.
