{{- define "dialoop.trial.mlflow" -}}
{{- $name := include "dialoop.name" . -}}
{{ include "dialoop.image" (list . "jobs") }}
command:
  - mlflow
  - server
  - --host=0.0.0.0
  - --port=5000
  - --workers=1
  - --allowed-hosts={{ $name }}-mlflow:5000,localhost:*,127.0.0.1:*
  - --backend-store-uri=postgresql+psycopg2://postgres@{{ $name }}-postgres/postgres
  - --artifacts-destination=/data/artifacts
env:
  {{- include "dialoop.fromSecret" (list "PGPASSWORD" (include "dialoop.trialSecret" .) "postgres-password") | nindent 2 }}
  - {name: MLFLOW_DISABLE_TELEMETRY, value: "true"}
  # Background jobs are for MLflow's LLM features, and cost several processes.
  - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
readinessProbe:
  httpGet: {path: /health, port: store}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{- if include "dialoop.bundles" (list . "mlflow") }}
{{ include "dialoop.trial" (list . "mlflow" 5000) }}
{{- end }}
