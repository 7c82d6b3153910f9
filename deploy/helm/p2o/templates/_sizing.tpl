{{/* A Kubernetes quantity, such as 1500m or 2Gi, as a plain number. */}}
{{- define "p2o.number" -}}
{{- $text := kindIs "string" . | ternary . (toJson .) }}
{{- $unit := regexFind "[A-Za-z]*$" $text }}
{{- $units := dict "" 1 "m" 0.001 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 }}
{{- if not (and (hasKey $units $unit) (regexMatch "^[0-9.]+([eE][-+]?[0-9]+)?$" (trimSuffix $unit $text))) }}
{{- fail (printf "resources: %q is not a quantity such as 2, 1500m or 4Gi" $text) }}
{{- end }}
{{- mulf (trimSuffix $unit $text) (get $units $unit) }}
{{- end }}

{{/* The pod's resources and the server's share of them, as YAML. A limit in `resources` wins over `server`. */}}
{{- define "p2o.sizing" -}}
{{- $server := .Values.server }}
{{- $given := .Values.resources | default dict }}
{{- $limits := $given.limits | default dict }}

{{- $workers := int64 $server.workers }}
{{- with $limits.cpu }}
{{- $workers = include "p2o.number" . | ceil | min $workers | max 1 }}
{{- end }}

{{- /* The kubelet does not see spools, which have no name, so the server must keep to the pod's limit itself. */}}
{{- $spoolMiB := mul $server.spoolGiB 1024 }}
{{- with get $limits "ephemeral-storage" }}
{{- $limitMiB := divf (include "p2o.number" .) 1048576 | int64 }}
{{- $spoolMiB = sub $limitMiB (min 1024 (div $limitMiB 2)) | min $spoolMiB }}
{{- end }}

{{- $memory := printf "%dGi" (add1 (mul $workers $server.jobMemoryGiB)) }}
{{- $disk := printf "%dGi" (add1 (div (add $spoolMiB 1023) 1024)) }}
{{- $implied := dict "requests" (dict "cpu" (toString $workers) "ephemeral-storage" $disk) "limits" (dict "memory" $memory) }}
{{- $resources := mergeOverwrite $implied (deepCopy $given) }}

{{- /* Kubernetes refuses a request above its limit. */}}
{{- range $name, $limit := $resources.limits }}
{{- $request := get ($resources.requests | default dict) $name }}
{{- if and $limit $request (gt (include "p2o.number" $request | float64) (include "p2o.number" $limit | float64)) }}
{{- if get $limits $name }}
{{- $_ := set $resources.requests $name $limit }}
{{- else }}
{{- $_ := set $resources.limits $name $request }}
{{- end }}
{{- end }}
{{- end }}

{{- $jobsFit := ge (include "p2o.number" ($limits.memory | default $memory) | float64) (include "p2o.number" $memory | float64) }}
{{- dict "resources" $resources "workers" (toString $workers) "spool" (printf "%dMiB" $spoolMiB) "disk" $disk "jobsFit" $jobsFit | toYaml }}
{{- end }}
