apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "p2o.metadata" . | nindent 2 }}
automountServiceAccountToken: false
