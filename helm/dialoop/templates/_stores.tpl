{{/* "true" if the chart runs this store itself. Takes (list $ STORE). */}}
{{- define "dialoop.bundles" -}}
{{- $ := first . -}}
{{- $store := get $.Values.stores (last .) -}}
{{- if not (or $store.url $store.urlSecret) -}}
{{- if not $.Values.trial.enabled -}}
{{- fail (printf "stores.%s.url is empty. Give the store's address, or set trial.enabled=true." (last .)) -}}
{{- end -}}
true
{{- end -}}
{{- end }}

{{- define "dialoop.trialSecret" -}}
{{ include "dialoop.name" . }}-trial
{{- end }}

{{- define "dialoop.s3Keys" -}}
{{ include "dialoop.fromSecret" (list "AWS_ACCESS_KEY_ID" (include "dialoop.trialSecret" .) "s3-access-key") }}
{{ include "dialoop.fromSecret" (list "AWS_SECRET_ACCESS_KEY" (include "dialoop.trialSecret" .) "s3-secret-key") }}
{{- end }}

{{/*
How a container finds the project and its stores. It ends in the env list, so that the caller can add to that.
Takes (list $ VALUES), with the values of serving or of jobs.
*/}}
{{- define "dialoop.project" -}}
{{- $ := first . -}}
{{- $name := include "dialoop.name" $ -}}
{{- $stores := $.Values.stores -}}
volumeMounts:
  - {name: project, mountPath: /project, readOnly: true}
  - {name: tmp, mountPath: /tmp}
{{- with (last .).secrets }}
envFrom:
  {{- range . }}
  - secretRef: {name: {{ . | quote }}}
  {{- end }}
{{- end }}
env:
  - name: DIALOOP__STORES__MLFLOW
    value: {{ ternary (printf "http://%s-mlflow:5000" $name) $stores.mlflow.url (include "dialoop.bundles" (list $ "mlflow") | eq "true") | quote }}
  {{- if include "dialoop.bundles" (list $ "redis") }}
  {{- include "dialoop.fromSecret" (list "DIALOOP__STORES__REDIS" (include "dialoop.trialSecret" $) "redis-url") | nindent 2 }}
  {{- else if $stores.redis.urlSecret }}
  {{- include "dialoop.fromSecret" (list "DIALOOP__STORES__REDIS" $stores.redis.urlSecret "url") | nindent 2 }}
  {{- else }}
  - {name: DIALOOP__STORES__REDIS, value: {{ $stores.redis.url | quote }}}
  {{- end }}
  - {name: AWS_DEFAULT_REGION, value: {{ $stores.s3.region | quote }}}
  {{- if include "dialoop.bundles" (list $ "s3") }}
  - {name: DIALOOP__STORES__ARTIFACTS, value: "s3://dialoop/store"}
  - {name: AWS_ENDPOINT_URL, value: "http://{{ $name }}-s3:8333"}
  - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
  {{- else }}
  - {name: DIALOOP__STORES__ARTIFACTS, value: {{ $stores.s3.url | quote }}}
  {{- with $stores.s3.endpoint }}
  - {name: AWS_ENDPOINT_URL, value: {{ . | quote }}}
  {{- end }}
  {{- end }}
  {{- range $variable, $value := (last .).env }}
  - {name: {{ $variable | quote }}, value: {{ $value | quote }}}
  {{- end }}
{{- end }}
