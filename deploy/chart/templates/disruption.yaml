{{- range $part, $most := dict "server" "1" "worker" "25%" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "assize.metadata" (list $ $part) | nindent 2 }}
spec:
  maxUnavailable: {{ $most }}
  selector:
    matchLabels:
      {{- include "assize.selector" (list $ $part) | nindent 6 }}
{{- end }}
