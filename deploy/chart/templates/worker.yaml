{{- $worker := list . "worker" }}
{{- $service := include "assize.name" (list . "server") | upper | replace "-" "_" }}
{{- with .Values.worker }}
{{- /* Assize keeps an eighth of the limit free, and needs some for itself. */}}
{{- $memory := div (mul 8 (add 256 (mul .slots .slotMemoryMi))) 7 }}
{{- $resources := dict "cpu" .slots "memory" (printf "%dMi" $memory) "ephemeral-storage" (printf "%dGi" (mul 2 .cacheGi)) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "assize.metadata" $worker | nindent 2 }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "assize.selector" $worker | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "assize.selector" $worker | nindent 8 }}
    spec:
      {{- include "assize.pod" $worker | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .graceSeconds 15 }}
      containers:
        - {{- include "assize.container" $worker | nindent 10 }}
          args:
            - worker
            - --server={{ .server | default (printf "http://$(%s_SERVICE_HOST):8080" $service) }}
            - --jobs={{ .slots }}
            - --cache-size={{ .cacheGi }}G
            - --grace={{ .graceSeconds }}s
            - --contact-file=/tmp/contact
          env:
            - name: ASSIZE_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote $.Values.secret }}, key: ASSIZE_WORKER_TOKEN }
            {{- include "assize.env" $worker | nindent 12 }}
          # There is no liveness probe, as a restart would not bring back a server that is away.
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/contact -mmin -2 | grep -q ."] }
            timeoutSeconds: 10
          resources:
            requests: {{ toJson $resources }}
            limits: {{ toJson $resources }}
          volumeMounts:
            - { name: cache, mountPath: /var/cache/assize }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: cache, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
{{- end }}
