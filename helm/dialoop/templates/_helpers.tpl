{{/* Short enough that a StatefulSet's name, with its suffix and revision hash, fits in a label. */}}
{{- define "dialoop.name" -}}
{{- ternary .Release.Name (printf "%s-dialoop" .Release.Name) (contains "dialoop" .Release.Name) | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{- define "dialoop.release" -}}
app.kubernetes.io/name: dialoop
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* This and the next take (list $ COMPONENT). */}}
{{- define "dialoop.selector" -}}
{{ include "dialoop.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The name and labels of a resource. The servers' own take the release's name with no suffix. */}}
{{- define "dialoop.metadata" -}}
{{- $ := first . -}}
name: {{ include "dialoop.name" $ }}{{ if ne (last .) "serving" }}-{{ last . }}{{ end }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "dialoop.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
  helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version }}
{{- end }}

{{/* Takes (list $ "jobs") or (list $ "serving"). */}}
{{- define "dialoop.image" -}}
{{- $ := first . -}}
{{- $images := $.Values.images -}}
image: "{{ with $images.registry }}{{ . }}/{{ end }}{{ get $images (last .) }}:{{ $images.tag | default $.Chart.AppVersion }}"
imagePullPolicy: {{ $images.pullPolicy }}
{{- end }}

{{/* What every pod's spec holds, to meet the "restricted" Pod Security Standard. Takes (list $ UID). */}}
{{- define "dialoop.pod" -}}
automountServiceAccountToken: false
# Service links would add variables that start with DIALOOP_, as settings do.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "dialoop.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the values of serving or of jobs. */}}
{{- define "dialoop.placement" -}}
{{- range $key := list "nodeSelector" "tolerations" "affinity" }}
{{- with get $ $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* One variable from a Secret. Takes (list VARIABLE SECRET KEY). */}}
{{- define "dialoop.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}}
{{- end }}

{{- define "dialoop.apiSecret" -}}
{{ .Values.api.existingSecret | default (printf "%s-api" (include "dialoop.name" .)) }}
{{- end }}

{{/* The value that a Secret already has in the cluster, or a new one. Takes (list $ SUFFIX KEY). */}}
{{- define "dialoop.generated" -}}
{{- $ := first . -}}
{{- $secret := lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" (include "dialoop.name" $) (index . 1)) -}}
{{- dig "data" (last .) "" $secret | b64dec | default (randAlphaNum 40) -}}
{{- end }}
