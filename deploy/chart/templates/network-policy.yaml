# Nothing reaches a worker, and a worker reaches only the servers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "assize.metadata" (list . "worker") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "assize.selector" (list . "worker") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              {{- include "assize.selector" (list . "server") | nindent 14 }}
      ports:
        - { port: 8080, protocol: TCP }
    {{- if .Values.networkPolicy.allowDns }}
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    {{- end }}
