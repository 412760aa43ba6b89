{{- with .Values.ingress }}
{{- if .host -}}
{{- $_ := required "set server.env.ASSIZE_PROXY to the range of the ingress's addresses, or all visitors count as one" $.Values.server.env.ASSIZE_PROXY -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "assize.metadata" (list $ "server") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "assize.name" (list $ "server") }}
                port: { name: http }
{{- end }}
{{- end }}
