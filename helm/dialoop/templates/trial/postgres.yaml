{{- define "dialoop.trial.postgres" -}}
image: {{ .Values.trial.postgres.image | quote }}
command:
  - bash
  - -ec
  - |
    if [[ ! -d postgres ]]; then
      rm -rf new
      initdb new --username=postgres --encoding=UTF8 --auth=scram-sha-256 --pwfile=<(echo "$PGPASSWORD")
      echo "host all all all scram-sha-256" >> new/pg_hba.conf
      mv new postgres
    fi
    chmod 700 postgres
    exec postgres -D postgres -h '*' -k /tmp
env:
  {{- include "dialoop.fromSecret" (list "PGPASSWORD" (include "dialoop.trialSecret" .) "postgres-password") | nindent 2 }}
  - {name: PGHOST, value: /tmp}
  - {name: PGUSER, value: postgres}
readinessProbe:
  exec: {command: [pg_isready]}
  timeoutSeconds: 5
{{- end }}

{{- if include "dialoop.bundles" (list . "mlflow") }}
{{ include "dialoop.trial" (list . "postgres" 5432) }}
{{- end }}
