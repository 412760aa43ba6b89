{{/* Each of these takes a list: the chart's context, and "server" or "worker". */}}

{{- define "assize.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{- define "assize.selector" -}}
app.kubernetes.io/name: assize
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "assize.metadata" -}}
name: {{ include "assize.name" . }}
labels:
  {{- include "assize.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "assize.pod" -}}
{{- $all := (first .).Values }}
{{- $own := get $all (last .) -}}
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson $all.image.pullSecrets }}
nodeSelector: {{ toJson $own.nodeSelector }}
tolerations: {{ toJson $own.tolerations }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "assize.selector" . | nindent 8 }}
{{- end }}

{{- define "assize.container" -}}
{{- $image := (first .).Values.image -}}
name: {{ last . }}
image: "{{ $image.repository }}:{{ $image.tag | default (first .).Chart.AppVersion }}"
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{- define "assize.env" -}}
{{- range $name, $value := (get (first .).Values (last .)).env }}
{{- /* A whole number in a file of values is read as a float, and a large one would be written with an exponent. */}}
- { name: {{ quote $name }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }} }
{{- end }}
{{- end }}
