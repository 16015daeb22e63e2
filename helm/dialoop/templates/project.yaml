# The project folder of servers, of jobs and of Airflow.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "dialoop.metadata" (list . "project") | nindent 2 }}
data:
  dialoop.yaml: {{ .Values.project.settings | toJson }}
  pod-template.yaml: |
    {{- include "dialoop.jobPod" . | nindent 4 }}
  {{- range $name, $text := .Values.project.files }}
  {{ $name | quote }}: {{ $text | toJson }}
  {{- end }}
