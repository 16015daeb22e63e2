{{- define "dialoop.trial.redis" -}}
image: {{ .Values.trial.redis.image | quote }}
command:
  - redis-server
  - --requirepass
  - $(REDISCLI_AUTH)
  - --appendonly
  - "yes"
  - --appendfsync
  - always
  - --maxmemory-policy
  - noeviction
  - --save
  - ""
env:
  {{- include "dialoop.fromSecret" (list "REDISCLI_AUTH" (include "dialoop.trialSecret" .) "redis-password") | nindent 2 }}
readinessProbe:
  exec: {command: [sh, -c, redis-cli ping | grep -q PONG]}
  timeoutSeconds: 5
{{- end }}

{{- if include "dialoop.bundles" (list . "redis") }}
{{ include "dialoop.trial" (list . "redis" 6379) }}
{{- end }}
