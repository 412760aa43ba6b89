{{- with .Values.worker.autoscaling }}
{{- if .enabled -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "assize.metadata" (list $ "worker") | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "assize.name" (list $ "worker") }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: External
      external:
        metric: { name: {{ quote .metric }} }
        target:
          type: AverageValue
          averageValue: {{ mul .jobsPerSlot $.Values.worker.slots | quote }}
  behavior:
    # A new pod has to fetch the tests again.
    scaleDown: { stabilizationWindowSeconds: 600 }
{{- end }}
{{- end }}
