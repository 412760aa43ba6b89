{{- $server := list . "server" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "assize.metadata" $server | nindent 2 }}
spec:
  replicas: {{ .Values.server.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "assize.selector" $server | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "assize.selector" $server | nindent 8 }}
    spec:
      {{- include "assize.pod" $server | nindent 6 }}
      enableServiceLinks: false
      containers:
        - {{- include "assize.container" $server | nindent 10 }}
          args: [serve, --no-worker]
          envFrom:
            - secretRef: { name: {{ quote .Values.secret }} }
          env:
            # Without this key, each server would make an SQLite database of its own.
            - name: ASSIZE_DATABASE
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.secret }}, key: ASSIZE_DATABASE }
            - name: ASSIZE_BLOBS
              value: {{ required "set blobs to s3://BUCKET/PREFIX" .Values.blobs | quote }}
            {{- include "assize.env" $server | nindent 12 }}
          ports:
            - { name: http, containerPort: 8080 }
          # A migration comes before the first answer.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 6
          lifecycle:
            # Requests go on coming until every node has heard that the pod is leaving.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests:
              cpu: {{ quote .Values.server.cpu }}
              memory: {{ .Values.server.memory }}
            limits:
              memory: {{ .Values.server.memory }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/assize }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: { sizeLimit: {{ .Values.server.scratch }} } }
        - { name: tmp, emptyDir: { sizeLimit: {{ .Values.server.scratch }} } }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "assize.metadata" $server | nindent 2 }}
spec:
  selector:
    {{- include "assize.selector" $server | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
